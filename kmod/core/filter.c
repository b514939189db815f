// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Probes: from a range of keys to intervals of codes, one at a time or in batches. */
#include "filter.h"
#include "codes-probe.h"

/* A range of more hash blocks is "maybe". Its false-positive bound is 1 anyway. */
#define MAX_PIECES 16

/* In a batch, this many probes start between one step of a probe and its next. */
#define LEAD 6
#define RING 16

/* A step's result when it has left an interval for the next step. */
#define PENDING ((enum gf_answer)8)

u64 gf_units_in(const struct gf_shape *shape, u64 values)
{
	u64 rest, whole = div64_u64_rem(values - 1, shape->stride * shape->resolution, &rest);

	return whole + 1 + (rest && shape->resolution > 1);
}

void gf_filter_from_bounds(struct gf_filter *filter, const struct gf_range *bounds,
			   struct gf_types types)
{
	*filter = (struct gf_filter){
		.shape.bounds = *bounds,
		.shape.greatest = U64_MAX,
		.shape.stride = 1,
		.shape.resolution = 1,
		.shape.types = types,
		.bmi2 = gf_cpu_has_fast_bmi2(),
	};
}

enum gf_mode gf_filter_mode(const struct gf_filter *filter)
{
	if (!filter->image)
		return GF_MODE_NONE;
	if (filter->shape.resolution > 1)
		return filter->shape.hashed ? GF_MODE_PREFIX : GF_MODE_BUCKETING;
	return filter->shape.hashed ? GF_MODE_HASHED : GF_MODE_EXACT;
}

/* Cuts a range within one group to the key parts that this group can hold. */
static __always_inline bool clip(const struct gf_shape *shape, const struct gf_range *range,
				 struct gf_interval *in)
{
	const struct gf_range *bounds = &shape->bounds;
	const u64 group = range->lo.group;

	in->lo = max(range->lo.key, group == bounds->lo.group ? bounds->lo.key : shape->least);
	in->hi = min(range->hi.key, group == bounds->hi.group ? bounds->hi.key : shape->greatest);
	return in->lo <= in->hi && group >= bounds->lo.group && group <= bounds->hi.group;
}

enum gf_answer gf_filter_probe_bounds(const struct gf_filter *filter, const struct gf_range *range)
{
	struct gf_interval in;

	if (gf_key_less(range->hi, range->lo))
		return GF_BACKWARDS;
	if (gf_filter_is_void(filter))
		return GF_OUTSIDE;
	if (range->lo.group != range->hi.group)
		return gf_ranges_meet(range, &filter->shape.bounds) ? GF_MAYBE : GF_OUTSIDE;
	return clip(&filter->shape, range, &in) ? GF_MAYBE : GF_OUTSIDE;
}

/* For units whose codes are not one interval: they cross a block border, or wrap at r. */
static enum gf_answer probe_pieces(const struct gf_filter *filter, u64 group, u64 lo, u64 hi)
{
	const struct gf_hash *hash = &filter->hash;

	if ((hi >> hash->block_bits) - (lo >> hash->block_bits) >= MAX_PIECES)
		return GF_MAYBE;

	for (;;) {
		u64 end = min(hi, lo | gf_mask(hash->block_bits));
		u64 first = gf_hash(hash, group, lo);
		u64 last = first + (end - lo);

		if (gf_codes_any(&filter->codes, first, last) ||
		    (last >= hash->universe &&
		     gf_codes_any(&filter->codes, 0, last - hash->universe)))
			return GF_MAYBE;
		if (end == hi)
			return GF_EMPTY;
		lo = end + 1;
	}
}

/* Step 1: from keys to an interval of codes. */
static __always_inline enum gf_answer begin(const struct gf_filter *filter,
					    const struct gf_range *range, struct gf_interval *in)
{
	const struct gf_shape *shape = &filter->shape;
	const struct gf_hash *hash = &filter->hash;
	u64 code;

	if (unlikely(range->lo.group != range->hi.group || !filter->has_codes ||
		     !clip(shape, range, in)))
		return gf_filter_probe_bounds(filter, range);

	if (unlikely((shape->stride | shape->resolution) != 1)) {
		/* A stride rounds lo up to its grid; a resolution rounds it down. */
		bool up = shape->stride > 1 && in->lo > shape->least;

		in->lo = gf_unit(shape, in->lo - up) + up;
		in->hi = gf_unit(shape, in->hi);
		if (in->lo > in->hi)
			return GF_EMPTY;
	}
	if (!shape->hashed)
		return PENDING;

	code = gf_hash(hash, range->lo.group, in->lo);
	if (unlikely((in->lo ^ in->hi) >> hash->block_bits ||
		     code + (in->hi - in->lo) >= hash->universe))
		return probe_pieces(filter, range->lo.group, in->lo, in->hi);
	in->hi = code + (in->hi - in->lo);
	in->lo = code;
	return PENDING;
}

/* Step 2: through the directory to a chunk. */
static __always_inline enum gf_answer locate(const struct gf_filter *filter, struct gf_interval *in)
{
	enum gf_found found = gf_codes_locate(&filter->codes, in);

	if (likely(found == GF_FOUND_CHUNK))
		return PENDING;
	return found == GF_FOUND_SOME ? GF_MAYBE : GF_EMPTY;
}

/* Step 3: within the chunk. */
static __always_inline enum gf_answer finish(const struct gf_interval *in, bool bmi2)
{
	return gf_chunk_any(&in->chunk, in->lo, in->hi, bmi2) ? GF_MAYBE : GF_EMPTY;
}

static __always_inline enum gf_answer probe_one(const struct gf_filter *filter,
						const struct gf_range *range, bool bmi2)
{
	struct gf_interval in = { .lo = 0 };
	enum gf_answer answer = begin(filter, range, &in);

	if (likely(answer == PENDING))
		answer = locate(filter, &in);
	return likely(answer == PENDING) ? finish(&in, bmi2) : answer;
}

/* Probes @filter with @ranges or, if @mixed, runs @probes. */
static __always_inline void probe_many(const struct gf_filter *filter,
				       const struct gf_range *ranges, const struct gf_probe *probes,
				       bool mixed, size_t count, u8 *restrict answers, bool bmi2)
{
	struct gf_interval ring[RING];

	/* An index that would be negative wraps, and so fails its test. */
	for (size_t i = 0; i < count + 2 * LEAD; i++) {
		const size_t second = i - LEAD, third = second - LEAD;

		if (likely(i < count)) {
			const struct gf_filter *its = mixed ? probes[i].filter : filter;

			answers[i] = begin(its, mixed ? probes[i].range : &ranges[i],
					   &ring[i % RING]);
			if (likely(answers[i] == PENDING))
				gf_codes_prefetch(&its->codes, ring[i % RING].lo);
		}
		if (likely(second < count && answers[second] == PENDING))
			answers[second] = locate(mixed ? probes[second].filter : filter,
						 &ring[second % RING]);
		if (likely(third < count && answers[third] == PENDING))
			answers[third] = finish(&ring[third % RING], bmi2);
	}
}

static GF_TARGET_BMI2 enum gf_answer probe_one_bmi2(const struct gf_filter *filter,
						    const struct gf_range *range)
{
	return probe_one(filter, range, true);
}

static noinline enum gf_answer probe_one_portable(const struct gf_filter *filter,
						  const struct gf_range *range)
{
	return probe_one(filter, range, false);
}

enum gf_answer gf_filter_probe(const struct gf_filter *filter, const struct gf_range *range)
{
	return filter->bmi2 ? probe_one_bmi2(filter, range) : probe_one_portable(filter, range);
}

static GF_TARGET_BMI2 void probe_ranges_bmi2(const struct gf_filter *filter,
					     const struct gf_range *ranges, size_t count,
					     u8 *restrict answers)
{
	probe_many(filter, ranges, NULL, false, count, answers, true);
}

void gf_filter_probe_ranges(const struct gf_filter *filter, const struct gf_range *ranges,
			    size_t count, u8 *answers)
{
	if (filter->bmi2)
		probe_ranges_bmi2(filter, ranges, count, answers);
	else
		probe_many(filter, ranges, NULL, false, count, answers, false);
}

static GF_TARGET_BMI2 void probe_each_bmi2(const struct gf_probe *probes, size_t count,
					   u8 *restrict answers)
{
	probe_many(NULL, NULL, probes, true, count, answers, true);
}

void gf_filter_probe_each(const struct gf_probe *probes, size_t count, u8 *answers)
{
	if (count && probes[0].filter->bmi2)
		probe_each_bmi2(probes, count, answers);
	else
		probe_many(NULL, NULL, probes, true, count, answers, false);
}

static bool maybe(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct gf_range range = { { 0, lo }, { 0, hi } };

	return gf_filter_probe(filter, &range) == GF_MAYBE;
}

bool gf_filter_successor(const struct gf_filter *filter, u64 lo, u64 hi, u64 *key)
{
	if (maybe(filter, lo, lo))
		hi = lo;
	else if (!maybe(filter, lo, hi))
		return false;

	while (lo < hi) {
		u64 middle = lo + ((hi - lo) >> 1);

		if (maybe(filter, lo, middle))
			hi = middle;
		else
			lo = middle + 1;
	}
	*key = lo;
	return true;
}
