// SPDX-License-Identifier: GPL-2.0
#include "ids.h"
#include "staged.h"

int gf_staged_add(struct gf_staged *staged, struct gf_pool *pool, struct gf_extent *extent)
{
	int err;

	err = gf_watch_start(&pool->watch, extent);
	if (err)
		return err;
	if (mutex_lock_killable(&staged->lock))
		return -EINTR;
	if (!gf_ids_insert(&staged->ids, extent))
		err = -EEXIST;
	mutex_unlock(&staged->lock);
	return err;
}

void gf_staged_reject(struct gf_pool *pool, struct gf_extent *extent)
{
	gf_watch_stop(&pool->watch, extent);
	gf_pool_free_extent(pool, extent);
}

int gf_staged_discard(struct gf_staged *staged, struct gf_pool *pool, u64 id)
{
	struct gf_extent *extent;

	if (mutex_lock_killable(&staged->lock))
		return -EINTR;
	extent = gf_ids_find(&staged->ids, id, 0);
	if (extent)
		rb_erase(&extent->by_id, &staged->ids);
	mutex_unlock(&staged->lock);

	if (!extent)
		return -ENOENT;
	gf_staged_reject(pool, extent);
	return 0;
}

int gf_staged_discard_all(struct gf_staged *staged, struct gf_pool *pool)
{
	struct gf_extent *extent, *next;
	struct rb_root ids;

	if (mutex_lock_killable(&staged->lock))
		return -EINTR;
	ids = staged->ids;
	staged->ids = RB_ROOT;
	mutex_unlock(&staged->lock);

	rbtree_postorder_for_each_entry_safe(extent, next, &ids, by_id)
		gf_staged_reject(pool, extent);
	return 0;
}
