// SPDX-License-Identifier: GPL-2.0
#include <linux/sort.h>

#include "inquiry.h"
#include "layout.h"

int gf_layout_add(struct gf_layout *layout, const struct grafite_span *spans, u32 count)
{
	const u32 total = layout->nr_spans + count;

	if (!count)
		return 0;
	if (total > GRAFITE_MAX_READ_SPANS)
		return -E2BIG;
	if (total > layout->room) {
		const u32 room = roundup_pow_of_two(total);
		struct grafite_span *grown = gf_alloc(room * sizeof(*spans));

		if (!grown)
			return -ENOMEM;
		if (layout->nr_spans)
			memcpy(grown, layout->spans, layout->nr_spans * sizeof(*spans));
		gf_free(layout->spans);
		layout->spans = grown;
		layout->room = room;
	}
	memcpy(layout->spans + layout->nr_spans, spans, count * sizeof(*spans));
	layout->nr_spans = total;
	return 0;
}

static int compare_offsets(const void *a, const void *b)
{
	const u64 left = (*(const struct grafite_span *const *)a)->offset;
	const u64 right = (*(const struct grafite_span *const *)b)->offset;

	return (left > right) - (left < right);
}

/* If spans @share runs, they come here by ascending offset. */
static void place(struct gf_layout *layout, struct grafite_span *span, u32 block_size, bool share)
{
	const struct grafite_blocks blocks = gf_blocks_of(span, block_size);
	struct grafite_blocks *run = &layout->runs[layout->nr_runs];
	u64 length;

	if (share && layout->nr_runs && blocks.offset <= run[-1].offset + run[-1].length) {
		run--;
	} else {
		*run = (struct grafite_blocks){ .offset = blocks.offset };
		layout->nr_runs++;
	}
	/* The last run ends where the buffer does so far. */
	span->buffer_offset = layout->size - run->length + (span->offset - run->offset);
	length = max(run->length, blocks.offset + blocks.length - run->offset);
	layout->size += length - run->length;
	run->length = length;
}

int gf_layout_finish(struct gf_layout *layout, u32 block_size, bool share)
{
	struct grafite_span **hits;
	u32 nr_hits = 0;

	if (!layout->nr_spans)
		return 0;
	layout->runs = gf_alloc(layout->nr_spans * sizeof(*layout->runs));
	if (!layout->runs)
		return -ENOMEM;
	hits = gf_alloc(layout->nr_spans * sizeof(*hits));
	if (!hits)
		return -ENOMEM;

	for (u32 i = 0; i < layout->nr_spans; i++)
		if (!layout->spans[i].flags)
			hits[nr_hits++] = &layout->spans[i];
	if (share)
		sort(hits, nr_hits, sizeof(*hits), compare_offsets, NULL);
	for (u32 i = 0; i < nr_hits && layout->size <= GRAFITE_MAX_READ_SIZE; i++)
		place(layout, hits[i], block_size, share);
	gf_free(hits);

	if (layout->size > GRAFITE_MAX_READ_SIZE)
		return -E2BIG;
	return 0;
}

void gf_layout_free(struct gf_layout *layout)
{
	gf_free(layout->runs);
	gf_free(layout->spans);
}
