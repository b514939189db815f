// SPDX-License-Identifier: MIT
/* Automatic cuts serve the layouts of real engines, follow a sample, and refuse no keys. */
#include <endian.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bytes/layouts.h"
#include "bench/workload.h"
#include "tap.h"

#define NR_KEYS 10000
#define AUTO (GRAFITE_BUILD_SEED | GRAFITE_BUILD_AUTO_CUTS)

static struct grafite_filter *build(const struct byte_set *keys, uint32_t flags,
				    struct grafite_scans *scans)
{
	const struct grafite_options options = { .size = sizeof(options),
						 .flags = flags,
						 .scans = scans };

	return byte_set_build(keys, &options);
}

static double rate(const struct grafite_filter *filter, const struct trial *trial,
		   enum question kind)
{
	const size_t count = trial->questions[kind].count;
	size_t wrong = 0;

	CHECK(count > 100);
	for (size_t i = 0; i < count; i++) {
		const struct grafite_byte_range range = trial_range(trial, kind, i);

		wrong += grafite_probe_bytes(filter, &range);
	}
	return (double)wrong / (double)count;
}

/* Every prefix of every key. */
static void check_and_free(struct grafite_filter *filter, const struct byte_set *keys)
{
	for (size_t i = 0; i < keys->count; i += 1 + keys->count / 500) {
		for (struct grafite_bytes key = keys->keys[i]; key.length;
		     key.length -= 1 + key.length / 100) {
			const struct grafite_byte_range range =
				grafite_byte_range_of(key, key, GRAFITE_UPPER_PREFIX);

			CHECK_EQ(grafite_probe_bytes(filter, &range), 1);
		}
	}
	grafite_filter_free(filter);
}

static void engines_get_their_scans_served(void)
{
	static const unsigned int rows[] = { 1, 3, 30 };

	/* In the layout after theirs, nothing marks where the prefix ends. */
	for (size_t i = 0; i < (NR_ENGINES + 1) * 3UL; i++) {
		struct trial trial = trial_of_layout(&known_layouts[i / 3], NR_KEYS, rows[i % 3]);
		struct grafite_filter *filter = build(&trial.keys, AUTO, NULL);
		size_t size;

		grafite_filter_image(filter, &size);
		CHECK(size * 8 <= 16.5 * NR_KEYS);
		CHECK(rate(filter, &trial, INNER_SCAN) <= 0.04);
		/* That is 2%, and three standard errors. */
		CHECK(rate(filter, &trial, LOOKUP) <= 0.024);
		check_and_free(filter, &trial.keys);
		filter = build(&trial.keys, AUTO | GRAFITE_BUILD_SCANS_ONLY, NULL);
		CHECK(rate(filter, &trial, INNER_SCAN) <= 0.005);
		check_and_free(filter, &trial.keys);
		trial_free(&trial);
	}
}

/* Tuning pays for the whole image from the bits, and so gets the half that the others take more. */
static struct grafite_filter *tune(const struct byte_set *keys,
				   const struct grafite_byte_range *sample, size_t count)
{
	struct grafite_options options = {
		.size = sizeof(options), .flags = GRAFITE_BUILD_SEED, .bits = 16, .millibits = 500
	};
	struct grafite_tuning_info info = { .size = sizeof(info) };
	struct grafite_tuning *tuning;
	struct grafite_filter *filter;

	CHECK_EQ(grafite_tune_bytes(keys->keys, keys->count, sample, count, &options, &tuning), 0);
	CHECK_EQ(grafite_tuning_describe(tuning, &info) ?:
			 grafite_tuning_options(tuning, info.best, &options),
		 0);
	filter = byte_set_build(keys, &options);
	grafite_tuning_free(tuning);
	return filter;
}

/* One row to a prefix gives rates of about 2%, which these few questions can measure. */
static void a_sample_comes_within_twice_the_rate_of_cuts_by_hand(void)
{
	for (const struct layout *layout = known_layouts; layout < known_layouts + NR_ENGINES;
	     layout++) {
		const struct grafite_options named = { .size = sizeof(named),
						       .flags = GRAFITE_BUILD_SEED,
						       .cuts = &layout->by_hand,
						       .nr_cuts = 1 };
		struct trial trial = trial_of_layout(layout, NR_KEYS, 1);
		struct grafite_filter *filters[3] = { byte_set_build(&trial.keys, &named) };
		const double by_hand = rate(filters[0], &trial, INNER_SCAN);
		struct grafite_byte_range sample[200];
		struct grafite_scans *scans;

		CHECK_EQ(grafite_scans_new(&scans), 0);
		for (size_t i = 0; i < 200; i++) {
			sample[i] = trial_range(&trial, INNER_SCAN, i);
			grafite_scans_add(scans, &sample[i]);
		}
		filters[1] = build(&trial.keys, AUTO, scans);
		filters[2] = tune(&trial.keys, sample, 200);
		for (size_t i = 0; i < 3; i++) {
			CHECK(rate(filters[i], &trial, INNER_SCAN) <= 2 * by_hand);
			check_and_free(filters[i], &trial.keys);
		}
		grafite_scans_free(scans);
		trial_free(&trial);
	}
}

static void the_zeros_of_a_number_are_not_counted_as_delimiters(void)
{
	const struct layout *inodes = &known_layouts[NR_ENGINES + 1];
	struct trial trial = trial_of_layout(inodes, 10UL * NR_KEYS, 30);
	struct grafite_filter *filter = build(&trial.keys, AUTO, NULL);

	CHECK(!strcmp(inodes->name, "inodes"));
	CHECK(rate(filter, &trial, OUTER_SCAN) <= 0.04);
	check_and_free(filter, &trial.keys);
	trial_free(&trial);
}

struct offering {
	const struct trial *trial;
	struct grafite_scans *scans;
};

static void *offer_outer_scans(void *argument)
{
	const struct offering *offering = argument;
	const size_t count = offering->trial->questions[OUTER_SCAN].count;

	for (size_t i = 0; i < 100000; i++) {
		const struct grafite_byte_range range = trial_range(offering->trial, OUTER_SCAN,
								    i % count);

		grafite_scans_add(offering->scans, &range);
	}
	return NULL;
}

/* With one row for each inner prefix, the bits do not pay for the outer ones too. */
static void a_sample_from_many_threads_overrules_the_guess(void)
{
	struct trial trial = trial_of_layout(&known_layouts[0], NR_KEYS, 1);
	struct grafite_filter *filter = build(&trial.keys, AUTO, NULL);
	struct grafite_byte_range invalid = { .upper = 3 };
	struct offering offering = { &trial, NULL };
	pthread_t threads[4];

	CHECK(rate(filter, &trial, OUTER_SCAN) > 0.5);
	grafite_filter_free(filter);
	CHECK_EQ(grafite_scans_new(&offering.scans), 0);
	grafite_scans_add(offering.scans, &invalid);
	CHECK_EQ(grafite_scans_count(offering.scans), 0);

	for (size_t i = 0; i < 4; i++)
		CHECK_EQ(pthread_create(&threads[i], NULL, offer_outer_scans, &offering), 0);
	check_and_free(build(&trial.keys, AUTO, offering.scans), &trial.keys);
	for (size_t i = 0; i < 4; i++)
		CHECK_EQ(pthread_join(threads[i], NULL), 0);
	CHECK_EQ(grafite_scans_count(offering.scans), GRAFITE_MAX_SCANS);
	filter = build(&trial.keys, AUTO, offering.scans);
	CHECK(rate(filter, &trial, OUTER_SCAN) < 0.01);
	check_and_free(filter, &trial.keys);
	grafite_scans_free(offering.scans);
	trial_free(&trial);
}

static void a_sample_of_three_scans_counts(void)
{
	struct trial trial = trial_of_layout(&known_layouts[0], NR_KEYS, 1);
	struct grafite_filter *filter;
	struct grafite_scans *scans;

	CHECK_EQ(grafite_scans_new(&scans), 0);
	for (size_t i = 0; i < 3; i++) {
		const struct grafite_byte_range range = trial_range(&trial, OUTER_SCAN, i);

		grafite_scans_add(scans, &range);
	}
	filter = build(&trial.keys, AUTO, scans);
	CHECK(rate(filter, &trial, OUTER_SCAN) < 0.01);
	check_and_free(filter, &trial.keys);
	grafite_scans_free(scans);
	trial_free(&trial);
}

/* Keys are a number and a tail. Each scan is a window of 31 numbers, right after a key. */
static void a_sample_finds_a_number_within_the_key(void)
{
	enum { LENGTH = 16 };
	static uint8_t bounds[NR_KEYS][2][LENGTH];
	static struct grafite_byte_range windows[NR_KEYS];
	struct byte_set keys = byte_set_new(NR_KEYS, LENGTH);
	struct grafite_filter *filter;
	struct grafite_scans *scans;
	uint64_t state = 1;
	size_t wrong = 0;

	CHECK_EQ(grafite_scans_new(&scans), 0);
	for (size_t i = 0; i < NR_KEYS; i++) {
		uint8_t *const bytes[] = { (uint8_t *)keys.bytes + i * LENGTH, bounds[i][0],
					   bounds[i][1] };
		const uint64_t number = workload_random(&state) >> 1;

		for (size_t j = 0; j < 3; j++)
			memcpy(memset(bytes[j], '0', LENGTH),
			       &(uint64_t){ htobe64(number + (j == 2 ? 32 : j)) }, 8);
		keys.keys[keys.count++] = grafite_bytes_of(bytes[0], LENGTH);
		windows[i] = grafite_byte_range_of(grafite_bytes_of(bytes[1], LENGTH),
						   grafite_bytes_of(bytes[2], LENGTH),
						   GRAFITE_UPPER_EXCLUDED);
		if (i < 500)
			grafite_scans_add(scans, &windows[i]);
	}
	filter = build(&keys, AUTO | GRAFITE_BUILD_SCANS_ONLY, scans);
	for (size_t i = 0; i < NR_KEYS; i++)
		wrong += grafite_probe_bytes(filter, &windows[i]);
	CHECK(wrong < NR_KEYS / 200);
	check_and_free(filter, &keys);
	grafite_scans_free(scans);
	byte_set_free(&keys);
}

/* The survey sees only the start of a key, and so misses most of these delimiters. */
static void cuts_with_too_many_entries_are_dropped(void)
{
	enum { COUNT = 200, LENGTH = 2000 };
	struct byte_set keys = byte_set_new(COUNT, LENGTH);
	struct grafite_options options = { .size = sizeof(options),
					   .flags = AUTO,
					   .key_type = GRAFITE_KEY_BYTES };

	for (; keys.count < COUNT; keys.count++) {
		const size_t i = keys.count;
		char *key = memset((char *)keys.bytes + i * LENGTH, '/', LENGTH);

		memset(key, 'x', 300);
		memcpy(key, (char[]){ 'a' + i / 20, '/', 'a' + i / 5 % 4, '/', 'a' + i % 5 }, 5);
		keys.keys[i] = grafite_bytes_of(key, LENGTH);
	}
	for (options.bits = GRAFITE_MIN_BITS; options.bits < 20; options.bits += 4) {
		struct grafite_builder *builder;
		struct grafite_filter *filter;

		check_and_free(byte_set_build(&keys, &options), &keys);
		CHECK_EQ(grafite_builder_new(&options, &builder), 0);
		CHECK_EQ(grafite_builder_add_bytes(builder, keys.keys, COUNT), 0);
		CHECK_EQ(grafite_builder_finish(builder, 0, NULL, &filter), 0);
		check_and_free(filter, &keys);
		grafite_builder_free(builder);
	}
	byte_set_free(&keys);
}

static void flags_that_do_not_apply_are_refused(void)
{
	const struct grafite_options numbers = { .size = sizeof(numbers), .flags = AUTO };
	const struct grafite_options both = {
		.size = sizeof(both), .flags = AUTO, .cuts = &known_layouts[0].by_hand, .nr_cuts = 1
	};
	struct grafite_builder *builder;
	struct grafite_filter *filter;

	CHECK_EQ(grafite_build(NULL, 0, &numbers, &filter), -EINVAL);
	CHECK_EQ(grafite_builder_new(&numbers, &builder), -EINVAL);
	CHECK_EQ(grafite_build_bytes(NULL, 0, &both, &filter), -EINVAL);
}

static const struct tap_case cases[] = {
	TAP_CASE(engines_get_their_scans_served),
	TAP_CASE(a_sample_comes_within_twice_the_rate_of_cuts_by_hand),
	TAP_CASE(the_zeros_of_a_number_are_not_counted_as_delimiters),
	TAP_CASE(a_sample_from_many_threads_overrules_the_guess),
	TAP_CASE(a_sample_of_three_scans_counts),
	TAP_CASE(a_sample_finds_a_number_within_the_key),
	TAP_CASE(cuts_with_too_many_entries_are_dropped),
	TAP_CASE(flags_that_do_not_apply_are_refused),
};

TAP_MAIN(cases, NULL)
