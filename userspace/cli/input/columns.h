/* SPDX-License-Identifier: MIT */
/* The columns of a key file: which hold the key and the group, and how many each row has. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "cli/common/key-parse.h"
#include "row-options.h"
#include "rows.h"

/* A row that others must match. It has @count fields, and those past @filled are empty. */
struct shape {
	uint64_t line; /* 0 until there is such a row */
	size_t filled;
	size_t count;
};

/**
 * struct columns - what the recipe and the first rows have shown. Fields count from 0.
 * @key: the key's first field
 * @key_end: the field after its last
 * @group: the group's, if the recipe has one; otherwise the same as @key
 * @needed: how many fields a row needs to have all of these. SIZE_MAX while a column has only a
 *      name.
 * @header: the header
 * @first: the first row of data
 */
struct columns {
	size_t key;
	size_t key_end;
	size_t group;
	size_t needed;
	struct shape header;
	struct shape first;
};

void columns_begin(struct columns *columns, const struct grafite_recipe *recipe);

/* Finds the columns in the file's first row, and settles in the recipe whether it is a header. */
enum status columns_settle(struct columns *columns, struct grafite_recipe *recipe,
			   const struct row *row, bool is_keyed);

/* Checks a row of data. A separator too many or too few moves other text into the key's place. */
enum status columns_check(struct columns *columns, const struct grafite_recipe *recipe,
			  const struct row *row);

#endif
