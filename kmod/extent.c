// SPDX-License-Identifier: GPL-2.0
#include <linux/rbtree_augmented.h>

#include "extent.h"

static struct kmem_cache *extent_cache;

int __init gf_extent_init(void)
{
	extent_cache = KMEM_CACHE(gf_extent, SLAB_ACCOUNT);
	return extent_cache ? 0 : -ENOMEM;
}

void gf_extent_exit(void)
{
	kmem_cache_destroy(extent_cache);
}

struct gf_extent *gf_extent_alloc(void)
{
	struct gf_extent *extent = kmem_cache_zalloc(extent_cache, GFP_KERNEL | __GFP_NOWARN);

	if (extent) {
		RB_CLEAR_NODE(&extent->by_sector);
		INIT_LIST_HEAD(&extent->link);
	}
	return extent;
}

void gf_extent_free(struct gf_extent *extent)
{
	gf_free(extent->filter.image);
	kmem_cache_free(extent_cache, extent);
}

static int compare_ids(struct rb_node *a, const struct rb_node *b)
{
	u64 left = rb_entry(a, struct gf_extent, by_id)->id;
	u64 right = rb_entry(b, struct gf_extent, by_id)->id;

	return (left > right) - (left < right);
}

bool gf_ids_insert(struct rb_root *ids, struct gf_extent *extent)
{
	return !rb_find_add(&extent->by_id, ids, compare_ids);
}

struct gf_extent *gf_ids_from(const struct rb_root *ids, u64 id)
{
	struct rb_node *node = ids->rb_node, *found = NULL;

	while (node) {
		if (gf_extent_by_id(node)->id < id) {
			node = node->rb_right;
		} else {
			found = node;
			node = node->rb_left;
		}
	}
	return gf_extent_by_id(found);
}

struct gf_extent *gf_ids_find(const struct rb_root *ids, u64 id)
{
	struct gf_extent *extent = gf_ids_from(ids, id);

	return extent && extent->id == id ? extent : NULL;
}

/* The generic interval tree compares words, and keys are two. */

static struct gf_extent *by_key(struct rb_node *node)
{
	return rb_entry(node, struct gf_extent, by_key);
}

static const struct gf_range *bounds_of(struct rb_node *node)
{
	return &by_key(node)->filter.shape.bounds;
}

static struct gf_key later(struct gf_key key, struct rb_node *subtree)
{
	return subtree && gf_key_less(key, by_key(subtree)->subtree_hi) ?
		       by_key(subtree)->subtree_hi :
		       key;
}

static bool update_hi(struct gf_extent *extent, bool stop_if_same)
{
	struct rb_node *node = &extent->by_key;
	struct gf_key hi = later(later(bounds_of(node)->hi, node->rb_left), node->rb_right);

	if (stop_if_same && gf_key_equal(hi, extent->subtree_hi))
		return true;
	extent->subtree_hi = hi;
	return false;
}

RB_DECLARE_CALLBACKS(static, augment, struct gf_extent, by_key, subtree_hi, update_hi);

void gf_bounds_insert(struct rb_root *bounds, struct gf_extent *extent)
{
	struct rb_node **link = &bounds->rb_node, *parent = NULL, *node = &extent->by_key;

	extent->subtree_hi = bounds_of(node)->hi;
	while (*link) {
		parent = *link;
		by_key(parent)->subtree_hi = later(by_key(parent)->subtree_hi, node);
		link = gf_key_less(bounds_of(node)->lo, bounds_of(parent)->lo) ? &parent->rb_left :
										 &parent->rb_right;
	}
	rb_link_node(node, parent, link);
	rb_insert_augmented(node, bounds, &augment);
}

void gf_bounds_remove(struct rb_root *bounds, struct gf_extent *extent)
{
	rb_erase_augmented(&extent->by_key, bounds, &augment);
}

static __always_inline bool reaches(struct rb_node *subtree, const struct gf_range *range)
{
	return subtree && !gf_key_less(by_key(subtree)->subtree_hi, range->lo);
}

/*
 * Goes to the first extent of a subtree that ends in or after the range. If that
 * starts after the range, so do all later ones.
 */
static struct gf_extent *first_below(struct rb_node *node, const struct gf_range *range)
{
	for (;;) {
		if (reaches(node->rb_left, range))
			node = node->rb_left;
		else if (gf_key_less(bounds_of(node)->hi, range->lo))
			node = node->rb_right;
		else
			return gf_key_less(range->hi, bounds_of(node)->lo) ? NULL : by_key(node);
	}
}

struct gf_extent *gf_bounds_first(const struct rb_root *bounds, const struct gf_range *range)
{
	return reaches(bounds->rb_node, range) ? first_below(bounds->rb_node, range) : NULL;
}

struct gf_extent *gf_bounds_next(struct gf_extent *extent, const struct gf_range *range)
{
	struct rb_node *node = &extent->by_key;

	while (!reaches(node->rb_right, range)) {
		while (rb_parent(node) && node == rb_parent(node)->rb_right)
			node = rb_parent(node);
		node = rb_parent(node);
		if (!node || gf_key_less(range->hi, bounds_of(node)->lo))
			return NULL;
		if (!gf_key_less(bounds_of(node)->hi, range->lo))
			return by_key(node);
	}
	return first_below(node->rb_right, range);
}
