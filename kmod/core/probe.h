/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The steps of a probe, from a range of keys to an answer, for single probes and batches. */
#ifndef GF_PROBE_H
#define GF_PROBE_H

#include "codes-probe.h"
#include "filter.h"

struct gf_interval {
	u64 lo;
	u64 extra; /* hi - lo */
};

/* For hashed units whose codes are not one interval within the root's. */
enum gf_answer gf_probe_pieces(const struct gf_filter *filter, u64 group, u64 lo, u64 hi);

static __always_inline bool gf_probe_codes(const struct gf_filter *filter, u64 lo, u64 hi)
{
	return gf_codes_any(&filter->codes, lo, hi, filter->bmi2);
}

/* Cuts a range within one group to the key parts that this group can hold. */
static __always_inline bool gf_clip(const struct gf_shape *shape, const struct gf_range *range,
				    u64 *lo, u64 *hi)
{
	const struct gf_range *bounds = &shape->bounds;
	const u64 group = range->lo.group;

	*lo = max(range->lo.key, group == bounds->lo.group ? bounds->lo.key : shape->least);
	*hi = min(range->hi.key, group == bounds->hi.group ? bounds->hi.key : shape->greatest);
	return *lo <= *hi && group >= bounds->lo.group && group <= bounds->hi.group;
}

/* Whether units @lo to @hi hash to one interval within the root's. */
static __always_inline bool gf_hash_units(const struct gf_filter *filter, u64 group, u64 lo, u64 hi,
					  struct gf_interval *codes)
{
	codes->lo = gf_hash_unwrapped(&filter->hash, group, lo);
	codes->extra = hi - lo;
	return likely(!((lo ^ hi) >> filter->hash.block_bits)) &&
	       likely(codes->lo >= filter->codes.root.first) &&
	       likely(codes->lo + codes->extra <= filter->codes.root.last);
}

/* The first step: finds @codes, within the root's, or else gives the *@answer and false. */
static __always_inline bool gf_probe_begin(const struct gf_filter *filter,
					   const struct gf_range *range, struct gf_interval *codes,
					   enum gf_answer *answer)
{
	const struct gf_shape *shape = &filter->shape;
	const u64 group = range->lo.group;
	u64 lo, hi;

	if (unlikely(group != range->hi.group || !filter->has_codes ||
		     !gf_clip(shape, range, &lo, &hi))) {
		*answer = gf_filter_probe_bounds(filter, range);
		return false;
	}

	if (shape->stride != shape->resolution) {
		/* A stride rounds lo up to its grid; a resolution rounds it down. */
		bool up = shape->stride > 1 && lo > shape->least;

		lo = gf_unit(shape, lo - up) + up;
		hi = gf_unit(shape, hi);
		*answer = GF_EMPTY;
		if (lo > hi)
			return false;
	}
	if (!shape->hashed) {
		*codes = (struct gf_interval){ lo, hi - lo };
	} else if (!gf_hash_units(filter, group, lo, hi, codes)) {
		*answer = gf_probe_pieces(filter, group, lo, hi);
		return false;
	}
	return true;
}

/* Whether gf_probe_begin() has nothing to do but hash, and then gives these @codes. */
static __always_inline bool gf_probe_begin_plain(const struct gf_filter *filter,
						 const struct gf_range *range,
						 struct gf_interval *codes)
{
	const u64 lo = range->lo.key, hi = range->hi.key;

	return likely(filter->plain) && likely(!(range->lo.group | range->hi.group)) &&
	       likely(lo >= filter->shape.least) && likely(hi <= filter->shape.greatest) &&
	       gf_hash_units(filter, 0, lo, hi, codes) && likely(lo <= hi);
}

/* The last step, if it is simple. Otherwise the caller starts over with gf_probe_codes(). */
static __always_inline bool gf_probe_finish(const struct gf_chunk *chunk, u64 distance, u64 extra,
					    bool *found, bool bmi2)
{
	return likely(gf_chunk_is_usual(chunk, distance, extra)) &&
	       likely(gf_chunk_try(chunk, distance, extra, found, bmi2));
}

#endif
