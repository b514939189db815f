/* SPDX-License-Identifier: MIT */
/* Seeded random numbers: splitmix64. The state is the seed. */
#ifndef RNG_H
#define RNG_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t rng_next(uint64_t *state)
{
	uint64_t x = *state += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

static inline uint64_t rng_below(uint64_t *state, uint64_t limit)
{
	return rng_next(state) % limit;
}

static inline bool rng_one_in(uint64_t *state, uint64_t odds)
{
	return !rng_below(state, odds);
}

#endif
