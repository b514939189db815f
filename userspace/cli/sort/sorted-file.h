/* SPDX-License-Identifier: MIT */
/* A key file with its rows put in key order. */
#ifndef SORTED_FILE_H
#define SORTED_FILE_H

#include "cli/input/key-reader.h"
#include "sorter.h"

/* Adds a row as it has to be among others: with a line end if it is text, and with no BOM. */
enum status sorter_add_row(struct sorter *sorter, const struct key_reader *reader,
			   const struct key_row *row);

/* Reads, saying nothing but errors, as far as the first row that is out of order. */
enum status file_is_sorted(struct input *input, const struct grafite_recipe *recipe, bool *sorted);

/**
 * struct sorted_file - all of a file but the comments and blank lines among its rows
 * @recipe: how it was read, with nothing left to guess
 * @preamble: the bytes before its first row, such as a header
 * @rows: the rows
 * @nr_rows: how many
 */
struct sorted_file {
	struct grafite_recipe recipe;
	struct array preamble;
	struct sorter rows;
	uint64_t nr_rows;
};

/* Free the file even if this fails. */
enum status sorted_file_read(struct sorted_file *file, struct input *input,
			     const struct grafite_recipe *recipe, uint64_t memory);
void sorted_file_free(struct sorted_file *file);

#endif
