/* SPDX-License-Identifier: MIT */
/* Splitting a row into fields. Only libcsv looks inside quotes. */
#ifndef SPLIT_H
#define SPLIT_H

#include <csv.h>
#include <grafite/recipe.h>

#include "lib/array.h"
#include "cli/common/text.h"

/**
 * struct dialect - how a file writes its fields
 * @separator: what stands between them
 * @quotes: a field that starts with '"' is quoted
 * @folds: and may go on over several lines
 * @escapes: a separator or a newline after a backslash belongs to the field
 * @trim: blanks around a field do not belong to it
 * @verbatim: line ends in quotes stay as they are
 * @last_field: if set, between GRAFITE_BLANKS, the field of this number takes the rest of the line
 * @wanted: if set, between GRAFITE_BLANKS, only so many fields and one more are split off
 */
struct dialect {
	char separator;
	bool quotes;
	bool folds;
	bool escapes;
	bool trim;
	bool verbatim;
	size_t last_field;
	size_t wanted;
};

enum split_fault {
	SPLIT_OK,
	SPLIT_UNCLOSED, /* the text ends within quotes */
	SPLIT_FOLDED, /* the line does, and the dialect has no folds */
	SPLIT_LAST_ESCAPED, /* the text ends within an escape */
	SPLIT_STRAY_QUOTE, /* a field goes on after its closing quote */
	SPLIT_TOO_MANY,
	SPLIT_NO_MEMORY,
};

/**
 * struct splitter - the row that was split last
 * @fields: struct text. They point into the text, or for some quoted ones into @unquoted.
 * @rest: the text after the row, from its line end on; or after a fault, from there on
 * @folds: line ends within its fields
 * @quoted: it has a quoted field
 * @unquoted: private
 * @csv: private
 */
struct splitter {
	struct array fields;
	struct text rest;
	size_t folds;
	bool quoted;
	struct array unquoted;
	struct csv_parser csv;
};

void splitter_init(struct splitter *splitter);
void splitter_free(struct splitter *splitter);

/* Splits the row that starts the text. A NUL must follow the text, and ends it anywhere. */
enum split_fault split_row(struct splitter *splitter, struct text text,
			   const struct dialect *dialect);

/*
 * Likewise, but at every separator that a file may have, to learn which of them the row has
 * outside quotes. Sets found[c] for each. Blanks count only where they are no padding.
 */
enum split_fault split_survey(struct splitter *splitter, struct text text, bool quotes,
			      bool found[128]);

/* The bytes of the line end that starts the text: 2 for CRLF, 1 for LF or CR, or 0. */
static inline size_t line_end_length(struct text text)
{
	if (text.bytes[0] == '\r')
		return 1 + (text.bytes[1] == '\n');
	return text.bytes[0] == '\n';
}

#endif
