// SPDX-License-Identifier: MIT
#include "range-index.h"

#include <stdlib.h>
#include <sys/param.h>

static int by_lower_bound(const void *left, const void *right, void *context)
{
	const uint16_t a = *(const uint16_t *)left, b = *(const uint16_t *)right;
	const struct range_batch *batch = context;

	if (is_text_type(batch->types.key))
		return grafite_compare_bytes(&batch->byte_ranges[a].lo, &batch->byte_ranges[b].lo);
	return grafite_compare_keys(&batch->ranges[a].lo, &batch->ranges[b].lo);
}

static bool ends_before(const struct range_batch *batch, uint16_t left, uint16_t right)
{
	const struct grafite_byte_range *a = &batch->byte_ranges[left];
	const struct grafite_byte_range *b = &batch->byte_ranges[right];
	struct grafite_bytes a_start = a->hi, b_start = b->hi;
	int order;

	if (!is_text_type(batch->types.key))
		return key_below(batch->ranges[left].hi, batch->ranges[right].hi);
	a_start.length = MIN(a->hi.length, b->hi.length);
	b_start.length = a_start.length;
	order = grafite_compare_bytes(&a_start, &b_start);
	if (order)
		return order < 0;
	if (a->hi.length < b->hi.length)
		return a->upper != GRAFITE_UPPER_PREFIX;
	if (a->hi.length > b->hi.length)
		return b->upper == GRAFITE_UPPER_PREFIX;
	return a->upper == GRAFITE_UPPER_EXCLUDED || b->upper == GRAFITE_UPPER_PREFIX;
}

void range_index_init(struct range_index *index, const struct range_batch *batch)
{
	index->batch = batch;
	for (size_t i = 0; i < batch->count; i++)
		index->order[i] = i;
	qsort_r(index->order, batch->count, sizeof(*index->order), by_lower_bound, (void *)batch);
	for (size_t i = 0; i < batch->count; i++) {
		const bool is_further = !i ||
					ends_before(batch, index->furthest[i - 1], index->order[i]);

		index->furthest[i] = is_further ? index->order[i] : index->furthest[i - 1];
	}
}

size_t range_index_find(const struct range_index *index, const struct key *key,
			uint16_t found[RANGE_BATCH])
{
	const struct range_batch *batch = index->batch;
	size_t begun = 0, end = batch->count, count = 0;

	while (begun < end) {
		const size_t middle = begun + (end - begun) / 2;

		if (range_batch_compare(batch, index->order[middle], key) < 0)
			end = middle;
		else
			begun = middle + 1;
	}
	while (begun-- && range_batch_compare(batch, index->furthest[begun], key) <= 0)
		if (!range_batch_compare(batch, index->order[begun], key))
			found[count++] = index->order[begun];
	return count;
}
