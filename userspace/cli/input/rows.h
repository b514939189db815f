/* SPDX-License-Identifier: MIT */
/* Text as rows of fields: what key, ranges and manifest files have in common. */
#ifndef ROWS_H
#define ROWS_H

#include "input.h"
#include "split.h"

#define MAX_ROW_BYTES (16 << 20)

/**
 * struct row - a row that is not blank. It lasts until the next one is read.
 * @position: the line that it starts on
 * @offset: its first byte in the file
 * @raw: all its bytes, with its line end if it has one, and any lines that continue it
 * @text: its fields as they are written
 * @fields: its fields, without quotes and the blanks around them
 * @count: how many, at least 1
 * @folds: line ends within its fields
 * @quoted: it has a quoted field
 * @comment: it starts with '#'. Quotes in it mean nothing.
 */
struct row {
	struct position position;
	uint64_t offset;
	struct text raw;
	struct text text;
	const struct text *fields;
	size_t count;
	size_t folds;
	bool quoted;
	bool comment;
};

/**
 * struct rows - a reader of rows. The caller may set the first three members.
 * @dialect: at first with quotes, and GRAFITE_NO_SEPARATOR unless @declared
 * @separator_of: if set, gives the separator of the line that starts the text
 * @no_comments: '#' is a character like any other
 * @input: where the rows come from
 * @declared: the file's first line named its separator, as Excel's "sep=;" does
 * @status: why rows_next() returned NULL; STATUS_OK at the end of the file
 * @first_bare: the first line that was skipped for being only separators; line 0 if none
 * @splitter: free for the use of @separator_of
 * @has_begun: private
 * @lines: private
 * @row: private
 */
struct rows {
	struct dialect dialect;
	char (*separator_of)(struct rows *rows, struct text text);
	bool no_comments;
	struct input *input;
	bool declared;
	enum status status;
	struct position first_bare;
	struct splitter splitter;
	bool has_begun;
	uint64_t lines;
	struct row row;
};

/* Refuses a file that is not text. End the reader even if this fails. */
enum status rows_begin(struct rows *rows, struct input *input);
void rows_end(struct rows *rows);

/* Reads keys of this type as the recipe spells them. Call it once the separator is known. */
void rows_follow(struct rows *rows, const struct grafite_recipe *recipe,
		 enum grafite_key_type type);

const struct row *rows_next(struct rows *rows);

/*
 * Adds to the last row all lines up to the next one that starts a row. Each is split by @trial,
 * as far as that goes without a fault, and handed to @starts_row.
 */
enum status rows_continue(struct rows *rows, struct splitter *trial,
			  bool (*starts_row)(void *context, const struct splitter *line,
					     bool is_comment),
			  void *context);

/* All that has been read from a byte of the last row on, to be split again. */
struct text rows_text_from(const struct rows *rows, const char *byte);

static inline bool field_is_quoted(const struct row *row, struct text field)
{
	const uintptr_t start = (uintptr_t)field.bytes - (uintptr_t)row->text.bytes;

	return row->quoted && (start > row->text.length || (start && field.bytes[-1] == '"'));
}

/* The fields of a row, less the empty ones at its end. */
size_t row_filled(const struct row *row);

/* The first line of a text, less its byte-order mark. A NUL must follow the text. */
struct text first_line(struct text text);

#endif
