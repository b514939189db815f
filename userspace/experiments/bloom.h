/* SPDX-License-Identifier: MIT */
/* The baseline: a Bloom filter of the keys' prefixes, which at a shift of 0 are the keys. */
#ifndef BLOOM_H
#define BLOOM_H

#include "bench/workload.h"

struct bloom {
	uint8_t *bytes;
	uint64_t nr_bits;
	unsigned int nr_hashes;
	unsigned int shift;
};

/* How many distinct prefixes the keys have without their last @shift bits. */
size_t count_prefixes(const struct key_set *set, unsigned int shift);

/* Takes the best number of hashes for that many. The caller frees the bytes. */
struct bloom bloom_build(const struct key_set *set, unsigned int shift, uint64_t nr_bits);

/* Asks about each prefix that the range touches, and gives up if there are more than 64. */
bool bloom_maybe(const struct bloom *bloom, const struct grafite_range *range);

#endif
