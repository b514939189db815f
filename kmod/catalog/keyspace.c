// SPDX-License-Identifier: GPL-2.0
#include "bounds.h"
#include "ids.h"
#include "keyspace.h"

struct gf_keyspace *gf_keyspace_create(struct gf_pool *pool, struct gf_quota *quota, u32 number)
{
	struct gf_keyspace *keyspace;

	keyspace = kzalloc(sizeof(*keyspace), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!keyspace)
		return NULL;
	kref_init(&keyspace->ref);
	keyspace->pool = pool;
	keyspace->quota = quota;
	keyspace->number = number;
	mutex_init(&keyspace->update);
	init_rwsem(&keyspace->lock);
	keyspace->memory = gf_keyspace_cost(keyspace).bytes;
	INIT_LIST_HEAD(&keyspace->marks.stale);
	keyspace->marks.keyspace = number;
	return keyspace;
}

static void release(struct kref *ref)
{
	struct gf_keyspace *keyspace = container_of(ref, struct gf_keyspace, ref);
	struct gf_extent *extent, *next;

	rbtree_postorder_for_each_entry_safe(extent, next, &keyspace->ids, by_id) {
		gf_watch_stop(&keyspace->pool->watch, extent);
		gf_pool_free_extent(keyspace->pool, extent);
	}
	atomic_sub(keyspace->latest.nr_extents, &keyspace->pool->nr_live);
	if (gf_version_exists(&keyspace->latest))
		gf_quota_refund(keyspace->quota, gf_keyspace_cost(keyspace));
	mutex_destroy(&keyspace->update);
	kfree(keyspace);
}

void gf_keyspace_put(struct gf_keyspace *keyspace)
{
	kref_put(&keyspace->ref, release);
}

static void assert_may_change(struct gf_keyspace *keyspace)
{
	lockdep_assert_held(&keyspace->update);
	lockdep_assert_held_write(&keyspace->lock);
}

void gf_keyspace_link(struct gf_keyspace *keyspace, struct gf_extent *extent, u64 version)
{
	assert_may_change(keyspace);
	extent->born = version;
	if (!extent->added)
		extent->added = version;
	gf_ids_insert(&keyspace->ids, extent);
	gf_bounds_insert(&keyspace->bounds, extent);
	gf_watch_publish(&keyspace->pool->watch, extent, &keyspace->marks);
	keyspace->memory += gf_extent_memory(extent);
	atomic_dec(&keyspace->pool->nr_staged);
}

void gf_keyspace_unlink(struct gf_keyspace *keyspace, struct gf_extent *extent)
{
	assert_may_change(keyspace);
	rb_erase(&extent->by_id, &keyspace->ids);
	gf_bounds_remove(&keyspace->bounds, extent);
	gf_watch_stop(&keyspace->pool->watch, extent);
	keyspace->memory -= gf_extent_memory(extent);
}

void gf_keyspace_publish(struct gf_keyspace *keyspace, const struct gf_version *version)
{
	struct gf_pool *pool = keyspace->pool;

	lockdep_assert_held(&keyspace->update);
	down_write(&keyspace->lock);
	atomic_add(version->nr_extents - keyspace->latest.nr_extents, &pool->nr_live);
	atomic_add(version->damaged - keyspace->latest.damaged, &pool->nr_damaged);
	keyspace->latest = *version;
	gf_watch_restamp(&pool->watch, &keyspace->marks);
	up_write(&keyspace->lock);
}

void gf_keyspace_count(struct gf_keyspace *keyspace, enum gf_counter counter, u64 amount)
{
	if (!amount)
		return;
	atomic64_add(amount, &keyspace->counters[counter]);
	gf_pool_count(keyspace->pool, counter, amount);
}
