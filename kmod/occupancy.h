/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which blocks of a device can hold data: those in a filter from a scan, and all
 * in regions that were written since before that scan began.
 */
#ifndef GF_OCCUPANCY_H
#define GF_OCCUPANCY_H

#include <linux/blk_types.h>
#include <linux/dm-grafite.h>

#include "core/filter.h"

struct gf_occupancy {
	sector_t sectors;
	u64 epoch; /* names this bitmap */
	struct gf_filter __rcu *filter; /* changes under the catalog's write lock */
	unsigned long *written; /* a bit for each region, never cleared */
};

u64 gf_occupancy_bitmap_size(sector_t sectors);

/* These three may sleep. Both destructors accept NULL. */
struct gf_occupancy *gf_occupancy_create(sector_t sectors);
void gf_occupancy_destroy(struct gf_occupancy *occupancy);
void gf_occupancy_free_filter(struct gf_filter *filter);

/* These three need the catalog's lock, the last for writing. */
u64 gf_occupancy_filter_size(const struct gf_occupancy *occupancy);
void gf_occupancy_info(const struct gf_occupancy *occupancy, struct grafite_info *info);
/* Readers may use the old filter, left in *@filter, for an RCU grace period. */
int gf_occupancy_swap(struct gf_occupancy *occupancy, struct gf_filter **filter, const u64 *epoch);

/* The rest is for map(), and never sleeps. Call this before the write goes down. */
void gf_occupancy_note_write(struct gf_occupancy *occupancy, sector_t sector, unsigned int count);

/* How many of these sectors to treat as one piece, and whether that is a *@hole. */
unsigned int gf_occupancy_piece(struct gf_occupancy *occupancy, sector_t sector, unsigned int count,
				bool *hole);

#endif
