/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where the fitted mode's segments start. These functions may sleep. */
#ifndef GF_FIT_SPLIT_H
#define GF_FIT_SPLIT_H

#include "core/image/segments.h"
#include "core/keys/sort.h"

/* Neighbouring keys that are to share a segment. */
struct gf_stretch {
	u32 first; /* the index of its first key; the next stretch tells its last */
	u32 nr_keys; /* without repeats */
	s64 cost; /* private */
};

/**
 * struct gf_split - sorted keys, divided into stretches
 * @keys: the keys, at least one
 * @grid: their positions
 * @stretches: in order. One more, whose first is the count of keys, closes them. No block
 *      has keys in two. The caller frees them with gf_free(), even after a failure.
 * @count: how many
 */
struct gf_split {
	struct gf_keys keys;
	struct gf_grid grid;
	struct gf_stretch *stretches;
	u32 count;
};

static inline struct gf_u128 gf_split_position(const struct gf_split *split, u32 index)
{
	return gf_position(&split->grid, gf_keys_at(&split->keys, index));
}

/* How far the last key of stretch @index is from its first. */
static inline struct gf_u128 gf_stretch_span(const struct gf_split *split, u32 index)
{
	const struct gf_stretch *stretch = &split->stretches[index];

	return gf_u128_sub(gf_split_position(split, stretch[1].first - 1),
			   gf_split_position(split, stretch->first));
}

/* The scale at which @nr_keys over @span have about one unit each. May be negative. */
s32 gf_even_scale(struct gf_u128 span, u32 nr_keys);

/**
 * gf_split_by_density() - start a stretch wherever that saves more bits than it takes
 * @split: has its keys and grid, and gets the stretches
 * @price: the bits that a segment takes
 * @most: how many stretches there may be, at least one
 *
 * Return: 0, -ENOMEM or -EINTR.
 */
int gf_split_by_density(struct gf_split *split, u32 price, u64 most);

/* Starts a stretch after each gap of more than @widest positions. Returns as above. */
int gf_split_at_gaps(struct gf_split *split, u64 widest);

#endif
