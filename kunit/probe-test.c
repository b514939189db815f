// SPDX-License-Identifier: GPL-2.0
/* Filters against the model on random input: no wrong "empty", and few wrong "maybe". */
#include "model.h"

struct trial {
	struct model model;
	struct grafite_range ranges[MODEL_PROBES];
	struct gf_probe probes[MODEL_PROBES];
	u8 answers[4][MODEL_PROBES];
	u64 seed;
	u64 nr_probes;
	u64 nr_borders; /* ranges that hold a key and cross a block border */
	u64 nr_wraps; /* or whose codes wrap at r */
};

static void count_hard_cases(struct trial *trial, const struct gf_filter *filter,
			     const struct grafite_range *range)
{
	const struct gf_hash *hash = &filter->hash;
	const u64 lo = max(range->lo.key, filter->shape.least);
	const u64 hi = min(range->hi.key, filter->shape.greatest);
	const u64 borders = (hi >> hash->block_bits) - (lo >> hash->block_bits);

	trial->nr_borders += borders && borders < 16;
	trial->nr_wraps += !borders && gf_hash(hash, 0, lo) + (hi - lo) >= hash->universe;
}

/* Every way to probe must give the same answer. */
static void probe_all_ways(struct kunit *test, struct trial *trial, struct gf_filter *filter)
{
	const bool bmi2 = filter->bmi2;

	for (u32 way = 0; way < 2; way++) {
		filter->bmi2 = way && bmi2;
		gf_filter_probe_ranges(filter, trial->ranges, MODEL_PROBES, trial->answers[way]);
		gf_filter_probe_each(trial->probes, MODEL_PROBES, trial->answers[2 + way]);
		for (u32 i = 0; i < MODEL_PROBES; i++)
			KUNIT_ASSERT_EQ(test, gf_filter_probe(filter, &trial->ranges[i]),
					trial->answers[0][i] == GF_MAYBE);
	}
	for (u32 way = 1; way < 4; way++)
		KUNIT_ASSERT_EQ(test, memcmp(trial->answers[0], trial->answers[way], MODEL_PROBES),
				0);
}

static void run_trial(struct kunit *test, struct trial *trial, struct gf_options options)
{
	const struct model *model = &trial->model;
	struct gf_filter built, filter;
	const char *why;

	options.types = model->types;
	options.seed = gf_random(&trial->seed);
	KUNIT_ASSERT_EQ(test, gf_build(&built, &model->input, &options), 0);
	KUNIT_ASSERT_EQ(test, gf_image_load(&filter, built.image, built.size, &why), 0);
	KUNIT_ASSERT_EQ(test, filter.shape.nr_keys, model->count);
	KUNIT_ASSERT_TRUE(test, !gf_wants(&options, EXACT) ||
					gf_filter_mode(&filter) == GRAFITE_MODE_EXACT);

	for (u32 i = 0; i < MODEL_PROBES; i++) {
		trial->ranges[i] = model_range(model, i & 1, &trial->seed);
		trial->probes[i] = (struct gf_probe){ &filter, &trial->ranges[i], NULL };
	}
	probe_all_ways(test, trial, &filter);

	for (u32 i = 0; i < MODEL_PROBES; i++) {
		const struct grafite_range *range = &trial->ranges[i];
		const bool holds = model_holds(model, range);

		KUNIT_ASSERT_TRUE(test, holds || !(i & 1) || !model->count);
		if (holds || (gf_filter_mode(&filter) == GRAFITE_MODE_EXACT &&
			      (range->lo.group == range->hi.group || filter.segments.count)))
			KUNIT_ASSERT_EQ(test, trial->answers[0][i] == GF_MAYBE, holds);
		if (holds && filter.direct)
			count_hard_cases(trial, &filter, range);
	}
	trial->nr_probes += MODEL_PROBES;
	gf_free(built.image);
	gf_interrupted();
}

static void run_key_set(struct kunit *test, struct trial *trial, enum model_kind kind, u32 count)
{
	static const u8 bits[] = { 16, 3, 64, 0, 0, 0 };
	const u32 nr_widths = count > 100000 || MODEL_PROBES < 1000 ? 3 : ARRAY_SIZE(bits);

	model_init(test, &trial->model, kind, count, gf_random(&trial->seed));
	for (u32 i = 0; i < nr_widths; i++) {
		struct gf_options options = { .bits = bits[i] ?:
								4 + model_below(&trial->seed, 60) };

		run_trial(test, trial, options);
		options.flags |= GRAFITE_BUILD_HASH;
		run_trial(test, trial, options);
		options.flags &= ~GRAFITE_BUILD_HASH;
		options.flags |= GRAFITE_BUILD_FIT;
		/* The default tail, none, or any. */
		options.flags |= i % 3 ? GRAFITE_BUILD_TAIL : 0;
		if (i % 3 == 2)
			options.tail = model_below(&trial->seed,
						   min(options.bits - 1, GRAFITE_MAX_TAIL + 1U));
		run_trial(test, trial, options);
	}
	run_trial(test, trial, (struct gf_options){ .flags = GRAFITE_BUILD_EXACT });
	for (u32 hashed = 0; hashed < 2; hashed++) {
		const u64 resolution = 2 + (gf_random(&trial->seed) >>
					    (1 + model_below(&trial->seed, 63)));

		run_trial(test, trial,
			  (struct gf_options){ .resolution = resolution,
					       .flags = hashed ? GRAFITE_BUILD_HASH : 0 });
	}
	model_free(&trial->model);
}

static void never_a_false_empty(struct kunit *test)
{
	static const u32 counts[] = { 0, 1, 2, 3, 17, 100, 1000, 5000, 70000, 1000000 };
	struct trial *trial = model_alloc(test, sizeof(*trial));

	for (enum model_kind kind = 0; kind < MODEL_NR_KINDS; kind++)
		for (u32 i = 0; i < ARRAY_SIZE(counts) && counts[i] <= MODEL_MAX_KEYS; i++)
			run_key_set(test, trial, kind, counts[i]);
	kunit_info(test, "%llu probes; of those with a key, %llu cross a border and %llu wrap\n",
		   trial->nr_probes, trial->nr_borders, trial->nr_wraps);
	KUNIT_ASSERT_TRUE(test, trial->nr_borders && trial->nr_wraps);
	gf_free(trial);
}

/* Of empty ranges of @length values right after keys, the share in 2^16 that is "maybe". */
static u32 adversarial_rate(struct kunit *test, const struct model *model, u32 bits, u64 length)
{
	u32 wrong = 0, asked = 0;

	for (u64 seed = 0; seed < 8; seed++) {
		const struct gf_options options = {
			.types = model->types,
			.bits = bits,
			.seed = seed,
			.flags = GRAFITE_BUILD_HASH,
		};
		struct gf_filter filter;

		KUNIT_ASSERT_EQ(test, gf_build(&filter, &model->input, &options), 0);
		for (u32 i = 0; i < model->count; i++) {
			const struct grafite_key key = model->keys[i];
			const struct grafite_range range = { { key.group, key.key + 1 },
							     { key.group, key.key + length } };

			if (model_holds(model, &range))
				continue;
			asked++;
			wrong += gf_filter_probe(&filter, &range);
		}
		gf_free(filter.image);
	}
	return div64_u64((u64)wrong << 16, asked);
}

/* 1 - exp(-32 / 1024) is 2016 in 2^16. The noise over 32,000 ranges is about 65. */
static void rate_meets_the_bound_next_to_keys(struct kunit *test)
{
	static const enum model_kind kinds[] = { MODEL_UNIFORM, MODEL_EVEN, MODEL_GROUPED };

	for (u32 i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct model model;
		u32 rate;

		model_init(test, &model, kinds[i], 4000, i);
		rate = adversarial_rate(test, &model, 12, 32);
		KUNIT_ASSERT_LE(test, rate, 2016 + 260);
		KUNIT_ASSERT_LE(test, 2016 - 260, rate);
		model_free(&model);
	}
}

static void successor_is_the_next_key(struct kunit *test)
{
	const struct gf_options options = { .bits = 64 };
	struct gf_filter filter;
	struct model model;
	u64 key;

	model_init(test, &model, MODEL_NESTED, 3000, 5);
	KUNIT_ASSERT_EQ(test, gf_build(&filter, &model.input, &options), 0);
	for (u32 i = 1; i < model.count; i += 7) {
		const u64 lo = model.keys[i - 1].key + 1, next = model.keys[i].key;

		KUNIT_ASSERT_TRUE(test, gf_filter_successor(&filter, lo, U64_MAX, &key));
		KUNIT_ASSERT_EQ(test, key, next);
		KUNIT_ASSERT_TRUE(test,
				  lo == next || !gf_filter_successor(&filter, lo, next - 1, &key));
	}
	gf_free(filter.image);
	model_free(&model);
}

/* Runs of 1000 keys, each followed by @gap - 1 values that are none. */
static void check_covers(struct kunit *test, u64 gap, u64 resolution)
{
	const struct gf_options options = { .bits = 64, .resolution = resolution };
	const u32 run = 1000, count = 4 * run;
	u64 *keys = model_alloc(test, count * sizeof(*keys));
	struct gf_filter filter;
	u32 covered = 0;

	for (u32 i = 0; i < count; i++)
		keys[i] = 100 + i + i / run * (gap - 1);
	model_build(test, &filter, keys, count, &options);
	for (u32 i = 0; i < count; i += 3) {
		const u64 lo = keys[i] - i % 50, hi = keys[i] + i % 70;

		if (!gf_filter_covers(&filter, lo, hi))
			continue;
		covered++;
		for (u64 key = lo; key <= hi; key++)
			KUNIT_ASSERT_EQ(test, model_probe(&filter, key, key), 1);
	}
	KUNIT_ASSERT_TRUE(test, covered > count / 3 / 2);
	gf_free(filter.image);
	gf_free(keys);
}

static void covers_long_runs_and_no_gap(struct kunit *test)
{
	check_covers(test, 2, 1);
	check_covers(test, 2000, 1);
	check_covers(test, 1000000, 1);
	check_covers(test, 9, 2);
}

static void bounds_alone_rule_out_only_what_is_outside(struct kunit *test)
{
	const struct grafite_range bounds = { { 2, 50 }, { 4, 10 } };
	struct gf_filter filter;

	KUNIT_ASSERT_EQ(test, 0,
			gf_filter_from_bounds(&filter, &bounds,
					      (struct gf_types){ .group = GRAFITE_GROUP_U64 }));
	KUNIT_ASSERT_EQ(test, gf_filter_mode(&filter), GRAFITE_MODE_NONE);
	for (u64 group = 0; group < 6; group++) {
		for (u64 key = 0; key < 60; key++) {
			const struct grafite_range range = { { group, key }, { group, key + 5 } };

			KUNIT_ASSERT_EQ(test, gf_filter_probe(&filter, &range),
					gf_ranges_meet(&range, &bounds));
		}
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(never_a_false_empty),
	KUNIT_CASE_SLOW(rate_meets_the_bound_next_to_keys),
	KUNIT_CASE(successor_is_the_next_key),
	KUNIT_CASE(covers_long_runs_and_no_gap),
	KUNIT_CASE(bounds_alone_rule_out_only_what_is_outside),
	{},
};

static struct kunit_suite probe_suite = { .name = "dm-grafite-probe", .test_cases = cases };

kunit_test_suite(probe_suite);
