/* SPDX-License-Identifier: GPL-2.0 */
/* What QUERY and READ share: a search of a caller's scope, fed with the caller's ranges. */
#ifndef GF_INQUIRY_H
#define GF_INQUIRY_H

#include "catalog/search.h"
#include "handle.h"

/**
 * struct gf_ranges - a caller's ranges
 * @address: an array in user memory
 * @stride: its stride
 * @count: how many
 * @only: in place of the array: one range that is in the kernel already
 */
struct gf_ranges {
	u64 address;
	u32 stride;
	u32 count;
	const struct grafite_range *only;
};

/**
 * struct gf_inquiry - one call's search
 * @search: the search. The call may set its cursor and its work before the first step.
 * @ranges: all its ranges
 * @text: room for the bytes of a batch of byte ranges, once one has needed it
 * @link: in the handle's idle list, between calls
 */
struct gf_inquiry {
	struct gf_search search;
	struct gf_ranges ranges;
	u8 *text;
	struct list_head link;
};

/*
 * Checks what a caller asks, and prepares to search from the start. May sleep, as may all that
 * follow. Returns an ERR_PTR() on failure.
 */
struct gf_inquiry *gf_inquiry_begin(struct gf_handle *handle, const struct grafite_scope *scope,
				    u64 hold, const struct gf_ranges *ranges);

/* As gf_search_step(), after it has fetched and checked the next ranges if need be. */
int gf_inquiry_step(struct gf_inquiry *inquiry, u32 room);

static inline bool gf_inquiry_is_done(const struct gf_inquiry *inquiry)
{
	return inquiry->search.cursor.done == inquiry->ranges.count;
}

/* The handle keeps the memory for a later call. */
void gf_inquiry_end(struct gf_handle *handle, struct gf_inquiry *inquiry);

/* Frees that memory, once no call uses the handle. */
void gf_inquiry_free_idle(struct gf_handle *handle);

/* The whole logical blocks that a span lies in. */
static inline struct grafite_blocks gf_blocks_of(const struct grafite_span *span, u32 block_size)
{
	const u64 start = round_down(span->offset, block_size);
	const u64 end = round_up(span->offset + span->length, block_size);

	return (struct grafite_blocks){ start, end - start };
}

#endif
