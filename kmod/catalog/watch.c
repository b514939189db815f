// SPDX-License-Identifier: GPL-2.0
#include <linux/blk_types.h>
#include <linux/interval_tree_generic.h>
#include <linux/rculist.h>

#include "base/trace.h"
#include "watch.h"

static sector_t first_sector(const struct gf_extent *extent)
{
	return READ_ONCE(extent->offset) >> SECTOR_SHIFT;
}

static sector_t last_sector(const struct gf_extent *extent)
{
	return (READ_ONCE(extent->offset) + READ_ONCE(extent->length) - 1) >> SECTOR_SHIFT;
}

INTERVAL_TREE_DEFINE(struct gf_extent, by_sector, sector_t, subtree_last, first_sector, last_sector,
		     static __maybe_unused, sectors)

int gf_watch_init(struct gf_watch *watch, dev_t dev)
{
	watch->dev = dev;
	watch->extents = RB_ROOT_CACHED;
	watch->waiting = RB_ROOT_CACHED;
	INIT_LIST_HEAD(&watch->unrecorded);
	spin_lock_init(&watch->lock);
	seqcount_spinlock_init(&watch->changes, &watch->lock);
	return gf_writes_init(&watch->writes);
}

void gf_watch_destroy(struct gf_watch *watch)
{
	gf_writes_destroy(&watch->writes);
}

int gf_watch_start(struct gf_watch *watch, struct gf_extent *extent)
{
	if (extent->expect_stale)
		extent->written = true;
	if (extent->expect_stale || extent->file || !extent->length)
		return 0;

	spin_lock_irq(&watch->lock);
	write_seqcount_begin(&watch->changes);
	sectors_insert(extent, &watch->extents);
	write_seqcount_end(&watch->changes);
	spin_unlock_irq(&watch->lock);

	/* A write that this does not see finds the extent in the tree. */
	return gf_writes_wait(&watch->writes, first_sector(extent), last_sector(extent),
			      &extent->written);
}

/* Takes an extent out of the tree @from if it is in one, and puts it in @to unless that is NULL. */
static void move(struct gf_watch *watch, struct gf_extent *extent, struct rb_root_cached *from,
		 struct rb_root_cached *to)
{
	lockdep_assert_held(&watch->lock);
	if (RB_EMPTY_NODE(&extent->by_sector))
		return;
	write_seqcount_begin(&watch->changes);
	sectors_remove(extent, from);
	RB_CLEAR_NODE(&extent->by_sector);
	if (to)
		sectors_insert(extent, to);
	write_seqcount_end(&watch->changes);
}

bool gf_watch_guard(struct gf_watch *watch, struct gf_extent *extent)
{
	bool fresh;

	spin_lock_irq(&watch->lock);
	fresh = !extent->written;
	extent->guarded = fresh;
	spin_unlock_irq(&watch->lock);
	return fresh;
}

static void unguard(struct gf_watch *watch, struct gf_extent *extent)
{
	lockdep_assert_held(&watch->lock);
	if (extent->guarded && extent->written) {
		move(watch, extent, &watch->waiting, NULL);
		list_del_init(&extent->wait_link);
	}
	extent->guarded = false;
}

void gf_watch_unguard(struct gf_watch *watch, struct gf_extent *extent)
{
	spin_lock_irq(&watch->lock);
	unguard(watch, extent);
	spin_unlock_irq(&watch->lock);
}

void gf_watch_take_unrecorded(struct gf_watch *watch, struct list_head *list)
{
	spin_lock_irq(&watch->lock);
	list_splice_tail_init(&watch->unrecorded, list);
	spin_unlock_irq(&watch->lock);
}

static void count_stale(struct gf_watch *watch, struct gf_marks *marks, int change)
{
	lockdep_assert_held(&watch->lock);
	WRITE_ONCE(marks->nr_stale, marks->nr_stale + change);
	WRITE_ONCE(watch->nr_stale, watch->nr_stale + change);
}

static void make_stale(struct gf_watch *watch, struct gf_extent *extent)
{
	struct gf_marks *marks = extent->marks;

	lockdep_assert_held(&watch->lock);
	WRITE_ONCE(extent->stale_at, ++watch->clock);
	list_add_tail_rcu(&extent->stale_link, &marks->stale);
	/* A search that sees this stamp sees the mark and the list too. */
	atomic64_set_release(&marks->stamp, watch->clock);
	count_stale(watch, marks, 1);
	trace_grafite_stale(watch->dev, marks->keyspace, extent->id);
}

void gf_watch_publish(struct gf_watch *watch, struct gf_extent *extent, struct gf_marks *marks)
{
	spin_lock_irq(&watch->lock);
	extent->marks = marks;
	/* A write since the commit's check counts as coming after the commit. */
	if (extent->written)
		make_stale(watch, extent);
	spin_unlock_irq(&watch->lock);
}

void gf_watch_restamp(struct gf_watch *watch, struct gf_marks *marks)
{
	spin_lock_irq(&watch->lock);
	atomic64_set_release(&marks->stamp, ++watch->clock);
	spin_unlock_irq(&watch->lock);
}

static void note_dropped(struct gf_watch *watch, struct gf_extent *extent)
{
	unguard(watch, extent);
	if (extent->stale_at && !extent->dropped)
		count_stale(watch, extent->marks, -1);
	WRITE_ONCE(extent->dropped, true);
}

void gf_watch_drop(struct gf_watch *watch, struct gf_extent *extent)
{
	spin_lock_irq(&watch->lock);
	note_dropped(watch, extent);
	spin_unlock_irq(&watch->lock);
}

void gf_watch_stop(struct gf_watch *watch, struct gf_extent *extent)
{
	spin_lock_irq(&watch->lock);
	note_dropped(watch, extent);
	move(watch, extent, &watch->extents, NULL);
	list_del_init(&extent->stale_link);
	spin_unlock_irq(&watch->lock);
}

/*
 * Follows a link of the tree without the lock. Returns NULL at the end of a branch, and
 * also if the tree has changed, since the link may then be garbage. Otherwise the extent
 * was in the tree a moment ago, and RCU keeps its memory readable.
 */
static const struct gf_extent *follow(struct gf_watch *watch, struct rb_node *const *link,
				      unsigned int seq)
{
	const struct rb_node *node = READ_ONCE(*link);

	if (!node || read_seqcount_retry(&watch->changes, seq))
		return NULL;
	return rb_entry(node, struct gf_extent, by_sector);
}

/* Whether the write meets an extent of a tree. The answer holds only if @seq does. */
static bool meets(struct gf_watch *watch, struct rb_root_cached *tree, const struct gf_write *write,
		  unsigned int seq)
{
	const struct gf_extent *extent = follow(watch, &tree->rb_root.rb_node, seq);

	while (extent) {
		const struct gf_extent *left = follow(watch, &extent->by_sector.rb_left, seq);

		/* If an extent on the left ends late enough yet misses, all later ones miss too. */
		if (left && READ_ONCE(left->subtree_last) >= write->first)
			extent = left;
		else if (first_sector(extent) > write->last)
			return false;
		else if (last_sector(extent) < write->first)
			extent = follow(watch, &extent->by_sector.rb_right, seq);
		else
			return true;
	}
	return false;
}

/* False only if the write surely meets no extent. */
static bool may_meet_extent(struct gf_watch *watch, const struct gf_write *write)
{
	const unsigned int seq = raw_seqcount_begin(&watch->changes);
	bool met;

	rcu_read_lock();
	met = meets(watch, &watch->extents, write, seq) ||
	      meets(watch, &watch->waiting, write, seq);
	rcu_read_unlock();
	return met || read_seqcount_retry(&watch->changes, seq);
}

static void mark(struct gf_watch *watch, struct gf_extent *extent)
{
	struct rb_root_cached *to = NULL;

	lockdep_assert_held(&watch->lock);
	WRITE_ONCE(extent->written, true);
	if (extent->marks && !extent->dropped)
		make_stale(watch, extent);
	if (extent->guarded) {
		list_add_tail(&extent->wait_link, &watch->unrecorded);
		to = &watch->waiting;
	}
	/* Last, because another write that no longer finds it goes down at once. */
	move(watch, extent, &watch->extents, to);
}

void gf_watch_mark_guarded(struct gf_watch *watch, struct gf_extent *extent)
{
	spin_lock_irq(&watch->lock);
	if (!extent->written)
		mark(watch, extent);
	spin_unlock_irq(&watch->lock);
}

void gf_watch_mark(struct gf_watch *watch, struct gf_extent *extent)
{
	gf_watch_unguard(watch, extent);
	gf_watch_mark_guarded(watch, extent);
}

bool gf_watch_next(struct gf_watch *watch, sector_t *first, sector_t *last)
{
	const struct gf_extent *extent;

	spin_lock_irq(&watch->lock);
	extent = sectors_iter_first(&watch->extents, *first, U64_MAX);
	if (extent) {
		*first = max(*first, first_sector(extent));
		*last = last_sector(extent);
	}
	spin_unlock_irq(&watch->lock);
	return extent;
}

/* Marks one extent under the write. Returns false, with @impact complete, if none is left. */
static bool mark_one(struct gf_watch *watch, const struct gf_write *write, struct gf_impact *impact)
{
	struct gf_extent *extent;
	unsigned long flags;

	spin_lock_irqsave(&watch->lock, flags);
	extent = sectors_iter_first(&watch->extents, write->first, write->last);
	if (extent) {
		if (!extent->dropped)
			impact->news = true;
		mark(watch, extent);
	} else {
		impact->must_wait = sectors_iter_first(&watch->waiting, write->first, write->last);
	}
	spin_unlock_irqrestore(&watch->lock, flags);
	return extent;
}

struct gf_impact gf_watch_write_begin(struct gf_watch *watch, struct gf_write *write,
				      bool may_sleep)
{
	struct gf_impact impact = {};

	gf_writes_begin(&watch->writes, write);
	if (!may_meet_extent(watch, write))
		return impact;

	/* One discard may cover every extent, so let others run in between. */
	while (mark_one(watch, write, &impact))
		if (may_sleep)
			cond_resched();
	return impact;
}
