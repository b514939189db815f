/* SPDX-License-Identifier: MIT */
/* From the blocks that may hold keys of a range to just the rows that do. */
#ifndef SELECT_H
#define SELECT_H

#include "cli/input/row-options.h"
#include "hits.h"

/**
 * struct selector - set the first two members, and zero the rest
 * @given: how to read the rows of an extent that does not record it
 * @memory: what sorting may take
 * @extents: private
 */
struct selector {
	struct given_recipe given;
	uint64_t memory;
	void *extents;
};

/*
 * Prints the rows of the range at this index in key order, equal keys by extent id and then as
 * they are stored. It prints none unless it has all. The store should be held.
 */
enum status select_rows(struct selector *selector, const struct hits *hits, size_t index);

void selector_free(struct selector *selector);

#endif
