// SPDX-License-Identifier: MIT
/*
 * Usage: bytes-cuts WORDS PATHS COUNT...
 *
 * How often filters of about COUNT keys say "maybe" to empty scans and lookups: with automatic
 * cuts, with cuts picked by hand, and as RocksDB's best prefix Bloom filter. Fails on a wrong
 * "empty". LAYOUT in the environment narrows the run to one layout.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload.h"
#include "bloom.h"
#include "cli/common/cut.h"
#include "layouts.h"

/* With few questions, one seed would leave a rate to chance. */
#define ASKED 100000
#define MAX_SEEDS 20
#define SAMPLED 1000

struct outcome {
	double rates[NR_KINDS_OF_QUESTION];
	struct grafite_filter_info info;
};

static void check_no_key_is_lost(const struct byte_set *keys, const struct grafite_filter *filter)
{
	uint64_t state = 1;

	for (size_t i = 0; i < keys->count; i += 64) {
		const struct grafite_bytes key = keys->keys[i];
		const struct grafite_bytes start = { key.data,
						     workload_below(&state, key.length + 1) };
		const struct grafite_byte_range range = grafite_byte_range_of(start, start,
									      GRAFITE_UPPER_PREFIX);

		if (grafite_probe_bytes(filter, &range) != 1)
			errx(EXIT_FAILURE, "the filter gave a wrong \"empty\"");
	}
}

/* The scans of a sample are the first half of the questions at most, and are not asked. */
static size_t nr_sampled(const struct trial *trial)
{
	const size_t half = trial->questions[INNER_SCAN].count / 2;

	return half < SAMPLED ? half : SAMPLED;
}

static struct outcome measure(const struct trial *trial, struct grafite_options options)
{
	struct outcome outcome = { .info.size = sizeof(outcome.info) };
	size_t asked[NR_KINDS_OF_QUESTION] = { 0 };

	options.size = sizeof(options);
	options.flags |= GRAFITE_BUILD_SEED;
	for (; options.seed < MAX_SEEDS && asked[INNER_SCAN] < ASKED &&
	       options.seed * trial->keys.count < 2UL * ASKED;
	     options.seed++) {
		struct grafite_filter *filter = byte_set_build(&trial->keys, &options);

		for (enum question kind = 0; kind < NR_KINDS_OF_QUESTION; kind++) {
			const size_t first = options.scans && kind == INNER_SCAN ?
						     nr_sampled(trial) :
						     0;

			for (size_t i = first; i < trial->questions[kind].count;
			     i++, asked[kind]++) {
				const struct grafite_byte_range range = trial_range(trial, kind, i);

				outcome.rates[kind] += grafite_probe_bytes(filter, &range);
			}
		}
		check_no_key_is_lost(&trial->keys, filter);
		grafite_filter_describe(filter, &outcome.info);
		grafite_filter_free(filter);
	}
	for (enum question kind = 0; kind < NR_KINDS_OF_QUESTION; kind++)
		outcome.rates[kind] *= 100 / (double)asked[kind];
	return outcome;
}

static struct outcome measure_with_sample(const struct trial *trial)
{
	struct grafite_options options = { .flags = GRAFITE_BUILD_AUTO_CUTS };
	struct outcome outcome;

	if (grafite_scans_new(&options.scans))
		errx(EXIT_FAILURE, "out of memory");
	for (size_t i = 0; i < nr_sampled(trial); i++) {
		const struct grafite_byte_range range = trial_range(trial, INNER_SCAN, i);

		grafite_scans_add(options.scans, &range);
	}
	outcome = measure(trial, options);
	grafite_scans_free(options.scans);
	return outcome;
}

/* The length of a fixed prefix at which most scans could be ruled out. */
static size_t best_prefix_length(const struct trial *trial)
{
	const struct byte_set *scans = &trial->questions[INNER_SCAN];
	size_t served[MAX_LAYOUT_KEY + 1] = { 0 }, best = 1;

	for (size_t i = 0; i < scans->count && i < 2UL * SAMPLED; i++) {
		for (struct grafite_bytes start = scans->keys[i]; start.length; start.length--) {
			const struct grafite_byte_range range =
				grafite_byte_range_of(start, start, GRAFITE_UPPER_PREFIX);

			if (byte_set_holds(&trial->keys, &range))
				break;
			served[start.length]++;
		}
	}
	for (size_t length = 1; length <= MAX_LAYOUT_KEY; length++)
		if (served[length] > served[best])
			best = length;
	return best;
}

/* As RocksDB has it with a fixed prefix extractor and whole keys, in as many bits as ours. */
static double measure_bloom(const struct trial *trial)
{
	const struct byte_set *keys = &trial->keys, *scans = &trial->questions[INNER_SCAN];
	struct grafite_bytes *entries = workload_alloc(2 * keys->count, sizeof(*entries));
	const size_t length = best_prefix_length(trial);
	struct grafite_bytes last = { 0, 0 };
	size_t count = 0, wrong = 0;
	struct bloom *bloom;

	for (size_t i = 0; i < keys->count; i++) {
		const struct grafite_bytes prefix = { keys->keys[i].data, length };

		if (keys->keys[i].length > length && grafite_compare_bytes(&prefix, &last))
			entries[count++] = last = prefix;
		entries[count++] = keys->keys[i];
	}
	bloom = bloom_build(entries, count, BLOOM_BITS * (double)keys->count / (double)count);
	for (size_t i = 0; i < scans->count; i++) {
		const struct grafite_byte_range range = { .lo = { scans->keys[i].data, length } };
		bool maybe = true;

		if (scans->keys[i].length >= length)
			bloom_probe(bloom, &range, 1, &maybe);
		wrong += maybe;
	}
	bloom_free(bloom);
	free(entries);
	return 100 * (double)wrong / (double)scans->count;
}

static void report(const char *name, unsigned int rows, struct trial trial, struct grafite_cut cut)
{
	const uint32_t scans_only = GRAFITE_BUILD_AUTO_CUTS | GRAFITE_BUILD_SCANS_ONLY;
	const struct outcome plain =
		measure(&trial, (struct grafite_options){ .flags = GRAFITE_BUILD_AUTO_CUTS });
	const struct outcome lean = measure(&trial,
					    (struct grafite_options){ .flags = scans_only });
	const struct outcome hand = measure(&trial,
					    (struct grafite_options){ .cuts = &cut, .nr_cuts = 1 });
	const double per_key = 8 / (double)trial.keys.count;

	printf("%-10s %7zu %4u | %7.3f %7.3f %6.3f %5.2f | %7.3f %7.3f %5.2f | %7.3f %7.3f %7.3f | %s | %s\n",
	       name, trial.keys.count, rows, plain.rates[INNER_SCAN], plain.rates[OUTER_SCAN],
	       plain.rates[LOOKUP], (double)plain.info.image_bytes * per_key,
	       lean.rates[INNER_SCAN], lean.rates[OUTER_SCAN],
	       (double)lean.info.image_bytes * per_key,
	       measure_with_sample(&trial).rates[INNER_SCAN], hand.rates[INNER_SCAN],
	       measure_bloom(&trial), format_cuts(plain.info.cuts, plain.info.nr_cuts).text,
	       format_cuts(lean.info.cuts, lean.info.nr_cuts).text);
	fflush(stdout);
	trial_free(&trial);
}

static bool is_wanted(const char *name)
{
	const char *wanted = getenv("LAYOUT");

	return !wanted || !strcmp(wanted, name);
}

static void report_layouts(const struct layout *layout, char **counts)
{
	static const unsigned int rows[] = { 1, 3, 30, 1000 };

	for (; layout->name; layout++)
		for (char **count = counts; *count && is_wanted(layout->name); count++)
			for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++)
				report(layout->name, rows[i],
				       trial_of_layout(layout, strtoul(*count, NULL, 10), rows[i]),
				       layout->by_hand);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(EXIT_FAILURE, "run this through `make bench-cuts`");
	puts("# percent of \"maybe\" for scans of inner and outer prefixes, and lookups; bits per key");
	puts("#                       | automatic                    | scans only            | inner, with");
	puts("# layout      keys rows |   inner   outer lookup  bits |   inner   outer  bits |  sample by hand   Bloom | cuts | for scans only");
	report_layouts(known_layouts, argv + 3);
	for (char **count = argv + 3; *count && is_wanted("words"); count++)
		report("words", 0, trial_of_lines(argv[1], 0, strtoul(*count, NULL, 10)),
		       (struct grafite_cut){ GRAFITE_CUT_ALL, 0, 0 });
	for (char **count = argv + 3; *count && is_wanted("paths"); count++)
		report("paths", 0, trial_of_lines(argv[2], '/', strtoul(*count, NULL, 10)),
		       (struct grafite_cut){ GRAFITE_CUT_DELIMITER, '/', 0 });
	puts("# layouts that the rule was not fitted to");
	report_layouts(further_layouts, argv + 3);
	return EXIT_SUCCESS;
}
