// SPDX-License-Identifier: MIT
/*
 * Ranges that hold a key, put to filters of every mode through the library. None may be "empty".
 * PROBES and SEED in the environment steer it; `make probes` asks 10^9 times.
 */
#include <errno.h>
#include <grafite.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "guest/rng.h"
#include "tap.h"

enum { MAX_KEYS = 20000, MAX_LENGTH = 40, BATCH = 250, NR_MODES = 8, NR_SHAPES = 4 };

static uint64_t rng;

static uint64_t setting(const char *name, uint64_t otherwise)
{
	return getenv(name) ? strtoull(getenv(name), NULL, 10) : otherwise;
}

/* Of any order of magnitude. */
static uint64_t any_size(void)
{
	return rng_next(&rng) >> rng_below(&rng, 64);
}

static void draw_keys(struct grafite_key *keys, size_t count, bool grouped)
{
	const uint64_t shape = rng_below(&rng, NR_SHAPES), step = any_size() | 1;

	for (size_t i = 0; i < count; i++) {
		keys[i] = (struct grafite_key){ grouped ? rng_below(&rng, 20) : 0, rng_next(&rng) };
		if (shape == 1)
			keys[i].key = rng_one_in(&rng, 2) ? any_size() : ~any_size();
		if (shape == 2)
			keys[i].key = step * i;
		if (shape == 3 && i && !rng_one_in(&rng, 200))
			keys[i].key = keys[i - 1].key + rng_below(&rng, 64);
	}
}

static struct grafite_options draw_options(uint64_t mode, bool grouped)
{
	static const uint32_t flags[NR_MODES] = {
		0,
		GRAFITE_BUILD_HASH,
		GRAFITE_BUILD_BUCKETING,
		GRAFITE_BUILD_FIT,
		GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL,
		GRAFITE_BUILD_EXACT,
		0,
		GRAFITE_BUILD_HASH,
	};
	struct grafite_options options = {
		.size = sizeof(options),
		.flags = flags[mode] | GRAFITE_BUILD_SEED,
		.seed = rng_next(&rng),
		.group_type = grouped ? GRAFITE_GROUP_U64 : GRAFITE_GROUP_NONE,
	};

	if (flags[mode] != GRAFITE_BUILD_EXACT)
		grafite_set_bits(&options, 4 + (double)rng_below(&rng, 2800) / 100);
	if (flags[mode] & GRAFITE_BUILD_TAIL)
		options.tail = rng_below(&rng, options.bits - 1);
	if (mode >= 6)
		options.resolution = any_size() | 2;
	return options;
}

static struct grafite_range range_around(struct grafite_key key)
{
	const uint64_t below = any_size() >> rng_below(&rng, 64),
		       above = any_size() >> rng_below(&rng, 64);

	return grafite_range_of(key.group, below > key.key ? 0 : key.key - below,
				above > ~key.key ? UINT64_MAX : key.key + above);
}

/* Each of these returns how many probes it made. */
static uint64_t try_numbers(uint64_t mode)
{
	static struct grafite_key keys[MAX_KEYS];
	const bool grouped = mode != 2 && rng_one_in(&rng, 3);
	const struct grafite_options options = draw_options(mode, grouped);
	const size_t count = 1 + (rng_below(&rng, MAX_KEYS) >> rng_below(&rng, 8));
	struct grafite_filter *filter;
	uint64_t probes = 0;
	int err;

	draw_keys(keys, count, grouped);
	err = grafite_build_grouped(keys, count, &options, &filter);
	/* Few keys do not pay for a header. */
	if (err == -ERANGE)
		return 0;
	CHECK_EQ(err, 0);
	for (; probes < 8 * count; probes += 2 * BATCH) {
		struct grafite_range ranges[BATCH];
		bool maybe[BATCH];

		for (size_t i = 0; i < BATCH; i++)
			ranges[i] = range_around(keys[rng_below(&rng, count)]);
		CHECK_EQ(grafite_probe_batch(filter, ranges, BATCH, maybe), 0);
		for (size_t i = 0; i < BATCH; i++)
			CHECK(maybe[i] && grafite_probe(filter, &ranges[i]) == 1);
	}
	grafite_filter_free(filter);
	return probes;
}

/* Both bounds are the key up to some byte, but for one more byte that keeps it inside. */
static struct grafite_byte_range bytes_around(struct grafite_bytes key, unsigned char *hi)
{
	const size_t length = rng_one_in(&rng, 2) ? key.length : rng_below(&rng, key.length + 1);
	const struct grafite_bytes start = { key.data, length };

	memcpy(hi, grafite_bytes_data(key), key.length);
	if (length == key.length && rng_one_in(&rng, 2))
		return grafite_byte_range_of(key, key, GRAFITE_UPPER_INCLUDED);
	if (length < key.length && (hi[length] == 0xff || rng_one_in(&rng, 2)))
		return grafite_byte_range_of(start, start, GRAFITE_UPPER_PREFIX);
	hi[length] = length < key.length ? hi[length] + 1U : rng_below(&rng, 2);
	return grafite_byte_range_of(start, grafite_bytes_of(hi, length + 1),
				     GRAFITE_UPPER_EXCLUDED);
}

/* Each lies around a key with one byte changed, so that some are empty. */
static struct grafite_scans *draw_scans(const struct grafite_bytes *keys, size_t count)
{
	struct grafite_scans *scans;

	CHECK_EQ(grafite_scans_new(&scans), 0);
	for (size_t left = rng_below(&rng, 40); left; left--) {
		const struct grafite_bytes key = keys[rng_below(&rng, count)];
		unsigned char other[MAX_LENGTH], end[MAX_LENGTH];
		struct grafite_byte_range range;

		memcpy(other, grafite_bytes_data(key), key.length);
		other[rng_below(&rng, key.length + 1)] = rng_below(&rng, 256);
		range = bytes_around(grafite_bytes_of(other, key.length), end);
		grafite_scans_add(scans, &range);
	}
	return scans;
}

static uint64_t try_bytes(void)
{
	static const struct grafite_cut cuts[] = {
		{ GRAFITE_CUT_ALL, 0, 0 },	   { GRAFITE_CUT_FIXED, 0, 12 },
		{ GRAFITE_CUT_DELIMITER, '/', 0 }, { GRAFITE_CUT_DELIMITER, '/', 8 },
		{ GRAFITE_CUT_FIELD, '/', 2 },	   { GRAFITE_CUT_COUNTED, 1, 3 }
	};
	static unsigned char text[MAX_KEYS / 4][MAX_LENGTH], ends[BATCH][MAX_LENGTH];
	static struct grafite_bytes keys[MAX_KEYS / 4];
	const size_t count = 1 + rng_below(&rng, MAX_KEYS / 4);
	struct grafite_options options = draw_options(0, false);
	struct grafite_filter *filter;
	uint64_t probes = 0;
	int err;

	for (size_t i = 0; i < count; i++) {
		keys[i] = grafite_bytes_of(text[i], rng_below(&rng, MAX_LENGTH));
		for (size_t at = 0; at < keys[i].length; at++)
			text[i][at] = "\0\0\xff/aaab"[rng_below(&rng, 8)];
	}
	options.bits *= 2;
	options.cuts = cuts + rng_below(&rng, 5);
	options.nr_cuts = rng_below(&rng, 3);
	if (rng_one_in(&rng, 3))
		options.flags |= GRAFITE_BUILD_SCANS_ONLY;
	if (!options.nr_cuts && !rng_one_in(&rng, 4))
		options.flags |= GRAFITE_BUILD_AUTO_CUTS;
	if (options.flags & GRAFITE_BUILD_AUTO_CUTS && rng_one_in(&rng, 2))
		options.scans = draw_scans(keys, count);
	err = grafite_build_bytes(keys, count, &options, &filter);
	grafite_scans_free(options.scans);
	if (err == -ERANGE && options.nr_cuts)
		return 0;
	CHECK_EQ(err, 0);
	for (; probes < 8 * count; probes += 2 * BATCH) {
		struct grafite_byte_range ranges[BATCH];
		bool maybe[BATCH];

		for (size_t i = 0; i < BATCH; i++)
			ranges[i] = bytes_around(keys[rng_below(&rng, count)], ends[i]);
		CHECK_EQ(grafite_probe_bytes_batch(filter, ranges, BATCH, maybe), 0);
		for (size_t i = 0; i < BATCH; i++)
			CHECK(maybe[i] && grafite_probe_bytes(filter, &ranges[i]) == 1);
	}
	grafite_filter_free(filter);
	return probes;
}

static void a_range_that_holds_a_key_is_never_empty(void)
{
	uint64_t numbers = 0, bytes = 0;

	rng = setting("SEED", 1);
	while (numbers + bytes < setting("PROBES", 1000000)) {
		for (uint64_t mode = 0; mode < NR_MODES; mode++)
			numbers += try_numbers(mode);
		bytes += try_bytes();
	}
	CHECK(numbers && bytes);
	printf("# %" PRIu64 " probes of numbers, %" PRIu64 " of byte keys\n", numbers, bytes);
}

static const struct tap_case cases[] = { TAP_CASE(a_range_that_holds_a_key_is_never_empty) };

TAP_MAIN(cases, NULL)
