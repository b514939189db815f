// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A filter's shape, and single probes. */
#include "probe.h"

/* A range of more hash blocks is "maybe". Its false-positive bound is 1 anyway. */
#define MAX_PIECES 16
/* Codes of up to this many bytes are likely to be in a core's own cache. */
#define CACHED_SIZE (1U << 20)

void gf_shape_set_units(struct gf_shape *shape, u64 stride, u64 resolution)
{
	shape->stride = stride;
	shape->resolution = resolution;
	/* Units start at multiples of the resolution in the keys' type: whole seconds, say. */
	div64_u64_rem(gf_key_zero(shape->types.key), resolution, &shape->origin);
	if (stride > 1)
		shape->origin = shape->least;
}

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

enum gf_answer gf_filter_probe_bounds(const struct gf_filter *filter, const struct gf_range *range)
{
	u64 lo, hi;

	if (gf_key_less(range->hi, range->lo))
		return GF_BACKWARDS;
	if (gf_filter_is_void(filter))
		return GF_OUTSIDE;
	if (range->lo.group != range->hi.group)
		return gf_ranges_meet(range, &filter->shape.bounds) ? GF_MAYBE : GF_OUTSIDE;
	return gf_clip(&filter->shape, range, &lo, &hi) ? GF_MAYBE : GF_OUTSIDE;
}

/* Splits units at block borders, and each piece again where its codes wrap at r. */
enum gf_answer gf_probe_pieces(const struct gf_filter *filter, u64 group, u64 lo, u64 hi)
{
	const struct gf_hash *hash = &filter->hash;

	if ((hi >> hash->block_bits) - (lo >> hash->block_bits) >= MAX_PIECES)
		return GF_MAYBE;

	for (;;) {
		u64 end = min(hi, lo | gf_mask(hash->block_bits));
		u64 first = gf_hash(hash, group, lo);
		u64 last = first + (end - lo);

		if (gf_probe_codes(filter, first, last) ||
		    (last >= hash->universe && gf_probe_codes(filter, 0, last - hash->universe)))
			return GF_MAYBE;
		if (end == hi)
			return GF_EMPTY;
		lo = end + 1;
	}
}

static noinline int start_over(const struct gf_filter *filter, u64 distance, u64 extra)
{
	const u64 lo = filter->codes.root.first + distance;

	return gf_probe_codes(filter, lo, lo + extra);
}

static __always_inline int finish_one(const struct gf_filter *filter, struct gf_interval codes,
				      bool bmi2)
{
	const struct gf_node *root = &filter->codes.root;
	const u64 distance = codes.lo - root->first;
	struct gf_chunk chunk;
	bool found;

	if (filter->codes.size > CACHED_SIZE)
		gf_node_prefetch_guess(root, codes.lo);
	chunk = gf_chunk_get(root, gf_chunk_of(root, codes.lo));
	gf_chunk_prefetch(&chunk, distance);
	if (gf_probe_finish(&chunk, distance, codes.extra, &found, bmi2))
		return found;
	return start_over(filter, distance, codes.extra);
}

static __always_inline int probe_one(const struct gf_filter *filter, const struct gf_range *range,
				     bool bmi2)
{
	struct gf_interval codes;
	enum gf_answer answer;

	if (gf_probe_begin(filter, range, &codes, &answer))
		return finish_one(filter, codes, bmi2);
	return answer == GF_BACKWARDS ? -EINVAL : answer == GF_MAYBE;
}

static noinline GF_TARGET_BMI2 int probe_one_bmi2(const struct gf_filter *filter,
						  const struct gf_range *range)
{
	return probe_one(filter, range, true);
}

static noinline int probe_one_portable(const struct gf_filter *filter, const struct gf_range *range)
{
	return probe_one(filter, range, false);
}

static GF_TARGET_BMI2 int probe_plain_bmi2(const struct gf_filter *filter,
					   const struct gf_range *range)
{
	struct gf_interval codes;

	return gf_probe_begin_plain(filter, range, &codes) ? finish_one(filter, codes, true) :
							     probe_one_bmi2(filter, range);
}

int gf_filter_probe(const struct gf_filter *filter, const struct gf_range *range)
{
	return likely(GF_BMI2 && filter->bmi2) ? probe_plain_bmi2(filter, range) :
						 probe_one_portable(filter, range);
}

bool gf_filter_covers(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct gf_shape *shape = &filter->shape;

	return filter->has_codes && !shape->hashed && shape->stride == 1 && lo >= shape->least &&
	       hi <= shape->greatest &&
	       gf_codes_full(&filter->codes, gf_unit(shape, lo), gf_unit(shape, hi));
}

static bool maybe(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct gf_range range = { { 0, lo }, { 0, hi } };

	return gf_filter_probe(filter, &range);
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
