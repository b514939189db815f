// SPDX-License-Identifier: MIT
/* What the library says before a filter is built, and about one that is. */
#include <errno.h>
#include <grafite.h>
#include <math.h>

#include "tap.h"

#define NR_KEYS 20000

static const uint64_t levels[] = { 16384, 65536, 262144, 704512 };

/* Scattered over 2^40 values. */
static struct grafite_filter *build(struct grafite_options options)
{
	static uint64_t keys[NR_KEYS];
	struct grafite_filter *filter;
	uint64_t state = 1;

	for (size_t i = 0; i < NR_KEYS; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		keys[i] = state >> 24;
	}
	options.size = sizeof(options);
	CHECK_EQ(grafite_build(keys, NR_KEYS, &options, &filter), 0);
	return filter;
}

static double mean_of(const uint64_t *counts, const double *split, size_t nr_runs)
{
	double bits = 0, keys = 0;

	for (size_t i = 0; i < nr_runs; i++) {
		CHECK(split[i] >= GRAFITE_MIN_BITS && split[i] <= GRAFITE_MAX_BITS);
		bits += split[i] * (double)counts[i];
		keys += (double)counts[i];
	}
	return bits / keys;
}

static void a_quarter_of_the_keys_get_two_bits_more(void)
{
	double split[4];

	for (int bits = 5; bits <= 40; bits += 7) {
		CHECK_EQ(grafite_plan(bits, levels, 4, split), 0);
		CHECK(split[0] - split[1] > 1.9 && split[0] - split[1] < 2.3);
		CHECK(split[1] - split[2] > 1.9 && split[1] - split[2] < 2.5);
		CHECK(split[2] > split[3]);
	}
}

static void a_plan_spends_the_budget_and_no_more(void)
{
	static const uint64_t odd[] = { 1, GRAFITE_MAX_KEYS, 100, 5000 };
	double split[4];

	for (int quarters = 12; quarters <= 256; quarters += 7) {
		const double bits = quarters / 4.0;

		CHECK_EQ(grafite_plan(bits, levels, 4, split), 0);
		CHECK(fabs(bits - 0.01 - mean_of(levels, split, 4)) <= 0.01001);
		CHECK_EQ(grafite_plan(bits, odd, 4, split), 0);
		CHECK(fabs(bits - 0.01 - mean_of(odd, split, 4)) <= 0.01001);
	}
}

static void equal_runs_get_the_budget_itself(void)
{
	static const double budgets[] = { 3, 3.01, 4.35, 16, 64 };
	double split[2];

	for (uint64_t count = 1; count <= GRAFITE_MAX_KEYS; count *= 200) {
		for (size_t i = 0; i < 5; i++) {
			CHECK_EQ(grafite_plan(budgets[i], (uint64_t[]){ count, count }, 2, split),
				 0);
			CHECK(split[0] == budgets[i] && split[1] == budgets[i]);
		}
	}
}

static void a_plan_needs_runs_and_bits(void)
{
	double split[4];

	CHECK_EQ(grafite_plan(2.99, levels, 4, split), -EINVAL);
	CHECK_EQ(grafite_plan(64.01, levels, 4, split), -EINVAL);
	CHECK_EQ(grafite_plan(NAN, levels, 4, split), -EINVAL);
	CHECK_EQ(grafite_plan(5, levels, 0, split), -EINVAL);
	CHECK_EQ(grafite_plan(5, (uint64_t[]){ 7, 0 }, 2, split), -EINVAL);
	CHECK_EQ(grafite_plan(5, (uint64_t[]){ GRAFITE_MAX_KEYS + 1ULL }, 1, split), -E2BIG);
}

static void check_guards(struct grafite_options options, uint64_t range)
{
	struct grafite_filter *filter = build(options);

	CHECK_EQ(grafite_filter_guards(filter, 0.01), range);
	grafite_filter_free(filter);
}

static void only_a_bound_guards_ranges(void)
{
	check_guards((struct grafite_options){ .bits = 16 }, 163);
	check_guards((struct grafite_options){ .bits = 8 }, 0);
	check_guards((struct grafite_options){ .bits = 64 }, UINT64_MAX);
	check_guards((struct grafite_options){ .resolution = 10 }, 0);
	check_guards((struct grafite_options){ .flags = GRAFITE_BUILD_BUCKETING }, 0);
}

static void a_hashed_filter_knows_the_size_of_the_exact_one(void)
{
	struct grafite_filter *hashed = build((struct grafite_options){ .bits = 8 });
	struct grafite_filter *exact = build((struct grafite_options){ .bits = 64 });
	struct grafite_filter_info info = { .size = sizeof(info) };
	double bits;

	CHECK_EQ(grafite_filter_describe(exact, &info), 0);
	bits = 8.0 * (double)(info.code_bytes + info.index_bytes) / NR_KEYS;
	CHECK(grafite_filter_exact_bits(hashed) >= bits);
	CHECK(grafite_filter_exact_bits(hashed) < bits + 0.3);
	grafite_filter_free(hashed);
	grafite_filter_free(exact);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_quarter_of_the_keys_get_two_bits_more),
	TAP_CASE(a_plan_spends_the_budget_and_no_more),
	TAP_CASE(equal_runs_get_the_budget_itself),
	TAP_CASE(a_plan_needs_runs_and_bits),
	TAP_CASE(only_a_bound_guards_ranges),
	TAP_CASE(a_hashed_filter_knows_the_size_of_the_exact_one),
};

TAP_MAIN(cases, NULL)
