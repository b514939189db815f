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
 * struct columns - what the first rows have shown
 * @key: the key's field, from 0
 * @group: the group's, if the recipe has one; otherwise the same as @key
 * @header: the header
 * @first: the first row of data
 */
struct columns {
	size_t key;
	size_t group;
	struct shape header;
	struct shape first;
};

/* Until a header is read, no row has a column that is given by name. */
void columns_begin(struct columns *columns, const struct grafite_recipe *recipe);

/* Finds the columns in the file's first row, and settles whether it is a header. */
enum status columns_settle(struct columns *columns, struct grafite_recipe *recipe,
			   struct key_parser *parser, const struct row *row);

/* Checks a row of data. A separator too many or too few moves other text into the key's place. */
enum status columns_check(struct columns *columns, const struct grafite_recipe *recipe,
			  const struct row *row);

static inline bool columns_are_among(const struct columns *columns, size_t count)
{
	return columns->key < count && columns->group < count;
}

#endif
