// SPDX-License-Identifier: GPL-2.0
#include <linux/rbtree_augmented.h>

#include "bounds.h"

static struct gf_key later(struct gf_key a, struct gf_key b)
{
	return gf_key_less(a, b) ? b : a;
}

static struct gf_key hi_of(struct rb_node *subtree)
{
	const struct gf_extent *extent;

	if (!subtree)
		return (struct gf_key){};
	extent = gf_extent_by_key(subtree);
	return later(gf_bounds_of(subtree)->hi, later(extent->left_hi, extent->right_hi));
}

static void update(struct rb_node *node)
{
	gf_extent_by_key(node)->left_hi = hi_of(node->rb_left);
	gf_extent_by_key(node)->right_hi = hi_of(node->rb_right);
}

static void propagate(struct rb_node *node, struct rb_node *stop)
{
	if (node == stop)
		return;
	update(node);
	for (; rb_parent(node) != stop; node = rb_parent(node)) {
		struct gf_extent *parent = gf_extent_by_key(rb_parent(node));
		struct gf_key *hi = node == parent->by_key.rb_left ? &parent->left_hi :
								     &parent->right_hi;

		if (gf_key_equal(*hi, hi_of(node)))
			break;
		*hi = hi_of(node);
	}
}

/* The node that takes another's place is propagated from next, which fills it in. */
static void copy(struct rb_node *old, struct rb_node *new)
{
}

static void rotate(struct rb_node *old, struct rb_node *new)
{
	update(old);
	update(new);
}

static const struct rb_augment_callbacks augment = {
	.propagate = propagate,
	.copy = copy,
	.rotate = rotate,
};

void gf_bounds_insert(struct rb_root *bounds, struct gf_extent *extent)
{
	struct rb_node **link = &bounds->rb_node, *parent = NULL, *node = &extent->by_key;

	while (*link) {
		parent = *link;
		link = gf_key_less(gf_bounds_of(node)->lo, gf_bounds_of(parent)->lo) ?
			       &parent->rb_left :
			       &parent->rb_right;
	}
	rb_link_node(node, parent, link);
	propagate(node, NULL);
	rb_insert_augmented(node, bounds, &augment);
}

void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent)
{
	rb_erase_augmented(&extent->by_key, bounds, &augment);
}
