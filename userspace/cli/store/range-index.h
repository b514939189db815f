/* SPDX-License-Identifier: MIT */
/* Which ranges of a batch a key is in, without asking each. */
#ifndef RANGE_INDEX_H
#define RANGE_INDEX_H

#include "cli/input/range-batch.h"

/**
 * struct range_index - a batch's ranges by their lower bounds
 * @batch: the batch
 * @order: their indexes, in that order
 * @furthest: for each place in @order, the index of the range up to there that ends last
 */
struct range_index {
	const struct range_batch *batch;
	uint16_t order[RANGE_BATCH];
	uint16_t furthest[RANGE_BATCH];
};

void range_index_init(struct range_index *index, const struct range_batch *batch);

/* Puts the indexes of the ranges that have the key into @found, and gives their count. */
size_t range_index_find(const struct range_index *index, const struct key *key,
			uint16_t found[RANGE_BATCH]);

#endif
