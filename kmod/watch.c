// SPDX-License-Identifier: GPL-2.0
#include <linux/interval_tree_generic.h>
#include <linux/rculist.h>

#include "catalog.h"
#include "trace.h"

static sector_t first_sector(const struct gf_extent *extent)
{
	return extent->offset >> SECTOR_SHIFT;
}

static sector_t last_sector(const struct gf_extent *extent)
{
	return (extent->offset + extent->length - 1) >> SECTOR_SHIFT;
}

INTERVAL_TREE_DEFINE(struct gf_extent, by_sector, sector_t, subtree_last, first_sector, last_sector,
		     static __maybe_unused, sectors)

void gf_watch_init(struct gf_watch *watch, dev_t dev)
{
	spin_lock_init(&watch->lock);
	watch->extents = RB_ROOT_CACHED;
	INIT_LIST_HEAD(&watch->writes);
	watch->dev = dev;
	init_waitqueue_head(&watch->write_ended);
}

static bool is_being_written(struct gf_watch *watch, const struct gf_extent *extent, u64 before)
{
	const struct gf_write *write;
	bool found = false;

	spin_lock_irq(&watch->lock);
	list_for_each_entry(write, &watch->writes, link) {
		if (write->serial >= before)
			break;
		found = write->first <= last_sector(extent) && write->last >= first_sector(extent);
		if (found)
			break;
	}
	spin_unlock_irq(&watch->lock);
	return found;
}

int gf_watch_start(struct gf_watch *watch, struct gf_extent *extent)
{
	u64 before;

	if (!extent->length)
		return 0;
	spin_lock_irq(&watch->lock);
	sectors_insert(extent, &watch->extents);
	before = watch->nr_writes;
	spin_unlock_irq(&watch->lock);

	if (wait_event_killable(watch->write_ended, !is_being_written(watch, extent, before)))
		return -EINTR;
	return 0;
}

static void unwatch(struct gf_watch *watch, struct gf_extent *extent)
{
	sectors_remove(extent, &watch->extents);
	RB_CLEAR_NODE(&extent->by_sector);
}

void gf_watch_stop(struct gf_watch *watch, struct gf_extent *extent)
{
	spin_lock_irq(&watch->lock);
	if (!RB_EMPTY_NODE(&extent->by_sector))
		unwatch(watch, extent);
	if (extent->stale_at) {
		list_del_init(&extent->link);
		WRITE_ONCE(watch->nr_stale, watch->nr_stale - 1);
	}
	spin_unlock_irq(&watch->lock);
}

static u64 next_stamp(const struct gf_keyspace *keyspace)
{
	return atomic64_read(&keyspace->stamp) + 1;
}

static void mark_stale(struct gf_watch *watch, struct gf_extent *extent)
{
	struct gf_keyspace *keyspace = extent->keyspace;

	WRITE_ONCE(extent->stale_at, next_stamp(keyspace));
	list_add_tail_rcu(&extent->link, &keyspace->stale);
	/* A search that sees this stamp sees the mark and the list too. */
	atomic64_set_release(&keyspace->stamp, extent->stale_at);
	WRITE_ONCE(watch->nr_stale, watch->nr_stale + 1);
	trace_grafite_stale(watch->dev, keyspace->number, extent->id);
}

void gf_watch_publish(struct gf_watch *watch, struct gf_extent *extent,
		      struct gf_keyspace *keyspace)
{
	spin_lock_irq(&watch->lock);
	extent->keyspace = keyspace;
	/* A write since the commit's check counts as coming after the commit. */
	if (extent->written)
		mark_stale(watch, extent);
	spin_unlock_irq(&watch->lock);
}

void gf_watch_restamp(struct gf_watch *watch, struct gf_keyspace *keyspace)
{
	spin_lock_irq(&watch->lock);
	atomic64_set(&keyspace->stamp, next_stamp(keyspace));
	spin_unlock_irq(&watch->lock);
}

bool gf_watch_bio_begin(struct gf_watch *watch, struct gf_write *write, const struct bio *bio)
{
	struct gf_extent *extent;
	unsigned long flags;
	bool marked = false;

	/* Discard, write-zeroes and secure erase are writes to op_is_write(). */
	if (!op_is_write(bio_op(bio)) || !bio_sectors(bio)) {
		INIT_LIST_HEAD(&write->link);
		return false;
	}
	write->first = bio->bi_iter.bi_sector;
	write->last = bio_end_sector(bio) - 1;

	spin_lock_irqsave(&watch->lock, flags);
	write->serial = watch->nr_writes++;
	list_add_tail(&write->link, &watch->writes);
	while ((extent = sectors_iter_first(&watch->extents, write->first, write->last))) {
		unwatch(watch, extent);
		WRITE_ONCE(extent->written, true);
		if (extent->keyspace)
			mark_stale(watch, extent);
		marked = true;

		/* One discard may cover every extent; let others run in between. */
		spin_unlock_irqrestore(&watch->lock, flags);
		if (!(bio->bi_opf & REQ_NOWAIT))
			cond_resched();
		spin_lock_irqsave(&watch->lock, flags);
	}
	spin_unlock_irqrestore(&watch->lock, flags);
	return marked;
}

void gf_watch_bio_end(struct gf_watch *watch, struct gf_write *write)
{
	unsigned long flags;

	if (list_empty(&write->link))
		return;
	spin_lock_irqsave(&watch->lock, flags);
	list_del(&write->link);
	/* A waiter is queued before it takes the lock to look. */
	if (waitqueue_active(&watch->write_ended))
		wake_up_all(&watch->write_ended);
	spin_unlock_irqrestore(&watch->lock, flags);
}
