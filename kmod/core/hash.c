// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "hash.h"

u64 gf_hash_universe(u64 nr_units, unsigned int bits)
{
	/* Elias-Fano spends two bits of each key on its high part. */
	unsigned int shift = bits - 2;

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
