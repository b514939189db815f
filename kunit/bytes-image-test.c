// SPDX-License-Identifier: GPL-2.0
/* Building filters of byte keys, and their images. */
#include "bytes-golden.h"
#include "core/bytes/entries.h"

#define TEXT(text) gf_bytes_of(text, sizeof(text) - 1)
/* The root, the padding, and the ends of the directory and the stream. */
#define FIXED_CODE_BYTES 80

static bool same_image(const struct gf_filter *a, const struct gf_filter *b)
{
	return a->size == b->size && !memcmp(a->image, b->image, a->size);
}

static void byte_images_are_the_same_everywhere(struct kunit *test)
{
	for (u32 i = 0; i < NR_BYTES_GOLDEN; i++) {
		struct bytes_model model;
		struct gf_filter filter;

		bytes_golden_build(test, &bytes_golden[i], &model, &filter);
		KUNIT_ASSERT_EQ(test, le32_to_cpu(((struct gf_disk_header *)filter.image)->crc),
				bytes_golden[i].crc);
		gf_free(filter.image);
		bytes_model_free(&model);
	}
}

/* Sorted keys are counted against the key before, and others by sorting their entries. */
static void the_order_of_keys_and_cuts_does_not_matter(struct kunit *test)
{
	static const struct grafite_cut cuts[] = {
		{ GRAFITE_CUT_DELIMITER, '/', 0 }, { GRAFITE_CUT_DELIMITER, '/', 2 },
		{ GRAFITE_CUT_FIXED, 0, 10 },	   { GRAFITE_CUT_ALL, 0, 0 },
		{ GRAFITE_CUT_DELIMITER, '/', 2 }, { GRAFITE_CUT_FIXED, 0, 10 },
		{ GRAFITE_CUT_DELIMITER, '/', 0 },
	};
	struct gf_options options = { .bits = GRAFITE_MAX_BITS, .cuts = cuts };
	struct gf_filter sorted, drawn;
	struct bytes_model model;

	bytes_model_init(test, &model, 1003);
	bytes_model_add(test, &model, TEXT("q/a\0x"));
	bytes_model_add_paths(test, &model, 1000, 4, 1);
	bytes_model_add(test, &model, TEXT("q/a\0"));
	bytes_model_add(test, &model, TEXT("q/a"));
	for (u32 round = 0; round < 12; round++) {
		struct gf_options other;

		options.nr_cuts = round / 2 % 5;
		options.flags = (round >= 10 ? GRAFITE_BUILD_AUTO_CUTS : 0) |
				(round & 1 ? GRAFITE_BUILD_SCANS_ONLY : 0);
		other = options;
		if (other.nr_cuts == 4)
			other.cuts += 3;
		KUNIT_ASSERT_EQ(test, gf_build_bytes(&sorted, model.rows, model.count, &options),
				0);
		KUNIT_ASSERT_EQ(test, gf_build_bytes(&drawn, model.drawn, model.count, &other), 0);
		KUNIT_ASSERT_TRUE(test, same_image(&sorted, &drawn));
		gf_free(sorted.image);
		gf_free(drawn.image);
	}
	bytes_model_free(&model);
}

static void equal_entries_count_once(struct kunit *test)
{
	const struct grafite_bytes keys[] = { TEXT(""), TEXT("a/b"), TEXT("a/b"), TEXT("a/b\0"),
					      TEXT("a/c/d") };
	static const struct {
		struct grafite_cut cut;
		u32 entries;
	} counts[] = {
		{ { GRAFITE_CUT_DELIMITER, '/', 0 }, 4 + 2 }, /* a/ a/c/ */
		{ { GRAFITE_CUT_DELIMITER, '/', 2 },
		  3 + 3 }, /* a/b\0 is a key's own; a/c/ a/c/d\0 */
		{ { GRAFITE_CUT_FIXED, 0, 3 }, 3 + 3 }, /* a/b is a key's own; \0\0\0 a/c */
		{ { GRAFITE_CUT_FIXED, 0, 13 }, 4 + 1 }, /* only the last key has the stem */
		{ { GRAFITE_CUT_ALL, 0, 0 }, 4 + 7 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++) {
		const struct gf_options options = { .cuts = &counts[i].cut, .nr_cuts = 1 };
		struct gf_filter filter;

		KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, keys, ARRAY_SIZE(keys), &options), 0);
		KUNIT_ASSERT_EQ(test, filter.shape.nr_keys, 4);
		KUNIT_ASSERT_EQ(test, filter.shape.nr_units, counts[i].entries);
		gf_free(filter.image);
	}
}

/* However many entries share the bits, the codes take at most a third of a bit more. */
static void entries_share_the_bits(struct kunit *test)
{
	struct gf_options options = { .cuts = &(struct grafite_cut){ GRAFITE_CUT_ALL, 0, 0 },
				      .nr_cuts = 1 };
	struct bytes_model model;
	struct gf_filter filter;
	u32 fewest;

	bytes_model_init(test, &model, 2000);
	bytes_model_add_paths(test, &model, 2000, 4, 2);
	options.bits = GRAFITE_MAX_BITS;
	KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, model.rows, model.count, &options), 0);
	fewest = div64_u64(GRAFITE_MIN_BITS * filter.shape.nr_units - 1, filter.shape.nr_keys) + 1;
	gf_free(filter.image);

	options.bits = fewest - 1;
	KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, model.rows, model.count, &options), -ERANGE);
	for (options.bits = fewest; options.bits <= GRAFITE_MAX_BITS; options.bits += 5) {
		KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, model.rows, model.count, &options),
				0);
		KUNIT_ASSERT_LE(test, 3 * 8 * (filter.codes.size - FIXED_CODE_BYTES),
				filter.shape.nr_keys * (3 * options.bits + 1));
		gf_free(filter.image);
	}
	bytes_model_free(&model);
}

static int try_build(struct grafite_bytes key, struct gf_options options)
{
	struct gf_filter filter;
	int err = gf_build_bytes(&filter, &key, 1, &options);

	if (!err)
		gf_free(filter.image);
	return err;
}

static void limits_and_bad_options_are_refused(struct kunit *test)
{
	static const struct grafite_cut bad[] = {
		{ GF_CUT_WHOLE, 0, 0 },	       { GRAFITE_CUT_COUNTED + 1, 0, 0 },
		{ GRAFITE_CUT_FIXED, 0, 0 },   { GRAFITE_CUT_DELIMITER, '/', 9 },
		{ GRAFITE_CUT_FIXED, '/', 4 }, { GRAFITE_CUT_ALL, 0, 1 },
	};
	const struct grafite_cut many[GRAFITE_MAX_CUTS + 1] = {};
	u8 *zeros = model_alloc(test, GRAFITE_MAX_NOTE_SIZE + 1);
	const struct grafite_bytes longest = gf_bytes_of(zeros, GRAFITE_MAX_KEY_LENGTH),
				   key = TEXT("key");
	const struct grafite_bytes too_long = gf_bytes_of(zeros, GRAFITE_MAX_KEY_LENGTH + 1);
	const struct grafite_bytes note = gf_bytes_of(zeros, GRAFITE_MAX_NOTE_SIZE + 1);
	struct grafite_byte_range range = { longest, too_long, GRAFITE_UPPER_INCLUDED, 0 };
	struct gf_filter filter;

	KUNIT_ASSERT_EQ(test, try_build(too_long, (struct gf_options){}), -E2BIG);
	KUNIT_ASSERT_EQ(test, try_build(key, (struct gf_options){ .note = note }), -E2BIG);
	KUNIT_ASSERT_EQ(test, try_build(key, (struct gf_options){ .cuts = many, .nr_cuts = 9 }),
			-E2BIG);
	for (u32 i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_ASSERT_EQ(
			test, try_build(key, (struct gf_options){ .cuts = &bad[i], .nr_cuts = 1 }),
			-EINVAL);
	KUNIT_ASSERT_EQ(test,
			try_build(key, (struct gf_options){ .flags = GRAFITE_BUILD_BUCKETING }),
			-EINVAL);
	KUNIT_ASSERT_EQ(test, try_build(key, (struct gf_options){ .resolution = 2 }), -EINVAL);
	KUNIT_ASSERT_EQ(test,
			try_build(key, (struct gf_options){ .types.group = GRAFITE_GROUP_U64 }),
			-EINVAL);

	KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, &longest, 1, &(struct gf_options){}), 0);
	KUNIT_ASSERT_EQ(test, gf_filter_probe_bytes(&filter, &range), -E2BIG);
	range.lo = too_long;
	KUNIT_ASSERT_EQ(test, gf_filter_probe_bytes(&filter, &range), -E2BIG);
	range = (struct grafite_byte_range){ longest, longest, GRAFITE_UPPER_PREFIX + 1, 0 };
	KUNIT_ASSERT_EQ(test, gf_filter_probe_bytes(&filter, &range), -EINVAL);
	KUNIT_ASSERT_EQ(test, model_probe(&filter, 0, 0), -EDOM);
	gf_free(filter.image);

	range.upper = GRAFITE_UPPER_INCLUDED;
	model_build(test, &filter, &(u64){ 1 }, 1, &(struct gf_options){});
	KUNIT_ASSERT_EQ(test, gf_filter_probe_bytes(&filter, &range), -EDOM);
	gf_free(filter.image);
	gf_free(zeros);
}

static void byte_fences_must_fit_the_keys(struct kunit *test)
{
	const struct grafite_bytes keys[] = { TEXT("apple"), TEXT("apricot"), TEXT("banana") };
	static const u8 faulty[][4] = {
		{ 1, 1, 2, 2 },
		{ 0, 0, 1, 1 },
		{ 0, 2, 1, 2 },
		{ 0, 0, 2, 1 },
	};
	struct grafite_byte_fence fences[2] = { { keys[0], keys[0], 0 }, { keys[1], keys[2], 5 } };
	const struct gf_options options = {
		.run = { .data.length = 9, .byte_fences = fences, .nr_fences = 2 },
	};
	struct gf_filter filter;

	/* The two separators are "" and "apr". */
	KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, keys, 3, &options), 0);
	KUNIT_ASSERT_EQ(test, gf_fences_bytes(&filter.fences), 16 + 4 + 2 * 12 + 3);
	gf_free(filter.image);

	fences[1].offset = 9;
	KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, keys, 3, &options), -EINVAL);
	for (u32 i = 0; i < ARRAY_SIZE(faulty); i++) {
		fences[0] = (struct grafite_byte_fence){ keys[faulty[i][0]], keys[faulty[i][1]],
							 0 };
		fences[1] = (struct grafite_byte_fence){ keys[faulty[i][2]], keys[faulty[i][3]],
							 5 };
		KUNIT_ASSERT_EQ(test, gf_build_bytes(&filter, keys, 3, &options), -EINVAL);
	}
}

static int probe_key(const struct gf_filter *filter, struct grafite_bytes key)
{
	return gf_filter_probe_bytes(filter, &(struct grafite_byte_range){ key, key, 0, 0 });
}

static void no_keys_differs_from_no_filter(struct kunit *test)
{
	const struct grafite_bytes first = TEXT("0123456789abcdef/b"),
				   last = TEXT("0123456789abcdef/d");
	struct gf_filter none, bounded, later;

	KUNIT_ASSERT_EQ(test, gf_build_bytes(&none, NULL, 0, &(struct gf_options){}), 0);
	KUNIT_ASSERT_TRUE(test, gf_filter_is_void(&none) && !probe_key(&none, TEXT("")));

	KUNIT_ASSERT_EQ(test, gf_build_unfiltered(&bounded, last, first), -EINVAL);
	KUNIT_ASSERT_EQ(test, gf_build_unfiltered(&bounded, first, last), 0);
	KUNIT_ASSERT_TRUE(test, !gf_filter_is_void(&bounded) &&
					gf_filter_mode(&bounded) == GRAFITE_MODE_NONE);
	KUNIT_ASSERT_EQ(test, probe_key(&bounded, TEXT("0123456789abcdef/a")), 0);
	KUNIT_ASSERT_EQ(test, probe_key(&bounded, TEXT("0123456789abcdef/c")), 1);
	KUNIT_ASSERT_EQ(test, probe_key(&bounded, TEXT("0123456789abcdef/d\0")), 0);

	/* The heads are all equal. */
	KUNIT_ASSERT_EQ(test, gf_build_unfiltered(&later, last, last), 0);
	KUNIT_ASSERT_TRUE(test, gf_filter_compare_first(&bounded, &later) < 0 &&
					!gf_filter_compare_last(&bounded, &later));
	gf_free(none.image);
	gf_free(bounded.image);
	gf_free(later.image);
}

/* Where the bytes of a section start. */
static size_t section_at(const struct gf_filter *filter, u32 type)
{
	for (size_t at = sizeof(struct gf_disk_header);;) {
		const struct gf_disk_section *head = (const void *)(filter->image + at);

		at += sizeof(*head);
		if (le32_to_cpu(head->type) == type)
			return at;
		at += le64_to_cpu(head->size);
	}
}

#define SHAPE(field) offsetof(struct gf_disk_shape, field)
#define BYTES(field) offsetof(struct gf_disk_bytes, field)
/* The type in the section's header, which makes it one to skip. */
#define TYPE (-(int)sizeof(struct gf_disk_section))

static void crafted_byte_images_are_refused(struct kunit *test)
{
	static const struct {
		u32 section;
		int at;
		u8 flip;
	} faults[] = {
		{ GF_SECTION_SHAPE, SHAPE(key_type), GRAFITE_KEY_BYTES ^ GRAFITE_KEY_STRING },
		{ GF_SECTION_SHAPE, SHAPE(group_type), GRAFITE_GROUP_U64 },
		{ GF_SECTION_SHAPE, SHAPE(hashed), 1 },
		{ GF_SECTION_SHAPE, SHAPE(nr_keys) + 2, 1 },
		{ GF_SECTION_SHAPE, SHAPE(spacing), 2 },
		{ GF_SECTION_SHAPE, SHAPE(resolution), 2 },
		{ GF_SECTION_SHAPE, SHAPE(least), 1 },
		{ GF_SECTION_SHAPE, SHAPE(greatest), 1 },
		{ GF_SECTION_SHAPE, SHAPE(first) + 8, 1 },
		{ GF_SECTION_SHAPE, SHAPE(last) + 8, 1 },
		{ GF_SECTION_BYTES, BYTES(universe) + 7, 1 },
		{ GF_SECTION_BYTES, BYTES(first_length), 1 },
		{ GF_SECTION_BYTES, BYTES(last_length) + 1, 1 },
		{ GF_SECTION_BYTES, BYTES(nr_cuts) + 3, 0x40 },
		{ GF_SECTION_BYTES, BYTES(nr_cuts) + 4, 8 }, /* the kind of the first cut */
		{ GF_SECTION_FENCES, TYPE, 0x40 },
		{ GF_SECTION_FENCES, 1, 1 }, /* the data's length, from 300 to 44 */
		{ GF_SECTION_SEPARATORS, 0, 1 },
		{ GF_SECTION_SEPARATORS, 3, 1 },
		{ GF_SECTION_SEPARATORS, 4 + 8, 1 }, /* the end of the first */
		{ GF_SECTION_SEPARATORS, 4 + 12 + 11, 1 }, /* and of the second */
		{ GF_SECTION_SEPARATORS, 4 + 12, 3 }, /* its offset */
		{ GF_SECTION_SEPARATORS, 4 + 100 * 12, 0x80 }, /* its first byte */
	};
	const size_t checked_from = offsetof(struct gf_disk_header, size);
	struct gf_filter built, loaded;
	struct bytes_model model;
	const char *why;
	u8 *copy;

	bytes_golden_build(test, &bytes_golden[BYTES_GOLDEN_CUTS], &model, &built);
	copy = model_alloc(test, built.size);
	for (u32 i = 0; i < ARRAY_SIZE(faults); i++) {
		memcpy(copy, built.image, built.size);
		copy[section_at(&built, faults[i].section) + faults[i].at] ^= faults[i].flip;
		((struct gf_disk_header *)copy)->crc =
			cpu_to_le32(gf_crc32(0, copy + checked_from, built.size - checked_from));
		KUNIT_ASSERT_EQ(
			test,
			gf_image_load(&loaded, copy, built.size, &why) == -EBADMSG ? 0 : i + 1, 0);
	}
	gf_free(copy);
	gf_free(built.image);
	bytes_model_free(&model);
}

static u32 flags_of(const struct gf_filter *filter, u32 type)
{
	const u8 *bytes = filter->image + section_at(filter, type);

	return le32_to_cpu(((const struct gf_disk_section *)bytes - 1)->flags);
}

static void a_reader_may_skip_a_note_but_not_the_cuts(struct kunit *test)
{
	const struct gf_options options = { .note = TEXT("a\0note") };
	struct gf_filter built, loaded;
	const char *why;

	model_build(test, &built, &(u64){ 1 }, 1, &options);
	KUNIT_ASSERT_EQ(test, gf_image_load(&loaded, built.image, built.size, &why), 0);
	KUNIT_ASSERT_EQ(test, bytes_model_compare(loaded.note, options.note), 0);
	KUNIT_ASSERT_EQ(test, flags_of(&built, GF_SECTION_NOTE), 0);
	gf_free(built.image);

	KUNIT_ASSERT_EQ(test, gf_build_bytes(&built, &options.note, 1, &options), 0);
	KUNIT_ASSERT_EQ(test, bytes_model_compare(built.note, options.note), 0);
	KUNIT_ASSERT_EQ(test, flags_of(&built, GF_SECTION_BYTES), GF_SECTION_REQUIRED);
	gf_free(built.image);
}

/* A reader that skipped the section would look a whole key up, and not find it. */
static void scans_only_cannot_be_overlooked(struct kunit *test)
{
	const size_t checked_from = offsetof(struct gf_disk_header, size);
	struct gf_filter built, loaded;
	struct bytes_model model;
	const char *why;
	u8 *image;

	bytes_golden_build(test, &bytes_golden[BYTES_GOLDEN_SCANS], &model, &built);
	KUNIT_ASSERT_EQ(test, flags_of(&built, GF_SECTION_SCANS), GF_SECTION_REQUIRED);
	image = (u8 *)built.image;
	image[section_at(&built, GF_SECTION_SCANS)] |= 2;
	((struct gf_disk_header *)image)->crc =
		cpu_to_le32(gf_crc32(0, image + checked_from, built.size - checked_from));
	KUNIT_ASSERT_EQ(test, gf_image_load(&loaded, image, built.size, &why), -EBADMSG);
	gf_free(image);
	bytes_model_free(&model);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(byte_images_are_the_same_everywhere),
	KUNIT_CASE(the_order_of_keys_and_cuts_does_not_matter),
	KUNIT_CASE(equal_entries_count_once),
	KUNIT_CASE(entries_share_the_bits),
	KUNIT_CASE(limits_and_bad_options_are_refused),
	KUNIT_CASE(byte_fences_must_fit_the_keys),
	KUNIT_CASE(no_keys_differs_from_no_filter),
	KUNIT_CASE(crafted_byte_images_are_refused),
	KUNIT_CASE(a_reader_may_skip_a_note_but_not_the_cuts),
	KUNIT_CASE(scans_only_cannot_be_overlooked),
	{},
};

static struct kunit_suite bytes_image_suite = { .name = "dm-grafite-bytes-image",
						.test_cases = cases };

kunit_test_suite(bytes_image_suite);
