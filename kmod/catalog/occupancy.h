/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which blocks of a device can hold data: those in a filter from a scan, and all
 * in regions that were written since before that scan began.
 */
#ifndef GF_OCCUPANCY_H
#define GF_OCCUPANCY_H

#include <linux/blk_types.h>
#include <linux/dm-grafite.h>

#include "core/image/filter.h"

/**
 * struct gf_occupancy - what is known of a device's blocks
 * @sectors: the device's size
 * @epoch: names this bitmap
 * @filter: the blocks that a scan found, or NULL. It changes under the catalog's lock.
 * @written: a bit for each region, never cleared
 */
struct gf_occupancy {
	sector_t sectors;
	u64 epoch;
	struct gf_filter __rcu *filter;
	unsigned long *written;
};

/* In bytes, for a device of this size. */
u64 gf_occupancy_bitmap_size(sector_t sectors);

/* Begins with no filter and nothing written, or returns NULL. This and the next two may sleep. */
struct gf_occupancy *gf_occupancy_create(sector_t sectors);

/* Frees the filter too. Takes NULL. */
void gf_occupancy_destroy(struct gf_occupancy *occupancy);

/* Frees a filter from kmalloc(), and its image. Takes NULL. */
void gf_occupancy_free_filter(struct gf_filter *filter);

/*
 * What the bitmap and the filter count for against max_memory; 0 for NULL. This and the next two
 * need the catalog's lock.
 */
u64 gf_occupancy_memory(const struct gf_occupancy *occupancy);

/* Reports the epoch and the filter. */
void gf_occupancy_info(const struct gf_occupancy *occupancy, struct grafite_info *info);

/**
 * gf_occupancy_swap() - replace the filter
 * @occupancy: under the catalog's lock
 * @filter: the new one or NULL. Success leaves the old one here, which readers may use
 *	for an RCU grace period.
 * @epoch: the required epoch, or NULL
 *
 * Return: 0, -ECANCELED, or -EINVAL or -ERANGE if the filter does not suit the device.
 */
int gf_occupancy_swap(struct gf_occupancy *occupancy, struct gf_filter **filter, const u64 *epoch);

/* Records, in any context, that at least one sector holds data, before its write goes down. */
void gf_occupancy_note_write(struct gf_occupancy *occupancy, sector_t sector, unsigned int count);

/*
 * Returns how many of the first sectors of a read are alike, and in @hole whether they hold no
 * data. @count is at least 1. Any context may call it.
 */
unsigned int gf_occupancy_piece(struct gf_occupancy *occupancy, sector_t sector, unsigned int count,
				bool *hole);

#endif
