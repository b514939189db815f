/* SPDX-License-Identifier: MIT */
/* The ways to spend a level's bits, and the transfers that each leaves. */
#ifndef DESIGN_H
#define DESIGN_H

#include "store.h"

enum design_kind {
	DESIGN_NONE,
	DESIGN_ORACLE,
	DESIGN_BLOOM,
	DESIGN_TWO_BLOOMS, /* with half the bits each; the second's prefixes are 4 bits longer */
	DESIGN_NOMINAL, /* hashed, with the budget as its bits: a unit gets them, the index is extra
			 */
	DESIGN_PREFIX, /* hashed, with the budget shared among its units, index included */
	DESIGN_BUCKETING,
	DESIGN_FITTED, /* with no tail */
	DESIGN_TUNED,
};

/**
 * struct design - one way
 * @kind: its kind
 * @prefix: where the kind has prefixes: how many of a key's leading bits they keep
 * @resolution: for Bucketing: zero takes the finest that fits
 * @no_bounds: do not skip a level by its first and last key. The library's filters always do.
 * @planned: for the last three kinds: share the store's bits as grafite_plan() says
 */
struct design {
	enum design_kind kind;
	unsigned int prefix;
	uint64_t resolution;
	bool no_bounds;
	bool planned;
};

struct cost {
	double transfers[NR_LOADS]; /* per query */
	double mixed; /* their mean over the four loads of ranges */
	double bits_per_key; /* of the whole store */
	unsigned int modes; /* a bit for each enum grafite_mode that was used */
};

/* The bits per key that grafite_plan() gives a level. */
double planned_bits(const struct store *store, size_t level);

/* Both exit if a filter ever gives a wrong "empty". */
struct cost level_cost(const struct store *store, size_t level, struct design design);
struct cost store_cost(const struct store *store, struct design design);

void cost_add(struct cost *sum, struct cost part);

#endif
