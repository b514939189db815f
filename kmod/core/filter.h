/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A filter: the set of codes H(unit of key), where H is the hash or the identity.
 * It never changes, so probes need no lock. They neither sleep nor allocate.
 */
#ifndef GF_FILTER_H
#define GF_FILTER_H

#include "codes.h"
#include "fences.h"
#include "hash.h"
#include "key.h"

#define GF_MIN_BITS 3
#define GF_DEFAULT_BITS 16
#define GF_MAX_BITS 64
#define GF_MAX_KEYS (1U << 31)

enum gf_mode { GF_MODE_NONE, GF_MODE_HASHED, GF_MODE_EXACT, GF_MODE_BUCKETING, GF_MODE_PREFIX };

/* Only GF_MAYBE has its lowest bit set. */
enum gf_answer {
	GF_EMPTY = 0,
	GF_MAYBE = 1,
	GF_OUTSIDE = 2, /* empty, by the bounds alone */
	GF_BACKWARDS = 4, /* lo is above hi */
};

/* What a filter holds and how its keys become codes. */
struct gf_shape {
	struct gf_range bounds;
	u64 least; /* of the key parts, in any group */
	u64 greatest;
	u64 nr_keys;
	u64 nr_units;
	u64 stride; /* this or the resolution is 1 */
	u64 resolution;
	u64 origin; /* the key part at which unit 0 starts */
	u64 seed;
	struct gf_types types;
	unsigned int bits;
	bool hashed;
};

struct gf_filter {
	struct gf_shape shape;
	bool has_codes; /* without them, the bounds answer */
	bool plain; /* hashed as they are, all in group 0: the case that probes test for first */
	bool bmi2;
	struct gf_hash hash;
	struct gf_codes codes;
	struct gf_fences fences;
	const u8 *image;
	size_t size;
};

/* One range for one filter. */
struct gf_probe {
	const struct gf_filter *filter;
	const struct gf_range *range;
};

/* Needs the shape's types and least key part. */
void gf_shape_set_units(struct gf_shape *shape, u64 stride, u64 resolution);

/* The unit of a key part, which must lie on the stride's grid. */
static __always_inline u64 gf_unit(const struct gf_shape *shape, u64 key)
{
	if (likely((shape->stride | shape->resolution) == 1))
		return key;
	return div64_u64(max(key, shape->origin) - shape->origin,
			 shape->stride * shape->resolution);
}

/* The most units that a range of @values, at least one, can meet. */
u64 gf_units_in(const struct gf_shape *shape, u64 values);

/* Makes a filter that knows only its @bounds. */
void gf_filter_from_bounds(struct gf_filter *filter, const struct gf_range *bounds,
			   struct gf_types types);

enum gf_mode gf_filter_mode(const struct gf_filter *filter);

/* Whether the filter stands for no key at all, and so has no bounds. */
static inline bool gf_filter_is_void(const struct gf_filter *filter)
{
	return filter->image && !filter->shape.nr_keys;
}

/* The answer of the bounds alone. */
enum gf_answer gf_filter_probe_bounds(const struct gf_filter *filter, const struct gf_range *range);

/* 0 for "empty", 1 for "maybe", or -EINVAL if lo is above hi. */
int gf_filter_probe(const struct gf_filter *filter, const struct gf_range *range);

/* Many probes, with their cache misses overlapped. Each answer is an enum gf_answer. */
void gf_filter_probe_ranges(const struct gf_filter *filter, const struct gf_range *ranges,
			    size_t count, u8 *answers);
void gf_filter_probe_each(const struct gf_probe *probes, size_t count, u8 *answers);

/* True only if each key in [lo, hi] of group 0 is "maybe". Quick, and sees only long runs. */
bool gf_filter_covers(const struct gf_filter *filter, u64 lo, u64 hi);

/* The least key in [lo, hi] of group 0 for which the answer is "maybe", if there is one. */
bool gf_filter_successor(const struct gf_filter *filter, u64 lo, u64 hi, u64 *key);

#endif
