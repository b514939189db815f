/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What a filter holds, and how its keys become codes. A key part first becomes a unit.
 * Usually that is the key part itself. With a resolution, several neighbouring values
 * share a unit. With a spacing, all keys are a multiple of it apart, and the units count
 * those steps. The units are then hashed, or are the codes as they stand. The fitted
 * mode has units of its own: see segments.h.
 */
#ifndef GF_SHAPE_H
#define GF_SHAPE_H

#include "bytes.h"

/**
 * struct gf_shape - a filter's description
 * @bounds: its first and last key; for byte keys, their heads
 * @least: the least key part, in any group
 * @greatest: the greatest
 * @nr_keys: distinct keys
 * @nr_units: distinct units; for byte keys, distinct entries
 * @spacing: see above. The public name is "stride". This or @resolution is 1.
 * @resolution: key values to a unit
 * @origin: the key part at which unit 0 starts
 * @seed: for the hash
 * @types: what the keys stood for
 * @bits: the bits per key that it was given
 * @millibits: thousandths of a bit on top of those
 * @hashed: whether the units are hashed, or have hashed tails
 */
struct gf_shape {
	struct grafite_range bounds;
	u64 least;
	u64 greatest;
	u64 nr_keys;
	u64 nr_units;
	u64 spacing;
	u64 resolution;
	u64 origin;
	u64 seed;
	struct gf_types types;
	unsigned int bits;
	u16 millibits;
	bool hashed;
};

static inline bool gf_bits_valid(unsigned int bits, unsigned int millibits)
{
	if (millibits >= GRAFITE_MILLIBITS || (millibits && bits == GRAFITE_MAX_BITS))
		return false;
	return bits >= GRAFITE_MIN_BITS && bits <= GRAFITE_MAX_BITS;
}

/* Whether byte keys keep to the limits of their number and length. May sleep. */
static inline bool gf_byte_keys_fit(const struct grafite_bytes *keys, size_t count)
{
	if (count > GRAFITE_MAX_KEYS)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (keys[i].length > GRAFITE_MAX_KEY_LENGTH)
			return false;
		gf_interrupted_at(i);
	}
	return true;
}

/* The bits that @nr_keys may take in all. */
static inline u64 gf_budget_bits(u64 nr_keys, unsigned int bits, unsigned int millibits)
{
	return nr_keys * bits + div64_u64(nr_keys * millibits, GRAFITE_MILLIBITS);
}

/**
 * gf_shape_set_units() - choose how key parts become units
 * @shape: a shape that has its types and its least key part
 * @spacing: the spacing, or 1
 * @resolution: the resolution, or 1
 */
void gf_shape_set_units(struct gf_shape *shape, u64 spacing, u64 resolution);

/**
 * gf_units_in() - how many units a range can meet
 * @shape: the shape
 * @values: the values in the range, at least one
 *
 * Return: the most that it can, wherever it lies.
 */
u64 gf_units_in(const struct gf_shape *shape, u64 values);

/* The unit of a key part, which must lie on the spacing's grid. */
static __always_inline u64 gf_unit(const struct gf_shape *shape, u64 key)
{
	if (likely((shape->spacing | shape->resolution) == 1))
		return key;
	return div64_u64(max(key, shape->origin) - shape->origin,
			 shape->spacing * shape->resolution);
}

/* Narrows a range within one group to the key parts that this group can hold, if any. */
static __always_inline bool gf_clip(const struct gf_shape *shape, const struct grafite_range *range,
				    u64 *lo, u64 *hi)
{
	const struct grafite_range *bounds = &shape->bounds;
	const u64 group = range->lo.group;
	const u64 least = group == bounds->lo.group ? bounds->lo.key : shape->least;
	const u64 greatest = group == bounds->hi.group ? bounds->hi.key : shape->greatest;

	*lo = max(range->lo.key, least);
	*hi = min(range->hi.key, greatest);
	return *lo <= *hi && group >= bounds->lo.group && group <= bounds->hi.group;
}

#endif
