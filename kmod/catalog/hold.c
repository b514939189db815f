// SPDX-License-Identifier: GPL-2.0
#include "hold.h"

static const struct gf_cost hold_cost = { .bytes = sizeof(struct gf_hold), .holds = 1 };

static struct gf_hold *hold_of(const struct rb_node *node)
{
	return rb_entry(node, struct gf_hold, node);
}

static bool is_older(struct rb_node *a, const struct rb_node *b)
{
	return hold_of(a)->version.number < hold_of(b)->version.number;
}

static int attach(struct gf_hold *hold, struct gf_keyspace *keyspace, const atomic_t *nr_closed)
{
	int err;

	lockdep_assert_held_write(&keyspace->lock);
	if (nr_closed && atomic_read(nr_closed))
		return -EACCES;
	if (!keyspace->latest.number)
		return -ENODATA;
	err = gf_quota_charge(keyspace->quota, hold_cost);
	if (err)
		return err;

	hold->keyspace = gf_keyspace_get(keyspace);
	hold->version = keyspace->latest;
	hold->stamp = atomic64_read(&keyspace->marks.stamp);
	rb_add(&hold->node, &keyspace->holds, is_older);
	keyspace->nr_holds++;
	keyspace->memory += hold_cost.bytes;
	return 0;
}

struct gf_hold *gf_hold_take(struct gf_keyspace *keyspace, const atomic_t *nr_closed)
{
	struct gf_hold *hold = kmalloc(sizeof(*hold), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	int err;

	if (!hold)
		return ERR_PTR(-ENOMEM);
	kref_init(&hold->ref);
	INIT_LIST_HEAD(&hold->dropped);

	down_write(&keyspace->lock);
	err = attach(hold, keyspace, nr_closed);
	up_write(&keyspace->lock);
	if (err) {
		kfree(hold);
		return ERR_PTR(err);
	}
	return hold;
}

static void release(struct kref *ref)
{
	struct gf_hold *hold = container_of(ref, struct gf_hold, ref);
	struct gf_keyspace *keyspace = hold->keyspace;

	down_write(&keyspace->lock);
	rb_erase(&hold->node, &keyspace->holds);
	keyspace->nr_holds--;
	keyspace->memory -= hold_cost.bytes;
	up_write(&keyspace->lock);

	/* No commit can find the hold now, so its list is ours alone. */
	if (!list_empty(&hold->dropped)) {
		mutex_lock(&keyspace->update);
		gf_hold_or_free(keyspace, &hold->dropped);
		mutex_unlock(&keyspace->update);
	}
	gf_quota_refund(keyspace->quota, hold_cost);
	gf_keyspace_put(keyspace);
	kfree(hold);
}

void gf_hold_put(struct gf_hold *hold)
{
	kref_put(&hold->ref, release);
}

static struct gf_hold *newest_to_see(struct gf_keyspace *keyspace, const struct gf_extent *extent)
{
	const struct rb_node *node = keyspace->holds.rb_node;
	struct gf_hold *newest = NULL;

	lockdep_assert_held(&keyspace->lock);
	while (node) {
		if (hold_of(node)->version.number >= extent->died) {
			node = node->rb_left;
		} else {
			newest = hold_of(node);
			node = node->rb_right;
		}
	}
	if (newest && gf_extent_is_in(extent, newest->version.number))
		return newest;
	return NULL;
}

/* Deals with one burst of @dropped, and moves those that nobody sees to @unseen. */
static void sort_out(struct gf_keyspace *keyspace, struct list_head *dropped,
		     struct list_head *unseen)
{
	down_write(&keyspace->lock);
	for (u32 i = 0; i < GF_BURST && !list_empty(dropped); i++) {
		struct gf_extent *extent = list_first_entry(dropped, struct gf_extent,
							    dropped_link);
		struct gf_hold *hold = newest_to_see(keyspace, extent);

		if (hold) {
			gf_watch_drop(&keyspace->pool->watch, extent);
			list_move(&extent->dropped_link, &hold->dropped);
		} else {
			gf_keyspace_unlink(keyspace, extent);
			list_move(&extent->dropped_link, unseen);
		}
	}
	up_write(&keyspace->lock);
}

void gf_hold_or_free(struct gf_keyspace *keyspace, struct list_head *dropped)
{
	lockdep_assert_held(&keyspace->update);
	while (!list_empty(dropped)) {
		struct gf_extent *extent, *next;
		LIST_HEAD(unseen);

		sort_out(keyspace, dropped, &unseen);
		list_for_each_entry_safe(extent, next, &unseen, dropped_link)
			gf_pool_free_extent(keyspace->pool, extent);
		cond_resched();
	}
}
