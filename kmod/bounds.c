// SPDX-License-Identifier: GPL-2.0
#include <linux/rbtree_augmented.h>

#include "bounds.h"

static struct gf_key later(struct gf_key key, struct rb_node *subtree)
{
	return subtree && gf_key_less(key, gf_extent_by_key(subtree)->subtree_hi) ?
		       gf_extent_by_key(subtree)->subtree_hi :
		       key;
}

static bool update_hi(struct gf_extent *extent, bool stop_if_same)
{
	struct rb_node *node = &extent->by_key;
	struct gf_key hi = later(later(gf_bounds_of(node)->hi, node->rb_left), node->rb_right);

	if (stop_if_same && gf_key_equal(hi, extent->subtree_hi))
		return true;
	extent->subtree_hi = hi;
	return false;
}

RB_DECLARE_CALLBACKS(static, augment, struct gf_extent, by_key, subtree_hi, update_hi);

void gf_bounds_insert(struct rb_root *bounds, struct gf_extent *extent)
{
	struct rb_node **link = &bounds->rb_node, *parent = NULL, *node = &extent->by_key;

	extent->subtree_hi = gf_bounds_of(node)->hi;
	while (*link) {
		parent = *link;
		gf_extent_by_key(parent)->subtree_hi = later(gf_extent_by_key(parent)->subtree_hi,
							     node);
		link = gf_key_less(gf_bounds_of(node)->lo, gf_bounds_of(parent)->lo) ?
			       &parent->rb_left :
			       &parent->rb_right;
	}
	rb_link_node(node, parent, link);
	rb_insert_augmented(node, bounds, &augment);
}

void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent)
{
	rb_erase_augmented(&extent->by_key, bounds, &augment);
}
