// SPDX-License-Identifier: MIT
/* Tuning finds the cuts that a sample of byte ranges needs, and no others. */
#include <endian.h>
#include <errno.h>
#include <grafite.h>
#include <stdio.h>
#include <string.h>

#include "tap.h"

#define NR_KEYS 6000
#define NR_RANGES 1500
#define ROOM 64

enum ask { LOOKUP, DIRECTORY, WINDOW, TENANT, ANY_PREFIX };

struct trial {
	struct grafite_bytes keys[NR_KEYS];
	struct grafite_byte_range ranges[NR_RANGES];
	char key_bytes[NR_KEYS][ROOM];
	char bound_bytes[NR_RANGES][2][ROOM];
	struct grafite_options options; /* of the best candidate */
	struct grafite_candidate best;
	struct grafite_tuning *tuning;
};

static struct trial trial;

/* A tenant of 6 bytes, a colon, a name of any length, a slash, and a big-endian time. */
static struct grafite_bytes make_key(char *out, size_t tenant, size_t name, uint64_t time)
{
	const int length = sprintf(out, "t%05zu:%.*s%zu/", tenant, (int)(name % 13), "abcdefghijkl",
				   name);

	time = htobe64(time);
	memcpy(out + length, &time, sizeof(time));
	return grafite_bytes_of(out, length + sizeof(time));
}

/* Keys have even tenants and names, and times that are multiples of 2^10. */
static struct grafite_byte_range make_range(size_t i, enum ask ask)
{
	const size_t row = i * 31 % NR_KEYS, tenant = row / 100 * 2, name = row / 10 * 2;
	char *lo_bytes = trial.bound_bytes[i][0], *hi_bytes = trial.bound_bytes[i][1];
	struct grafite_bytes lo = make_key(lo_bytes, tenant + (ask == TENANT),
					   name + (ask == DIRECTORY), (row << 10) + 1);

	if (ask == LOOKUP)
		return grafite_byte_range_of(lo, lo, GRAFITE_UPPER_INCLUDED);
	if (ask == WINDOW)
		return grafite_byte_range_of(lo, make_key(hi_bytes, tenant, name, (row << 10) + 9),
					     GRAFITE_UPPER_EXCLUDED);
	lo.length -= sizeof(uint64_t);
	if (ask == TENANT)
		lo.length = 6;
	if (ask == ANY_PREFIX) {
		lo.length = 7 + i % (lo.length - 7);
		lo_bytes[lo.length - 1] = (char)('m' + i % 11);
	}
	return grafite_byte_range_of(lo, lo, GRAFITE_UPPER_PREFIX);
}

static int try_tuning(uint32_t bits, enum ask odd, enum ask even)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = bits,
	};

	for (size_t i = 0; i < NR_KEYS; i++) {
		const size_t row = i * 7 % NR_KEYS;

		trial.keys[i] = make_key(trial.key_bytes[i], row / 100 * 2, row / 10 * 2,
					 row << 10);
	}
	for (size_t i = 0; i < NR_RANGES; i++)
		trial.ranges[i] = make_range(i, i % 2 ? odd : even);
	return grafite_tune_bytes(trial.keys, NR_KEYS, trial.ranges, NR_RANGES, &options,
				  &trial.tuning);
}

/* The best candidate's options must build a filter of its size, within the budget. */
static void tune(uint32_t bits, enum ask odd, enum ask even)
{
	struct grafite_tuning_info info = { .size = sizeof(info) };
	struct grafite_filter *filter;
	size_t size;

	CHECK_EQ(try_tuning(bits, odd, even), 0);
	CHECK_EQ(grafite_tuning_describe(trial.tuning, &info), 0);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_HELPS);
	CHECK_EQ(info.nr_empty + info.nr_outside, NR_RANGES);
	trial.options.size = sizeof(trial.options);
	trial.best.size = sizeof(trial.best);
	CHECK_EQ(grafite_tuning_options(trial.tuning, info.best, &trial.options), 0);
	CHECK_EQ(grafite_tuning_candidate(trial.tuning, info.best, &trial.best), 0);

	CHECK_EQ(grafite_build_bytes(trial.keys, NR_KEYS, &trial.options, &filter), 0);
	grafite_filter_image(filter, &size);
	CHECK(size == trial.best.image_bytes && size <= (size_t)NR_KEYS * bits / 8);
	grafite_filter_free(filter);
}

static bool has_cut(enum grafite_cut_kind kind, uint8_t delimiter, uint16_t length)
{
	const struct grafite_cut cut = { kind, delimiter, length };

	for (size_t i = 0; i < trial.options.nr_cuts; i++)
		if (!memcmp(&trial.options.cuts[i], &cut, sizeof(cut)))
			return true;
	return false;
}

static void lookups_need_no_cut(void)
{
	tune(16, LOOKUP, LOOKUP);
	CHECK(!trial.options.nr_cuts && trial.best.rate < 0.01);
}

static void directories_need_their_delimiter(void)
{
	tune(16, DIRECTORY, LOOKUP);
	CHECK(trial.options.nr_cuts == 1 && has_cut(GRAFITE_CUT_DELIMITER, '/', 0));
	CHECK(trial.best.rate < 0.01);
}

static void windows_and_tenants_need_a_cut_each(void)
{
	tune(16, WINDOW, TENANT);
	CHECK(has_cut(GRAFITE_CUT_DELIMITER, '/', 8) && has_cut(GRAFITE_CUT_FIXED, 0, 6));
	CHECK(trial.options.nr_cuts == 2 && trial.best.rate < 0.01);
}

static void any_prefix_needs_all(void)
{
	tune(48, ANY_PREFIX, ANY_PREFIX);
	CHECK(has_cut(GRAFITE_CUT_ALL, 0, 0) && trial.best.rate < 0.01);
}

static void too_few_bits_and_bad_ranges_are_named(void)
{
	struct grafite_tuning_info info = { .size = sizeof(info) };
	struct grafite_tuning *tuning;

	CHECK_EQ(try_tuning(3, LOOKUP, LOOKUP), 0);
	CHECK_EQ(grafite_tuning_describe(trial.tuning, &info), 0);
	CHECK_EQ(info.verdict, GRAFITE_VERDICT_NO_FIT);

	trial.ranges[5].hi.length = 1;
	CHECK_EQ(grafite_tune_bytes(trial.keys, NR_KEYS, trial.ranges, NR_RANGES, NULL, &tuning),
		 -EINVAL);
	trial.keys[5].length = GRAFITE_MAX_KEY_LENGTH + 1;
	CHECK_EQ(grafite_tune_bytes(trial.keys, NR_KEYS, trial.ranges, 1, NULL, &tuning), -E2BIG);
}

static void free_tuning(void)
{
	grafite_tuning_free(trial.tuning);
}

static const struct tap_case cases[] = {
	TAP_CASE(lookups_need_no_cut),
	TAP_CASE(directories_need_their_delimiter),
	TAP_CASE(windows_and_tenants_need_a_cut_each),
	TAP_CASE(any_prefix_needs_all),
	TAP_CASE(too_few_bits_and_bad_ranges_are_named),
};

TAP_MAIN(cases, free_tuning)
