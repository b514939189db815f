// SPDX-License-Identifier: MIT
/* What a filter is good for, and what would do better. */
#include "core/codes/encode.h"
#include "filter.h"

uint64_t grafite_filter_guards(const struct grafite_filter *filter, double rate)
{
	const enum grafite_mode mode = gf_filter_mode(&filter->core);
	u64 range = 0;

	if (mode != GRAFITE_MODE_HASHED && mode != GRAFITE_MODE_EXACT)
		return 0;
	/* The bound rises with the range. */
	for (u64 bit = BIT_ULL(63); bit; bit >>= 1)
		if (grafite_filter_bound(filter, range | bit) <= rate)
			range |= bit;
	return range;
}

double grafite_filter_exact_bits(const struct grafite_filter *filter)
{
	const struct gf_shape *shape = &filter->core.shape;
	u64 width;

	if (!filter->core.has_codes || shape->bounds.lo.group != shape->bounds.hi.group)
		return 0;
	width = (shape->greatest - shape->least) / shape->spacing;
	return 8 * (double)gf_codes_flat_size(shape->nr_keys, width) / (double)shape->nr_keys;
}
