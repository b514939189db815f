/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An interval tree of extents by their key bounds; the generic one compares words, and
 * keys are two. The caller locks it. The walk is inline, since it runs for every range.
 * Each node has the greatest key of both its subtrees, so that the walk takes no cache
 * miss on a child only to turn away from it.
 */
#ifndef GF_BOUNDS_H
#define GF_BOUNDS_H

#include "extent.h"

void gf_bounds_insert(struct rb_root *bounds, struct gf_extent *extent);
void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent);

static inline struct gf_extent *gf_extent_by_key(struct rb_node *node)
{
	return rb_entry(node, struct gf_extent, by_key);
}

static inline const struct gf_range *gf_bounds_of(struct rb_node *node)
{
	return &gf_extent_by_key(node)->filter.shape.bounds;
}

/*
 * Goes to the first extent of a subtree that ends in or after the range. If that
 * starts after the range, so do all later ones.
 */
static __always_inline struct gf_extent *gf_bounds_first_below(struct rb_node *node,
							       const struct gf_range *range)
{
	while (node) {
		struct gf_extent *extent = gf_extent_by_key(node);

		if (node->rb_left && !gf_key_less(extent->left_hi, range->lo))
			node = node->rb_left;
		else if (gf_key_less(gf_bounds_of(node)->hi, range->lo))
			node = node->rb_right;
		else
			return gf_key_less(range->hi, gf_bounds_of(node)->lo) ? NULL : extent;
	}
	return NULL;
}

/* These two give the extents whose bounds meet @range, by first key. */
static __always_inline struct gf_extent *gf_bounds_first(const struct rb_root *bounds,
							 const struct gf_range *range)
{
	return gf_bounds_first_below(bounds->rb_node, range);
}

static __always_inline struct gf_extent *gf_bounds_next(struct gf_extent *extent,
							const struct gf_range *range)
{
	struct rb_node *node = &extent->by_key;

	while (!node->rb_right || gf_key_less(gf_extent_by_key(node)->right_hi, range->lo)) {
		while (rb_parent(node) && node == rb_parent(node)->rb_right)
			node = rb_parent(node);
		node = rb_parent(node);
		if (!node || gf_key_less(range->hi, gf_bounds_of(node)->lo))
			return NULL;
		if (!gf_key_less(gf_bounds_of(node)->hi, range->lo))
			return gf_extent_by_key(node);
	}
	return gf_bounds_first_below(node->rb_right, range);
}

#endif
