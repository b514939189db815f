/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device's catalog: its keyspaces, what they share, and its occupancy filter. It lives
 * as long as a table or a handle refers to it. docs/architecture.md lists the locks.
 */
#ifndef GF_CATALOG_H
#define GF_CATALOG_H

#include "namespace.h"
#include "occupancy.h"

struct gf_journal;

/**
 * struct gf_place - where a metadata area is
 * @dev: its device
 * @start: its first sector
 * @sectors: its size, or 0 if there is none
 */
struct gf_place {
	dev_t dev;
	sector_t start;
	sector_t sectors;
};

/**
 * struct gf_settings - what a table says
 * @backing: the backing device
 * @backing_sectors: its size when the table was loaded
 * @start: the sector of it at which this device starts
 * @sectors: this device's size
 * @max_memory: the cap on the catalog's memory
 * @plain_reads: what to do about reads of blocks that hold no data
 * @files: whether directories of a filesystem on the device may have keyspaces
 * @max_user_memory: with @files: the cap on the memory of one user's directories
 * @metadata: the area for the journal
 * @read_only: the table is
 */
struct gf_settings {
	dev_t backing;
	sector_t backing_sectors;
	sector_t start;
	sector_t sectors;
	u64 max_memory;
	enum grafite_plain_reads plain_reads;
	bool files;
	u64 max_user_memory;
	struct gf_place metadata;
	bool read_only;
};

/**
 * struct gf_catalog - a catalog
 * @ref: its tables, its handles and its directories
 * @link: in the registry
 * @disk: the dm device, once it is in the registry
 * @owner: the table that is live. This and the two before are under the registry's lock.
 * @lock: for the next two, and for replacing the occupancy filter. Those two change only
 *	while the device is suspended, so map() reads them with no lock.
 * @settings: those of the live table
 * @occupancy: NULL while plain reads are off
 * @files: that setting, which no reload changes
 * @directory_floor: the floor that a directory starts with, under the lock of their table
 * @journal: NULL unless there is a metadata area. The catalog only keeps it alive.
 * @free_journal: how to free that
 * @namespace: the device's own keyspaces
 * @pool: what all keyspaces share
 */
struct gf_catalog {
	struct kref ref;
	struct list_head link;
	struct gendisk *disk;
	const void *owner;

	struct mutex lock; /* see above */
	struct gf_settings settings;
	struct gf_occupancy *occupancy;

	bool files;
	u64 directory_floor;
	struct gf_journal *journal;
	void (*free_journal)(struct gf_journal *journal);

	struct gf_namespace namespace ____cacheline_aligned_in_smp;
	struct gf_pool pool;
};

/*
 * Returns a reference to an empty catalog for the dm device @dev. Or it returns an ERR_PTR() of
 * -ENOMEM, or of -EDQUOT if the bitmap for plain reads passes the cap. May sleep.
 */
struct gf_catalog *gf_catalog_create(const struct gf_settings *settings, dev_t dev);

static inline struct gf_catalog *gf_catalog_get(struct gf_catalog *catalog)
{
	kref_get(&catalog->ref);
	return catalog;
}

/* May sleep. */
void gf_catalog_put(struct gf_catalog *catalog);

/* From now on every call gives -ESTALE. */
static inline void gf_catalog_end(struct gf_catalog *catalog)
{
	WRITE_ONCE(catalog->pool.ended, true);
}

/* Whether a new table with these settings can take over the catalog of a suspended device. */
bool gf_catalog_fits(const struct gf_catalog *catalog, const struct gf_settings *settings);

/**
 * gf_catalog_reload() - give a catalog the settings of a new table
 * @catalog: the catalog, whose device is suspended
 * @fresh: the unused catalog of that table. It gives up its bitmap, if it has one.
 *
 * Context: may sleep, but waits for no keyspace.
 * Return: whether reads may have been answered with zeros by a filter that no longer applies.
 */
bool gf_catalog_reload(struct gf_catalog *catalog, struct gf_catalog *fresh);

/* The bytes of the device, which only ever grow. May sleep. */
u64 gf_catalog_device_size(struct gf_catalog *catalog);

/*
 * Fills in all but the size, the block size, a user's memory and the log. May sleep, but waits for
 * no keyspace.
 */
void gf_catalog_info(struct gf_catalog *catalog, struct grafite_info *info);

/**
 * gf_catalog_swap_occupancy() - replace the occupancy filter
 * @catalog: the catalog
 * @filter: the new one or NULL. Success leaves the old one here, no longer in use. The
 *	caller charges and refunds them.
 * @epoch: the required epoch, or NULL
 *
 * Context: may sleep.
 * Return: 0, -EOPNOTSUPP if plain reads are off, or an error of gf_occupancy_swap().
 */
int gf_catalog_swap_occupancy(struct gf_catalog *catalog, struct gf_filter **filter,
			      const u64 *epoch);

#endif
