/* SPDX-License-Identifier: MIT */
/*
 * An experiment prints a table that gnuplot can read, and its checks as comments.
 * All of them are seeded. These functions exit if they cannot go on.
 */
#ifndef EXPERIMENT_H
#define EXPERIMENT_H

#include "bench/workload.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

struct settings {
	bool quick; /* fewer seeds and ranges, for the tests */
	char **operands;
};

/* Prints a claim, and whether it holds. A miss makes the program fail in the end. */
void expect(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool anything_missed(void);

/* Exits if a library call gave a negative errno. */
void require(int error, const char *what);

/* Builds with the seed of the options, even if that is 0. */
struct grafite_filter *build_filter(const struct key_set *set, struct grafite_options options);
struct grafite_filter_info describe_filter(const struct grafite_filter *filter);

/* rates.c: the false-positive rates of one filter. */
void run_rates(const struct settings *settings);
void run_correlation(const struct settings *settings);
void run_bits(const struct settings *settings);
void run_seeds(const struct settings *settings);

/* fitted.c: the fitted mode beside the others. */
void run_fitted(const struct settings *settings);
void run_tailless(const struct settings *settings);

/* transfers.c: the model of a levelled store. */
void run_store(const struct settings *settings);
void run_prefixes(const struct settings *settings);
void run_levels(const struct settings *settings);

/* disk.c: the same store on a dm-grafite device. */
void run_disk(const struct settings *settings);

#endif
