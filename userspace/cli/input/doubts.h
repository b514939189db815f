/* SPDX-License-Identifier: MIT */
/*
 * Where a key file could be read in two ways. A key that is left out or cut short is a false
 * "empty", so each doubt ends in an error or a note, unless an option has settled it.
 */
#ifndef DOUBTS_H
#define DOUBTS_H

#include "columns.h"

/* The caller sets the first two members. Each "all" is about the rows of data so far. */
struct doubts {
	bool separator_is_guess;
	char rival;

	const struct grafite_recipe *recipe;
	const struct columns *columns;
	struct key_parser *parser;
	struct splitter splitter;
	uint64_t nr_comments; /* that could be rows */
	struct position first_comment;
	struct position first_folded;
	struct position first_backslash;
	struct position first_quoted_key;
	struct position first_padded_key;
	bool all_go_on; /* the comma after the key could be a part of it */
	bool all_whole; /* the line is one key of text */
	bool all_have_bar;
	bool all_have_blank;
};

void doubts_begin(struct doubts *doubts, const struct grafite_recipe *recipe,
		  const struct columns *columns, struct key_parser *parser);
void doubts_free(struct doubts *doubts);

enum status doubts_see_comment(struct doubts *doubts, const struct row *row);
enum status doubts_see_folded(struct doubts *doubts, const struct row *row);
void doubts_see_data(struct doubts *doubts, const struct row *row);

/* At the end of the file. */
enum status doubts_report(const struct doubts *doubts, const struct rows *rows);

#endif
