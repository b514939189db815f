// SPDX-License-Identifier: MIT
#include "bloom.h"

#include <math.h>

#define MAX_PREFIXES 64
#define MAX_HASHES 16

size_t count_prefixes(const struct key_set *set, unsigned int shift)
{
	size_t count = 0;

	for (size_t i = 0; i < set->count; i++)
		count += !i || set->keys[i] >> shift != set->keys[i - 1] >> shift;
	return count;
}

/* A prefix's bits come from a random stream that it seeds. */
static uint64_t stream_of(uint64_t prefix)
{
	return workload_random(&prefix);
}

struct bloom bloom_build(const struct key_set *set, unsigned int shift, uint64_t nr_bits)
{
	const double best = M_LN2 * (double)nr_bits / (double)count_prefixes(set, shift);
	const struct bloom bloom = {
		.bytes = workload_alloc(nr_bits / 8 + 1, 1),
		.nr_bits = nr_bits,
		.nr_hashes = (unsigned int)fmin(fmax(round(best), 1), MAX_HASHES),
		.shift = shift,
	};

	for (size_t i = 0; i < set->count; i++) {
		uint64_t state = stream_of(set->keys[i] >> shift);

		for (unsigned int hash = 0; hash < bloom.nr_hashes; hash++) {
			const uint64_t bit = workload_below(&state, nr_bits);

			bloom.bytes[bit / 8] |= 1U << bit % 8;
		}
	}
	return bloom;
}

static bool may_hold(const struct bloom *bloom, uint64_t prefix)
{
	uint64_t state = stream_of(prefix);

	for (unsigned int hash = 0; hash < bloom->nr_hashes; hash++) {
		const uint64_t bit = workload_below(&state, bloom->nr_bits);

		if (!(bloom->bytes[bit / 8] & 1U << bit % 8))
			return false;
	}
	return true;
}

bool bloom_maybe(const struct bloom *bloom, const struct grafite_range *range)
{
	const uint64_t first = range->lo.key >> bloom->shift;
	const uint64_t more = (range->hi.key >> bloom->shift) - first;

	if (more >= MAX_PREFIXES)
		return true;
	for (uint64_t i = 0; i <= more; i++)
		if (may_hold(bloom, first + i))
			return true;
	return false;
}
