/* SPDX-License-Identifier: MIT */
/* The rows of one or more key files, put in key order. */
#ifndef SORTED_FILE_H
#define SORTED_FILE_H

#include "cli/input/key-reader.h"
#include "sorter.h"

/* Adds a row as it has to be among others: with a line end if it is text, and with no BOM. */
enum status sorter_add_row(struct sorter *sorter, const struct key_reader *reader,
			   const struct key_row *row, uint32_t part);

/* Reads, saying nothing but errors, as far as the first row that is out of order. */
enum status file_is_sorted(struct input *input, const struct grafite_recipe *recipe, bool *sorted);

/**
 * struct sorted_file - all of some files but the comments and blank lines among their rows
 * @recipe: how it was read, with nothing left to guess
 * @preamble: the bytes before its first row, such as a header
 * @rows: the rows. Set their memory, and zero all else.
 * @nr_rows: how many
 * @nr_fields: how many each has, unless they are ragged
 * @digest: the sum of their key_digest()
 */
struct sorted_file {
	struct grafite_recipe recipe;
	struct array preamble;
	struct sorter rows;
	uint64_t nr_rows;
	size_t nr_fields;
	uint64_t digest;
};

/* Refuses an input whose rows could not be read as one file with those before. */
enum status sorted_file_add(struct sorted_file *file, struct input *input,
			    const struct grafite_recipe *recipe, bool quiet);

/* Moves the rows to a temporary file, behind the preamble. Close a *@stream that it has set. */
enum status sorted_file_write(struct sorted_file *file, FILE **stream);

void sorted_file_free(struct sorted_file *file);

#endif
