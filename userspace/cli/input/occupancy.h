/* SPDX-License-Identifier: MIT */
/* Which blocks of a device hold data, and the filter that tells the kernel so. */
#ifndef OCCUPANCY_H
#define OCCUPANCY_H

#include <grafite.h>

#include "lib/array.h"
#include "cli/common/message.h"

/* Blocks from @first up to, but not including, @end. */
struct stretch {
	uint64_t first;
	uint64_t end;
};

/* Set the first two members and zero the rest. */
struct occupancy {
	uint64_t offset; /* where the device starts, among the bytes that are added */
	uint64_t size; /* the device's bytes */
	struct array stretches; /* of data, in order, with gaps between them */
};

/* Bytes that can hold data, each call's after the last's. Those off the device are ignored. */
enum status occupancy_add(struct occupancy *occupancy, uint64_t start, uint64_t end);
void occupancy_free(struct occupancy *occupancy);

/**
 * struct occupancy_filter - a filter, and what it makes of the device's blocks
 * @filter: the filter, for the caller to free
 * @size: the bytes of its image
 * @resolution: blocks to a unit. The filter is exact if @skipped equals @empty.
 * @blocks: all blocks
 * @empty: those that hold no data
 * @skipped: those that the filter calls empty
 */
struct occupancy_filter {
	struct grafite_filter *filter;
	size_t size;
	uint64_t resolution;
	uint64_t blocks;
	uint64_t empty;
	uint64_t skipped;
};

/* Exact if that fits in @room bytes; otherwise at the least power of two that does. */
enum status occupancy_build(const struct occupancy *occupancy, uint64_t room,
			    struct occupancy_filter *built);

#endif
