/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An interval tree of extents by their first and last key. The kernel's own compares
 * single words, and keys are longer. The caller locks the tree.
 *
 * The walk is inline, since it runs for every range. Each node knows how far both its
 * subtrees reach, so that the walk takes no cache miss on a child only to turn away from
 * it. Byte keys are compared by their heads, and by their bytes only if those are equal.
 */
#ifndef GF_BOUNDS_H
#define GF_BOUNDS_H

#include "extent.h"

/* The extent goes after those with the same first key. */
void gf_bounds_insert(struct rb_root *bounds, struct gf_extent *extent);

void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent);

/* A range, as struct gf_probe has it. */
struct gf_question {
	const struct grafite_range *range;
	const struct grafite_byte_range *bytes;
};

static __always_inline struct gf_extent *gf_extent_by_key(struct rb_node *node)
{
	return rb_entry(node, struct gf_extent, by_key);
}

/* Whether some extent of a subtree ends in or after the range. */
static __always_inline bool gf_reaches(const struct gf_reach *reach, struct gf_question question)
{
	if (!reach->filter)
		return false;
	if (question.bytes && gf_key_equal(reach->hi, question.range->lo))
		return !gf_filter_is_below(reach->filter, question.range, question.bytes);
	return !gf_key_less(reach->hi, question.range->lo);
}

/*
 * Goes to the first extent of a subtree that ends in or after the range. If that
 * starts after the range, so do all later ones.
 */
static __always_inline struct gf_extent *gf_bounds_first_below(struct rb_node *node,
							       struct gf_question question)
{
	while (node) {
		struct gf_extent *extent = gf_extent_by_key(node);

		if (gf_reaches(&extent->left, question))
			node = node->rb_left;
		else if (gf_filter_is_below(&extent->filter, question.range, question.bytes))
			node = node->rb_right;
		else if (gf_filter_is_above(&extent->filter, question.range, question.bytes))
			return NULL;
		else
			return extent;
	}
	return NULL;
}

/* This and the next give the extents whose bounds meet the range, by first key. */
static __always_inline struct gf_extent *gf_bounds_first(const struct rb_root *bounds,
							 struct gf_question question)
{
	return gf_bounds_first_below(bounds->rb_node, question);
}

static __always_inline struct gf_extent *gf_bounds_next(struct gf_extent *extent,
							struct gf_question question)
{
	while (!gf_reaches(&extent->right, question)) {
		struct rb_node *node = &extent->by_key;

		/* Climb to the next extent in order that is not below this one. */
		while (rb_parent(node) && node == rb_parent(node)->rb_right)
			node = rb_parent(node);
		if (!rb_parent(node))
			return NULL;
		extent = gf_extent_by_key(rb_parent(node));

		if (gf_filter_is_above(&extent->filter, question.range, question.bytes))
			return NULL;
		if (!gf_filter_is_below(&extent->filter, question.range, question.bytes))
			return extent;
	}
	return gf_bounds_first_below(extent->by_key.rb_right, question);
}

#endif
