/* SPDX-License-Identifier: GPL-2.0 */
/* From ranges to spans, a batch at a time. All memory here is the kernel's. */
#ifndef GF_SEARCH_H
#define GF_SEARCH_H

#include <linux/dm-grafite.h>

#include "view.h"

/* The most ranges, and the most probes, to one hold of the keyspace's lock. */
#define GF_BATCH 256

/**
 * struct gf_search - a search under way
 * @view: what it reads
 * @flags: enum grafite_query_flags
 * @version: the required version, if one is. A step sets it to the one that answered.
 * @ids: with GRAFITE_QUERY_LISTED: the extents to ask
 * @nr_ids: how many
 * @cursor: how far it has come. It need not be trustworthy, but must be at or after
 *	@first_range.
 * @work: the steps that it may still take, as QUERY counts them
 * @counted: what its steps have to add to the counters
 * @first_range: the index of the batch's first range in the whole search
 * @nr_ranges: ranges in the batch
 * @ranges: the batch, with no range backwards. For byte keys, their heads.
 * @bytes: with GRAFITE_QUERY_BYTES: the batch itself, checked
 * @spans: what the last step found
 * @probes: private to a step
 * @listed_ids: likewise
 * @answers: likewise
 */
struct gf_search {
	struct gf_view view;
	u32 flags;
	u64 version;
	const u64 *ids;
	u32 nr_ids;
	struct grafite_cursor cursor;
	u32 work;
	u64 counted[GF_NR_KEYSPACE_COUNTERS];

	u32 first_range;
	u32 nr_ranges;
	struct grafite_range ranges[GF_BATCH];
	struct grafite_byte_range bytes[GF_BATCH];

	struct grafite_span spans[GF_BATCH];

	struct gf_probe probes[GF_BATCH];
	u64 listed_ids[GF_BATCH];
	u8 answers[GF_BATCH];
};

/**
 * gf_search_step() - go on from the cursor, under one hold of the keyspace's read lock
 * @search: the search
 * @room: the most spans to give, at least 1
 *
 * Context: may sleep.
 * Return: how many spans are now in @search, or an error of gf_view_enter(), -ECANCELED,
 * -EDOM, -EAGAIN, or -EINVAL for a forged cursor.
 */
int gf_search_step(struct gf_search *search, u32 room);

/* Adds to the counters. Only a call that answers does, so that one made again counts once. */
void gf_search_count(const struct gf_search *search);

#endif
