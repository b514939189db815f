// SPDX-License-Identifier: MIT
/*
 * Usage: bytes-choosing COUNT...
 *
 * What automatic cuts add to a build: its time and its peak memory, beside those of a build that
 * is given the same cuts. The two take turns, and the median counts. Also what a sample costs.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>

#include "bench/timing.h"
#include "bench/workload.h"
#include "layouts.h"

#define ROUNDS 5
#define ROWS 3
#define NR_OFFERS 10000000

static void build_array(const struct byte_set *keys, const struct grafite_options *options)
{
	grafite_filter_free(byte_set_build(keys, options));
}

/* One key to a call, as an engine that writes a table has them. */
static void build_stream(const struct byte_set *keys, const struct grafite_options *options)
{
	struct grafite_builder *builder;
	struct grafite_filter *filter;

	if (grafite_builder_new(options, &builder))
		errx(EXIT_FAILURE, "cannot make a builder");
	for (size_t i = 0; i < keys->count; i++)
		grafite_builder_add_bytes(builder, &keys->keys[i], 1);
	if (grafite_builder_finish(builder, 0, NULL, &filter))
		errx(EXIT_FAILURE, "cannot build from a stream");
	grafite_builder_free(builder);
	grafite_filter_free(filter);
}

static void compare(const struct byte_set *keys, const struct grafite_options *options,
		    void (*build)(const struct byte_set *keys,
				  const struct grafite_options *options))
{
	const double count = (double)keys->count;
	double times[2][ROUNDS], bytes[2], automatic;

	for (size_t i = 0; i < 2UL * ROUNDS; i++) {
		const double before = workload_reset_peak(), start = nanoseconds();

		build(keys, &options[i % 2]);
		times[i % 2][i / 2] = (nanoseconds() - start) / count;
		bytes[i % 2] = (workload_peak() - before) / count;
	}
	automatic = median(times[0], ROUNDS);
	printf(" | %5.0f %4.0f%% %4.0f %4.0f", automatic,
	       100 * (1 - median(times[1], ROUNDS) / automatic), bytes[0], bytes[1]);
}

static void shuffle(struct byte_set *keys)
{
	uint64_t state = 1;

	for (size_t i = 1; i < keys->count; i++) {
		const size_t other = workload_below(&state, i + 1);
		const struct grafite_bytes key = keys->keys[i];

		keys->keys[i] = keys->keys[other];
		keys->keys[other] = key;
	}
}

static void report(const struct layout *layout, size_t count)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct trial trial = trial_of_layout(layout, count, ROWS);
	struct grafite_options options[2] = {
		{ .size = sizeof(*options),
		  .key_type = GRAFITE_KEY_BYTES,
		  .flags = GRAFITE_BUILD_AUTO_CUTS },
		{ .size = sizeof(*options), .key_type = GRAFITE_KEY_BYTES, .cuts = info.cuts },
	};
	struct grafite_filter *filter = byte_set_build(&trial.keys, options);

	grafite_filter_describe(filter, &info);
	grafite_filter_free(filter);
	options[1].nr_cuts = info.nr_cuts;
	printf("%-10s %8zu", layout->name, trial.keys.count);
	compare(&trial.keys, options, build_array);
	compare(&trial.keys, options, build_stream);
	shuffle(&trial.keys);
	compare(&trial.keys, options, build_array);
	putchar('\n');
	trial_free(&trial);
}

static void *offer_scans(void *scans)
{
	const struct grafite_bytes prefix = grafite_bytes_of("user12/thread7/", 15);
	const struct grafite_byte_range range = grafite_byte_range_of(prefix, prefix,
								      GRAFITE_UPPER_PREFIX);

	for (size_t i = 0; i < NR_OFFERS; i++)
		grafite_scans_add(scans, &range);
	return NULL;
}

static void report_sampling(bool has_two_threads)
{
	const double start = nanoseconds();
	struct grafite_scans *scans;
	pthread_t other;

	if (grafite_scans_new(&scans) ||
	    (has_two_threads && pthread_create(&other, NULL, offer_scans, scans)))
		errx(EXIT_FAILURE, "cannot begin a sample");
	offer_scans(scans);
	if (has_two_threads)
		pthread_join(other, NULL);
	printf("# to offer a scan to the sample, in %s: %.1f ns\n",
	       has_two_threads ? "each of two threads" : "one thread",
	       (nanoseconds() - start) / NR_OFFERS);
	grafite_scans_free(scans);
}

int main(int argc, char **argv)
{
	puts("# nanoseconds per key; the share of them for choosing; bytes per key with it and without");
	puts("# layout       keys | sorted                | a sorted stream       | shuffled");
	for (int i = 1; i < argc; i++)
		for (size_t layout = 0; layout < NR_ENGINES; layout++)
			report(&known_layouts[layout], strtoul(argv[i], NULL, 10));
	report_sampling(false);
	report_sampling(true);
	return EXIT_SUCCESS;
}
