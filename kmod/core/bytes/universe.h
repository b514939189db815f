/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How the entries of byte keys share the bits. */
#ifndef GF_UNIVERSE_H
#define GF_UNIVERSE_H

#include "core/image/filter.h"

/* What a bucket takes, in 256ths of a bit: its share of a chunk's marks and directory. */
#define GF_BUCKET_COST (256 * (GF_MARKS + 16) / GF_BUCKETS + 1)

/*
 * The most codes that the bits pay for, or 0 if an entry would get too few bits. With one
 * entry for each key this is gf_hash_universe(). With more, the code set's index grows too,
 * and that comes out of the bits, so that the size of the image stays as it was. So do
 * @withheld thousandths of a bit for each key, which are fewer than a bit.
 */
static inline u64 gf_byte_universe(const struct gf_shape *shape, unsigned int withheld)
{
	const u64 bits = gf_budget_bits(shape->nr_keys, shape->bits, shape->millibits);
	const u64 usable = bits - gf_budget_bits(shape->nr_keys, 0, withheld);
	const u64 budget = 256 * (usable - shape->nr_keys) + shape->nr_keys * GF_BUCKET_COST;
	u64 best = 0;

	if (bits < shape->nr_units * GRAFITE_MIN_BITS)
		return 0;
	for (unsigned int low_bits = 0; low_bits <= GF_MAX_LOW_BITS; low_bits++) {
		const u64 for_codes = shape->nr_units * 256 * (low_bits + 1);
		u64 buckets;

		if (for_codes >= budget)
			break;
		buckets = div64_u64(budget - for_codes, GF_BUCKET_COST);
		if (buckets > GF_MAX_UNIVERSE >> low_bits)
			return GF_MAX_UNIVERSE;
		best = max(best, buckets << low_bits);
	}
	return best;
}

#endif
