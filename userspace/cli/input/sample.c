// SPDX-License-Identifier: MIT
#include "sample.h"

static bool keep_bound(struct sample *sample, struct grafite_bytes *bound)
{
	struct text text = text_of_bytes(*bound);

	if (!text_store_keep(&sample->store, &text))
		return false;
	*bound = bytes_of_text(text);
	return true;
}

static bool keep_byte_range(struct sample *sample, struct grafite_byte_range range)
{
	return keep_bound(sample, &range.lo) && keep_bound(sample, &range.hi) &&
	       array_append(&sample->byte_ranges, &range, sizeof(range));
}

static enum status collect(const struct range_batch *batch, void *context)
{
	const enum grafite_key_type type = batch->types.key;
	struct sample *sample = context;

	for (size_t i = 0; i < batch->count; i++) {
		if (is_text_type(type) && !keep_byte_range(sample, batch->byte_ranges[i]))
			return fail_memory();
		if (type != GRAFITE_KEY_BYTES &&
		    !array_append(&sample->ranges, &batch->ranges[i], sizeof(batch->ranges[i])))
			return fail_memory();
	}
	return STATUS_OK;
}

enum status sample_read(struct sample *sample, const struct range_source *source,
			struct key_types types)
{
	/* A sample may come from several files, so its caller sees whether it is empty. */
	struct range_source part = *source;

	part.allow_empty = true;
	return ranges_read(&part, types, collect, sample);
}

void sample_free(struct sample *sample)
{
	free(sample->ranges.items);
	free(sample->byte_ranges.items);
	text_store_clear(&sample->store);
}

static int by_bytes(const void *a, const void *b)
{
	return grafite_compare_bytes(a, b);
}

static int range_against_key(const void *range, const void *key)
{
	const int place = grafite_compare_to_range(key, range);

	return (place < 0) - (place > 0);
}

uint64_t sample_count_occupied(const struct sample *sample, struct key_file *file)
{
	const struct grafite_byte_range *ranges = sample->byte_ranges.items;
	const size_t size = sizeof(struct grafite_bytes);
	uint64_t occupied = 0;

	array_sort(&file->texts, size, by_bytes);
	for (size_t i = 0; i < sample->byte_ranges.count; i++)
		if (array_find(&file->texts, &ranges[i], size, range_against_key))
			occupied++;
	return occupied;
}
