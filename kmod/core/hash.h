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

#include "env.h"

#define GF_MAX_UNIVERSE BIT_ULL(56)

struct gf_u128 {
	u64 low;
	u64 high;
};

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
 *
 * Return: r.
 */
u64 gf_hash_universe(u64 nr_units, unsigned int bits);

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

/* sum + factor * x, modulo 2^128. */
static __always_inline struct gf_u128 gf_mul_add(struct gf_u128 sum, struct gf_u128 factor, u64 x)
{
#ifdef __SIZEOF_INT128__
	__uint128_t all = ((__uint128_t)sum.high << 64 | sum.low) +
			  ((__uint128_t)factor.high << 64 | factor.low) * x;

	return (struct gf_u128){ (u64)all, (u64)(all >> 64) };
#else
	u64 low = factor.low * x;

	sum.low += low;
	sum.high += factor.high * x + mul_u64_u64_shr(factor.low, x, 64) + (sum.low < low);
	return sum;
#endif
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

#endif
