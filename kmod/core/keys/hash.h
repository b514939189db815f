/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Grafite's locality-preserving hash, onto the codes below r:
 *
 *	h(group, x) = (q(group, x / W) + x % W) mod r
 *
 * A block of W values keeps its order and spacing, so a range within a block is
 * an interval of codes. Keys of different blocks collide with probability 1 / r.
 *
 * q is multiply-add-shift, which is pairwise independent, and then a bijective
 * mixer, which keeps that. Without the mixer q is linear, and on evenly spaced
 * keys an unlucky seed is hundreds of times worse than the average.
 */
#ifndef GF_HASH_H
#define GF_HASH_H

#include "core/basics/u128.h"

#define GF_MAX_UNIVERSE BIT_ULL(56)

struct gf_hash {
	u64 universe; /* r */
	unsigned int block_bits; /* log2(W) */
	struct gf_u128 by_group;
	struct gf_u128 by_block;
	struct gf_u128 addend;
};

/**
 * gf_hash_universe() - how many codes a budget pays for
 * @nr_units: the distinct values to hash, at least one
 * @bits: the bits for each
 * @millibits: thousandths of a bit more
 *
 * Return: r.
 */
u64 gf_hash_universe(u64 nr_units, unsigned int bits, unsigned int millibits);

/**
 * gf_hash_init() - choose a hash
 * @hash: gets it
 * @nr_units: the distinct values to hash, at least one
 * @universe: r, from @nr_units to GF_MAX_UNIVERSE
 * @seed: decides on q
 */
void gf_hash_init(struct gf_hash *hash, u64 nr_units, u64 universe, u64 seed);

/* Whether the bound for a range of @units, units * n / r, is at most @rate / 2^64. */
static inline bool gf_hash_meets_rate(u64 nr_units, u64 universe, u64 units, u64 rate)
{
	return units <= mul_u64_u64_shr(rate, div64_u64(universe, nr_units), 64);
}

/* Chooses a hash with r = W = 2^@tail, which only rotates each block. */
static inline void gf_hash_init_tail(struct gf_hash *hash, unsigned int tail, u64 seed)
{
	gf_hash_init(hash, 1, BIT_ULL(tail), seed);
}

/* The finalizer of splitmix64. */
static __always_inline u64 gf_mix(u64 x)
{
	x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
	return x ^ (x >> 31);
}

/* The next number of the splitmix64 stream. */
static inline u64 gf_random(u64 *state)
{
	*state += 0x9e3779b97f4a7c15ULL;
	return gf_mix(*state);
}

/* h before its "mod r". A result below r is the code as it stands. */
static __always_inline u64 gf_hash_unwrapped(const struct gf_hash *hash, u64 group, u64 x)
{
	struct gf_u128 sum = hash->addend;

	if (group)
		sum = gf_mul_add(sum, hash->by_group, group);
	sum = gf_mul_add(sum, hash->by_block, x >> hash->block_bits);
	return mul_u64_u64_shr(gf_mix(sum.high), hash->universe, 64) +
	       (x & (BIT_ULL(hash->block_bits) - 1));
}

static __always_inline u64 gf_hash(const struct gf_hash *hash, u64 group, u64 x)
{
	u64 code = gf_hash_unwrapped(hash, group, x);

	return code < hash->universe ? code : code - hash->universe;
}

/* gf_hash() after gf_hash_init_tail(). */
static __always_inline u64 gf_hash_tail(const struct gf_hash *hash, u64 group, u64 x)
{
	return gf_hash_unwrapped(hash, group, x) & (hash->universe - 1);
}

#endif
