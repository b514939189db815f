/* SPDX-License-Identifier: MIT */
/* The rows of a key file in text. Use them through key-reader.h. */
#ifndef KEY_TEXT_H
#define KEY_TEXT_H

#include "columns.h"
#include "doubts.h"

struct key_text {
	struct grafite_recipe *recipe;
	bool quiet;
	bool header_is_guess;
	struct label doubtful_header; /* one that could be a key of another type */
	struct rows rows;
	struct columns columns;
	struct doubts doubts;
	struct key_parser parser;
};

/* Starts a zeroed reader, which settles the recipe. End the reader even if this fails. */
enum status key_text_begin(struct key_text *reader, struct input *input,
			   struct grafite_recipe *recipe, bool quiet);
void key_text_end(struct key_text *reader);

/* Gives the next row of data and its key, or at the end of the file a NULL row. */
enum status key_text_next(struct key_text *reader, const struct row **row, struct key *key);

#endif
