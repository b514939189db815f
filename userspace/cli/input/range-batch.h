/* SPDX-License-Identifier: MIT */
/* Ranges in the forms that the library takes, a batch at a time. */
#ifndef RANGE_BATCH_H
#define RANGE_BATCH_H

#include "cli/common/key.h"
#include "cli/common/text-store.h"

#define RANGE_BATCH 4096

/**
 * struct range_batch - ranges to ask
 * @types: the keys' types
 * @count: how many. A range that no key of the type could be in, such as [5, 5), is left out.
 * @ranges: for all types but bytes
 * @byte_ranges: for byte keys, and for strings, whose @ranges have only 16 bytes of each bound
 * @numbers: each one's place, from 0, among all the ranges of the source
 * @end: the source's ranges so far, with those that were left out
 * @store: holds the bytes of @byte_ranges
 */
struct range_batch {
	struct key_types types;
	size_t count;
	struct grafite_range ranges[RANGE_BATCH];
	struct grafite_byte_range byte_ranges[RANGE_BATCH];
	uint64_t numbers[RANGE_BATCH];
	uint64_t end;
	struct text_store store;
};

/* Adds a range whose bounds are in order. Text must be in the batch's store. */
void range_batch_add(struct range_batch *batch, const struct key *lo, const struct key *hi,
		     enum grafite_upper upper);

bool range_batch_is_full(const struct range_batch *batch);

/* Makes room for the source's next ranges. */
void range_batch_clear(struct range_batch *batch);

/* As memcmp(): zero if the key is within the range at this index. Strings count whole. */
int range_batch_compare(const struct range_batch *batch, size_t index, const struct key *key);

#endif
