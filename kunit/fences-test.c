// SPDX-License-Identifier: GPL-2.0
/* Hits in a run whose rows are one byte each, so that offsets are row numbers. */
#include "model.h"

#define NR_ROWS 300
#define BLOCK_ROWS 4
#define HEADER 10

struct run {
	u64 keys[NR_ROWS];
	struct grafite_fence fences[NR_ROWS / BLOCK_ROWS];
	struct gf_options options;
};

/* Equal keys often straddle a border, and some fill several blocks. */
static struct run *make_run(struct kunit *test)
{
	struct run *run = model_alloc(test, sizeof(*run));
	u64 seed = 1, key = 5;

	for (u32 row = 0; row < NR_ROWS; row++) {
		key += model_below(&seed, 3) || row / 20 == 3 ? 0 : 1 + model_below(&seed, 3);
		run->keys[row] = key;
		if (!(row % BLOCK_ROWS))
			run->fences[row / BLOCK_ROWS] = (struct grafite_fence){ { 0, key },
										HEADER + row };
	}
	run->options.run = (struct gf_run){
		.data.length = HEADER + NR_ROWS,
		.fences = run->fences,
		.nr_fences = ARRAY_SIZE(run->fences),
	};
	return run;
}

static bool covers(struct gf_hit hit, u32 row)
{
	return HEADER + row >= hit.offset && HEADER + row < hit.offset + hit.length;
}

static void check_range(struct kunit *test, const struct run *run, const struct gf_fences *fences,
			u64 lo, u64 hi)
{
	const struct grafite_range range = { { 0, lo }, { 0, hi } };
	const struct gf_hit all = gf_fences_hit(fences, &range, NULL, GF_PART_ALL);
	const struct gf_hit head = gf_fences_hit(fences, &range, NULL, GF_PART_FIRST);
	const struct gf_hit tail = gf_fences_hit(fences, &range, NULL, GF_PART_LAST);
	u32 first = 0, end = NR_ROWS;

	while (run->keys[first] < lo)
		first++;
	while (run->keys[end - 1] > hi)
		end--;
	KUNIT_ASSERT_LE(test, head.length, 2 * BLOCK_ROWS);
	KUNIT_ASSERT_EQ(test, tail.length, BLOCK_ROWS);
	KUNIT_ASSERT_EQ(test, all.offset,
			HEADER + (first ? first - 1 : 0) / BLOCK_ROWS * BLOCK_ROWS);
	KUNIT_ASSERT_EQ(test, all.offset + all.length,
			HEADER + (end + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS);
	if (first < end)
		KUNIT_ASSERT_TRUE(test, covers(head, first) && covers(tail, end - 1));
}

static void hits_cover_every_row_and_little_more(struct kunit *test)
{
	struct run *run = make_run(test);
	struct gf_filter filter;

	model_build(test, &filter, run->keys, NR_ROWS, &run->options);
	for (u64 lo = 0; lo <= run->keys[NR_ROWS - 1]; lo++)
		for (u64 hi = max(lo, run->keys[0]); hi < lo + 12; hi++)
			check_range(test, run, &filter.fences, lo, hi);
	gf_free(filter.image);
	gf_free(run);
}

static void fences_must_fit_the_keys(struct kunit *test)
{
	for (u32 fault = 0; fault < 7; fault++) {
		struct run *run = make_run(test);
		struct gf_keys keys = { run->keys, fault == 0 ? 0 : NR_ROWS, false };
		struct gf_filter filter;

		run->fences[0].first.key += fault == 1;
		run->fences[9].first.key += fault == 2 ? 50 : 0;
		run->fences[ARRAY_SIZE(run->fences) - 1].first.key += fault == 3 ? 50 : 0;
		run->fences[9].offset -= fault == 4 ? BLOCK_ROWS : 0;
		run->options.run.data.length -= fault == 5 ? BLOCK_ROWS : 0;
		run->options.types.group = fault == 6 ? GRAFITE_GROUP_NAME : GRAFITE_GROUP_NONE;
		KUNIT_ASSERT_EQ(test, gf_build(&filter, &keys, &run->options), -EINVAL);
		gf_free(run);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(hits_cover_every_row_and_little_more),
	KUNIT_CASE(fences_must_fit_the_keys),
	{},
};

static struct kunit_suite fences_suite = { .name = "dm-grafite-fences", .test_cases = cases };

kunit_test_suite(fences_suite);
