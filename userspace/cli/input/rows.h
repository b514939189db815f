/* SPDX-License-Identifier: MIT */
/* Text as rows of fields: what key, ranges and manifest files have in common. */
#ifndef ROWS_H
#define ROWS_H

#include <csv.h>

#include "input.h"

#define MAX_ROW_BYTES (16 << 20)
#define MAX_ROW_FIELDS (1 << 16)

/* No line holds one, so it leaves each whole. A space stands for any run of blanks. */
#define NO_SEPARATOR '\n'

/**
 * struct row - a row that is not blank. It lasts until the next one is read.
 * @position: the line that it starts on
 * @offset: its first byte in the file
 * @fields: its fields, without quotes and the blanks around them
 * @count: how many, at least 1
 * @comment: it starts with '#'. Quotes in it mean nothing.
 */
struct row {
	struct position position;
	uint64_t offset;
	const struct text *fields;
	size_t count;
	bool comment;
};

/**
 * struct rows - a reader of rows
 * @input: where they come from
 * @separator: what stands between fields; NO_SEPARATOR at first
 * @separator_of: if set, chooses the separator anew for each line
 * @last_field: if set, between blanks, the field of this number takes the rest of the line
 * @no_comments: '#' is a character like any other
 * @status: why rows_next() returned NULL; STATUS_OK at the end of the file
 * @first_folded: the first row that has a line break in quotes; line 0 if none
 * @first_bare: likewise, the first line that was skipped for being only separators
 *
 * The rest is private.
 */
struct rows {
	struct input *input;
	char separator;
	char (*separator_of)(struct text line);
	size_t last_field;
	bool no_comments;
	enum status status;
	struct position first_folded;
	struct position first_bare;

	uint64_t line;
	struct row row;
	struct array fields;
	struct array unquoted;
	struct csv_parser csv;
	bool row_ended;
};

/* Refuses a file that is not text. End the reader even if this fails. */
enum status rows_begin(struct rows *rows, struct input *input);
void rows_end(struct rows *rows);

const struct row *rows_next(struct rows *rows);

/* The fields of a row, less the empty ones at its end. */
size_t row_filled(const struct row *row);

/* A comment by its look, "#" and a blank, where "#tag" or "#12" could be data. */
bool row_is_remark(const struct row *row);

#endif
