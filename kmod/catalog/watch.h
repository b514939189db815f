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

/**
 * gf_watch_init() - begin with no extents
 * @watch: the watch
 * @dev: its device
 *
 * Return: 0 or -ENOMEM. Call gf_watch_destroy() either way.
 */
int gf_watch_init(struct gf_watch *watch, dev_t dev);

/**
 * gf_watch_destroy() - undo gf_watch_init()
 * @watch: it has no extents and no writes
 */
void gf_watch_destroy(struct gf_watch *watch);

/**
 * gf_watch_start() - watch an extent, and wait for the writes to it that began earlier
 * @watch: the watch
 * @extent: one that is being staged. Stop watching it even if this fails.
 *
 * Context: may sleep.
 * Return: what gf_writes_wait() does.
 */
int gf_watch_start(struct gf_watch *watch, struct gf_extent *extent);

/**
 * gf_watch_publish() - from now on, let a write make an extent stale
 * @watch: the watch
 * @extent: one that a commit adds. If it was written, it turns stale at once.
 * @marks: those of its keyspace
 */
void gf_watch_publish(struct gf_watch *watch, struct gf_extent *extent, struct gf_marks *marks);

/**
 * gf_watch_restamp() - end the cursors of a keyspace that has a new version
 * @watch: the watch
 * @marks: those of the keyspace
 */
void gf_watch_restamp(struct gf_watch *watch, struct gf_marks *marks);

/**
 * gf_watch_drop() - go on watching an extent for the readers that hold it
 * @watch: the watch
 * @extent: one that the latest version lacks. Calling this again does nothing.
 */
void gf_watch_drop(struct gf_watch *watch, struct gf_extent *extent);

/**
 * gf_watch_stop() - forget an extent
 * @watch: the watch
 * @extent: it need not have been watched
 *
 * Context: if the extent was published, the caller has the write lock of its keyspace.
 */
void gf_watch_stop(struct gf_watch *watch, struct gf_extent *extent);

/* Marks an extent as a write would. If it is guarded, the journal has yet to record that. */
void gf_watch_mark_guarded(struct gf_watch *watch, struct gf_extent *extent);

/* The same for an extent that no log has as fresh, so that no write waits for it. */
void gf_watch_mark(struct gf_watch *watch, struct gf_extent *extent);

/**
 * gf_watch_guard() - from now on, make a write to an extent wait for the journal
 * @watch: the watch
 * @extent: a staged one
 *
 * Return: false if it is marked already. It is not guarded then.
 */
bool gf_watch_guard(struct gf_watch *watch, struct gf_extent *extent);

/**
 * gf_watch_unguard() - let writes to an extent pass, since no log has it as fresh
 * @watch: the watch
 * @extent: it need not be guarded. It leaves the list that its wait_link is in.
 */
void gf_watch_unguard(struct gf_watch *watch, struct gf_extent *extent);

/**
 * gf_watch_take_unrecorded() - collect the extents whose marks writes wait for
 * @watch: the watch
 * @list: gets them, by their wait_link, to be recorded and then unguarded
 */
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

/**
 * gf_watch_write_begin() - note a write, and mark the extents under it
 * @watch: the watch
 * @write: the write, before it goes down
 * @may_sleep: whether to reschedule between extents
 *
 * A write that meets no extent takes the watch's lock only if it comes just as another
 * task changes a tree.
 *
 * Return: what it has met.
 */
struct gf_impact gf_watch_write_begin(struct gf_watch *watch, struct gf_write *write,
				      bool may_sleep);

static inline void gf_watch_write_end(struct gf_watch *watch, struct gf_write *write)
{
	gf_writes_end(&watch->writes, write);
}

#endif
