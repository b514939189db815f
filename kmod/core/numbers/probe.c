// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Single probes. */
#include "probe.h"

/* A range of more hash blocks is "maybe". Its false-positive bound is 1 anyway. */
#define MAX_PIECES 16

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

enum gf_answer gf_probe_unusual(const struct gf_filter *filter, const struct grafite_range *range)
{
	const enum gf_answer answer = gf_probe_bounds(&(struct gf_probe){ filter, range, NULL });

	/* Only segments keep the order of keys across groups. */
	if (answer == GF_MAYBE && filter->has_segments && !gf_fitted_any(filter, range))
		return GF_EMPTY;
	return answer;
}

noinline int gf_probe_start_over(const struct gf_filter *filter, u64 distance, u64 extra)
{
	const u64 lo = filter->codes.root.first + distance;

	return gf_probe_codes(filter, lo, lo + extra);
}

static __always_inline int probe_one(const struct gf_filter *filter,
				     const struct grafite_range *range, bool bmi2)
{
	struct gf_interval codes;
	enum gf_answer answer;

	if (gf_probe_begin(filter, range, GF_NO_SEGMENT, &codes, &answer))
		return gf_probe_confirm(filter, range, codes.extra,
					gf_probe_alone(filter, codes, bmi2));
	if (gf_filter_is_bytes(filter))
		return -EDOM;
	if (answer == GF_BACKWARDS)
		return -EINVAL;
	return answer == GF_MAYBE;
}

static noinline GF_TARGET_BMI2 int probe_one_bmi2(const struct gf_filter *filter,
						  const struct grafite_range *range)
{
	return probe_one(filter, range, true);
}

static noinline int probe_one_portable(const struct gf_filter *filter,
				       const struct grafite_range *range)
{
	return probe_one(filter, range, false);
}

static GF_TARGET_BMI2 int probe_direct_bmi2(const struct gf_filter *filter,
					    const struct grafite_range *range)
{
	struct gf_interval codes;

	if (gf_probe_begin_direct(filter, range, &codes))
		return gf_probe_alone(filter, codes, true);
	return probe_one_bmi2(filter, range);
}

int gf_filter_probe(const struct gf_filter *filter, const struct grafite_range *range)
{
	if (likely(GF_BMI2 && filter->bmi2))
		return probe_direct_bmi2(filter, range);
	return probe_one_portable(filter, range);
}

bool gf_filter_covers(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct gf_shape *shape = &filter->shape;

	return filter->has_codes && !shape->hashed && shape->spacing == 1 && lo >= shape->least &&
	       hi <= shape->greatest &&
	       gf_codes_full(&filter->codes, gf_unit(shape, lo), gf_unit(shape, hi));
}

static bool maybe(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct grafite_range range = { { 0, lo }, { 0, hi } };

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
