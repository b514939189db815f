/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The watch sees every write to a device, and marks the extents under it before it
 * goes down. It is the only part of a catalog that a write touches.
 *
 * What a mark means depends on the extent. A staged one can no longer be committed. A
 * live one turns stale. A dropped one, which a reader still holds, is reused.
 *
 * A journal guards the extents that its log has, or is about to have. A write that marks one
 * must wait until the mark is in the log, and so must every later write to it until then.
 * Only the journal's worker ends a guard, unless the whole catalog is being freed.
 *
 * A file's sectors are not watched. Its watcher calls gf_watch_mark().
 */
#ifndef GF_WATCH_H
#define GF_WATCH_H

#include <linux/seqlock.h>

#include "extent.h"
#include "writes.h"

/**
 * struct gf_marks - the stale extents of one keyspace
 * @stamp: rises with each commit and each stale mark, and never repeats on a device
 * @stale: the extents, in the order of their stamps. Taking one out needs the
 *	keyspace's write lock as well, so a search walks the list under its read lock.
 * @nr_stale: how many of them are live
 * @keyspace: its number, for tracing
 *
 * All of it changes under the watch's lock.
 */
struct gf_marks {
	atomic64_t stamp;
	struct list_head stale;
	u32 nr_stale;
	u32 keyspace;
};

/**
 * struct gf_watch - the watch
 * @writes: those under way
 * @dev: the device, for tracing
 * @extents: those that are not written yet, by sector
 * @waiting: those that are written, and still guarded
 * @unrecorded: the same in a list, but for those that the journal has taken
 * @changes: lets a write search both trees without @lock
 * @lock: for all of this but @writes
 * @clock: the last stamp
 * @nr_stale: live extents that are stale, in all keyspaces
 */
struct gf_watch {
	struct gf_writes writes;
	dev_t dev;
	struct rb_root_cached extents;
	struct rb_root_cached waiting;
	struct list_head unrecorded;
	seqcount_spinlock_t changes;
	spinlock_t lock; /* see above */
	u64 clock;
	u32 nr_stale;
};

/* Returns 0 or -ENOMEM, and gf_watch_destroy() must follow either way. */
int gf_watch_init(struct gf_watch *watch, dev_t dev);
void gf_watch_destroy(struct gf_watch *watch);

/*
 * Watches an extent that is being staged, and sleeps until earlier writes to it have ended.
 * Returns what gf_writes_wait() does. gf_watch_stop() must follow even after a failure.
 */
int gf_watch_start(struct gf_watch *watch, struct gf_extent *extent);

/* From here on a write makes the extent stale. If it was written, it turns stale at once. */
void gf_watch_publish(struct gf_watch *watch, struct gf_extent *extent, struct gf_marks *marks);

/* Ends the cursors of a keyspace that has a new version. */
void gf_watch_restamp(struct gf_watch *watch, struct gf_marks *marks);

/* Goes on watching a dropped extent for the readers that hold it. A second call does nothing. */
void gf_watch_drop(struct gf_watch *watch, struct gf_extent *extent);

/* Forgets an extent, watched or not. If it was published, hold its keyspace's write lock. */
void gf_watch_stop(struct gf_watch *watch, struct gf_extent *extent);

/* Marks an extent as a write would. If it is guarded, the journal has yet to record that. */
void gf_watch_mark_guarded(struct gf_watch *watch, struct gf_extent *extent);

/* The same for an extent that no log has as fresh, so that no write waits for it. */
void gf_watch_mark(struct gf_watch *watch, struct gf_extent *extent);

/* Makes writes to a staged extent wait for the journal. False if it is marked already. */
bool gf_watch_guard(struct gf_watch *watch, struct gf_extent *extent);

/* Lets writes pass, since no log has the extent as fresh. Its wait_link leaves its list. */
void gf_watch_unguard(struct gf_watch *watch, struct gf_extent *extent);

/* Moves the extents whose marks writes wait for to @list, to be recorded and then unguarded. */
void gf_watch_take_unrecorded(struct gf_watch *watch, struct list_head *list);

/* Finds the next sectors, from @first on, that an unmarked extent has. False if there are none. */
bool gf_watch_next(struct gf_watch *watch, sector_t *first, sector_t *last);

/**
 * struct gf_impact - what a write has met
 * @news: it marked a staged or a live extent
 * @must_wait: it must not go down before the journal has recorded the marks so far
 */
struct gf_impact {
	bool news;
	bool must_wait;
};

/*
 * Notes a write before it goes down, and marks the extents under it. One that meets no extent
 * takes the watch's lock only if it comes just as another task changes a tree.
 */
struct gf_impact gf_watch_write_begin(struct gf_watch *watch, struct gf_write *write,
				      bool may_sleep);

static inline void gf_watch_write_end(struct gf_watch *watch, struct gf_write *write)
{
	gf_writes_end(&watch->writes, write);
}

#endif
