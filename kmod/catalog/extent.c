// SPDX-License-Identifier: GPL-2.0
#include "extent.h"

static struct kmem_cache *extent_cache;

int __init gf_extent_init(void)
{
	extent_cache = KMEM_CACHE(gf_extent, SLAB_ACCOUNT | SLAB_TYPESAFE_BY_RCU);
	if (!extent_cache)
		return -ENOMEM;
	return 0;
}

void gf_extent_exit(void)
{
	kmem_cache_destroy(extent_cache);
}

struct gf_extent *gf_extent_alloc(void)
{
	struct gf_extent *extent = kmem_cache_alloc(extent_cache, GFP_KERNEL | __GFP_NOWARN);

	if (!extent)
		return NULL;
	memset(extent, 0, sizeof(*extent));
	extent->died = GF_NEVER;
	RB_CLEAR_NODE(&extent->by_sector);
	INIT_LIST_HEAD(&extent->stale_link);
	INIT_LIST_HEAD(&extent->wait_link);
	return extent;
}

void gf_extent_free(struct gf_extent *extent)
{
	if (extent->file)
		extent->file->release(extent->file);
	gf_free(extent->filter.image);
	kmem_cache_free(extent_cache, extent);
}
