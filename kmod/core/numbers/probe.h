/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The steps of a probe, for single probes and batches:
 *
 * begin	Turn the range into one interval of codes. A range for which that does not
 *		work, or which the bounds rule out, is answered on the spot.
 * locate	Find the chunk of the interval's first code, in the directory.
 * finish	Search the one bucket that the interval lies in. If it is not that simple,
 *		start over with the general search.
 */
#ifndef GF_PROBE_H
#define GF_PROBE_H

#include "core/codes/probe.h"
#include "core/image/filter.h"

/* Codes of up to this many bytes are likely to be in a core's own cache. */
#define GF_CACHED_SIZE (1U << 20)

/* The probes of a batch that take a step together. A 32-bit kernel has less stack for them. */
#define GF_WAVE (sizeof(long) == 8 ? 16 : 4)

struct gf_interval {
	u64 lo;
	u64 extra; /* hi - lo */
};

/**
 * gf_probe_pieces() - ask about hashed units whose codes may be several intervals
 * @filter: a hashed filter
 * @group: the units' group
 * @lo: the first unit
 * @hi: the last
 *
 * Return: GF_EMPTY or GF_MAYBE.
 */
enum gf_answer gf_probe_pieces(const struct gf_filter *filter, u64 group, u64 lo, u64 hi);

/* The answer of a filter that has segments, for a range that meets its bounds. */
bool gf_fitted_any(const struct gf_filter *filter, const struct grafite_range *range);

/* In place of a segment's index, if that is yet to be found. */
#define GF_NO_SEGMENT U32_MAX

/* Finds where each of some @ranges starts, for gf_fitted_begin(), with the searches overlapped. */
void gf_fitted_seek(const struct gf_filter *filter, const struct grafite_range *ranges,
		    size_t count, u32 *segments);

/**
 * gf_fitted_begin() - the first step, for a filter that has segments
 * @filter: the filter
 * @range: a range within one group
 * @from: its first key part, after gf_clip()
 * @to: its last
 * @segment: from gf_fitted_seek(), or GF_NO_SEGMENT
 * @codes: gets an interval within the root's. It may be too wide: see gf_probe_confirm().
 * @answer: gets the answer instead, if there is no such interval
 *
 * Return: whether there is one.
 */
bool gf_fitted_begin(const struct gf_filter *filter, const struct grafite_range *range, u64 from,
		     u64 to, u32 segment, struct gf_interval *codes, enum gf_answer *answer);

/* The answer for a range that the bounds rule out, that crosses groups, or that has no codes. */
enum gf_answer gf_probe_unusual(const struct gf_filter *filter, const struct grafite_range *range);

static __always_inline bool gf_probe_codes(const struct gf_filter *filter, u64 lo, u64 hi)
{
	return gf_codes_any(&filter->codes, lo, hi, filter->bmi2);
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
					   const struct grafite_range *range, u32 segment,
					   struct gf_interval *codes, enum gf_answer *answer)
{
	const struct gf_shape *shape = &filter->shape;
	const u64 group = range->lo.group;
	u64 lo, hi;

	if (unlikely(group != range->hi.group || !filter->has_codes ||
		     !gf_clip(shape, range, &lo, &hi))) {
		*answer = gf_probe_unusual(filter, range);
		return false;
	}
	if (filter->has_segments)
		return gf_fitted_begin(filter, range, lo, hi, segment, codes, answer);

	if (shape->spacing != shape->resolution) {
		/* A spacing rounds lo up to its grid; a resolution rounds it down. */
		bool up = shape->spacing > 1 && lo > shape->least;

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
static __always_inline bool gf_probe_begin_direct(const struct gf_filter *filter,
						  const struct grafite_range *range,
						  struct gf_interval *codes)
{
	const u64 lo = range->lo.key, hi = range->hi.key;

	return likely(filter->direct) && likely(!(range->lo.group | range->hi.group)) &&
	       likely(lo >= filter->shape.bounds.lo.key) &&
	       likely(hi <= filter->shape.bounds.hi.key) &&
	       gf_hash_units(filter, 0, lo, hi, codes) && likely(lo <= hi);
}

/* The last step, if it is simple. Otherwise the caller starts over with gf_probe_codes(). */
static __always_inline bool gf_probe_finish(const struct gf_chunk *chunk, u64 distance, u64 extra,
					    bool *found, bool bmi2)
{
	return likely(gf_chunk_is_usual(chunk, distance, extra)) &&
	       likely(gf_chunk_try(chunk, distance, extra, found, bmi2));
}

/*
 * The answer, once it is known whether a code was @found among @extra + 1. If the tails of a
 * fitted range are not one interval, its whole units are asked, and a find proves nothing yet.
 */
static __always_inline bool gf_probe_confirm(const struct gf_filter *filter,
					     const struct grafite_range *range, u64 extra,
					     bool found)
{
	const unsigned int tail = filter->tail;

	if (tail && extra >= gf_mask(tail) && found)
		return gf_fitted_any(filter, range);
	return found;
}

/* The general search, for the code at @distance from the root's first and @extra more. */
int gf_probe_start_over(const struct gf_filter *filter, u64 distance, u64 extra);

/* The steps after the first, for a probe that has no others to fill its waits. */
static __always_inline int gf_probe_alone(const struct gf_filter *filter, struct gf_interval codes,
					  bool bmi2)
{
	const struct gf_node *root = &filter->codes.root;
	const u64 distance = codes.lo - root->first;
	struct gf_chunk chunk;
	bool found;

	if (filter->codes.size > GF_CACHED_SIZE)
		gf_node_prefetch_guess(root, codes.lo);
	chunk = gf_chunk_get(root, gf_chunk_of(root, codes.lo));
	__builtin_prefetch(gf_lows_guess(&chunk, distance));
	if (gf_probe_finish(&chunk, distance, codes.extra, &found, bmi2))
		return found;
	return gf_probe_start_over(filter, distance, codes.extra);
}

#endif
