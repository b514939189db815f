// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What a filter can tell without its codes. */
#include "filter.h"

int gf_filter_from_bounds(struct gf_filter *filter, const struct grafite_range *bounds,
			  struct gf_types types)
{
	if (types.key == GRAFITE_KEY_BYTES || !gf_types_valid(types, bounds->hi) ||
	    gf_key_less(bounds->hi, bounds->lo))
		return -EINVAL;
	*filter = (struct gf_filter){
		.shape.bounds = *bounds,
		.shape.greatest = U64_MAX,
		.shape.spacing = 1,
		.shape.resolution = 1,
		.shape.types = types,
		.bmi2 = gf_cpu_has_fast_bmi2(),
	};
	return 0;
}

enum grafite_mode gf_filter_mode(const struct gf_filter *filter)
{
	const struct gf_shape *shape = &filter->shape;

	if (!filter->image || (gf_filter_is_bytes(filter) && !shape->hashed))
		return GRAFITE_MODE_NONE;
	if (filter->has_segments)
		return filter->segments.lossless ? GRAFITE_MODE_EXACT : GRAFITE_MODE_FITTED;
	if (shape->resolution > 1)
		return shape->hashed ? GRAFITE_MODE_PREFIX : GRAFITE_MODE_BUCKETING;
	return shape->hashed ? GRAFITE_MODE_HASHED : GRAFITE_MODE_EXACT;
}

/* Only byte keys can differ beyond their heads. Other filters have no such bytes. */
int gf_filter_compare_first(const struct gf_filter *a, const struct gf_filter *b)
{
	const int order = gf_key_compare(a->shape.bounds.lo, b->shape.bounds.lo);

	if (order)
		return order;
	return gf_bytes_compare(gf_filter_first(a), gf_filter_first(b));
}

int gf_filter_compare_last(const struct gf_filter *a, const struct gf_filter *b)
{
	const int order = gf_key_compare(a->shape.bounds.hi, b->shape.bounds.hi);

	if (order)
		return order;
	return gf_bytes_compare(gf_filter_last(a), gf_filter_last(b));
}

static bool bounds_meet(const struct gf_probe *probe)
{
	const struct gf_filter *filter = probe->filter;
	const struct grafite_range *range = probe->range;
	u64 lo, hi;

	if (probe->bytes && gf_filter_is_bytes(filter))
		return !gf_filter_is_below(filter, range, probe->bytes) &&
		       !gf_filter_is_above(filter, range, probe->bytes) &&
		       !gf_byte_range_is_empty(probe->bytes);
	if (range->lo.group != range->hi.group)
		return gf_ranges_meet(range, &filter->shape.bounds);
	return gf_clip(&filter->shape, range, &lo, &hi);
}

enum gf_answer gf_probe_bounds(const struct gf_probe *probe)
{
	if (gf_key_less(probe->range->hi, probe->range->lo))
		return GF_BACKWARDS;
	if (gf_filter_is_void(probe->filter) || !bounds_meet(probe))
		return GF_OUTSIDE;
	return GF_MAYBE;
}

struct gf_hit gf_probe_hit(const struct gf_probe *probe, enum gf_part part)
{
	return gf_fences_hit(&probe->filter->fences, probe->range, probe->bytes, part);
}

/*
 * Among many filters, a probe misses the cache on its filter and then on the image. In
 * so short a loop those misses overlap. These are loads, since a prefetch may be dropped.
 */
void gf_filter_prefetch(const struct gf_probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct gf_filter *filter = probes[i].filter;
		const u8 *directory = READ_ONCE(filter->codes.root.coarse);

		READ_ONCE(filter->has_codes);
		READ_ONCE(filter->hash.addend.low);
		if (directory)
			READ_ONCE(*directory);
	}
}
