// SPDX-License-Identifier: MIT
/* Tuning, and the options that choose a mode, through the library. */
#include <errno.h>
#include <grafite.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tap.h"

#define NR_KEYS 20000
#define NR_RANGES 20000
#define GAP (UINT64_C(1) << 24)

static struct grafite_key keys[NR_KEYS];
static struct grafite_range ranges[NR_RANGES];
static struct grafite_tuning_info info = { .size = sizeof(info) };
static struct grafite_tuning *tuning;

static uint64_t below(uint64_t limit)
{
	return ((uint64_t)random() << 31 | random()) % limit;
}

/* Keys lie in the first half of each GAP. They are dealt to the groups, and so unsorted. */
static void make_keys(uint64_t nr_groups)
{
	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i] = (struct grafite_key){ i % nr_groups, i * GAP + below(GAP / 2) };
}

/* Empty ranges that start @distance after a key, and up to as far again. */
static void make_ranges(uint64_t distance, uint64_t length)
{
	for (size_t i = 0; i < NR_RANGES; i++) {
		const struct grafite_key key = keys[below(NR_KEYS - 10)];
		const uint64_t lo = key.key + distance + below(distance);

		ranges[i] = grafite_range_of(key.group, lo, lo + length - 1);
	}
}

static struct grafite_options with_bits(uint32_t bits, uint32_t flags)
{
	return (struct grafite_options){
		.size = sizeof(struct grafite_options),
		.flags = GRAFITE_BUILD_SEED | flags,
		.bits = bits,
		.group_type = GRAFITE_GROUP_U64,
		.seed = 7,
	};
}

struct outcome {
	struct grafite_filter_info info;
	double rate; /* over all the ranges */
};

static struct outcome build(struct grafite_options options)
{
	struct outcome outcome = { .info.size = sizeof(outcome.info) };
	struct grafite_filter *filter;

	CHECK_EQ(grafite_build_grouped(keys, NR_KEYS, &options, &filter), 0);
	CHECK_EQ(grafite_filter_describe(filter, &outcome.info), 0);
	for (size_t i = 0; i < NR_RANGES; i++)
		outcome.rate += grafite_probe(filter, &ranges[i]) / (double)NR_RANGES;
	grafite_filter_free(filter);
	return outcome;
}

static struct grafite_candidate candidate_at(uint32_t index)
{
	struct grafite_candidate candidate = { .size = sizeof(candidate) };

	CHECK_EQ(grafite_tuning_candidate(tuning, index, &candidate), 0);
	return candidate;
}

static struct outcome build_candidate(uint32_t index)
{
	struct grafite_options options = { .size = sizeof(struct grafite_options) };

	CHECK_EQ(grafite_tuning_options(tuning, index, &options), 0);
	return build(options);
}

/* Tunes, and checks what must hold of each candidate whatever the workload. */
static void tune(uint32_t bits, size_t nr_ranges)
{
	const struct grafite_options options = with_bits(bits, 0);

	grafite_tuning_free(tuning);
	CHECK_EQ(grafite_tune_grouped(keys, NR_KEYS, ranges, nr_ranges, &options, &tuning), 0);
	CHECK_EQ(grafite_tuning_describe(tuning, &info), 0);
	CHECK_EQ(info.nr_outside + info.nr_occupied + info.nr_empty, nr_ranges);
	for (uint32_t i = 0; i < info.nr_candidates; i++) {
		const struct grafite_candidate candidate = candidate_at(i);
		const struct outcome built = build_candidate(i);

		CHECK(8 * built.info.image_bytes <= built.info.nr_keys * bits);
		CHECK_EQ(candidate.image_bytes, built.info.image_bytes);
		CHECK_EQ(candidate.mode, built.info.mode);
		CHECK_EQ(candidate.tail, built.info.tail);
		CHECK_EQ(candidate.resolution, built.info.resolution);
		if (info.nr_empty == NR_RANGES && info.nr_held_out > NR_RANGES / 4)
			CHECK(fabs(candidate.rate - built.rate) < 0.02);
	}
}

static void narrow_ranges_near_keys_get_the_hash(void)
{
	make_keys(1);
	make_ranges(10, 8);
	tune(16, NR_RANGES);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_HELPS);
	CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_HASHED);
	CHECK(candidate_at(info.best).near_rate < 0.003);
}

static void the_guarantee_wins_a_near_tie(void)
{
	make_keys(1);
	make_ranges(GAP / 8, 16);
	tune(16, NR_RANGES);
	CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_HASHED);
	CHECK_EQ(candidate_at(1).mode, GRAFITE_MODE_BUCKETING);
	CHECK(candidate_at(1).rate < candidate_at(info.best).rate);
}

static void wide_ranges_far_from_keys_get_bucketing(void)
{
	make_keys(1);
	make_ranges(GAP / 8, GAP / 8);
	tune(8, NR_RANGES);
	CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_BUCKETING);
	CHECK(candidate_at(info.best).rate == 0);
	CHECK(candidate_at(info.best).near_rate > 0.99);
	CHECK(candidate_at(0).rate > 0.99);
}

/* No power of two, at the most bits that fit, may do much better than the choice. */
static void check_against_all_prefixes(uint32_t budget)
{
	const double chosen = build_candidate(info.best).rate;

	for (unsigned int shift = 1; shift < 30; shift++) {
		struct grafite_options options = with_bits(budget, GRAFITE_BUILD_HASH);
		struct outcome other;

		options.resolution = UINT64_C(1) << shift;
		for (other = build(options); other.info.image_bytes > info.budget_bytes;
		     other = build(options))
			options.bits--;
		CHECK(chosen <= other.rate + 0.005);
	}
}

static void wide_ranges_fairly_near_keys_get_the_best_prefix(void)
{
	for (uint64_t nr_groups = 1; nr_groups <= 5; nr_groups += 4) {
		make_keys(nr_groups);
		make_ranges(4096, 16384);
		tune(10, NR_RANGES);
		CHECK_EQ(info.verdict, GRAFITE_VERDICT_HELPS);
		CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_PREFIX);
		check_against_all_prefixes(10);
	}
}

static void aligned_ranges_get_their_grid(void)
{
	make_keys(1);
	for (size_t i = 0; i < NR_RANGES; i++) {
		const uint64_t lo = (keys[below(NR_KEYS - 1)].key / 1000 + 1) * 1000;

		ranges[i] = grafite_range_of(0, lo, lo + 999);
	}
	tune(10, NR_RANGES);
	CHECK_EQ(candidate_at(info.best).resolution, 1000);
	CHECK(candidate_at(info.best).rate < 0.02);
}

/* As with windows from 0.000 s to 9.999 s, on times in whole milliseconds. */
static void ranges_may_end_on_the_keys_own_grid(void)
{
	make_keys(1);
	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i].key -= keys[i].key % 10;
	for (size_t i = 0; i < NR_RANGES; i++) {
		const uint64_t lo = (keys[below(NR_KEYS - 1)].key / 1000 + 1) * 1000;

		ranges[i] = grafite_range_of(0, lo, lo + 990);
	}
	tune(10, NR_RANGES);
	CHECK_EQ(candidate_at(info.best).resolution, 1000);
}

static void an_exact_set_ends_the_search(void)
{
	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i].key = i * 64 + below(16);
	make_ranges(10, 8);
	tune(16, NR_RANGES);
	CHECK_EQ(info.nr_candidates, 1);
	CHECK_EQ(candidate_at(0).mode, GRAFITE_MODE_EXACT);
	CHECK(candidate_at(0).rate == 0 && candidate_at(0).near_rate == 0);
}

/* Each group's codes stay together, so they take far less than their bits. */
static void dense_groups_get_more_bits_than_the_budget(void)
{
	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i] = (struct grafite_key){ i % 10, i / 10 * 32 + below(8) };
	make_ranges(8, 8);
	tune(10, NR_RANGES);
	CHECK_EQ(candidate_at(0).mode, GRAFITE_MODE_HASHED);
	CHECK(build_candidate(0).info.bits > 20);
	CHECK(candidate_at(0).rate < 0.001);
	CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_EXACT);
}

/* Every other range is wide and far from keys, and the rest are narrow and next to them. */
static void make_mixed_ranges(void)
{
	make_ranges(1, 8);
	for (size_t i = 0; i < NR_RANGES; i += 2) {
		ranges[i].lo.key += GAP / 8;
		ranges[i].hi.key += GAP / 4;
	}
}

static void mixed_ranges_get_the_fitted_mode(void)
{
	for (uint64_t nr_groups = 1; nr_groups <= 5; nr_groups += 4) {
		make_keys(nr_groups);
		make_mixed_ranges();
		tune(16, NR_RANGES);
		CHECK_EQ(candidate_at(info.best).mode, GRAFITE_MODE_FITTED);
		CHECK(candidate_at(info.best).rate < 0.01);
	}
}

static void the_hash_gets_what_its_index_leaves(void)
{
	struct grafite_options options = with_bits(8, 0);

	make_keys(1);
	make_ranges(10, 8);
	options.millibits = 500;
	CHECK_EQ(grafite_tune_grouped(keys, NR_KEYS, ranges, 1000, &options, &tuning), 0);
	CHECK_EQ(grafite_tuning_describe(tuning, &info), 0);
	CHECK_EQ(info.budget_bytes, NR_KEYS * 17 / 16);
	CHECK(candidate_at(0).image_bytes <= info.budget_bytes);
	CHECK(candidate_at(0).image_bytes > info.budget_bytes - NR_KEYS / 40);
}

/* Keys come in 20 bursts, and ranges lie between those, so even the coarsest units will do. */
static void the_smallest_of_equal_filters_wins(void)
{
	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i].key = i / 1000 * 1024 * GAP + below(GAP);
	for (size_t i = 0; i < NR_RANGES; i++) {
		const uint64_t lo = (below(19) * 1024 + 2 + below(1000)) * GAP;

		ranges[i] = grafite_range_of(0, lo, lo + GAP - 1);
	}
	tune(8, NR_RANGES);
	CHECK_EQ(candidate_at(1).mode, GRAFITE_MODE_BUCKETING);
	CHECK(candidate_at(1).rate == 0 && candidate_at(info.best).rate == 0);
	CHECK(candidate_at(info.best).image_bytes < candidate_at(1).image_bytes / 10);
}

static void repeated_keys_add_no_budget(void)
{
	make_keys(1);
	memcpy(keys + NR_KEYS / 2, keys, sizeof(keys) / 2);
	make_ranges(10, 8);
	for (uint32_t bits = GRAFITE_MIN_BITS; bits <= GRAFITE_MAX_BITS; bits += bits / 2) {
		tune(bits, 1000);
		CHECK_EQ(info.budget_bytes, NR_KEYS / 2 * bits / 8);
		CHECK(info.nr_candidates);
	}
}

static void the_verdict_says_why_no_filter_helps(void)
{
	make_keys(1);
	make_ranges(1, 100000);
	tune(6, NR_RANGES);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_FEW_BITS);

	make_ranges(1, 2 * GAP);
	ranges[0] = grafite_range_of(0, 0, UINT64_MAX);
	ranges[1] = grafite_range_of(0, UINT64_MAX, UINT64_MAX);
	tune(16, NR_RANGES);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_FEW_EMPTY);
	CHECK_EQ(info.nr_outside, 1);
	CHECK_EQ(info.nr_empty, 0);

	for (size_t i = 0; i < NR_KEYS; i++)
		keys[i].key = i % 2 ? UINT64_MAX : 0;
	ranges[0] = grafite_range_of(0, 1, UINT64_MAX - 1);
	tune(16, 1);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_NO_FIT);
}

static void copies_of_a_range_are_not_held_out(void)
{
	make_keys(1);
	make_ranges(10, 8);
	ranges[1] = ranges[2] = ranges[0];
	tune(16, 3);
	CHECK_EQ(info.nr_held_out, 0);
	CHECK(isnan(candidate_at(0).rate));
	tune(16, 4);
	CHECK(info.nr_held_out % 2 && !isnan(candidate_at(0).rate));
}

static void mistakes_are_refused(void)
{
	static const uint64_t plain[] = { 9, 1, 5 };
	struct grafite_range range = grafite_range_of(0, 2, 3);
	struct grafite_candidate candidate = { .size = sizeof(candidate) };
	struct grafite_options bad[] = { with_bits(2, 0), with_bits(65, 0),
					 with_bits(8, GRAFITE_BUILD_HASH), with_bits(8, 0) };

	bad[3].resolution = 2;
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		CHECK_EQ(grafite_tune(plain, 3, &range, 1, &bad[i], &tuning), -EINVAL);
	CHECK_EQ(grafite_tune(plain, 0, &range, 1, NULL, &tuning), -EINVAL);
	CHECK_EQ(grafite_tune(plain, 3, &range, 0, NULL, &tuning), -EINVAL);
	range.lo.key = 4;
	CHECK_EQ(grafite_tune(plain, 3, &range, 1, NULL, &tuning), -EINVAL);
	CHECK(!tuning);
	range.lo.key = 3;
	CHECK_EQ(grafite_tune(plain, 3, &range, 1, NULL, &tuning), 0);
	CHECK_EQ(grafite_tuning_candidate(tuning, 0, &candidate), -ENOENT);
	CHECK_EQ(grafite_tuning_options(tuning, 0, bad), -ENOENT);
}

static void bucketing_fits_and_one_less_does_not(void)
{
	make_keys(1);
	for (uint32_t bits = GRAFITE_MIN_BITS; bits <= 24; bits++) {
		const struct outcome found = build(with_bits(bits, GRAFITE_BUILD_BUCKETING));
		struct grafite_options options = with_bits(GRAFITE_MAX_BITS, 0);
		struct outcome finer;

		options.resolution = found.info.resolution - 1;
		finer = build(options);
		CHECK_EQ(found.info.mode, GRAFITE_MODE_BUCKETING);
		CHECK_EQ(finer.info.mode, GRAFITE_MODE_BUCKETING);
		CHECK(8 * found.info.image_bytes <= NR_KEYS * bits);
		CHECK(8 * finer.info.image_bytes > NR_KEYS * bits);
	}
}

static void a_resolution_blurs_only_the_keys_own_units(void)
{
	struct grafite_options options = with_bits(12, 0);

	make_keys(1);
	options.resolution = 1000;
	make_ranges(1000, 1000);
	CHECK_EQ(build(options).info.mode, GRAFITE_MODE_PREFIX);
	CHECK(build(options).rate < 1.5 * 2 / 1024);
	options.bits = 20;
	CHECK_EQ(build(options).info.mode, GRAFITE_MODE_BUCKETING);
	CHECK(build(options).rate == 0);
	make_ranges(1, 1);
	CHECK(build(options).rate > 0.99);
}

static void a_rate_holds_with_the_fewest_bits_or_is_refused(void)
{
	struct grafite_options options = with_bits(0, 0);
	struct grafite_filter *filter;

	make_keys(3);
	for (options.range = 1; options.range <= 1000000; options.range *= 100) {
		struct outcome outcome;

		options.rate = 0.05;
		make_ranges(1, options.range);
		outcome = build(options);
		/* A bit less would double the rate. The slack is five standard errors. */
		CHECK(outcome.rate < options.rate + 0.01 && outcome.rate > options.rate / 2 - 0.01);
	}
	options.range = UINT64_C(1) << 50;
	CHECK_EQ(grafite_build_grouped(keys, NR_KEYS, &options, &filter), -ERANGE);
}

static const struct tap_case cases[] = {
	TAP_CASE(narrow_ranges_near_keys_get_the_hash),
	TAP_CASE(the_guarantee_wins_a_near_tie),
	TAP_CASE(wide_ranges_far_from_keys_get_bucketing),
	TAP_CASE(wide_ranges_fairly_near_keys_get_the_best_prefix),
	TAP_CASE(aligned_ranges_get_their_grid),
	TAP_CASE(ranges_may_end_on_the_keys_own_grid),
	TAP_CASE(an_exact_set_ends_the_search),
	TAP_CASE(dense_groups_get_more_bits_than_the_budget),
	TAP_CASE(mixed_ranges_get_the_fitted_mode),
	TAP_CASE(the_hash_gets_what_its_index_leaves),
	TAP_CASE(the_smallest_of_equal_filters_wins),
	TAP_CASE(repeated_keys_add_no_budget),
	TAP_CASE(the_verdict_says_why_no_filter_helps),
	TAP_CASE(copies_of_a_range_are_not_held_out),
	TAP_CASE(mistakes_are_refused),
	TAP_CASE(bucketing_fits_and_one_less_does_not),
	TAP_CASE(a_resolution_blurs_only_the_keys_own_units),
	TAP_CASE(a_rate_holds_with_the_fewest_bits_or_is_refused),
};

TAP_MAIN(cases, NULL)
