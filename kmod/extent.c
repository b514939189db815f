// SPDX-License-Identifier: GPL-2.0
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
