// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Probes of a filter that has segments. */
#include "probe.h"

/* 1 if the start at @at is not past @position. If @narrow, neither has a high word. */
static __always_inline size_t reached(const struct gf_segments *segments, const u8 *at,
				      struct gf_u128 position, bool narrow)
{
	const struct gf_u128 start = gf_segment_start_at(segments, at);

	return narrow ? start.low <= position.low : !gf_u128_less(position, start);
}

static __always_inline struct gf_segment get_segment(const struct gf_segments *segments, u32 index,
						     bool narrow)
{
	struct gf_segment segment = gf_segment_get(segments, index);

	if (narrow)
		segment.start.high = 0;
	return segment;
}

/*
 * The last segment that starts at or before @position. Each step waits for the loads of the
 * one before, so it makes three at once, and has no branch that depends on them.
 */
static __always_inline struct gf_segment find_segment(const struct gf_segments *segments,
						      struct gf_u128 position, bool narrow)
{
	const u8 *at = segments->records + segments->base_size + sizeof(__le16);
	size_t index = 0, count = segments->count;

	for (; count >= 4; count -= count / 4 * 3) {
		const size_t bytes = count / 4 * segments->record_size;
		const size_t quarters = reached(segments, at + bytes, position, narrow) +
					reached(segments, at + 2 * bytes, position, narrow) +
					reached(segments, at + 3 * bytes, position, narrow);

		at += quarters * bytes;
		index += quarters * (count / 4);
	}
	while (--count)
		index += reached(segments, at + count * segments->record_size, position, narrow);
	return get_segment(segments, index, narrow);
}

/* A search that waits for each of its loads leaves time for many others, so all go step by step. */
void gf_fitted_seek(const struct gf_filter *filter, const struct grafite_range *ranges,
		    size_t count, u32 *indexes)
{
	const struct gf_segments *segments = &filter->segments;
	const u8 *starts = segments->records + segments->base_size + sizeof(__le16);
	const size_t size = segments->record_size;
	const u64 mask = segments->start_mask.low;
	u64 positions[GF_WAVE];

	for (size_t i = 0; i < count; i++) {
		const u64 key = max(ranges[i].lo.key, filter->shape.bounds.lo.key);

		positions[i] = (key >> filter->tail) - segments->grid.least_block;
		indexes[i] = 0;
	}
	for (u32 left = segments->count; left > 1; left -= left / 2) {
		for (size_t i = 0; i < count; i++) {
			const u32 middle = indexes[i] + left / 2;
			const u64 start = get_unaligned_le64(starts + middle * size) & mask;

			indexes[i] = middle - (left / 2 & -(u32)(start > positions[i]));
		}
	}
}

/* The unit of @position, which is not before *@segment. Moves that on to the one that has it. */
static __always_inline u64 seek_unit(const struct gf_segments *segments, struct gf_segment *segment,
				     struct gf_u128 position)
{
	const u32 next = segment->index + 1;

	if (next < segments->count && !gf_u128_less(position, gf_segment_start(segments, next)))
		*segment = find_segment(segments, position, false);
	return gf_segment_unit(segment, position);
}

/* Finds the codes of all units from position @first to @last, unless both lie in one gap. */
static __always_inline bool whole_units(const struct gf_segments *segments,
					struct gf_segment *segment, struct gf_u128 first,
					struct gf_u128 last, u64 *lo, u64 *hi)
{
	const u64 from = seek_unit(segments, segment, first);
	u64 past = seek_unit(segments, segment, last);

	/* In a gap, that is already the unit that follows. */
	past += past != segment->end;
	*lo = from << segments->grid.tail;
	*hi = (past << segments->grid.tail) - 1;
	return from < past;
}

/* Whether a code stands for a key from @lo to @hi in one block, which is not before *@segment. */
static bool block_any(const struct gf_filter *filter, struct gf_segment *segment,
		      struct grafite_key lo, u64 hi)
{
	const struct gf_segments *segments = &filter->segments;
	const u64 unit = seek_unit(segments, segment, gf_position(&segments->grid, lo));
	const u64 mask = gf_mask(segments->grid.tail), start = unit << segments->grid.tail;
	const u64 first = gf_hash_tail(&filter->hash, lo.group, lo.key);
	const u64 last = first + (hi - lo.key);

	if (unit == segment->end)
		return false;
	if (gf_probe_codes(filter, start + first, start + min(last, mask)))
		return true;
	return last > mask && gf_probe_codes(filter, start, start + (last & mask));
}

/* Narrows a range that meets the bounds to the keys that have a position, if there are any. */
static bool clip(const struct gf_shape *shape, struct grafite_range *range)
{
	if (gf_key_less(range->lo, shape->bounds.lo))
		range->lo = shape->bounds.lo;
	else if (range->lo.key < shape->least)
		range->lo.key = shape->least;
	else if (range->lo.key > shape->greatest)
		range->lo = (struct grafite_key){ range->lo.group + 1, shape->least };

	if (gf_key_less(shape->bounds.hi, range->hi))
		range->hi = shape->bounds.hi;
	else if (range->hi.key > shape->greatest)
		range->hi.key = shape->greatest;
	else if (range->hi.key < shape->least)
		range->hi = (struct grafite_key){ range->hi.group - 1, shape->greatest };
	return !gf_key_less(range->hi, range->lo);
}

/* A whole block reaches every tail, so only the blocks at the two ends need theirs compared. */
bool gf_fitted_any(const struct gf_filter *filter, const struct grafite_range *whole)
{
	const struct gf_segments *segments = &filter->segments;
	const u64 mask = gf_mask(segments->grid.tail);
	struct grafite_range range = *whole;
	struct gf_segment segment;
	struct gf_u128 first, last;
	u64 lo, hi;

	if (!clip(&filter->shape, &range))
		return false;
	first = gf_position(&segments->grid, range.lo);
	last = gf_position(&segments->grid, range.hi);
	segment = find_segment(segments, first, false);
	if (gf_u128_equal(first, last))
		return block_any(filter, &segment, range.lo, range.hi.key);
	if (block_any(filter, &segment, range.lo, range.lo.key | mask))
		return true;

	first = gf_u128_add(first, 1);
	if (!gf_u128_equal(first, last) &&
	    whole_units(segments, &segment, first, gf_u128_sub(last, gf_u128(1)), &lo, &hi) &&
	    gf_probe_codes(filter, lo, hi))
		return true;
	return block_any(filter, &segment,
			 (struct grafite_key){ range.hi.group, range.hi.key & ~mask },
			 range.hi.key);
}

static __always_inline bool begin(const struct gf_filter *filter, const struct grafite_range *range,
				  u64 from, u64 to, u32 index, struct gf_interval *codes,
				  enum gf_answer *answer, bool narrow)
{
	const struct gf_segments *segments = &filter->segments;
	const unsigned int tail = filter->tail;
	const struct grafite_key key = { range->lo.group, from };
	const struct gf_u128 first = narrow ? gf_u128((from >> tail) - segments->grid.least_block) :
					      gf_position(&segments->grid, key);
	const u64 more_blocks = (to >> tail) - (from >> tail);
	/* This does not wait for the search, and so is done meanwhile. */
	const u64 offset = gf_hash_tail(&filter->hash, key.group, from);
	struct gf_segment segment = narrow && index != GF_NO_SEGMENT ?
					    get_segment(segments, index, true) :
					    find_segment(segments, first, narrow);
	u64 lo = gf_segment_unit(&segment, first), past = lo;

	if (more_blocks)
		past = seek_unit(segments, &segment, gf_u128_add(first, more_blocks));
	/* In a gap, that is already the unit that follows. */
	past += past != segment.end;
	*answer = GF_EMPTY;
	if (lo >= past)
		return false;

	*codes = (struct gf_interval){ lo << tail, ((past - lo) << tail) - 1 };
	/* Unless the tails of one block wrap around, they are an interval too. */
	if (!more_blocks && offset + (to - from) <= gf_mask(tail))
		*codes = (struct gf_interval){ codes->lo + offset, to - from };
	if (likely(codes->lo >= filter->codes.root.first &&
		   codes->lo + codes->extra <= filter->codes.root.last))
		return true;
	if (gf_fitted_any(filter, range))
		*answer = GF_MAYBE;
	return false;
}

static noinline GF_TARGET_BMI2 bool begin_narrow_bmi2(const struct gf_filter *filter,
						      const struct grafite_range *range, u64 from,
						      u64 to, u32 index, struct gf_interval *codes,
						      enum gf_answer *answer)
{
	return begin(filter, range, from, to, index, codes, answer, true);
}

static noinline bool begin_narrow(const struct gf_filter *filter, const struct grafite_range *range,
				  u64 from, u64 to, u32 index, struct gf_interval *codes,
				  enum gf_answer *answer)
{
	return begin(filter, range, from, to, index, codes, answer, true);
}

static noinline bool begin_wide(const struct gf_filter *filter, const struct grafite_range *range,
				u64 from, u64 to, u32 index, struct gf_interval *codes,
				enum gf_answer *answer)
{
	return begin(filter, range, from, to, index, codes, answer, false);
}

bool gf_fitted_begin(const struct gf_filter *filter, const struct grafite_range *range, u64 from,
		     u64 to, u32 index, struct gf_interval *codes, enum gf_answer *answer)
{
	if (filter->segments.start_mask.high ||
	    range->lo.group != filter->segments.grid.first_group)
		return begin_wide(filter, range, from, to, index, codes, answer);
	if (GF_BMI2 && filter->bmi2)
		return begin_narrow_bmi2(filter, range, from, to, index, codes, answer);
	return begin_narrow(filter, range, from, to, index, codes, answer);
}
