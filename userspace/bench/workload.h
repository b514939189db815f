/* SPDX-License-Identifier: MIT */
/* Seeded keys and ranges for benchmarks. These functions exit if they cannot go on. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <grafite.h>

enum key_kind {
	KEYS_UNIFORM,
	KEYS_CLUSTERED,
	KEYS_EVEN,
	KEYS_REAL,
	KEYS_LOGNORMAL,
	KEYS_BURSTS,
	NR_KEY_KINDS,
};

enum range_kind { RANGES_UNCORRELATED, RANGES_ADVERSARIAL, RANGES_NON_EMPTY, NR_RANGE_KINDS };

extern const char *const key_kind_names[NR_KEY_KINDS];
extern const char *const range_kind_names[NR_RANGE_KINDS];

/* Sorted and distinct. The caller frees the keys. */
struct key_set {
	uint64_t *keys;
	size_t count;
};

/* Zeroed memory. */
void *workload_alloc(size_t count, size_t size);

/* The most bytes that the process has had since the last reset. */
double workload_peak(void);

/* Returns the new peak. Gives free memory back, so that every build has to fault its own in. */
double workload_reset_peak(void);

uint64_t workload_random(uint64_t *state);
uint64_t workload_below(uint64_t *state, uint64_t limit);

/*
 * Uniform keys spread over 64 bits, and so do clusters, which have 1 to 2,000 keys
 * that lie 1 to 64 apart. Even keys lie 1,000,003 apart. Lognormal keys are 2^44 times
 * exp(2z), for a normal z. Bursts are times in nanoseconds: 1 to 2,000 keys at a mean gap
 * of their own, from 10 us to 10 ms, and a mean of a minute between. Not for KEYS_REAL.
 */
struct key_set workload_keys(enum key_kind kind, size_t count, uint64_t seed);

/* Sorts the keys and drops repeats. */
void workload_make_distinct(struct key_set *set);

/* The first column of the table that scripts/geoip names. */
struct key_set workload_real_keys(const char *path);

/* By binary search. */
bool workload_holds_key(const struct key_set *set, uint64_t lo, uint64_t hi);

/*
 * Ranges of @length values. Uncorrelated ones are empty and lie anywhere between the
 * first key and the last; adversarial ones are empty and start less than 64 past a key.
 */
void workload_ranges(const struct key_set *set, enum range_kind kind, uint64_t length,
		     uint64_t seed, struct grafite_range *ranges, size_t count);

/*
 * An empty range that lies anywhere among the 16 keys on each side of a random one, and
 * is a 25th as wide as their mean gap.
 */
struct grafite_range workload_wide_range(const struct key_set *set, uint64_t *state);

#endif
