/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Unsigned numbers of 128 bits, which 32-bit compilers lack. All arithmetic is modulo 2^128. */
#ifndef GF_U128_H
#define GF_U128_H

#include "env.h"

struct gf_u128 {
	u64 low;
	u64 high;
};

static __always_inline struct gf_u128 gf_u128(u64 low)
{
	return (struct gf_u128){ low, 0 };
}

static __always_inline bool gf_u128_equal(struct gf_u128 a, struct gf_u128 b)
{
	return !((a.low ^ b.low) | (a.high ^ b.high));
}

/* Has no branch, since a search cannot predict it. */
static __always_inline bool gf_u128_less(struct gf_u128 a, struct gf_u128 b)
{
#ifdef __SIZEOF_INT128__
	return ((__uint128_t)a.high << 64 | a.low) < ((__uint128_t)b.high << 64 | b.low);
#else
	return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
#endif
}

static __always_inline struct gf_u128 gf_u128_add(struct gf_u128 a, u64 b)
{
	return (struct gf_u128){ a.low + b, a.high + (a.low + b < b) };
}

static __always_inline struct gf_u128 gf_u128_sum(struct gf_u128 a, struct gf_u128 b)
{
	a.high += b.high;
	return gf_u128_add(a, b.low);
}

static __always_inline struct gf_u128 gf_u128_sub(struct gf_u128 a, struct gf_u128 b)
{
	return (struct gf_u128){ a.low - b.low, a.high - b.high - (a.low < b.low) };
}

/* @shift is below 128. */
static __always_inline struct gf_u128 gf_u128_shr(struct gf_u128 a, unsigned int shift)
{
	if (shift >= 64)
		return gf_u128(a.high >> (shift - 64));
	return (struct gf_u128){ a.low >> shift | a.high << 1 << (63 - shift), a.high >> shift };
}

/* How many bits it takes to write @a. */
static inline unsigned int gf_u128_bits(struct gf_u128 a)
{
	return a.high ? 64 + fls64(a.high) : fls64(a.low);
}

/* sum + factor * x */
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

#endif
