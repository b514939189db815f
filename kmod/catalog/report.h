/* SPDX-License-Identifier: GPL-2.0 */
/* Extents and keyspaces, as listings show them. */
#ifndef GF_REPORT_H
#define GF_REPORT_H

#include <linux/dm-grafite.h>

#include "view.h"

/**
 * gf_report_extent() - describe an extent
 * @extent: the extent, under its keyspace's read lock
 *
 * Return: the description.
 */
struct grafite_extent gf_report_extent(const struct gf_extent *extent);

/* Whoever can read a stale extent's file now may never have been able to read the old keys. */
static inline bool gf_report_hides_keys(const struct gf_extent *extent,
					const struct grafite_extent *report)
{
	return extent->file && report->flags;
}

/**
 * gf_report_extents() - describe the extents of a version, by ascending id
 * @view: which version
 * @first_id: the least id that is wanted
 * @version: gets that version
 * @extents: gets them
 * @room: the most to give
 *
 * Context: may sleep.
 * Return: how many it gave, -ESTALE or -ENODATA.
 */
int gf_report_extents(const struct gf_view *view, u64 first_id, struct gf_version *version,
		      struct grafite_extent *extents, u32 room);

/**
 * gf_report_keyspace() - describe a keyspace
 * @keyspace: the keyspace
 * @report: gets the description
 *
 * Context: may sleep.
 * Return: false if it does not exist to readers.
 */
bool gf_report_keyspace(struct gf_keyspace *keyspace, struct grafite_keyspace *report);

#endif
