// SPDX-License-Identifier: GPL-2.0
/* Filters of byte keys against the model: no wrong "empty", and "empty" where a cut serves. */
#include "bytes-model.h"

/* Only a native run can afford the longer strings, and many key sets. */
#define THOROUGH (MODEL_PROBES > 1000)
#define TINY_LENGTH (THOROUGH ? 4 : 3)
#define NR_TINY (THOROUGH ? 341 : 85)
#define MAX_LEAD 17

/* '0' is the successor of the delimiter. */
static const u8 alphabet[] = { 0x00, '/', '0', 0xff };

struct tiny {
	u8 bytes[NR_TINY][MAX_LEAD + TINY_LENGTH];
	struct grafite_bytes strings[NR_TINY];
};

/* Every short string over the alphabet, behind the same @lead bytes, which lengthen the stems. */
static void tiny_init(struct tiny *tiny, u32 lead, u64 *seed)
{
	for (u32 i = 0; i < lead; i++)
		tiny->bytes[0][i] = alphabet[model_below(seed, sizeof(alphabet))];
	tiny->strings[0] = gf_bytes_of(tiny->bytes[0], lead);
	for (u32 i = 1; i < NR_TINY; i++) {
		const struct grafite_bytes parent = tiny->strings[(i - 1) / sizeof(alphabet)];

		gf_bytes_put(parent, tiny->bytes[i]);
		tiny->bytes[i][parent.length] = alphabet[(i - 1) % sizeof(alphabet)];
		tiny->strings[i] = gf_bytes_of(tiny->bytes[i], parent.length + 1);
	}
}

/* A cut of @kind. A fixed one ends, or has its stem end, a little after @near bytes. */
static struct grafite_cut draw_cut(enum grafite_cut_kind kind, u32 near, u64 *seed)
{
	static const u8 after[] = { 0, 0, 1, 2, 8 };
	struct grafite_cut cut = { .kind = kind };

	if (kind == GRAFITE_CUT_FIXED) {
		cut.length = near + 1 + model_below(seed, 4);
		cut.length += 7 * model_below(seed, 2);
	} else if (kind == GRAFITE_CUT_DELIMITER) {
		cut.delimiter = alphabet[model_below(seed, sizeof(alphabet))];
		cut.length = after[model_below(seed, sizeof(after))];
	} else if (kind == GRAFITE_CUT_FIELD) {
		cut.delimiter = alphabet[model_below(seed, sizeof(alphabet))];
		cut.length = 1 + model_below(seed, 2 + min(near, 16U) / 4);
	} else if (kind == GRAFITE_CUT_COUNTED) {
		cut.delimiter = near + model_below(seed, 2);
		cut.length = model_below(seed, 3);
	}
	return cut;
}

#define NR_RECIPES 10

/* Round by round: each kind alone, several, none, and automatic ones; and all for scans only. */
static void draw_cuts(struct gf_options *options, struct grafite_cut *cuts, u32 round, u32 near,
		      u64 *seed)
{
	static const u8 kinds[NR_RECIPES][3] = {
		{ GRAFITE_CUT_DELIMITER },
		{ GRAFITE_CUT_FIXED },
		{ GRAFITE_CUT_ALL },
		{ GRAFITE_CUT_FIXED, GRAFITE_CUT_DELIMITER, GRAFITE_CUT_DELIMITER },
		{ GRAFITE_CUT_ALL, GRAFITE_CUT_FIXED, GRAFITE_CUT_FIXED },
		{ GRAFITE_CUT_DELIMITER, GRAFITE_CUT_DELIMITER },
		{ GRAFITE_CUT_FIELD, GRAFITE_CUT_FIELD },
		{ GRAFITE_CUT_COUNTED, GRAFITE_CUT_FIXED },
		{ 0 },
		{ 0 },
	};
	const u8 *kind = kinds[round % ARRAY_SIZE(kinds)];
	u32 count = 0;

	for (; count < sizeof(*kinds) && kind[count]; count++)
		cuts[count] = draw_cut(kind[count], near, seed);
	options->cuts = cuts;
	options->nr_cuts = count;
	if (round % NR_RECIPES == NR_RECIPES - 1)
		options->flags |= GRAFITE_BUILD_AUTO_CUTS;
	if ((round + round / NR_RECIPES) & 1)
		options->flags |= GRAFITE_BUILD_SCANS_ONLY;
}

/* The fewest bits that the entries allow, so that codes wrap and blocks are short. */
static u32 fewest_bits(const struct bytes_model *model, struct gf_options options)
{
	struct gf_filter filter;

	for (options.bits = GRAFITE_MIN_BITS; options.bits < GRAFITE_MAX_BITS; options.bits++) {
		if (!gf_build_bytes(&filter, model->drawn, model->count, &options)) {
			gf_free(filter.image);
			break;
		}
	}
	return options.bits;
}

static u64 check_every_pair(struct kunit *test, const struct tiny *tiny,
			    const struct bytes_model *model, struct gf_filter *filter)
{
	u64 nr_empty = 0;

	for (u32 lo = 0; lo < NR_TINY; lo++, gf_interrupted()) {
		for (u32 hi = 0; hi < NR_TINY; hi++) {
			struct grafite_byte_range range = { tiny->strings[lo], tiny->strings[hi], 0,
							    0 };

			for (; range.upper <= GRAFITE_UPPER_PREFIX; range.upper++)
				nr_empty += !bytes_model_check(test, model, filter, &range);
		}
	}
	return nr_empty;
}

static void every_pair_of_tiny_bounds(struct kunit *test)
{
	static const u8 leads[] = { 0, 0, 7, 14, 0, MAX_LEAD };
	struct tiny *tiny = model_alloc(test, sizeof(*tiny));
	const u32 rounds = THOROUGH ? 2 * NR_RECIPES : NR_RECIPES;
	u64 seed = 13, nr_empty = 0;

	for (u32 round = 0; round < rounds; round++) {
		const u32 lead = leads[round % sizeof(leads)];
		const u32 count = 8 + (model_below(&seed, NR_TINY / 2) >> round % 4);
		struct grafite_cut cuts[3];
		struct gf_options options = { .bits = GRAFITE_MAX_BITS, .seed = round };
		struct bytes_model model;
		struct gf_filter filter;

		tiny_init(tiny, lead, &seed);
		draw_cuts(&options, cuts, round, lead, &seed);
		bytes_model_init(test, &model, count);
		while (model.count < count)
			bytes_model_add(test, &model, tiny->strings[model_below(&seed, NR_TINY)]);
		if (round % 5 == 4)
			options.bits = fewest_bits(&model, options);
		bytes_model_build(test, &model, options, &filter);
		filter.bmi2 &= round % 3 != 0;
		nr_empty += check_every_pair(test, tiny, &model, &filter);
		gf_free(filter.image);
		bytes_model_free(&model);
	}
	kunit_info(test, "%u ranges, of which %llu were empty\n", 3 * rounds * NR_TINY * NR_TINY,
		   nr_empty);
	KUNIT_ASSERT_TRUE(test, nr_empty);
	gf_free(tiny);
}

/* Writes to @out a string that follows @key for a while, and then goes its own way. */
static struct grafite_bytes draw_near(struct grafite_bytes key, u8 *out, u64 *seed)
{
	const u64 dropped = model_below(seed, key.length + 1) >> model_below(seed, 17);
	const u64 added = model_below(seed, 12);
	u64 length = key.length - dropped;

	gf_bytes_put(gf_bytes_of(gf_bytes_data(key), length), out);
	for (u64 i = 0; i < added && length < GRAFITE_MAX_KEY_LENGTH; i++) {
		const u64 dice = gf_random(seed);

		out[length++] = dice & 0x300 ? alphabet[dice & 3] : dice;
	}
	return gf_bytes_of(out, length);
}

static void check_long_keys(struct kunit *test, u32 round, u32 length, u32 count, u8 *scratch)
{
	u8 *lo = scratch, *hi = scratch + GRAFITE_MAX_KEY_LENGTH;
	struct grafite_cut cuts[3];
	struct gf_options options = { .bits = GRAFITE_MAX_BITS, .seed = round };
	struct gf_filter built, filter;
	struct bytes_model model;
	u64 seed = round;
	const char *why;

	draw_cuts(&options, cuts, round, length - 11, &seed);
	for (u32 i = 0; i < options.nr_cuts; i++)
		if (cuts[i].kind == GRAFITE_CUT_ALL && length > 40)
			cuts[i] = (struct grafite_cut){ GRAFITE_CUT_DELIMITER, '/', 8 };
	bytes_model_init(test, &model, count);
	/* Few delimiters, or the entries would be too many for the bits. */
	for (u32 i = 0; i < length; i++)
		lo[i] = i + 20 < length ? 'a' + model_below(&seed, 26) : gf_random(&seed);
	bytes_model_add(test, &model, gf_bytes_of(lo, length));
	while (model.count < count)
		bytes_model_add(test, &model,
				draw_near(model.rows[model_below(&seed, model.count)], lo, &seed));
	bytes_model_build(test, &model, options, &built);
	KUNIT_ASSERT_EQ(test, gf_image_load(&filter, built.image, built.size, &why), 0);

	for (u32 i = 0; i < 4 * count; i++, gf_interrupted()) {
		const struct grafite_bytes key = model.rows[i / 4];
		struct grafite_byte_range range = { key, key, 0, 0 };

		if (i & 1)
			range.lo = draw_near(key, lo, &seed);
		if (i & 2)
			range.hi = draw_near(key, hi, &seed);
		for (; range.upper <= GRAFITE_UPPER_PREFIX; range.upper++)
			bytes_model_check(test, &model, &filter, &range);
	}
	gf_free(built.image);
	bytes_model_free(&model);
}

static void long_random_keys(struct kunit *test)
{
	static const u16 lengths[] = { 12, 21, 33, 40, 100, 260, 1000 };
	u8 *scratch = model_alloc(test, 2 * GRAFITE_MAX_KEY_LENGTH);

	for (u32 round = 0; round < (THOROUGH ? 70 : NR_RECIPES); round++)
		check_long_keys(test, round, lengths[round % ARRAY_SIZE(lengths)],
				THOROUGH ? 500 : 60, scratch);
	check_long_keys(test, 3, GRAFITE_MAX_KEY_LENGTH, THOROUGH ? 20 : 3, scratch);
	gf_free(scratch);
}

#define TEXT(text) gf_bytes_of(text, sizeof(text) - 1)

/* Each range is empty, and lies within the bounds. It is ruled out by its cut, and only so. */
static void each_cut_serves_its_questions(struct kunit *test)
{
	const struct grafite_bytes keys[] = { TEXT("a/b/c"), TEXT("ann/\0\0\0\0\0\0\1\5"),
					      TEXT("tenant07/\0\0\5row"), TEXT("z") };
	const struct grafite_cut slash = { GRAFITE_CUT_DELIMITER, '/', 0 },
				 all = { GRAFITE_CUT_ALL, 0, 0 };
	const struct grafite_cut number = { GRAFITE_CUT_DELIMITER, '/', 8 },
				 fixed = { GRAFITE_CUT_FIXED, 0, 12 };
	const struct grafite_cut second = { GRAFITE_CUT_FIELD, '/', 2 },
				 counted = { GRAFITE_CUT_COUNTED, 1, 1 };
	const struct {
		struct grafite_cut cut;
		struct grafite_bytes lo, hi;
		enum grafite_upper upper;
	} asked[] = {
		{ slash, TEXT("a/c/"), TEXT("a/c/"), GRAFITE_UPPER_PREFIX },
		{ slash, TEXT("a/c/x"), TEXT("a/c0"), GRAFITE_UPPER_EXCLUDED },
		{ slash, TEXT("b/c"), TEXT("b/d"), GRAFITE_UPPER_INCLUDED },
		{ second, TEXT("a/c/"), TEXT("a/c/"), GRAFITE_UPPER_PREFIX },
		{ counted, TEXT("b\2xyz"), TEXT("b\2xyz"), GRAFITE_UPPER_PREFIX },
		{ all, TEXT("am"), TEXT("am"), GRAFITE_UPPER_PREFIX },
		{ all, TEXT("aa"), TEXT("an"), GRAFITE_UPPER_EXCLUDED },
		{ all, TEXT("b\xff"), TEXT("c"), GRAFITE_UPPER_EXCLUDED },
		{ number, TEXT("ann/\0\0\0\0\0\0\1\6"), TEXT("ann/\0\0\0\0\0\0\2"),
		  GRAFITE_UPPER_PREFIX },
		{ number, TEXT("ann/"), TEXT("ann/\0\0\0\0\0\0\1\5"), GRAFITE_UPPER_EXCLUDED },
		{ fixed, TEXT("tenant08/\0\0\5"), TEXT("tenant08/\0\0\5"), GRAFITE_UPPER_PREFIX },
		{ fixed, TEXT("tenant07/\0\0\6"), TEXT("tenant07/\0\0\7x"),
		  GRAFITE_UPPER_INCLUDED },
	};

	for (u32 i = 0; i < 2 * ARRAY_SIZE(asked); i++) {
		const struct grafite_byte_range range = { asked[i / 2].lo, asked[i / 2].hi,
							  asked[i / 2].upper, 0 };
		const struct gf_options options = { .bits = GRAFITE_MAX_BITS,
						    .cuts = &asked[i / 2].cut,
						    .nr_cuts = i & 1 };
		struct gf_filter filter;

		KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, keys, ARRAY_SIZE(keys), &options), 0);
		KUNIT_ASSERT_EQ(test, 2 * i + gf_filter_probe_bytes(&filter, &range),
				2 * i + !(i & 1));
		gf_free(filter.image);
	}
}

/* The pipeline with many probes under way, and the rate: 1 - exp(-1 / 64) is 127 in 8192. */
static void batches_of_lookups_meet_the_bound(struct kunit *test)
{
	const u32 count = 8192, length = 21;
	u8 *bytes = model_alloc(test, 2 * count * length), *answers = model_alloc(test, 2 * count);
	struct grafite_byte_range *ranges = model_alloc(test, 2 * count * sizeof(*ranges));
	struct grafite_bytes *keys = model_alloc(test, count * sizeof(*keys));
	struct gf_filter filter;
	u32 wrong = 0;

	for (u32 i = 0; i < 2 * count; i++) {
		u8 *key = bytes + i * length;

		put_unaligned_le16(i / 2, key + 7);
		key[length - 1] = !(i & 1);
		keys[i / 2] = gf_bytes_of(key, length);
		ranges[i] = (struct grafite_byte_range){ keys[i / 2], keys[i / 2], 0, 0 };
	}
	KUNIT_ASSERT_EQ(test,
			gf_build_bytes(&filter, keys, count, &(struct gf_options){ .bits = 8 }), 0);
	gf_filter_probe_byte_ranges(&filter, ranges, 2 * count, answers);
	for (u32 i = 0; i < 2 * count; i += 2) {
		KUNIT_ASSERT_TRUE(test,
				  answers[i + 1] == GF_MAYBE &&
					  answers[i] == gf_filter_probe_bytes(&filter, &ranges[i]));
		wrong += answers[i];
	}
	KUNIT_ASSERT_TRUE(test, wrong >= 127 - 45 && wrong <= 127 + 45);
	gf_free(filter.image);
	gf_free(keys);
	gf_free(ranges);
	gf_free(answers);
	gf_free(bytes);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(every_pair_of_tiny_bounds),
	KUNIT_CASE_SLOW(long_random_keys),
	KUNIT_CASE(each_cut_serves_its_questions),
	KUNIT_CASE(batches_of_lookups_meet_the_bound),
	{},
};

static struct kunit_suite bytes_probe_suite = { .name = "dm-grafite-bytes-probe",
						.test_cases = cases };

kunit_test_suite(bytes_probe_suite);
