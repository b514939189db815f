/* SPDX-License-Identifier: MIT */
/* Contenders take turns on the same keys and ranges. Times are medians, in nanoseconds. */
#ifndef CONTEST_H
#define CONTEST_H

#include "baseline.h"
#include "workload.h"

#define BITS 16
#define MAX_ROUNDS 9

struct contest {
	struct key_set set;
	unsigned int rounds;
	bool dependent; /* whether the last three contenders take part */
	struct grafite_filter *filter;
	struct baseline *baseline;
};

/* Per key. */
struct build_result {
	double build;
	double load;
	double baseline_build;
	double bits;
	double baseline_bits;
	double scratch_bytes;
};

enum contender {
	SINGLE,
	BATCH,
	BASELINE,
	RANKS,
	SEARCH,
	LIMIT,
	DEPENDENT,
	BASELINE_DEPENDENT,
	LIMIT_DEPENDENT,
	NR_CONTENDERS
};

/* Per range. Every "maybe" on an empty range is a false positive. */
struct probe_result {
	double time[NR_CONTENDERS];
	double rate;
	double baseline_rate;
};

/* Builds from @keys, which are the contest's in any order. Leaves the results in @contest. */
struct build_result contest_build(struct contest *contest, const uint64_t *keys);

/* Exits if any contender gives a wrong answer. */
struct probe_result contest_probe(const struct contest *contest, enum range_kind kind,
				  uint64_t length, size_t count);

/* Exits if a library call gave a negative errno. */
void must(int error, const char *what);

/* One turn of one contender. */
void contest_run(const struct contest *contest, enum contender who,
		 const struct grafite_range *ranges, size_t count, bool *maybe);

void contest_end(struct contest *contest);

/* fitted.c: prints the fitted mode's times beside the hashed mode's. */
void compare_fitted(size_t nr_keys);

#endif
