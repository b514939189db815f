/* SPDX-License-Identifier: MIT */
/* Getting rows ready to be a run: in key order if they are to be copied, and with their filter. */
#ifndef IMPORT_H
#define IMPORT_H

#include "cli/input/build.h"
#include "cli/sort/sorted-file.h"

/**
 * struct import - rows that are ready; start with zeros
 * @built: their filter, with their length, checksum and recipe
 * @fd: a file that has them
 * @start: at this offset
 * @file: private
 * @sorted: private
 */
struct import {
	struct built built;
	int fd;
	uint64_t start;
	struct input file;
	FILE *sorted;
};

/* With no @memory to sort in, the file stays as it is. @flags are enum build_flags. */
enum status import_file(struct import *import, const char *path,
			const struct grafite_recipe *recipe, uint64_t memory, unsigned int flags);

/* The filter's options are those of @recipe, and the rest is as the rows were read. */
enum status import_sorted(struct import *import, struct sorted_file *rows,
			  const struct grafite_recipe *recipe, unsigned int flags);

void import_free(struct import *import);

#endif
