/* SPDX-License-Identifier: MIT */
/* Guessing a key file's separator, and owning up when the guess may have changed the keys. */
#ifndef GUESS_H
#define GUESS_H

#include "key-file.h"
#include "rows.h"

/* All private. Each "all" is about the rows of data so far. */
struct guess {
	const struct key_layout *layout;
	bool made;
	char rival;
	struct position first;
	bool all_go_on; /* the comma after the key could be a part of it */
	bool all_whole; /* there is one field */
	bool all_have_bar;
	bool all_have_blank;
};

/* Gives @rows the separator that the layout or the file names, or else the likeliest. */
enum status guess_begin(struct guess *guess, struct rows *rows, const struct key_layout *layout);

void guess_see(struct guess *guess, const struct row *row, size_t key_column);

enum status guess_end(const struct guess *guess, const struct rows *rows, bool has_header);

#endif
