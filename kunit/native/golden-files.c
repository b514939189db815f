// SPDX-License-Identifier: GPL-2.0
/*
 * The files in golden/. Each line of NAME.txt is a range and its answer:
 * LO-GROUP LO HI-GROUP HI MAYBE, in hexadecimal. For byte keys it is xLO xHI UPPER MAYBE.
 */
#include "bytes-golden.h"
#include "golden.h"

#define NR_ANSWERS 100

static FILE *open_golden(struct kunit *test, const char *name, const char *suffix)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "kunit/golden/%s.%s", name, suffix);
	file = fopen(path, "rb");
	KUNIT_ASSERT_TRUE(test, file != NULL);
	return file;
}

static size_t read_image(struct kunit *test, const char *name, u8 *image, size_t room)
{
	FILE *file = open_golden(test, name, "grf");
	size_t size = fread(image, 1, room, file);

	fclose(file);
	return size;
}

static void stored_images_give_their_answers(struct kunit *test)
{
	static u8 image[1 << 16];

	for (u32 i = 0; i < NR_GOLDEN; i++) {
		const size_t size = read_image(test, golden[i].name, image, sizeof(image));
		FILE *answers = open_golden(test, golden[i].name, "txt");
		struct gf_filter filter;
		struct grafite_range range;
		int maybe, count = 0;
		const char *why;

		KUNIT_ASSERT_EQ(test, gf_image_load(&filter, image, size, &why), 0);
		for (; fscanf(answers, "%llx %llx %llx %llx %d", &range.lo.group, &range.lo.key,
			      &range.hi.group, &range.hi.key, &maybe) == 5;
		     count++)
			KUNIT_ASSERT_EQ(test, gf_filter_probe(&filter, &range), maybe);
		KUNIT_ASSERT_EQ(test, count, NR_ANSWERS);
		fclose(answers);
	}
}

static void stored_images_are_reproduced(struct kunit *test)
{
	static u8 image[1 << 16];

	for (u32 i = 0; i < NR_GOLDEN; i++) {
		struct gf_filter filter;
		struct model model;

		golden_build(test, &golden[i], &model, &filter);
		KUNIT_ASSERT_EQ(test, read_image(test, golden[i].name, image, sizeof(image)),
				filter.size);
		KUNIT_ASSERT_EQ(test, memcmp(image, filter.image, filter.size), 0);
		gf_free(filter.image);
		model_free(&model);
	}
}

static bool read_bound(FILE *file, u8 *bytes, struct grafite_bytes *bound)
{
	char word[257];

	if (fscanf(file, "%256s", word) != 1)
		return false;
	*bound = gf_bytes_of(bytes, strlen(word) / 2);
	for (size_t i = 0; i < bound->length; i++)
		if (sscanf(word + 1 + 2 * i, "%2hhx", &bytes[i]) != 1)
			return false;
	return true;
}

static void stored_byte_images_answer_and_are_reproduced(struct kunit *test)
{
	static u8 image[1 << 16];

	for (u32 i = 0; i < NR_BYTES_GOLDEN; i++) {
		const size_t size = read_image(test, bytes_golden[i].name, image, sizeof(image));
		FILE *answers = open_golden(test, bytes_golden[i].name, "txt");
		struct grafite_byte_range range = { .reserved = 0 };
		struct bytes_model model;
		struct gf_filter filter;
		int maybe, count = 0;
		u8 lo[128], hi[128];
		const char *why;

		KUNIT_ASSERT_EQ(test, gf_image_load(&filter, image, size, &why), 0);
		for (; read_bound(answers, lo, &range.lo) && read_bound(answers, hi, &range.hi) &&
		       fscanf(answers, "%u %d", &range.upper, &maybe) == 2;
		     count++)
			KUNIT_ASSERT_EQ(test, gf_filter_probe_bytes(&filter, &range), maybe);
		KUNIT_ASSERT_EQ(test, count, NR_ANSWERS);
		fclose(answers);

		bytes_golden_build(test, &bytes_golden[i], &model, &filter);
		KUNIT_ASSERT_TRUE(test, filter.size == size && !memcmp(image, filter.image, size));
		gf_free(filter.image);
		bytes_model_free(&model);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(stored_byte_images_answer_and_are_reproduced),
	KUNIT_CASE(stored_images_give_their_answers),
	KUNIT_CASE(stored_images_are_reproduced),
	{},
};

static struct kunit_suite golden_suite = { .name = "dm-grafite-golden", .test_cases = cases };

kunit_test_suite(golden_suite);
