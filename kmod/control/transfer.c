// SPDX-License-Identifier: GPL-2.0
#include <linux/sort.h>

#include "inquiry.h"
#include "transfer.h"

int gf_transfer_add(struct gf_transfer *transfer, const struct grafite_span *spans, u32 count)
{
	const u32 total = transfer->nr_spans + count;

	if (!count)
		return 0;
	if (total > GRAFITE_MAX_READ_SPANS)
		return -E2BIG;
	if (total > transfer->room) {
		const u32 room = roundup_pow_of_two(total);
		struct grafite_span *grown = gf_alloc(room * sizeof(*spans));

		if (!grown)
			return -ENOMEM;
		if (transfer->nr_spans)
			memcpy(grown, transfer->spans, transfer->nr_spans * sizeof(*spans));
		gf_free(transfer->spans);
		transfer->spans = grown;
		transfer->room = room;
	}
	memcpy(transfer->spans + transfer->nr_spans, spans, count * sizeof(*spans));
	transfer->nr_spans = total;
	return 0;
}

static int compare_offsets(const void *a, const void *b)
{
	const u64 left = (*(const struct grafite_span *const *)a)->offset;
	const u64 right = (*(const struct grafite_span *const *)b)->offset;

	return (left > right) - (left < right);
}

/* If spans @share requests, they come here by ascending offset. */
static void place(struct gf_transfer *transfer, struct grafite_span *span, u32 block_size,
		  bool share)
{
	const struct grafite_blocks blocks = gf_blocks_of(span, block_size);
	struct grafite_blocks *request = &transfer->requests[transfer->nr_requests];
	u64 length;

	if (share && transfer->nr_requests &&
	    blocks.offset <= request[-1].offset + request[-1].length) {
		request--;
	} else {
		*request = (struct grafite_blocks){ .offset = blocks.offset };
		transfer->nr_requests++;
	}
	/* The last request ends where the buffer does so far. */
	span->buffer_offset = transfer->size - request->length + (span->offset - request->offset);
	length = max(request->length, blocks.offset + blocks.length - request->offset);
	transfer->size += length - request->length;
	request->length = length;
}

int gf_transfer_finish(struct gf_transfer *transfer, u32 block_size, bool share)
{
	struct grafite_span **hits;
	u32 nr_hits = 0;

	if (!transfer->nr_spans)
		return 0;
	transfer->requests = gf_alloc(transfer->nr_spans * sizeof(*transfer->requests));
	if (!transfer->requests)
		return -ENOMEM;
	hits = gf_alloc(transfer->nr_spans * sizeof(*hits));
	if (!hits)
		return -ENOMEM;

	for (u32 i = 0; i < transfer->nr_spans; i++)
		if (!transfer->spans[i].flags)
			hits[nr_hits++] = &transfer->spans[i];
	if (share)
		sort(hits, nr_hits, sizeof(*hits), compare_offsets, NULL);
	for (u32 i = 0; i < nr_hits && transfer->size <= GRAFITE_MAX_READ_SIZE; i++)
		place(transfer, hits[i], block_size, share);
	gf_free(hits);

	if (transfer->size > GRAFITE_MAX_READ_SIZE)
		return -E2BIG;
	return 0;
}

void gf_transfer_free(struct gf_transfer *transfer)
{
	gf_free(transfer->requests);
	gf_free(transfer->spans);
}
