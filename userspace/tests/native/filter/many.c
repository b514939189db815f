// SPDX-License-Identifier: MIT
/* One range for many filters gives what single probes do. */
#include <errno.h>
#include <grafite.h>
#include <stdio.h>

#include "guest/rng.h"
#include "tap.h"

/* More than one call passes to the core at once. */
enum { NR_FILTERS = 150, NR_KEYS = 400, NR_RANGES = 1500, ROOM = 24 };

static const struct grafite_filter *filters[NR_FILTERS];
static bool maybe[NR_FILTERS];
static uint64_t rng = 1;

/* Neighbours often share a seed, or their other options, or both. Few bits make errors show. */
static struct grafite_options options_of(size_t filter, uint32_t flags)
{
	return (struct grafite_options){
		.size = sizeof(struct grafite_options),
		.flags = GRAFITE_BUILD_SEED | flags,
		.bits = 9 + filter % 5,
		.seed = filter / 3,
	};
}

static struct grafite_range draw_range(void)
{
	const uint64_t lo = rng_below(&rng, 1 << 24);

	return grafite_range_of(0, lo, lo + (rng_below(&rng, 1 << 16) >> rng_below(&rng, 20)));
}

static void numbers_get_the_answers_of_single_probes(void)
{
	static const uint32_t modes[] = { 0, GRAFITE_BUILD_HASH, GRAFITE_BUILD_FIT };
	const struct grafite_byte_range bytes = { .upper = GRAFITE_UPPER_PREFIX };
	const struct grafite_range backwards = grafite_range_of(0, 2, 1);
	size_t nr_maybe = 0;

	for (size_t i = 0; i < NR_FILTERS; i++) {
		const struct grafite_options options = options_of(i, modes[i / 2 % 3]);
		uint64_t keys[NR_KEYS];

		for (size_t key = 0; key < NR_KEYS; key++)
			keys[key] = rng_below(&rng, 1 << 24) >> i % 4;
		CHECK_EQ(grafite_build(keys, i ? NR_KEYS : 0, &options,
				       (struct grafite_filter **)&filters[i]),
			 0);
	}
	for (size_t round = 0; round < NR_RANGES; round++) {
		const struct grafite_range range = draw_range();

		CHECK_EQ(grafite_probe_many(filters, NR_FILTERS, &range, maybe), 0);
		for (size_t i = 0; i < NR_FILTERS; nr_maybe += maybe[i++])
			CHECK_EQ(maybe[i], grafite_probe(filters[i], &range));
	}
	CHECK(nr_maybe && nr_maybe < NR_FILTERS * NR_RANGES / 2);
	CHECK_EQ(grafite_probe_many(filters, NR_FILTERS, &backwards, maybe), -EINVAL);
	CHECK_EQ(grafite_probe_bytes_many(filters, NR_FILTERS, &bytes, maybe), -EDOM);
}

static struct grafite_bytes draw_key(char *out)
{
	const unsigned int user = rng_below(&rng, 99), thread = rng_below(&rng, 12);

	return grafite_bytes_of(out, snprintf(out, ROOM, "u%u/t%u/%u", user, thread,
					      (unsigned int)rng_below(&rng, 20)));
}

static void bytes_get_the_answers_of_single_probes(void)
{
	static const struct grafite_cut cuts[] = { { GRAFITE_CUT_DELIMITER, '/', 0 },
						   { GRAFITE_CUT_FIELD, '/', 2 },
						   { GRAFITE_CUT_FIXED, 0, 6 } };
	const struct grafite_range numbers = grafite_range_of(0, 1, 2);
	static char text[NR_KEYS][ROOM];
	struct grafite_byte_range range;
	size_t nr_maybe = 0;

	for (size_t i = 0; i < NR_FILTERS; i++) {
		const size_t kind = i / 2 % 5;
		struct grafite_options options = options_of(i,
							    i % 7 ? 0 : GRAFITE_BUILD_SCANS_ONLY);
		struct grafite_bytes keys[NR_KEYS];

		options.cuts = &cuts[kind % 3];
		options.nr_cuts = kind < 3;
		options.flags |= kind == 3 ? GRAFITE_BUILD_AUTO_CUTS : 0;
		for (size_t key = 0; key < NR_KEYS; key++)
			keys[key] = draw_key(text[key]);
		CHECK_EQ(grafite_build_bytes(keys, i ? NR_KEYS : 0, &options,
					     (struct grafite_filter **)&filters[i]),
			 0);
	}
	for (size_t round = 0; round < NR_RANGES; round++) {
		struct grafite_bytes key = draw_key(text[0]);

		key.length -= rng_below(&rng, 5);
		range = grafite_byte_range_of(key, key, round % 3);
		CHECK_EQ(grafite_probe_bytes_many(filters, NR_FILTERS, &range, maybe), 0);
		for (size_t i = 0; i < NR_FILTERS; nr_maybe += maybe[i++])
			CHECK_EQ(maybe[i], grafite_probe_bytes(filters[i], &range));
	}
	CHECK(nr_maybe && nr_maybe < NR_FILTERS * NR_RANGES / 2);
	range.hi.length = GRAFITE_MAX_KEY_LENGTH + 1;
	CHECK_EQ(grafite_probe_bytes_many(filters, NR_FILTERS, &range, maybe), -E2BIG);
	CHECK_EQ(grafite_probe_many(filters, NR_FILTERS, &numbers, maybe), -EDOM);
}

static void free_filters(void)
{
	for (size_t i = 0; i < NR_FILTERS; i++)
		grafite_filter_free((struct grafite_filter *)filters[i]);
}

static const struct tap_case cases[] = {
	TAP_CASE(numbers_get_the_answers_of_single_probes),
	TAP_CASE(bytes_get_the_answers_of_single_probes),
};

TAP_MAIN(cases, free_filters)
