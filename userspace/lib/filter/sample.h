/* SPDX-License-Identifier: MIT */
/* A sample of ranges, set against the keys: what tuning measures filters with. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "core/image/filter.h"
#include "core/keys/sort.h"

struct gf_range_list {
	struct grafite_range *ranges;
	size_t count;
};

/* The three lists hold only empty ranges that meet the keys' bounds. */
struct gf_sample {
	struct gf_range_list choosing;
	struct gf_range_list held_out;
	struct gf_range_list near; /* as wide as the choosing ones, but right after keys */
	size_t nr_outside;
	size_t nr_occupied;
};

/* Here and below the keys are sorted, and there is one at least. Free it even if this fails. */
int gf_sample_init(struct gf_sample *sample, const struct gf_keys *keys,
		   const struct grafite_range *ranges, size_t count);
void gf_sample_free(struct gf_sample *sample);

/* The greatest resolution at which each choosing range covers whole units; 0 if there is none. */
u64 gf_sample_alignment(const struct gf_sample *sample, const struct gf_keys *keys, u64 zero);

/*
 * The power of two, from 2 on, at which a prefix filter of @budget bits in all is
 * expected to do best on the choosing ranges.
 */
u64 gf_sample_best_prefix(const struct gf_sample *sample, const struct gf_keys *keys, u64 budget);

/* The bits that each unit can have of @budget, or the nearest that a filter allows. */
static inline unsigned int gf_bits_within(u64 budget, u64 nr_units)
{
	const u64 bits = budget / nr_units;

	if (bits < GRAFITE_MIN_BITS)
		return GRAFITE_MIN_BITS;
	return bits < GRAFITE_MAX_BITS ? bits : GRAFITE_MAX_BITS;
}

#endif
