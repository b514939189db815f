/* SPDX-License-Identifier: MIT */
/* The rows of a key file in text. Use them through key-reader.h. */
#ifndef KEY_TEXT_H
#define KEY_TEXT_H

#include "key-fields.h"

/* Starts a zeroed reader. End it even if this fails. */
enum status key_text_begin(struct key_text *reader, struct input *input,
			   struct grafite_recipe *recipe, bool quiet);
void key_text_end(struct key_text *reader);

/* Gives the next row of data and its key, or at the end of the file a NULL row. */
enum status key_text_next(struct key_text *reader, const struct row **row, struct key *key);

#endif
