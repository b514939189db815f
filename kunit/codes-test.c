// SPDX-License-Identifier: GPL-2.0
/* The code set, which is exact, and the word primitives below it. */
#include "core/codes/probe.h"
#include "model.h"

/* Returns how many nodes it has. The caller frees codes->bytes. */
static u32 make_set(struct kunit *test, struct gf_codes *codes, const u64 *sorted, u32 count)
{
	struct gf_codes_plan plan;
	u8 *bytes;

	KUNIT_ASSERT_EQ(test, gf_codes_plan(&plan, sorted, count), 0);
	bytes = model_alloc(test, plan.size);
	KUNIT_ASSERT_EQ(test, gf_codes_encode(&plan, bytes), 0);
	KUNIT_ASSERT_EQ(test, gf_codes_validate(bytes, plan.size), 0);
	gf_codes_open(codes, bytes, plan.size);
	gf_codes_plan_free(&plan);
	return plan.nr_nodes;
}

static u32 paper_hash(u32 key)
{
	return ((10 * (key / 100) + 5) % 0x7fffffff % 100 + key) % 100;
}

/* From Costa, Ferragina and Vinciguerra's paper, with its own hash. */
static void worked_example(struct kunit *test)
{
	static const u32 keys[] = { 9, 48, 50, 191, 226, 269, 335, 446, 487, 511 };
	static const u32 hashes[] = { 14, 53, 55, 6, 51, 94, 70, 91, 32, 66 };
	u64 sorted[ARRAY_SIZE(keys)];
	struct gf_codes codes;
	u32 count = 0;

	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		KUNIT_ASSERT_EQ(test, paper_hash(keys[i]), hashes[i]);
	for (u32 code = 0; code < 100; code++)
		for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
			if (paper_hash(keys[i]) == code)
				sorted[count++] = code;
	make_set(test, &codes, sorted, count);

	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		KUNIT_ASSERT_TRUE(test, gf_codes_any(&codes, hashes[i], hashes[i], false));
	/* [44, 47] holds no key, but its codes meet that of 226. */
	KUNIT_ASSERT_TRUE(test, gf_codes_any(&codes, paper_hash(44), paper_hash(47), false));
	KUNIT_ASSERT_FALSE(test, gf_codes_any(&codes, paper_hash(10), paper_hash(26), false));
	gf_free(codes.bytes);
}

static void select_finds_every_bit(struct kunit *test)
{
	u64 seed = 1;

	for (u32 round = 0; round < 500; round++) {
		u64 word = round ? gf_random(&seed) : U64_MAX, rank = 0;

		for (u32 thin = round & 3; thin; thin--)
			word &= gf_random(&seed);
		for (u64 bit = 0; bit < 64; bit++)
			if (word >> bit & 1)
				KUNIT_ASSERT_EQ(test, gf_select_from(word, rank++, false),
						word >> bit << bit);
		if (rank < 64)
			KUNIT_ASSERT_EQ(test, gf_select_from(word, rank, false), 0);
	}
}

/* Returns how many nodes the set has. */
static u64 compare_with_model(struct kunit *test, enum model_kind kind, u32 count, u32 shift)
{
	u64 seed = count + shift, *sorted, nr_nodes;
	struct gf_codes codes;
	struct model model;
	u32 kept = 0;

	model_init(test, &model, kind, count, seed);
	sorted = model_alloc(test, model.count * sizeof(*sorted));
	for (u32 i = 0; i < model.count; i++) {
		sorted[kept] = model.keys[i].key >> shift;
		model.keys[kept].key = sorted[kept];
		kept += !i || sorted[kept] != sorted[kept - 1];
	}
	model.count = kept;
	nr_nodes = make_set(test, &codes, sorted, kept);

	for (int i = 0; i < min(MODEL_PROBES, 1000); i++) {
		const struct grafite_range range = model_range(&model, i & 1, &seed);
		const bool holds = model_holds(&model, &range);

		KUNIT_ASSERT_EQ(test, gf_codes_any(&codes, range.lo.key, range.hi.key, false),
				holds);
		KUNIT_ASSERT_EQ(test,
				gf_codes_any(&codes, range.lo.key, range.hi.key,
					     gf_cpu_has_fast_bmi2()),
				holds);
	}
	gf_free(codes.bytes);
	gf_free(sorted);
	model_free(&model);
	return nr_nodes;
}

static void exact_at_every_low_width(struct kunit *test)
{
	for (u32 shift = 0; shift < 64; shift++)
		KUNIT_ASSERT_EQ(
			test, compare_with_model(test, MODEL_UNIFORM, shift & 1 ? 700 : 60, shift),
			1);
}

static void clusters_become_children(struct kunit *test)
{
	for (u32 shift = 0; shift < 16; shift += 5) {
		KUNIT_ASSERT_EQ(test, compare_with_model(test, MODEL_CLUSTERED, 300, shift), 1);
		KUNIT_ASSERT_LE(test, 5, compare_with_model(test, MODEL_NESTED, 5000, shift));
	}
	KUNIT_ASSERT_EQ(test, compare_with_model(test, MODEL_CLUSTERED, 5000, 0), 5);
}

/* Every interval, around the sizes at which a chunk is searched in another way. */
static void chunks_of_every_size(struct kunit *test)
{
	static const u32 counts[] = { 1, 2, 55, 56, 57, 120, 121, 255, 256, 510, 511, 512, 513 };
	u64 *sorted = model_alloc(test, 600 * sizeof(*sorted));

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++) {
		const u64 base = BIT_ULL(30) + 1000, last = base + 2 * (counts[i] - 1);
		struct gf_codes codes;

		for (u32 j = 0; j < counts[i]; j++)
			sorted[j + 1] = base + 2 * j;
		sorted[counts[i] + 1] = BIT_ULL(31);
		make_set(test, &codes, sorted, counts[i] + 2);
		for (u64 code = base - 3; code < last + 4; code++) {
			KUNIT_ASSERT_EQ(test, gf_codes_any(&codes, code, code, false),
					code >= base && code <= last && !(code & 1));
			KUNIT_ASSERT_EQ(test, gf_codes_any(&codes, 1, code, false), code >= base);
			KUNIT_ASSERT_EQ(test, gf_codes_any(&codes, code, BIT_ULL(31) - 1, false),
					code <= last);
		}
		gf_free(codes.bytes);
	}
	gf_free(sorted);
}

/* A crowded chunk that is no tight cluster would take more room as a child. */
static void crowded_chunks_stay_in_place(struct kunit *test)
{
	const u32 count = 512, step = 64;
	u64 *sorted = model_alloc(test, (count + 1) * sizeof(*sorted));
	struct gf_codes codes;

	for (u32 i = 0; i < count; i++)
		sorted[i] = i < 300 ? step * i : 300 * step + 16 * step * (i - 300);
	KUNIT_ASSERT_EQ(test, make_set(test, &codes, sorted, count), 1);
	KUNIT_ASSERT_LE(test, GF_SHORT_CHUNK + 1, gf_chunk_get(&codes.root, 0).count);
	for (u64 code = 1; code < 300 * step; code += step / 2) {
		KUNIT_ASSERT_FALSE(test, gf_codes_any(&codes, code, code + step / 2 - 2, false));
		KUNIT_ASSERT_TRUE(test, gf_codes_any(&codes, code, code + step - 1,
						     gf_cpu_has_fast_bmi2()));
	}
	gf_free(codes.bytes);
	gf_free(sorted);
}

static void sizes_do_not_wrap(struct kunit *test)
{
	const u64 count = GRAFITE_MAX_KEYS;

	KUNIT_ASSERT_EQ(test, gf_codes_flat_bits(count, (count << 14) - 1), 16 * count);
	KUNIT_ASSERT_EQ(test, gf_stream_size(count >> 6, count, 14), 2 * count + (count >> 9));
	KUNIT_ASSERT_EQ(test, gf_hash_universe(count, 64, 0), GF_MAX_UNIVERSE);
}

static void index_is_a_quarter_bit_per_code(struct kunit *test)
{
	const u32 count = 64 * 100;
	u64 *sorted = model_alloc(test, count * sizeof(*sorted)), streams, index;
	struct gf_codes codes;

	for (u32 i = 0; i < count; i++)
		sorted[i] = (u64)i << 14;
	make_set(test, &codes, sorted, count);
	gf_codes_sizes(&codes, &streams, &index);
	KUNIT_ASSERT_EQ(test, streams, (16 * count + 100 + 7) / 8);
	KUNIT_ASSERT_EQ(test, index, sizeof(struct gf_disk_node) + 4 + 2 * 101);

	for (u64 size = 0; size < 100; size++)
		KUNIT_ASSERT_EQ(test, gf_codes_validate(codes.bytes, size), -EBADMSG);
	gf_free(codes.bytes);
	gf_free(sorted);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(worked_example),
	KUNIT_CASE(select_finds_every_bit),
	KUNIT_CASE(exact_at_every_low_width),
	KUNIT_CASE(clusters_become_children),
	KUNIT_CASE(chunks_of_every_size),
	KUNIT_CASE(crowded_chunks_stay_in_place),
	KUNIT_CASE(sizes_do_not_wrap),
	KUNIT_CASE(index_is_a_quarter_bit_per_code),
	{},
};

static struct kunit_suite codes_suite = { .name = "dm-grafite-codes", .test_cases = cases };

kunit_test_suite(codes_suite);
