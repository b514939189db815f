// SPDX-License-Identifier: MIT
/* Filters from streams of keys, and the library's other help for bindings. */
#include <errno.h>
#include <grafite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tap.h"

#define NR_KEYS 3000
#define BLOCK_KEYS 10
#define NR_BLOCKS (NR_KEYS / BLOCK_KEYS)

static const struct grafite_cut slash = { GRAFITE_CUT_DELIMITER, '/', 0 };
static const uint32_t crc = 0xc0ffee;

static struct grafite_options options_for(enum grafite_key_type key, enum grafite_group_type group)
{
	return (struct grafite_options){
		.size = sizeof(struct grafite_options),
		.flags = GRAFITE_BUILD_SEED,
		.key_type = key,
		.group_type = group,
		.cuts = &slash,
		.nr_cuts = key == GRAFITE_KEY_BYTES,
		.note = "a note",
		.note_size = 6,
	};
}

static struct grafite_builder *start(struct grafite_options options)
{
	struct grafite_builder *builder;

	options.note_size = 1;
	CHECK_EQ(grafite_builder_new(&options, &builder), 0);
	CHECK_EQ(grafite_builder_note(builder, options.note, 6), 0);
	return builder;
}

/* Finishes the builder, and frees it and @expected. */
static void check_same(struct grafite_builder *builder, struct grafite_filter *expected)
{
	struct grafite_filter *streamed;
	size_t size, expected_size;
	const void *image, *expected_image = grafite_filter_image(expected, &expected_size);

	CHECK_EQ(grafite_builder_finish(builder, NR_KEYS, &crc, &streamed), 0);
	CHECK_EQ(grafite_builder_fence(builder, 0), -EINVAL);
	grafite_builder_free(builder);
	image = grafite_filter_image(streamed, &size);
	CHECK(size == expected_size && !memcmp(image, expected_image, size));
	image = grafite_filter_note(streamed, &size);
	CHECK(size == 6 && !memcmp(image, "a note", size));
	grafite_filter_free(streamed);
	grafite_filter_free(expected);
}

/* Row @i of a run in which every third key repeats, or of the same rows shuffled. */
static size_t row_at(size_t i, bool sorted)
{
	const size_t row = sorted ? i : i * 7 % NR_KEYS;

	return row - (row % 3 == 2);
}

static void describe_run(struct grafite_options *options, bool has_fences)
{
	options->nr_fences = has_fences ? NR_BLOCKS : 0;
	options->data_length = NR_KEYS;
	options->data_crc = crc;
	options->has_data_crc = true;
}

static void check_numbers(enum grafite_group_type group_type, bool sorted)
{
	struct grafite_options options = options_for(GRAFITE_KEY_U64, group_type);
	struct grafite_builder *builder = start(options);
	static struct grafite_fence fences[NR_BLOCKS];
	static struct grafite_key keys[NR_KEYS];
	struct grafite_filter *expected;

	for (size_t i = 0; i < NR_KEYS; i++) {
		const uint64_t row = row_at(i, sorted);

		keys[i] = (struct grafite_key){ group_type ? row / 100 : 0, row * row * row };
	}
	for (size_t i = 0; i < NR_KEYS; i += BLOCK_KEYS) {
		fences[i / BLOCK_KEYS] = (struct grafite_fence){ keys[i], i };
		CHECK_EQ(grafite_builder_fence(builder, i), 0);
		CHECK_EQ(grafite_builder_add(builder, keys + i, BLOCK_KEYS), 0);
	}
	describe_run(&options, sorted && group_type != GRAFITE_GROUP_NAME);
	options.fences = fences;
	CHECK_EQ(grafite_build_grouped(keys, NR_KEYS, &options, &expected), 0);
	check_same(builder, expected);
}

static void a_stream_of_numbers_gives_the_filter_of_their_array(void)
{
	for (enum grafite_group_type type = 0; type <= GRAFITE_GROUP_NAME; type++) {
		check_numbers(type, true);
		check_numbers(type, false);
	}
}

static void check_bytes(bool sorted, uint32_t flags)
{
	struct grafite_options options = options_for(GRAFITE_KEY_BYTES, GRAFITE_GROUP_NONE);
	const bool automatic = flags & GRAFITE_BUILD_AUTO_CUTS;
	struct grafite_builder *builder;
	static struct grafite_byte_fence fences[NR_BLOCKS];
	static struct grafite_bytes keys[NR_KEYS];
	static char text[NR_KEYS][48];
	struct grafite_filter *expected;
	uint64_t nr_keys, nr_entries;

	options.flags |= flags;
	options.nr_cuts = !automatic;
	builder = start(options);
	for (size_t i = 0; i < NR_KEYS; i++) {
		const size_t row = row_at(i, sorted);
		const size_t length = sprintf(text[i], "%02zu/%03zu.txt", row / 100, row % 100);
		/* The builder must not look at a key again once the call has returned. */
		char *fleeting = strdup(text[i]);
		const struct grafite_bytes key = grafite_bytes_of(fleeting, length);

		keys[i] = grafite_bytes_of(text[i], length);
		if (!(i % BLOCK_KEYS)) {
			fences[i / BLOCK_KEYS] = (struct grafite_byte_fence){ keys[i], keys[i], i };
			CHECK_EQ(grafite_builder_fence(builder, i), 0);
		}
		fences[i / BLOCK_KEYS].last = keys[i];
		CHECK_EQ(grafite_builder_add_bytes(builder, &key, 1), 0);
		free(fleeting);
		if (i % 1000 == 999)
			CHECK_EQ(grafite_builder_count(builder, &nr_keys, &nr_entries),
				 automatic ? -EAGAIN : 0);
	}
	CHECK(automatic || nr_keys == NR_KEYS / 3 * 2);
	CHECK(automatic || nr_entries == (flags ? 0 : nr_keys) + NR_KEYS / 100);
	describe_run(&options, sorted);
	options.byte_fences = fences;
	CHECK_EQ(grafite_build_bytes(keys, NR_KEYS, &options, &expected), 0);
	check_same(builder, expected);
}

static void a_stream_of_byte_keys_gives_the_filter_of_their_array(void)
{
	for (int i = 0; i < 8; i++)
		check_bytes(i & 1, (i & 2 ? GRAFITE_BUILD_AUTO_CUTS : 0) |
					   (i & 4 ? GRAFITE_BUILD_SCANS_ONLY : 0));
}

static void check_fails(struct grafite_builder *builder, int result, int error)
{
	struct grafite_filter *filter;

	CHECK_EQ(result, error);
	CHECK_EQ(grafite_builder_finish(builder, 0, NULL, &filter), error);
	grafite_builder_free(builder);
}

static void a_builder_that_missed_a_key_gives_no_filter(void)
{
	const struct grafite_options numbers = options_for(GRAFITE_KEY_U64, GRAFITE_GROUP_NONE);
	const struct grafite_options bytes = options_for(GRAFITE_KEY_BYTES, GRAFITE_GROUP_NONE);
	const struct grafite_bytes too_long = grafite_bytes_of("", GRAFITE_MAX_KEY_LENGTH + 1);
	const struct grafite_key grouped = { 1, 1 }, number = { 0, 1 };
	struct grafite_builder *builder;

	builder = start(numbers);
	check_fails(builder, grafite_builder_add(builder, &grouped, 1), -EINVAL);
	builder = start(numbers);
	check_fails(builder, grafite_builder_add_bytes(builder, &too_long, 1), -EDOM);
	builder = start(bytes);
	check_fails(builder, grafite_builder_add(builder, &number, 1), -EDOM);
	builder = start(bytes);
	check_fails(builder, grafite_builder_add_bytes(builder, &too_long, 1), -E2BIG);

	/* No hit would reach the rows before the first fence. */
	builder = start(numbers);
	CHECK_EQ(grafite_builder_add(builder, &number, 1), 0);
	check_fails(builder, grafite_builder_fence(builder, 8), -EINVAL);
}

static void too_few_bits_can_be_explained(void)
{
	struct grafite_builder *builder = start(options_for(GRAFITE_KEY_BYTES, GRAFITE_GROUP_NONE));
	const struct grafite_bytes key = grafite_bytes_of("/////", 5);
	struct grafite_filter *filter;
	uint64_t nr_keys, nr_entries;

	CHECK_EQ(grafite_builder_add_bytes(builder, &key, 1), 0);
	CHECK_EQ(grafite_builder_finish(builder, 0, NULL, &filter), -ERANGE);
	CHECK_EQ(grafite_builder_count(builder, &nr_keys, &nr_entries), 0);
	CHECK(nr_keys == 1 && nr_entries == 6);
	grafite_builder_free(builder);
}

static struct grafite_bytes text(const char *string)
{
	return grafite_bytes_of(string, strlen(string));
}

static void keys_can_be_compared(void)
{
	const struct grafite_key low = { 1, UINT64_MAX }, high = { 2, 0 };
	const struct grafite_bytes keys[] = { text(""), text("a"), text("ab"), text("a\xff"),
					      text("b") };
	struct grafite_byte_range range = grafite_byte_range_of(keys[1], keys[1],
								GRAFITE_UPPER_PREFIX);

	CHECK(grafite_compare_keys(&low, &high) < 0 && grafite_compare_keys(&high, &low) > 0);
	CHECK_EQ(grafite_compare_keys(&low, &low), 0);
	for (int i = 0; i < 5; i++) {
		CHECK(!i || grafite_compare_bytes(&keys[i - 1], &keys[i]) < 0);
		CHECK_EQ(grafite_compare_to_range(&keys[i], &range), (i > 3) - (i < 1));
	}
	range.upper = GRAFITE_UPPER_EXCLUDED;
	CHECK_EQ(grafite_compare_to_range(&keys[1], &range), 1);
}

static void a_batch_names_its_fault(void)
{
	struct grafite_byte_range ranges[2] = {
		grafite_byte_range_of(text("\xff\xff"), text(""), GRAFITE_UPPER_PREFIX),
		grafite_byte_range_of(text(""), text(""), GRAFITE_UPPER_INCLUDED),
	};
	const struct grafite_range numbers = grafite_range_of(0, 0, 1);
	struct grafite_filter *filter;
	bool maybe[2];

	CHECK_EQ(grafite_build_unfiltered(NULL, NULL, &filter), 0);
	CHECK_EQ(grafite_probe_bytes_batch(filter, ranges, 2, maybe), 0);
	CHECK(maybe[0] && maybe[1] && grafite_filter_bound(filter, 1) == 1);
	ranges[1].lo = text("b");
	CHECK_EQ(grafite_probe_bytes_batch(filter, ranges, 2, maybe), -EINVAL);
	ranges[1].hi.length = GRAFITE_MAX_KEY_LENGTH + 1;
	CHECK_EQ(grafite_probe_bytes_batch(filter, ranges, 2, maybe), -E2BIG);
	CHECK_EQ(grafite_probe_batch(filter, &numbers, 1, maybe), -EDOM);
	grafite_filter_free(filter);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_stream_of_numbers_gives_the_filter_of_their_array),
	TAP_CASE(a_stream_of_byte_keys_gives_the_filter_of_their_array),
	TAP_CASE(a_builder_that_missed_a_key_gives_no_filter),
	TAP_CASE(too_few_bits_can_be_explained),
	TAP_CASE(keys_can_be_compared),
	TAP_CASE(a_batch_names_its_fault),
};

TAP_MAIN(cases, NULL)
