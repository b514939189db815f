// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "hash.h"

u64 gf_hash_universe(u64 nr_units, unsigned int bits, unsigned int millibits)
{
	/* For a fraction f, 1 + 0.7 f + 0.3 f^2 is at least 2^f, and within 1% of it. */
	const u64 scale = 10000000, extra = (7000 + 3 * millibits) * millibits;
	/* Elias-Fano spends two bits of each key on its high part. */
	unsigned int shift = bits - 2;

	nr_units += div64_u64(nr_units * extra + scale - 1, scale);
	if (nr_units > GF_MAX_UNIVERSE >> shift)
		return GF_MAX_UNIVERSE;
	return nr_units << shift;
}

static void draw(struct gf_u128 *coefficient, u64 *state)
{
	coefficient->low = gf_random(state);
	coefficient->high = gf_random(state);
}

void gf_hash_init(struct gf_hash *hash, u64 nr_units, u64 universe, u64 seed)
{
	hash->universe = universe;
	hash->block_bits = fls64(div64_u64(hash->universe, nr_units)) - 1;
	draw(&hash->by_group, &seed);
	draw(&hash->by_block, &seed);
	draw(&hash->addend, &seed);
}
