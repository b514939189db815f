/* SPDX-License-Identifier: MIT */
/* A store of 2^20 distinct 32-bit keys in four sorted levels, and the queries put to it. */
#ifndef STORE_H
#define STORE_H

#include "experiment.h"

#define KEY_BITS 32
#define NR_LEVELS 4
#define BITS_PER_KEY 5
#define KEYS_PER_BLOCK 64

enum shape {
	SHAPE_UNIFORM,
	SHAPE_CLUSTERED, /* 256 clusters fill a sixteenth of the space; ranges lie anywhere */
	SHAPE_IN_CLUSTERS, /* the same keys; ranges lie in clusters, and are narrower to match */
	SHAPE_TIME, /* each level is newer than the next, so their bounds do not meet */
	SHAPE_LATE, /* the same, but one key in a hundred trades levels with a random one */
	NR_SHAPES,
};

/* Lookups of absent keys, and ranges that hold 0.1 to 100 keys on average. */
enum load { LOAD_ABSENT, LOAD_TENTH, LOAD_ONE, LOAD_TEN, LOAD_HUNDRED, NR_LOADS };

extern const char *const shape_names[NR_SHAPES];
extern const char *const load_names[NR_LOADS];

struct query {
	struct grafite_range range;
	uint32_t held[NR_LEVELS]; /* the keys of each level in the range */
};

struct store {
	struct key_set levels[NR_LEVELS];
	struct query *queries[NR_LOADS];
	size_t nr_queries; /* of each load */
	struct grafite_range *sample; /* more of the four loads of ranges, mixed, to tune with */
	size_t sample_size;
};

struct store store_create(enum shape shape, size_t nr_queries);
void store_free(struct store *store);

/* The model's charge for reading a level that holds this many keys of the range. */
static inline uint32_t transfers_for(uint32_t held)
{
	return 1 + (held + KEYS_PER_BLOCK - 1) / KEYS_PER_BLOCK;
}

#endif
