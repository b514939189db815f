// SPDX-License-Identifier: MIT
/*
 * Usage: bytes-many KEYS...
 *
 * One empty range for 64 filters of KEYS keys each: in one call, and in a loop of single probes.
 * The two take turns, and the median counts. Fails if they disagree.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "bench/timing.h"
#include "bench/workload.h"
#include "layouts.h"

#define NR_FILTERS 64
#define NR_RANGES 20000
#define ROUNDS 7

struct runs {
	struct grafite_filter *filters[NR_FILTERS];
	struct grafite_range ranges[NR_RANGES];
	struct grafite_byte_range scans[NR_RANGES];
	bool bytes;
	bool maybe[2][NR_RANGES][NR_FILTERS];
};

static void ask_in_a_loop(struct runs *runs, size_t range, bool *maybe)
{
	if (runs->bytes)
		for (size_t i = 0; i < NR_FILTERS; i++)
			maybe[i] = grafite_probe_bytes(runs->filters[i], &runs->scans[range]);
	else
		for (size_t i = 0; i < NR_FILTERS; i++)
			maybe[i] = grafite_probe(runs->filters[i], &runs->ranges[range]);
}

static void ask_at_once(struct runs *runs, size_t range, bool *maybe)
{
	const struct grafite_filter *const *filters = (const struct grafite_filter **)runs->filters;

	if (runs->bytes)
		grafite_probe_bytes_many(filters, NR_FILTERS, &runs->scans[range], maybe);
	else
		grafite_probe_many(filters, NR_FILTERS, &runs->ranges[range], maybe);
}

static void report(struct runs *runs, const char *name, size_t count)
{
	double times[2][ROUNDS], loop, many;

	for (size_t i = 0; i < 2UL * ROUNDS; i++) {
		const double start = nanoseconds();

		for (size_t range = 0; range < NR_RANGES; range++)
			(i % 2 ? ask_at_once : ask_in_a_loop)(runs, range,
							      runs->maybe[i % 2][range]);
		times[i % 2][i / 2] = (nanoseconds() - start) / NR_RANGES / NR_FILTERS;
	}
	if (memcmp(runs->maybe[0], runs->maybe[1], sizeof(runs->maybe[0])) != 0)
		errx(EXIT_FAILURE, "one call disagrees with single probes");
	loop = median(times[0], ROUNDS);
	many = median(times[1], ROUNDS);
	printf("%-18s %8zu %7.1f %7.1f %6.2f\n", name, count, loop, many, loop / many);
	for (size_t i = 0; i < NR_FILTERS; i++)
		grafite_filter_free(runs->filters[i]);
}

/* The filters have nearly the same keys, so that none is ruled out by its bounds. */
static void try_numbers(struct runs *runs, size_t count)
{
	struct key_set set = workload_keys(KEYS_UNIFORM, count + NR_FILTERS, 1);

	for (size_t i = 0; i < NR_FILTERS; i++)
		if (grafite_build(set.keys, count + i, NULL, &runs->filters[i]))
			errx(EXIT_FAILURE, "cannot build a filter");
	workload_ranges(&set, RANGES_ADVERSARIAL, 32, 1, runs->ranges, NR_RANGES);
	runs->bytes = false;
	report(runs, "numbers", count);
	free(set.keys);
}

/* These differ a little in size, so that even with one seed their codes lie apart. */
static void try_bytes(struct runs *runs, const struct trial *trial, const char *name,
		      uint32_t flags)
{
	const struct grafite_options options = { .size = sizeof(options),
						 .flags = GRAFITE_BUILD_AUTO_CUTS | flags };
	struct byte_set keys = trial->keys;

	for (size_t i = 0; i < NR_FILTERS; i++, keys.count -= keys.count / 2000)
		runs->filters[i] = byte_set_build(&keys, &options);
	for (size_t i = 0; i < NR_RANGES; i++)
		runs->scans[i] = trial_range(trial, INNER_SCAN,
					     i % trial->questions[INNER_SCAN].count);
	runs->bytes = true;
	report(runs, name, trial->keys.count);
}

int main(int argc, char **argv)
{
	struct runs *runs = workload_alloc(1, sizeof(*runs));

	puts("# nanoseconds for each of 64 filters");
	puts("# keys                 each    loop    many  ratio");
	for (int i = 1; i < argc; i++) {
		const size_t count = strtoul(argv[i], NULL, 10);
		struct trial trial = trial_of_layout(&known_layouts[1], count, 3);

		try_numbers(runs, count);
		try_bytes(runs, &trial, "bytes, one seed", GRAFITE_BUILD_SEED);
		try_bytes(runs, &trial, "bytes, own seeds", 0);
		trial_free(&trial);
	}
	free(runs);
	return EXIT_SUCCESS;
}
