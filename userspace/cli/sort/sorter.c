// SPDX-License-Identifier: MIT
/* Records gather in memory. Whenever that is full, they are sorted and spilled as one batch. */
#include "sorter.h"

#include <malloc.h>

#define MIN_SORT_MEMORY (UINT64_C(1) << 20)

/* The part and the head are here too, so that most comparisons need not fetch the record. */
struct entry {
	struct grafite_key head;
	uint64_t part : 16;
	uint64_t offset : 48;
};

const char *option_sort_memory(const char *text, void *target)
{
	uint64_t *bytes = target;
	const char *why = parse_size(text_of(text), bytes);

	if (!why && *bytes < MIN_SORT_MEMORY)
		return "is less than 1MiB: give a size with its unit, such as 64M";
	return why;
}

static int compare_entries(const void *left, const void *right, void *packed)
{
	const struct entry *a = left, *b = right;
	int order = (int)a->part - (int)b->part ?: grafite_compare_keys(&a->head, &b->head);

	if (!order) {
		const struct record a_record = record_unpack((const char *)packed + a->offset);
		const struct record b_record = record_unpack((const char *)packed + b->offset);

		order = record_compare(&a_record, &b_record);
	}
	if (!order)
		order = (a->offset > b->offset) - (a->offset < b->offset);
	return order;
}

static enum status drain_memory(struct sorter *sorter, record_consumer *consume, void *context)
{
	struct entry *entries = sorter->index.items;
	char *packed = sorter->packed.items;
	enum status status = STATUS_OK;

	if (sorter->index.count)
		qsort_r(entries, sorter->index.count, sizeof(*entries), compare_entries, packed);
	for (size_t i = 0; i < sorter->index.count && !status; i++) {
		const struct record record = record_unpack(packed + entries[i].offset);

		status = consume(&record, context);
	}
	sorter->index.count = 0;
	sorter->packed.count = 0;
	return status;
}

static enum status spill_batch(struct sorter *sorter)
{
	enum status status;

	/* Otherwise malloc() keeps a freed batch, and what comes next adds to it. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	status = drain_memory(sorter, spill_add, &sorter->spill);
	if (!status)
		status = spill_end_batch(&sorter->spill);
	return status;
}

enum status sorter_add(struct sorter *sorter, const struct record *record)
{
	const struct record_header header = record_header_of(record);
	const struct entry entry = { record->head, record->part, sorter->packed.count };

	if (!array_append_bytes(&sorter->packed, &header, sizeof(header)) ||
	    !array_append_bytes(&sorter->packed, record->key.bytes, record->key.length) ||
	    !array_append_bytes(&sorter->packed, record->row.bytes, record->row.length) ||
	    !array_append(&sorter->index, &entry, sizeof(entry)))
		return fail(STATUS_MEMORY, "out of memory for sorting: lower --memory");
	sorter->row_bytes += record->row.length;

	/* qsort_r() makes a copy of the index. The last quarter is left for the input's buffers. */
	if (sorter->packed.count + 2 * sorter->index.count * sizeof(entry) >=
	    sorter->memory / 4 * 3)
		return spill_batch(sorter);
	return STATUS_OK;
}

static void free_memory(struct sorter *sorter)
{
	free(sorter->packed.items);
	free(sorter->index.items);
	sorter->packed = (struct array){};
	sorter->index = (struct array){};
}

enum status sorter_drain(struct sorter *sorter, record_consumer *consume, void *context)
{
	enum status status;

	if (!sorter->spill.size)
		return drain_memory(sorter, consume, context);
	status = spill_batch(sorter);
	free_memory(sorter);
	if (!status)
		status = spill_merge(&sorter->spill, sorter->memory, consume, context);
	return status;
}

void sorter_free(struct sorter *sorter)
{
	free_memory(sorter);
	spill_free(&sorter->spill);
	*sorter = (struct sorter){ .memory = sorter->memory };
}
