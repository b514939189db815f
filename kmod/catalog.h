/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device's catalog: its keyspaces, their extents, and its occupancy filter.
 *
 * Locks, outermost first:
 *
 *	a handle's mutex, or the registry's
 *	gf_catalog.lock		searches read; commits and reloads write
 *	gf_watch.lock, or gf_catalog.quota_lock
 *
 * None of the catalog's is held across I/O, a user copy or an allocation. Every
 * function here may sleep.
 */
#ifndef GF_CATALOG_H
#define GF_CATALOG_H

#include <linux/dm-grafite.h>
#include <linux/kref.h>
#include <linux/percpu.h>
#include <linux/rwsem.h>

#include "occupancy.h"
#include "watch.h"

struct gf_keyspace {
	struct rb_node node;
	u32 number;
	u32 nr_extents;
	u64 version;
	struct gf_types types;
	struct rb_root ids;
	struct rb_root bounds;

	/*
	 * Both change under the watch's lock. The stamp rises with each commit and each
	 * stale mark. Only a commit takes from the list, so searches walk it unlocked.
	 */
	atomic64_t stamp;
	struct list_head stale;
};

/* What a table says. */
struct gf_settings {
	dev_t backing;
	sector_t backing_sectors;
	sector_t start;
	sector_t sectors;
	u64 max_memory;
	enum grafite_plain_reads plain_reads;
};

struct gf_counters {
	u64 queries;
	u64 ruled_out_by_bounds;
	u64 ruled_out_by_filter;
	u64 passed;
	u64 bytes_read;
	u64 plain_bytes;
	u64 plain_bytes_skipped;
	u64 plain_holes;
};

struct gf_catalog {
	struct kref ref;
	dev_t dev;
	struct gf_counters __percpu *counters;

	/* Under the registry's lock. */
	struct list_head link;
	struct gendisk *disk;
	const void *owner;

	/* These change only while the device is suspended, so map() needs no lock. */
	struct gf_settings settings;
	struct gf_occupancy *occupancy; /* NULL while plain reads are off */

	struct rw_semaphore lock ____cacheline_aligned_in_smp;
	bool ended;
	struct rb_root keyspaces;
	u32 nr_keyspaces;
	u32 nr_extents;

	spinlock_t quota_lock; /* for the next three */
	u64 max_memory;
	u64 memory;
	u32 nr_charged; /* extents, staged ones included */

	struct gf_watch watch ____cacheline_aligned_in_smp;
};

/* Returns an ERR_PTR() of -ENOMEM, or of -EDQUOT if the bitmap passes the cap. */
struct gf_catalog *gf_catalog_create(const struct gf_settings *settings, dev_t dev);
void gf_catalog_put(struct gf_catalog *catalog);

static inline struct gf_catalog *gf_catalog_get(struct gf_catalog *catalog)
{
	kref_get(&catalog->ref);
	return catalog;
}

/* From now on every call gives -ESTALE. */
void gf_catalog_end(struct gf_catalog *catalog);

/*
 * Gives @catalog the settings and, if it needs one, the bitmap of the unused @fresh.
 * The device must be suspended. Returns false, and does nothing, if the extents would
 * not stay where they are.
 */
bool gf_catalog_reload(struct gf_catalog *catalog, struct gf_catalog *fresh);

/* Counts against the device's limits: 0, -EDQUOT, or -E2BIG for too many extents. */
int gf_catalog_charge(struct gf_catalog *catalog, u64 bytes, u32 extents);
void gf_catalog_uncharge(struct gf_catalog *catalog, u64 bytes, u32 extents);

/* Frees a charged extent that is in no keyspace. */
void gf_catalog_discard(struct gf_catalog *catalog, struct gf_extent *extent);
/* The same for a whole tree of ids. */
void gf_catalog_discard_all(struct gf_catalog *catalog, struct rb_root *ids);

/* The caller holds the lock. */
struct gf_keyspace *gf_catalog_find(struct gf_catalog *catalog, u32 number);

/* Returns with the read lock held, unless with an ERR_PTR() of -ESTALE or -ENODATA. */
struct gf_keyspace *gf_catalog_enter(struct gf_catalog *catalog, u32 number);

static inline void gf_catalog_leave(struct gf_catalog *catalog)
{
	up_read(&catalog->lock);
}

/* Fills in the outputs of @list, and up to @room @extents. */
int gf_catalog_list(struct gf_catalog *catalog, struct grafite_ioc_list *list,
		    struct grafite_extent *extents, u32 room);

/* Fills in all but the block size. */
int gf_catalog_info(struct gf_catalog *catalog, struct grafite_info *info);

/*
 * Replaces the occupancy filter with *@filter, which may be NULL, and leaves the old
 * one there, no longer in use. The caller charges and uncharges them. A NULL @epoch
 * is not checked.
 */
int gf_catalog_swap_occupancy(struct gf_catalog *catalog, struct gf_filter **filter,
			      const u64 *epoch);

/* commit.c. Empties @staged, a tree of charged and watched extents, if it succeeds. */
int gf_catalog_commit(struct gf_catalog *catalog, struct rb_root *staged,
		      struct grafite_ioc_commit *commit, const u64 *drops);

#endif
