/* SPDX-License-Identifier: MIT */
/* The rows of a key file in any format, one at a time, each with its key. */
#ifndef KEY_READER_H
#define KEY_READER_H

#include "key-text.h"

/**
 * struct key_row - a row of data. It lasts until the next one is read.
 * @key: its key
 * @offset: its first byte in the file
 * @raw: its bytes as the file has them, with the line end if there is one
 * @line: the line that it starts on; 0 in a binary file
 */
struct key_row {
	struct key key;
	uint64_t offset;
	struct text raw;
	uint64_t line;
};

/**
 * struct key_reader - a reader of keys
 * @recipe: how the file is read. Once key_reader_next() has returned, it leaves nothing to
 *      guess: columns are numbered, and the separator and the header are settled.
 * @types: the keys' types
 * @status: why key_reader_next() returned NULL; STATUS_OK at the end of the file
 * @nr_rows: rows so far
 * @input: the file
 * @quiet: private
 * @promised: private
 * @unit: private
 * @row: private
 * @text: private
 */
struct key_reader {
	struct grafite_recipe recipe;
	struct key_types types;
	enum status status;
	uint64_t nr_rows;
	struct input *input;
	bool quiet;
	struct optional_u64 promised;
	int64_t unit;
	struct key_row row;
	struct key_text text;
};

/**
 * key_reader_begin() - start to read keys. End the reader even if this fails.
 * @reader: must not move from here on
 * @input: a whole file, or with mid_file some rows of one. Those need the recipe that a reader
 *      of the whole file has settled.
 * @recipe: is copied
 * @quiet: for rows that were read before: say nothing but errors
 */
enum status key_reader_begin(struct key_reader *reader, struct input *input,
			     const struct grafite_recipe *recipe, bool quiet);
void key_reader_end(struct key_reader *reader);

const struct key_row *key_reader_next(struct key_reader *reader);

/* At the end: refuses a file that had no row, as a failed export leaves one. */
enum status key_reader_need_rows(const struct key_reader *reader);

#endif
