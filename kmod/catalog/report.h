/* SPDX-License-Identifier: GPL-2.0 */
/* Extents and keyspaces, as listings show them. */
#ifndef GF_REPORT_H
#define GF_REPORT_H

#include <linux/dm-grafite.h>

#include "view.h"

/* The caller holds the read lock of the extent's keyspace. */
struct grafite_extent gf_report_extent(const struct gf_extent *extent);

/* Whoever can read a stale extent's file now may never have been able to read the old keys. */
static inline bool gf_report_hides_keys(const struct gf_extent *extent,
					const struct grafite_extent *report)
{
	return extent->file && report->flags;
}

/*
 * Reports up to @room extents by ascending id, and the @version that they are of. May sleep.
 * Returns how many it gave, or an error of gf_view_enter().
 */
int gf_report_extents(const struct gf_view *view, u64 first_id, struct gf_version *version,
		      struct grafite_extent *extents, u32 room);

/* Returns false if the keyspace does not exist to readers. May sleep. */
bool gf_report_keyspace(struct gf_keyspace *keyspace, struct grafite_keyspace *report);

#endif
