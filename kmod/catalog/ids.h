/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tree of extents by id. An id that was dropped and taken again is in it more than
 * once while the old version is held, so the order is by id and then by birth.
 * The caller locks the tree.
 */
#ifndef GF_IDS_H
#define GF_IDS_H

#include "extent.h"

/* Returns false if the tree has an extent with the same id and birth. */
bool gf_ids_insert(struct rb_root *ids, struct gf_extent *extent);

/* The extent that has @id in @version, or NULL. Staged extents are in version 0. */
struct gf_extent *gf_ids_find(const struct rb_root *ids, u64 id, u64 version);

/* The first extent, of any version, whose id is at least @id; or NULL. */
struct gf_extent *gf_ids_from(const struct rb_root *ids, u64 id);

static inline struct gf_extent *gf_ids_next(const struct gf_extent *extent)
{
	return rb_entry_safe(rb_next(&extent->by_id), struct gf_extent, by_id);
}

#define gf_ids_for_each(extent, ids) \
	for (extent = gf_ids_from(ids, 0); extent; extent = gf_ids_next(extent))

#endif
