/* SPDX-License-Identifier: GPL-2.0 */
/* The spans of a READ, the runs of blocks to read for them, and where those go in the buffer. */
#ifndef GF_LAYOUT_H
#define GF_LAYOUT_H

#include <linux/dm-grafite.h>

/**
 * struct gf_layout - a READ's plan. It begins as all zeros.
 * @spans: the spans, in the order of the search
 * @nr_spans: how many
 * @room: how many fit
 * @runs: the runs of blocks, in the order of the buffer
 * @nr_runs: how many
 * @size: their bytes
 */
struct gf_layout {
	struct grafite_span *spans;
	u32 nr_spans;
	u32 room;
	struct grafite_blocks *runs;
	u32 nr_runs;
	u64 size;
};

/**
 * gf_layout_add() - append spans
 * @layout: the layout
 * @spans: the spans
 * @count: how many
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -E2BIG.
 */
int gf_layout_add(struct gf_layout *layout, const struct grafite_span *spans, u32 count);

/**
 * gf_layout_finish() - work out the runs, and set the buffer_offset of each span with no flag
 * @layout: the layout
 * @block_size: the logical block size
 * @share: let spans whose blocks overlap or touch share a run. Otherwise each has its own.
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -E2BIG.
 */
int gf_layout_finish(struct gf_layout *layout, u32 block_size, bool share);

/**
 * gf_layout_free() - free what a layout points to
 * @layout: the layout
 */
void gf_layout_free(struct gf_layout *layout);

#endif
