/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The watch sees every write to a device and marks the extents under it. It is
 * the only part of a catalog that map() locks. Only gf_watch_start() waits.
 */
#ifndef GF_WATCH_H
#define GF_WATCH_H

#include <linux/bio.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "extent.h"

struct gf_watch {
	spinlock_t lock; /* for all of this; taken in interrupts */
	struct rb_root_cached extents; /* those not yet written, by sector */
	struct list_head writes; /* under way, oldest first */
	u64 nr_writes; /* ever begun */
	u32 nr_stale;
	dev_t dev; /* for tracing */
	wait_queue_head_t write_ended;
};

struct gf_write {
	struct list_head link; /* empty unless the bio changes data */
	u64 serial;
	sector_t first;
	sector_t last;
};

void gf_watch_init(struct gf_watch *watch, dev_t dev);

/* Watches @extent, then waits for writes to it that began earlier: 0 or -EINTR. */
int gf_watch_start(struct gf_watch *watch, struct gf_extent *extent);

/* Also for an extent that was never watched. A committed one needs the catalog's write lock. */
void gf_watch_stop(struct gf_watch *watch, struct gf_extent *extent);

/* These two need the catalog's write lock. From now on a write makes @extent stale. */
void gf_watch_publish(struct gf_watch *watch, struct gf_extent *extent,
		      struct gf_keyspace *keyspace);
void gf_watch_restamp(struct gf_watch *watch, struct gf_keyspace *keyspace);

/* Before @bio is remapped. May reschedule. Returns whether it marked an extent. */
bool gf_watch_bio_begin(struct gf_watch *watch, struct gf_write *write, const struct bio *bio);
void gf_watch_bio_end(struct gf_watch *watch, struct gf_write *write);

#endif
