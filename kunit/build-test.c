// SPDX-License-Identifier: GPL-2.0
/* The builder's choices, and inputs that have broken other filters. */
#include "model.h"

#define MILLISECOND 1000000ULL
#define SIGN BIT_ULL(63)

static void ends_of_u64(struct kunit *test)
{
	static const u64 keys[] = { 0, 7, U64_MAX };

	for (u32 bits = GRAFITE_MIN_BITS; bits <= GRAFITE_MAX_BITS; bits++) {
		struct gf_filter filter;

		model_build(test, &filter, keys, 3, &(struct gf_options){ .bits = bits });
		KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, 0), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, 7, 7), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, 8, U64_MAX), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, U64_MAX), 1);
		gf_free(filter.image);
	}
}

static void no_key_and_one_key(struct kunit *test)
{
	const struct grafite_range everything = { { 0, 0 }, { U64_MAX, U64_MAX } };
	const struct gf_options options = {};
	const u64 key = 42;
	struct gf_filter filter;

	model_build(test, &filter, NULL, 0, &options);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, 0), 0);
	KUNIT_ASSERT_EQ(test, gf_filter_probe(&filter, &everything), 0);
	gf_free(filter.image);

	model_build(test, &filter, &key, 1, &options);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, 41), 0);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 42, 42), 1);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 43, U64_MAX), 0);
	gf_free(filter.image);
}

static void assert_same_image(struct kunit *test, const struct gf_keys *a, const struct gf_keys *b,
			      const struct gf_options *options)
{
	struct gf_filter left, right;

	KUNIT_ASSERT_EQ(test, gf_build(&left, a, options), 0);
	KUNIT_ASSERT_EQ(test, gf_build(&right, b, options), 0);
	KUNIT_ASSERT_EQ(test, left.size, right.size);
	KUNIT_ASSERT_EQ(test, memcmp(left.image, right.image, left.size), 0);
	gf_free(left.image);
	gf_free(right.image);
}

static void order_and_repeats_do_not_matter(struct kunit *test)
{
	struct gf_options options = { .seed = 9, .flags = GRAFITE_BUILD_HASH };
	u64 *copies = model_alloc(test, 100000 * sizeof(*copies));

	for (u32 i = 0; i < 100000; i++)
		copies[i] = 12345;
	assert_same_image(test, &(struct gf_keys){ copies, 100000, false },
			  &(struct gf_keys){ copies, 1, false }, &options);
	gf_free(copies);

	for (enum model_kind kind = 0; kind < MODEL_NR_KINDS; kind++) {
		struct model model;

		model_init(test, &model, kind, 3000, kind);
		options.types = model.types;
		options.flags = kind & 1 ? GRAFITE_BUILD_HASH : 0;
		assert_same_image(test, &model.input,
				  &(struct gf_keys){ (u64 *)model.keys, model.count, true },
				  &options);
		model_free(&model);
	}
}

static void wide_ranges_around_few_keys(struct kunit *test)
{
	struct gf_filter filter;
	struct model model;
	u64 seed = 3;

	model_init(test, &model, MODEL_UNIFORM, 100, seed);
	KUNIT_ASSERT_EQ(test, gf_build(&filter, &model.input, &(struct gf_options){ .bits = 12 }),
			0);
	for (u32 i = 0; i < model.count; i++) {
		for (u32 bits = 5; bits <= 40; bits++) {
			u64 lo = model.keys[i].key - model_below(&seed, BIT_ULL(bits));

			KUNIT_ASSERT_EQ(test, model_probe(&filter, lo, lo + gf_mask(bits)), 1);
		}
	}
	gf_free(filter.image);
	model_free(&model);
}

static void signed_keys_and_backwards_ranges(struct kunit *test)
{
	static const u64 keys[] = { SIGN - 1, SIGN + 5 };
	const struct grafite_range backwards = { { 1, 0 }, { 0, 9 } };
	struct gf_filter filter;
	u8 answer;

	for (u32 hashed = 0; hashed < 2; hashed++) {
		model_build(test, &filter, keys, 2,
			    &(struct gf_options){ .types.key = GRAFITE_KEY_I64,
						  .flags = hashed ? GRAFITE_BUILD_HASH : 0 });
		KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN - 2, SIGN), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN + 2, SIGN + 1), -EINVAL);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, 2, 1), -EINVAL);
		gf_filter_probe_ranges(&filter, &backwards, 1, &answer);
		KUNIT_ASSERT_EQ(test, answer, GF_BACKWARDS);
		gf_free(filter.image);
	}
}

/* Windows of 32 ms at 12 bits should be wrong 3% of the time, 125 of 4,000, not always. */
static void times_count_in_their_own_grain(struct kunit *test)
{
	const u32 count = 4000;
	u64 *keys = model_alloc(test, count * sizeof(*keys)), seed = 4;
	struct gf_filter filter;
	u32 wrong = 0;

	for (u32 i = 0; i < count; i++)
		keys[i] = (i ? keys[i - 1] : SIGN) +
			  (40 + model_below(&seed, 100000)) * MILLISECOND;
	model_build(test, &filter, keys, count, &(struct gf_options){ .bits = 12 });
	KUNIT_ASSERT_EQ(test, filter.shape.spacing, MILLISECOND);
	KUNIT_ASSERT_EQ(test, gf_filter_mode(&filter), GRAFITE_MODE_HASHED);

	for (u32 i = 0; i < count; i++) {
		KUNIT_ASSERT_EQ(test, model_probe(&filter, keys[i] - 1, keys[i]), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, keys[i], keys[i] + 1), 1);
		KUNIT_ASSERT_EQ(test, model_probe(&filter, keys[i] + 1, keys[i] + MILLISECOND - 1),
				0);
		wrong += model_probe(&filter, keys[i] + 1, keys[i] + 32 * MILLISECOND);
	}
	KUNIT_ASSERT_TRUE(test, wrong > 80 && wrong < 170);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, keys[0] - 1), 0);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, keys[count - 1] + 1, U64_MAX), 0);
	gf_free(filter.image);
	gf_free(keys);
}

static void signed_units_start_at_multiples(struct kunit *test)
{
	static const u64 keys[] = { 3, SIGN - 1, SIGN + 5999, U64_MAX };
	const struct gf_options options = { .types.key = GRAFITE_KEY_TIME,
					    .bits = 64,
					    .resolution = 1000 };
	struct gf_filter filter;

	model_build(test, &filter, keys, ARRAY_SIZE(keys), &options);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, 3), 1);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN - 1000, SIGN - 1000), 1);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN, SIGN + 4999), 0);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN + 5000, SIGN + 5000), 1);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, SIGN + 6000, SIGN + 6999), 0);
	gf_free(filter.image);
}

static struct gf_shape shape_of(struct kunit *test, enum model_kind kind, struct gf_options options,
				int want)
{
	struct gf_filter filter = {};
	struct model model;

	model_init(test, &model, kind, 2000, 6);
	options.types = model.types;
	KUNIT_ASSERT_EQ(test, gf_build(&filter, &model.input, &options), want);
	if (gf_wants(&options, BUCKETING))
		KUNIT_ASSERT_LE(test, 8 * filter.size, (u64)options.bits * model.count);
	gf_free(filter.image);
	model_free(&model);
	return filter.shape;
}

static void exact_whenever_it_fits(struct kunit *test)
{
	/* 2,000 uniform keys take 64 - 11 + 2 bits each. */
	KUNIT_ASSERT_TRUE(
		test, shape_of(test, MODEL_UNIFORM, (struct gf_options){ .bits = 54 }, 0).hashed);
	KUNIT_ASSERT_FALSE(
		test, shape_of(test, MODEL_UNIFORM, (struct gf_options){ .bits = 56 }, 0).hashed);
	KUNIT_ASSERT_FALSE(test,
			   shape_of(test, MODEL_EVEN, (struct gf_options){ .bits = 3 }, 0).hashed);
	KUNIT_ASSERT_TRUE(
		test, shape_of(test, MODEL_GROUPED, (struct gf_options){ .bits = 64 }, 0).hashed);
	KUNIT_ASSERT_EQ(test,
			shape_of(test, MODEL_EVEN,
				 (struct gf_options){ .flags = GRAFITE_BUILD_HASH }, 0)
				.spacing,
			1);
}

static void bits_follow_the_rate(struct kunit *test)
{
	struct gf_options options = { .rate = BIT_ULL(64 - 7), .range = 32 };

	KUNIT_ASSERT_EQ(test, shape_of(test, MODEL_UNIFORM, options, 0).bits, 14);
	options.range = 33;
	KUNIT_ASSERT_EQ(test, shape_of(test, MODEL_UNIFORM, options, 0).bits, 15);
	options.range = 32000;
	KUNIT_ASSERT_EQ(test, shape_of(test, MODEL_GROUPED, options, 0).bits, 14);
	options.range = BIT_ULL(60);
	shape_of(test, MODEL_GROUPED, options, -ERANGE);
}

static void bucketing_fits_its_budget(struct kunit *test)
{
	struct gf_options options = { .bits = 8, .flags = GRAFITE_BUILD_BUCKETING };
	const struct gf_shape shape = shape_of(test, MODEL_UNIFORM, options, 0);
	static const u64 few[] = { 1, 2 };
	struct gf_filter filter;

	KUNIT_ASSERT_TRUE(test, !shape.hashed && fls64(shape.resolution) == 49);
	KUNIT_ASSERT_EQ(test, shape_of(test, MODEL_DENSE, options, 0).resolution, 1);
	shape_of(test, MODEL_GROUPED, options, -EINVAL);
	KUNIT_ASSERT_EQ(test, gf_build(&filter, &(struct gf_keys){ few, 2, false }, &options),
			-ERANGE);
}

static void bad_options_are_refused(struct kunit *test)
{
	static const struct gf_options bad[] = {
		{ .bits = GRAFITE_MIN_BITS - 1 },
		{ .bits = GRAFITE_MAX_BITS + 1 },
		{ .flags = GRAFITE_BUILD_BUCKETING | GRAFITE_BUILD_HASH },
		{ .flags = GRAFITE_BUILD_BUCKETING, .resolution = 2 },
		{ .rate = 1 },
		{ .range = 1 },
		{ .rate = 1, .range = 1, .bits = 8 },
		{ .types.key = GRAFITE_KEY_STRING + 1 },
		{ .types = { GRAFITE_KEY_STRING, GRAFITE_GROUP_U64 } },
	};
	const struct gf_options defaults = {};
	static const u64 words[] = { 1, 2 };
	struct gf_filter filter;

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_ASSERT_EQ(test,
				gf_build(&filter, &(struct gf_keys){ words, 2, false }, &bad[i]),
				-EINVAL);
	KUNIT_ASSERT_EQ(test, gf_build(&filter, &(struct gf_keys){ words, 1, true }, &defaults),
			-EINVAL);
	KUNIT_ASSERT_EQ(test,
			gf_build(&filter, &(struct gf_keys){ words, GRAFITE_MAX_KEYS + 1, false },
				 &defaults),
			-E2BIG);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(ends_of_u64),
	KUNIT_CASE(no_key_and_one_key),
	KUNIT_CASE(order_and_repeats_do_not_matter),
	KUNIT_CASE(wide_ranges_around_few_keys),
	KUNIT_CASE(signed_keys_and_backwards_ranges),
	KUNIT_CASE(times_count_in_their_own_grain),
	KUNIT_CASE(signed_units_start_at_multiples),
	KUNIT_CASE(exact_whenever_it_fits),
	KUNIT_CASE(bits_follow_the_rate),
	KUNIT_CASE(bucketing_fits_its_budget),
	KUNIT_CASE(bad_options_are_refused),
	{},
};

static struct kunit_suite build_suite = { .name = "dm-grafite-build", .test_cases = cases };

kunit_test_suite(build_suite);
