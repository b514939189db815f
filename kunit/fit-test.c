// SPDX-License-Identifier: GPL-2.0
/* The fitted mode. A monotone map that rounds is an easy place to lose a key. */
#include "model.h"

static struct gf_options fitted(unsigned int bits, unsigned int tail)
{
	return (struct gf_options){
		.types.group = GRAFITE_GROUP_U64,
		.bits = bits,
		.flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL,
		.tail = tail,
		.seed = bits,
	};
}

static int probe(const struct gf_filter *filter, struct grafite_key lo, struct grafite_key hi)
{
	return gf_filter_probe(filter, &(struct grafite_range){ lo, hi });
}

/* Builds and loads a filter of sorted @keys, and finds each, alone and at a range's ends. */
static void build_and_find(struct kunit *test, struct gf_filter *filter,
			   const struct grafite_key *keys, u32 count, struct gf_options options)
{
	const struct gf_keys input = { (const u64 *)keys, count, true };
	const char *why;

	KUNIT_ASSERT_EQ(test, gf_build(filter, &input, &options), 0);
	KUNIT_ASSERT_EQ(test, gf_image_load(filter, filter->image, filter->size, &why), 0);
	for (u32 i = 0; i < count; i++) {
		const struct grafite_key key = keys[i];
		const u64 reach = gf_mask(i % 64);
		const struct grafite_key below = { key.group, key.key - min(reach, key.key) };
		const struct grafite_key above = { key.group, key.key + min(reach, ~key.key) };

		KUNIT_ASSERT_EQ(test, probe(filter, key, key), 1);
		KUNIT_ASSERT_EQ(test, probe(filter, below, key), 1);
		KUNIT_ASSERT_EQ(test, probe(filter, key, above), 1);
	}
	gf_interrupted();
}

static void no_slope_ever_falls(struct kunit *test)
{
	u64 seed = 1;

	for (u32 scale = 0; scale <= GF_MAX_SCALE; scale += 1 + scale % 7) {
		const struct gf_u128 any = { gf_random(&seed), gf_random(&seed) };
		const struct gf_u128 distance = gf_u128_shr(any, model_below(&seed, 128));
		const u64 here = gf_scale_down(distance, scale);
		const u64 next = gf_scale_down(gf_u128_add(distance, 1), scale);

		KUNIT_ASSERT_TRUE(test, next == here || next == here + 1);
		KUNIT_ASSERT_EQ(test, gf_scale_down(gf_u128(0), scale), 0);
	}
	KUNIT_ASSERT_EQ(test, gf_scale_down(gf_u128(U64_MAX - 1), 0), U64_MAX - 1);
	KUNIT_ASSERT_EQ(test, gf_scale_down(gf_u128(4000), 2 * GF_SCALE_STEPS), 1000);
	KUNIT_ASSERT_EQ(test, gf_scale_down(gf_u128(4000), 5 * GF_SCALE_STEPS / 2), 750);
	KUNIT_ASSERT_EQ(test, gf_scale_down((struct gf_u128){ 0, 1 }, 0), U64_MAX);
}

/* Each subset of the corners of the space of keys, one key alone among them. */
static void corners(struct kunit *test)
{
	static const struct grafite_key all[] = {
		{ 0, 0 }, { 0, 1 }, { 0, U64_MAX }, { 1, 0 }, { U64_MAX, 0 }, { U64_MAX, U64_MAX },
	};
	const struct gf_options ways[] = {
		fitted(3, 0),
		fitted(3, 1),
		fitted(16, 8),
		fitted(64, 0),
		fitted(64, GRAFITE_MAX_TAIL),
		{ .types.group = GRAFITE_GROUP_U64, .flags = GRAFITE_BUILD_EXACT },
	};

	for (u32 subset = 1; subset < 1U << ARRAY_SIZE(all); subset++) {
		struct grafite_key keys[ARRAY_SIZE(all)];
		u32 count = 0;

		for (u32 i = 0; i < ARRAY_SIZE(all); i++)
			if (subset >> i & 1)
				keys[count++] = all[i];
		for (u32 way = 0; way < ARRAY_SIZE(ways); way++) {
			struct gf_filter filter;

			build_and_find(test, &filter, keys, count, ways[way]);
			for (u32 i = 0; i < ARRAY_SIZE(all) && gf_wants(&ways[way], EXACT); i++)
				KUNIT_ASSERT_EQ(test, probe(&filter, all[i], all[i]),
						subset >> i & 1);
			gf_free(filter.image);
		}
	}
}

/* Two clusters at the ends of one group, or of all groups. */
static void one_huge_gap(struct kunit *test)
{
	const u32 half = 500;
	struct grafite_key *keys = model_alloc(test, 2 * half * sizeof(*keys));
	u64 seed = 2;

	for (u32 way = 0; way < 4; way++) {
		const u64 far_group = way & 1 ? U64_MAX : 0;
		struct gf_filter filter;
		u32 wrong = 0;

		for (u32 i = 0; i < half; i++) {
			keys[i] = (struct grafite_key){ 0,
							((u64)i << 30) + (gf_random(&seed) >> 36) };
			keys[2 * half - 1 - i] = (struct grafite_key){ far_group, ~keys[i].key };
		}
		build_and_find(test, &filter, keys, 2 * half, fitted(16, way & 2 ? 6 : 0));
		KUNIT_ASSERT_EQ(test, filter.segments.count, 2);
		KUNIT_ASSERT_EQ(test,
				probe(&filter, (struct grafite_key){ 0, (u64)half << 30 },
				      (struct grafite_key){ far_group, keys[half].key - 1000 }),
				0);
		/* The gap costs the clusters none of their resolution. */
		for (u32 i = 0; i < half; i++)
			wrong += model_probe(&filter, (2ULL * i + 1) << 29, (4ULL * i + 3) << 28);
		KUNIT_ASSERT_EQ(test, wrong, 0);
		gf_free(filter.image);
	}
	gf_free(keys);
}

#define SMALL_GROUPS 3
#define SMALL_VALUES 4096

static struct grafite_key small_key(u32 number)
{
	return (struct grafite_key){ number / SMALL_VALUES, number % SMALL_VALUES };
}

/* In a space so small that every key can be asked: bursts, with gaps and an empty margin. */
static u32 draw_small(struct grafite_key *keys, u64 *seed)
{
	u32 count = 0;

	for (u32 number = 0; number < SMALL_GROUPS * SMALL_VALUES; number++) {
		const u32 value = number % SMALL_VALUES, zone = number / 700 % 3;

		if (value > 40 && value < SMALL_VALUES - 40 && zone &&
		    !model_below(seed, zone == 1 ? 5 : 40))
			keys[count++] = small_key(number);
	}
	return count;
}

/* So it loses no key, and no range is "maybe" without need. */
static void a_range_is_maybe_just_if_one_of_its_keys_is(struct kunit *test)
{
	const u32 all = SMALL_GROUPS * SMALL_VALUES;
	struct grafite_key *keys = model_alloc(test, all * sizeof(*keys));
	u32 *before = model_alloc(test, (all + 1) * sizeof(*before));
	u64 seed = 3;

	for (u32 tail = 0; tail <= 4; tail++) {
		struct gf_filter filter;

		build_and_find(test, &filter, keys, draw_small(keys, &seed), fitted(7, tail));
		KUNIT_ASSERT_EQ(test, gf_filter_mode(&filter), GRAFITE_MODE_FITTED);
		for (u32 i = 0; i < all; i++)
			before[i + 1] = before[i] + probe(&filter, small_key(i), small_key(i));
		for (u32 lo = 0; lo < all; lo++) {
			const u32 hi = min(lo + (u32)model_below(&seed, 4 << lo % 7), all - 1);

			KUNIT_ASSERT_EQ(test, probe(&filter, small_key(lo), small_key(hi)),
					before[hi + 1] > before[lo]);
		}
		gf_free(filter.image);
	}
	gf_free(before);
	gf_free(keys);
}

static void the_image_fits_its_bits_and_uses_them(struct kunit *test)
{
	for (enum model_kind kind = 0; kind < MODEL_NR_KINDS; kind++) {
		struct model model;

		model_init(test, &model, kind, 3000, kind);
		for (u32 millibits = 4000; millibits < 30000; millibits += millibits / 2 + 77) {
			const u64 budget = model.count * millibits / GRAFITE_MILLIBITS / 8;
			const struct gf_options options = {
				.types = model.types,
				.bits = millibits / GRAFITE_MILLIBITS,
				.millibits = millibits % GRAFITE_MILLIBITS,
				.flags = GRAFITE_BUILD_FIT,
			};
			struct gf_filter filter;

			build_and_find(test, &filter, model.keys, model.count, options);
			KUNIT_ASSERT_LE(test, filter.size, budget);
			if (gf_filter_mode(&filter) != GRAFITE_MODE_EXACT)
				KUNIT_ASSERT_LE(test, budget - model.count / 40, filter.size);
			gf_free(filter.image);
		}
		model_free(&model);
	}
}

static struct gf_filter shape_only(struct kunit *test, enum model_kind kind, u32 count,
				   struct gf_options options)
{
	struct gf_filter filter;
	struct model model;

	model_init(test, &model, kind, count, 4);
	build_and_find(test, &filter, model.keys, model.count, options);
	gf_free(filter.image);
	model_free(&model);
	return filter;
}

/* Not inlined, or each call's filter would add to the caller's stack. */
static noinline u32 nr_segments(struct kunit *test, enum model_kind kind, u32 bits, u32 tail)
{
	return shape_only(test, kind, 5000, fitted(bits, tail)).segments.count;
}

static void segments_follow_the_density(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, nr_segments(test, MODEL_UNIFORM, 16, 8), 1);
	KUNIT_ASSERT_EQ(test, nr_segments(test, MODEL_CLUSTERED, 6, 0), 4);
	/* The exact set needs none. */
	KUNIT_ASSERT_EQ(test, nr_segments(test, MODEL_EVEN, 4, 2), 0);
}

static void too_few_keys_do_not_pay_for_the_header(struct kunit *test)
{
	const struct gf_filter filter = shape_only(test, MODEL_UNIFORM, 50, fitted(16, 0));

	KUNIT_ASSERT_EQ(test, filter.shape.nr_units, 50);
	KUNIT_ASSERT_LE(test, filter.size, 50 * 16 / 8 + 300);
}

static void a_fraction_lies_between_its_whole_bits(struct kunit *test)
{
	struct gf_options ways[] = { { .bits = 9 },
				     { .bits = 9, .flags = GRAFITE_BUILD_BUCKETING } };

	for (u32 way = 0; way < ARRAY_SIZE(ways); way++) {
		const size_t whole = shape_only(test, MODEL_UNIFORM, 4000, ways[way]).size;
		struct gf_filter filter;

		ways[way].millibits = 500;
		filter = shape_only(test, MODEL_UNIFORM, 4000, ways[way]);
		KUNIT_ASSERT_EQ(test, filter.shape.millibits, 500);
		/* Half a bit for each key is 250 bytes. */
		KUNIT_ASSERT_TRUE(test, filter.size > whole + 240 && filter.size < whole + 320);
	}
	/* 2^10.5 is 1448.2, and the bound must hold for that. */
	KUNIT_ASSERT_EQ(test, gf_hash_universe(1000, 12, 500), 1425 << 10);
	KUNIT_ASSERT_EQ(test, gf_hash_universe(1000, 12, 999), 1999 << 10);
	KUNIT_ASSERT_EQ(test, gf_hash_universe(GRAFITE_MAX_KEYS, 63, 999), GF_MAX_UNIVERSE);
}

static void options_that_clash_are_refused(struct kunit *test)
{
	static const struct gf_options bad[] = {
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_HASH },
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_BUCKETING },
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_EXACT },
		{ .flags = GRAFITE_BUILD_FIT, .resolution = 2 },
		{ .flags = GRAFITE_BUILD_FIT, .rate = 1, .range = 1 },
		{ .flags = GRAFITE_BUILD_FIT, .tail = 1 },
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL,
		  .tail = GRAFITE_DEFAULT_BITS - 1 },
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL,
		  .tail = GRAFITE_MAX_TAIL + 1,
		  .bits = 64 },
		{ .flags = GRAFITE_BUILD_TAIL },
		{ .flags = GRAFITE_BUILD_EXACT, .bits = 8 },
		{ .flags = GRAFITE_BUILD_EXACT, .resolution = 2 },
		{ .millibits = 1 },
		{ .bits = 8, .millibits = GRAFITE_MILLIBITS },
		{ .bits = GRAFITE_MAX_BITS, .millibits = 1 },
	};
	static const u64 key = 1;
	struct gf_filter filter;

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_ASSERT_EQ(test,
				gf_build(&filter, &(struct gf_keys){ &key, 1, false }, &bad[i]),
				-EINVAL);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(no_slope_ever_falls),
	KUNIT_CASE(corners),
	KUNIT_CASE(one_huge_gap),
	KUNIT_CASE_SLOW(a_range_is_maybe_just_if_one_of_its_keys_is),
	KUNIT_CASE_SLOW(the_image_fits_its_bits_and_uses_them),
	KUNIT_CASE(segments_follow_the_density),
	KUNIT_CASE(too_few_keys_do_not_pay_for_the_header),
	KUNIT_CASE(a_fraction_lies_between_its_whole_bits),
	KUNIT_CASE(options_that_clash_are_refused),
	{},
};

static struct kunit_suite fit_suite = { .name = "dm-grafite-fit", .test_cases = cases };

kunit_test_suite(fit_suite);
