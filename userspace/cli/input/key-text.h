/* SPDX-License-Identifier: MIT */
/* The rows of a key file in text. Use them through key-reader.h. */
#ifndef KEY_TEXT_H
#define KEY_TEXT_H

#include "columns.h"

#define COMMENT_WIDTHS 64

/**
 * struct key_text - a reader
 * @recipe: which it settles
 * @quiet: it says nothing but errors
 * @doubts: it refuses what could be read in two ways. Rows that were taken once need no check.
 * @separator_is_guess: neither the recipe nor the file has named it
 * @started: the first row, or what stands in its place, has been read
 * @early_comments: by their number of fields, modulo COMMENT_WIDTHS: the lines of those before the
 *      first row that could be rows themselves
 * @keyless: the first line that was passed over for having no key, and may not be the only one
 * @keyless_fault: what is wrong with it
 * @rows: the file
 * @columns: its columns
 * @parser: reads keys
 * @trial: splits lines that may or may not be rows
 * @joined: a key of several fields
 */
struct key_text {
	struct grafite_recipe *recipe;
	bool quiet;
	bool doubts;
	bool separator_is_guess;
	bool started;
	uint64_t early_comments[COMMENT_WIDTHS];
	struct position keyless;
	struct sentence keyless_fault;
	struct rows rows;
	struct columns columns;
	struct key_parser parser;
	struct splitter trial;
	char joined[GRAFITE_MAX_KEY_LENGTH + 1];
};

/* Starts a zeroed reader. End it even if this fails. */
enum status key_text_begin(struct key_text *reader, struct input *input,
			   struct grafite_recipe *recipe, bool quiet);
void key_text_end(struct key_text *reader);

/* Gives the next row of data and its key, or at the end of the file a NULL row. */
enum status key_text_next(struct key_text *reader, const struct row **row, struct key *key);

#endif
