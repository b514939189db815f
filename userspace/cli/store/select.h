/* SPDX-License-Identifier: MIT */
/* From the blocks that may hold keys of ranges to just the rows that do. */
#ifndef SELECT_H
#define SELECT_H

#include "recipe.h"
#include "spans.h"

/*
 * Prints each range's rows in key order, equal keys by extent id and then as they are stored. It
 * prints none unless it has all. @given is for rows that no recipe tells all about, and @spelling
 * for those that have none.
 */
enum status print_rows(struct spans *spans, const struct range_batch *batch,
		       const struct given_recipe *given, const struct grafite_recipe *spelling);

#endif
