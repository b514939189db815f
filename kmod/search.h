/* SPDX-License-Identifier: GPL-2.0 */
/* From ranges to spans, a batch at a time. All memory here is the kernel's. */
#ifndef GF_SEARCH_H
#define GF_SEARCH_H

#include "catalog.h"

/* The most ranges, and the most probes, to one hold of the catalog's lock. */
#define GF_BATCH 256

struct gf_search {
	/* The caller sets these. A step updates the cursor, the work and the version. */
	struct grafite_scope scope;
	const u64 *ids;
	struct grafite_cursor cursor;
	u32 work; /* that is left */
	u32 first_range; /* the index of ranges[0] in the whole query */
	u32 nr_ranges;
	struct gf_range ranges[GF_BATCH];

	struct grafite_span spans[GF_BATCH];

	/* Private to a step. */
	struct gf_probe probes[GF_BATCH];
	u64 unknown_ids[GF_BATCH];
	u8 answers[GF_BATCH];

	struct list_head link; /* for the owner */
};

/**
 * gf_search_step() - go on from the cursor, under one hold of the catalog's lock
 * @catalog: where to search
 * @search: the state. Its cursor need not be trustworthy, but must be at or after
 *	its first range, and no range may be backwards.
 * @room: the most spans to give, at least 1
 *
 * Context: may sleep.
 * Return: how many spans are now in @search, or -ESTALE, -ENODATA, -ECANCELED,
 * -EAGAIN, or -EINVAL for a forged cursor.
 */
int gf_search_step(struct gf_catalog *catalog, struct gf_search *search, u32 room);

/*
 * After the @spans of a finished search were read: flags those whose extents have
 * been written since. Returns 0, -ESTALE, or -EAGAIN if one was dropped. May sleep.
 */
int gf_search_recheck(struct gf_catalog *catalog, const struct gf_search *search,
		      struct grafite_span *spans, u32 count);

#endif
