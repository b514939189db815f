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

/**
 * gf_occupancy_bitmap_size() - what the bitmap for a device takes
 * @sectors: the device's size
 *
 * Return: bytes.
 */
u64 gf_occupancy_bitmap_size(sector_t sectors);

/**
 * gf_occupancy_create() - begin with no filter, and nothing written
 * @sectors: the device's size
 *
 * Context: may sleep.
 * Return: the occupancy, or NULL.
 */
struct gf_occupancy *gf_occupancy_create(sector_t sectors);

/**
 * gf_occupancy_destroy() - free an occupancy and its filter
 * @occupancy: nobody uses it. It may be NULL.
 *
 * Context: may sleep.
 */
void gf_occupancy_destroy(struct gf_occupancy *occupancy);

/**
 * gf_occupancy_free_filter() - free a filter and its image
 * @filter: from kmalloc(), or NULL
 *
 * Context: may sleep.
 */
void gf_occupancy_free_filter(struct gf_filter *filter);

/**
 * gf_occupancy_memory() - what an occupancy counts for against max_memory
 * @occupancy: under the catalog's lock, or NULL
 *
 * Return: the bytes of its bitmap and its filter.
 */
u64 gf_occupancy_memory(const struct gf_occupancy *occupancy);

/**
 * gf_occupancy_info() - report the epoch and the filter
 * @occupancy: under the catalog's lock
 * @info: gets them
 */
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

/**
 * gf_occupancy_note_write() - record that sectors hold data, before their write goes down
 * @occupancy: the occupancy
 * @sector: the first
 * @count: how many, at least one
 *
 * Context: any.
 */
void gf_occupancy_note_write(struct gf_occupancy *occupancy, sector_t sector, unsigned int count);

/**
 * gf_occupancy_piece() - find the first piece of a read
 * @occupancy: the occupancy
 * @sector: the read's first sector
 * @count: its sectors, at least one
 * @hole: gets whether the piece holds no data
 *
 * Context: any.
 * Return: the sectors of the piece.
 */
unsigned int gf_occupancy_piece(struct gf_occupancy *occupancy, sector_t sector, unsigned int count,
				bool *hole);

#endif
