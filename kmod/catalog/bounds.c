// SPDX-License-Identifier: GPL-2.0
#include <linux/rbtree_augmented.h>

#include "bounds.h"

/*
 * Addresses settle a tie, so a set of extents has one reach however its subtree is shaped.
 * Otherwise propagate() could stop early, below a pointer to an extent that has left.
 */
static struct gf_reach further(struct gf_reach a, struct gf_reach b)
{
	int order;

	if (!b.filter || gf_key_less(b.hi, a.hi))
		return a;
	if (gf_key_less(a.hi, b.hi))
		return b;
	order = gf_filter_compare_last(a.filter, b.filter);
	if (order > 0 || (!order && a.filter > b.filter))
		return a;
	return b;
}

static struct gf_reach reach_of(struct rb_node *subtree)
{
	const struct gf_extent *extent;
	struct gf_reach own;

	if (!subtree)
		return (struct gf_reach){};
	extent = gf_extent_by_key(subtree);
	own = (struct gf_reach){ &extent->filter, extent->filter.shape.bounds.hi };
	return further(further(own, extent->left), extent->right);
}

static void update(struct rb_node *node)
{
	gf_extent_by_key(node)->left = reach_of(node->rb_left);
	gf_extent_by_key(node)->right = reach_of(node->rb_right);
}

static void propagate(struct rb_node *node, struct rb_node *stop)
{
	if (node == stop)
		return;
	update(node);
	for (; rb_parent(node) != stop; node = rb_parent(node)) {
		struct gf_extent *parent = gf_extent_by_key(rb_parent(node));
		const struct gf_reach reach = reach_of(node);
		struct gf_reach *known = &parent->right;

		if (node == parent->by_key.rb_left)
			known = &parent->left;
		if (known->filter == reach.filter)
			break;
		*known = reach;
	}
}

/* Nothing to copy: an erase goes on to call propagate() on @new, which works its reach out. */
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
	struct rb_node **link = &bounds->rb_node, *parent = NULL;

	while (*link) {
		parent = *link;
		if (gf_filter_compare_first(&extent->filter, &gf_extent_by_key(parent)->filter) < 0)
			link = &parent->rb_left;
		else
			link = &parent->rb_right;
	}
	rb_link_node(&extent->by_key, parent, link);
	propagate(&extent->by_key, NULL);
	rb_insert_augmented(&extent->by_key, bounds, &augment);
}

void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent)
{
	rb_erase_augmented(&extent->by_key, bounds, &augment);
}
