// SPDX-License-Identifier: GPL-2.0
/* Images: the same bytes everywhere, and no trust in them. */
#include "golden.h"

enum { HASHED = 1, NESTED = 5, FITTED = 9, FITTED_GROUPS = 10, FRACTION = 12 };

#define SHAPE_AT (sizeof(struct gf_disk_header) + sizeof(struct gf_disk_section))
#define CODES_AT (SHAPE_AT + sizeof(struct gf_disk_shape) + sizeof(struct gf_disk_section))

struct sample {
	struct model model;
	struct gf_filter built;
	struct gf_filter loaded;
	u8 *copy; /* with room to grow */
	size_t size;
	const char *why;
};

static void restore(struct sample *sample)
{
	sample->size = sample->built.size;
	memcpy(sample->copy, sample->built.image, sample->size);
}

static struct sample *sample_new(struct kunit *test, u32 number)
{
	struct sample *sample = model_alloc(test, sizeof(*sample));

	golden_build(test, &golden[number], &sample->model, &sample->built);
	sample->copy = model_alloc(test, sample->built.size + 256);
	restore(sample);
	return sample;
}

static void sample_free(struct sample *sample)
{
	model_free(&sample->model);
	gf_free(sample->built.image);
	gf_free(sample->copy);
	gf_free(sample);
}

static int load(struct sample *sample)
{
	return gf_image_load(&sample->loaded, sample->copy, sample->size, &sample->why);
}

/* As someone would who crafts an image. */
static int load_resealed(struct sample *sample)
{
	struct gf_disk_header *header = (struct gf_disk_header *)sample->copy;
	const size_t from = offsetof(struct gf_disk_header, size);

	header->size = cpu_to_le64(sample->size);
	header->crc = cpu_to_le32(gf_crc32(0, sample->copy + from, sample->size - from));
	return load(sample);
}

static void same_bytes_everywhere(struct kunit *test)
{
	u32 modes = 0;

	for (u32 i = 0; i < NR_GOLDEN; i++) {
		struct sample *sample = sample_new(test, i);

		KUNIT_ASSERT_EQ(test, le32_to_cpu(((struct gf_disk_header *)sample->copy)->crc),
				golden[i].crc);
		modes |= 1U << gf_filter_mode(&sample->built);
		sample_free(sample);
	}
	KUNIT_ASSERT_EQ(test, modes, 0x3e);
}

static void any_flip_or_cut_is_refused(struct kunit *test)
{
	struct sample *sample = sample_new(test, HASHED);

	KUNIT_ASSERT_EQ(test, load(sample), 0);
	for (size_t bit = 0; bit < 8 * sample->size; bit++) {
		sample->copy[bit >> 3] ^= 1U << (bit & 7);
		KUNIT_ASSERT_TRUE(test, load(sample) < 0);
		sample->copy[bit >> 3] ^= 1U << (bit & 7);
	}
	for (sample->size = 0; sample->size < sample->built.size; sample->size++)
		KUNIT_ASSERT_EQ(test, load(sample), -EBADMSG);
	sample->size++;
	KUNIT_ASSERT_EQ(test, load(sample), -EBADMSG);
	sample_free(sample);
}

static int load_with_section(struct sample *sample, u32 type, u32 flags, u64 size)
{
	restore(sample);
	*(struct gf_disk_section *)(sample->copy + sample->size) = (struct gf_disk_section){
		cpu_to_le32(type), cpu_to_le32(flags), cpu_to_le64(size)
	};
	sample->size += sizeof(struct gf_disk_section) + 5;
	return load_resealed(sample);
}

static void later_versions_are_named(struct kunit *test)
{
	struct sample *sample = sample_new(test, HASHED);

	((struct gf_disk_header *)sample->copy)->version = cpu_to_le32(GF_IMAGE_VERSION + 1);
	KUNIT_ASSERT_EQ(test, load(sample), -EPROTONOSUPPORT);
	KUNIT_ASSERT_TRUE(test, strstr(sample->why, "later") != NULL);
	KUNIT_ASSERT_EQ(test, load_with_section(sample, 99, GF_SECTION_REQUIRED, 5),
			-EPROTONOSUPPORT);
	KUNIT_ASSERT_EQ(test, load_with_section(sample, 99, 0, 5), 0);
	KUNIT_ASSERT_EQ(test, load_with_section(sample, 99, 0, 6), -EBADMSG);
	KUNIT_ASSERT_EQ(test, load_with_section(sample, 99, 0, U64_MAX), -EBADMSG);
	KUNIT_ASSERT_EQ(test, load_with_section(sample, GF_SECTION_FENCES, 0, 5), -EBADMSG);
	sample_free(sample);
}

/* Nothing makes the greatest key part of one group be that of its last key. */
static void a_batch_heeds_the_bounds_of_a_crafted_image(struct kunit *test)
{
	struct sample *sample = sample_new(test, HASHED);
	struct gf_disk_shape *shape = (struct gf_disk_shape *)(sample->copy + SHAPE_AT);
	const u64 last = sample->built.shape.bounds.hi.key;

	shape->greatest = cpu_to_le64(U64_MAX);
	KUNIT_ASSERT_EQ(test, load_resealed(sample), 0);
	KUNIT_ASSERT_TRUE(test, sample->loaded.direct);
	for (u64 lo = last + 1; lo < last + 100000; lo += 100) {
		const struct grafite_range range = { { 0, lo }, { 0, lo + 99 } };
		u8 answer;

		gf_filter_probe_ranges(&sample->loaded, &range, 1, &answer);
		KUNIT_ASSERT_EQ(test, answer, GF_OUTSIDE);
	}
	sample_free(sample);
}

static void works_at_any_alignment(struct kunit *test)
{
	struct sample *sample = sample_new(test, NESTED);

	for (u32 shift = 1; shift < 8; shift++) {
		memcpy(sample->copy + shift, sample->built.image, sample->size);
		KUNIT_ASSERT_EQ(test,
				gf_image_load(&sample->loaded, sample->copy + shift, sample->size,
					      &sample->why),
				0);
		for (u32 i = 0; i < sample->model.count; i++)
			KUNIT_ASSERT_EQ(test,
					model_probe(&sample->loaded, sample->model.keys[i].key,
						    sample->model.keys[i].key),
					1);
	}
	sample_free(sample);
}

#define SHAPE(field) (SHAPE_AT + offsetof(struct gf_disk_shape, field))
#define ROOT(field) (CODES_AT + offsetof(struct gf_disk_node, field))

static void crafted_fields_are_refused(struct kunit *test)
{
	static const struct {
		u32 image;
		u32 at;
		u8 value;
	} faults[] = {
		{ HASHED, SHAPE(key_type), 6 },	    { HASHED, SHAPE(group_type), 3 },
		{ HASHED, SHAPE(hashed), 2 },	    { HASHED, SHAPE(hashed), 0 },
		{ HASHED, SHAPE(bits), 2 },	    { HASHED, SHAPE(bits), 15 },
		{ HASHED, SHAPE(bits), 65 },	    { HASHED, SHAPE(reserved), 1 },
		{ HASHED, SHAPE(nr_keys) + 4, 1 },  { HASHED, SHAPE(nr_units) + 2, 1 },
		{ HASHED, SHAPE(spacing), 0 },	    { HASHED, SHAPE(resolution), 0 },
		{ HASHED, SHAPE(least) + 7, 0x80 }, { HASHED, SHAPE(greatest) + 7, 0x80 },
		{ HASHED, SHAPE(last), 1 },	    { HASHED, ROOT(first) + 7, 1 },
		{ HASHED, ROOT(last) + 7, 1 },	    { HASHED, ROOT(last) + 3, 1 },
		{ HASHED, ROOT(rank), 0 },	    { HASHED, ROOT(rank) + 2, 1 },
		{ FITTED, SHAPE(hashed), 0 },	    { FITTED, SHAPE(spacing), 2 },
		{ FITTED, SHAPE(resolution), 2 },   { FITTED, SHAPE(least), 0 },
		{ FRACTION, SHAPE(bits), 64 },	    { HASHED, ROOT(low_bits), 57 },
		{ NESTED, SHAPE(spacing), 2 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(faults); i++) {
		struct sample *sample = sample_new(test, faults[i].image);

		sample->copy[faults[i].at] = faults[i].value;
		KUNIT_ASSERT_EQ(test, load_resealed(sample) == -EBADMSG ? 0 : i + 1, 0);
		sample_free(sample);
	}
}

static void flip(struct sample *sample, const u8 *in_built, u64 bit)
{
	sample->copy[in_built - sample->built.image + (bit >> 3)] ^= 1U << (bit & 7);
}

static void assert_flip_refused(struct kunit *test, struct sample *sample, const u8 *in_built,
				u64 bit)
{
	flip(sample, in_built, bit);
	KUNIT_ASSERT_EQ(test, load_resealed(sample), -EBADMSG);
	flip(sample, in_built, bit);
}

static void crafted_directory_and_marks_are_refused(struct kunit *test)
{
	struct sample *sample = sample_new(test, HASHED);
	const struct gf_node *root = &sample->built.codes.root;
	const struct gf_chunk chunk = gf_chunk_get(root, 1);

	for (u64 bit = 0; bit < 8ULL * (root->stream - root->coarse); bit++)
		assert_flip_refused(test, sample, root->coarse, bit);
	for (u64 bit = chunk.at; bit < gf_low_at(&chunk, 0); bit++)
		assert_flip_refused(test, sample, root->stream, bit);
	sample_free(sample);
}

static void crafted_links_are_refused(struct kunit *test)
{
	struct sample *sample = sample_new(test, NESTED);
	const struct gf_chunk link = gf_chunk_get(&sample->built.codes.root, 0);
	const u64 offset = gf_chunk_child(&link);
	const struct gf_node child = gf_node_get(sample->built.codes.bytes + offset);
	struct gf_disk_node *stored = (struct gf_disk_node *)(sample->copy + CODES_AT + offset);

	KUNIT_ASSERT_TRUE(test, offset);
	for (u64 bit = 0; bit <= GF_LINK_BITS; bit++)
		assert_flip_refused(test, sample, link.stream, link.at + bit);
	stored->first = cpu_to_le64(child.first + BIT_ULL(62));
	stored->last = cpu_to_le64(child.last + BIT_ULL(62));
	KUNIT_ASSERT_EQ(test, load_resealed(sample), -EBADMSG);
	sample_free(sample);
}

/* Otherwise a single probe and a batch could disagree. */
static void first_and_last_must_be_codes(struct kunit *test)
{
	struct sample *sample = sample_new(test, HASHED);
	const struct gf_node *root = &sample->built.codes.root;
	const struct gf_chunk first = gf_chunk_get(root, 0);
	const struct gf_chunk last = gf_chunk_get(root, gf_chunk_of(root, root->last));

	assert_flip_refused(test, sample, root->stream, gf_low_at(&first, 0));
	assert_flip_refused(test, sample, root->stream, gf_low_at(&last, last.count - 1));
	sample_free(sample);
}

/* Bisection would miss keys in a long bucket that is out of order. */
static void crafted_order_is_refused(struct kunit *test)
{
	static const u64 keys[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 100000 };
	struct sample *sample = sample_new(test, HASHED);
	struct gf_chunk chunk;

	gf_free(sample->built.image);
	model_build(test, &sample->built, keys, ARRAY_SIZE(keys), &(struct gf_options){});
	restore(sample);
	chunk = gf_chunk_get(&sample->built.codes.root, 0);
	for (u32 i = 0; i < 8; i++)
		assert_flip_refused(test, sample, chunk.stream, gf_low_at(&chunk, i + 1) - 1);
	sample_free(sample);
}

static void crafted_segments_are_refused(struct kunit *test)
{
	struct sample *sample = sample_new(test, FITTED);
	const struct gf_segments *segments = &sample->built.segments;
	const u8 *header = segments->records - sizeof(struct gf_disk_segments);
	const u32 start_at = segments->base_size + sizeof(__le16);
	u8 *second = sample->copy + (gf_segment_record(segments, 1) - sample->built.image);

	KUNIT_ASSERT_TRUE(test, segments->count > 2);
	for (u64 bit = 0; bit < 8 * sizeof(struct gf_disk_segments); bit++)
		if (bit / 8 != offsetof(struct gf_disk_segments, tail) || bit % 8 > 4)
			assert_flip_refused(test, sample, header, bit);
	assert_flip_refused(test, sample, segments->records, 0);
	assert_flip_refused(test, sample, segments->records + start_at, 0);

	/* A segment with no unit, one that starts with the last, and codes past the units. */
	memset(second, 0, segments->base_size);
	KUNIT_ASSERT_EQ(test, load_resealed(sample), -EBADMSG);
	restore(sample);
	memset(second + start_at, 0, segments->record_size - start_at);
	KUNIT_ASSERT_EQ(test, load_resealed(sample), -EBADMSG);
	restore(sample);
	put_unaligned_le64(gf_segment_base(segments, segments->count) - 1,
			   second + (size_t)(segments->count - 1) * segments->record_size);
	KUNIT_ASSERT_EQ(test, load_resealed(sample), -EBADMSG);
	sample_free(sample);
}

/* Such a table lies about its keys, but its probes must stay in bounds and agree. */
static void any_accepted_segments_are_safe(struct kunit *test)
{
	struct sample *sample = sample_new(test, FITTED_GROUPS);
	const struct gf_segments *segments = &sample->built.segments;
	const u8 *table = segments->records - sizeof(struct gf_disk_segments);
	const u8 *end = gf_segment_record(segments, segments->count) + sizeof(u64);
	u32 accepted = 0;
	u64 seed = 1;

	for (u64 bit = 0; bit < 8ULL * (end - table); bit++) {
		struct grafite_range ranges[8];
		u8 answers[ARRAY_SIZE(ranges)];

		restore(sample);
		flip(sample, table, bit);
		if (load_resealed(sample))
			continue;
		accepted++;
		for (u32 i = 0; i < ARRAY_SIZE(ranges); i++)
			ranges[i] = model_range(&sample->model, i & 1, &seed);
		gf_filter_probe_ranges(&sample->loaded, ranges, ARRAY_SIZE(ranges), answers);
		for (u32 i = 0; i < ARRAY_SIZE(ranges); i++)
			KUNIT_ASSERT_EQ(test, gf_filter_probe(&sample->loaded, &ranges[i]),
					answers[i] == GF_MAYBE);
	}
	KUNIT_ASSERT_TRUE(test, accepted > 16);
	sample_free(sample);
}

/* Renames the last section, as a reader that does not know it would see it. */
static int load_without_last(struct sample *sample, u64 size)
{
	struct gf_disk_section *head =
		(struct gf_disk_section *)(sample->copy + sample->size - size) - 1;

	head->type = cpu_to_le32(99);
	return load_resealed(sample);
}

static void an_older_reader_refuses_what_it_would_misread(struct kunit *test)
{
	struct sample *sample = sample_new(test, FRACTION);
	const struct gf_segments *segments;

	KUNIT_ASSERT_EQ(test, load_without_last(sample, sizeof(__le16)), -EPROTONOSUPPORT);
	sample_free(sample);

	sample = sample_new(test, FITTED_GROUPS);
	segments = &sample->built.segments;
	KUNIT_ASSERT_EQ(test,
			load_without_last(sample, sample->built.image + sample->size -
							  segments->records +
							  sizeof(struct gf_disk_segments)),
			-EPROTONOSUPPORT);
	sample_free(sample);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(same_bytes_everywhere),
	KUNIT_CASE(any_flip_or_cut_is_refused),
	KUNIT_CASE(later_versions_are_named),
	KUNIT_CASE(works_at_any_alignment),
	KUNIT_CASE(crafted_fields_are_refused),
	KUNIT_CASE(a_batch_heeds_the_bounds_of_a_crafted_image),
	KUNIT_CASE(crafted_directory_and_marks_are_refused),
	KUNIT_CASE(crafted_links_are_refused),
	KUNIT_CASE(first_and_last_must_be_codes),
	KUNIT_CASE(crafted_order_is_refused),
	KUNIT_CASE(crafted_segments_are_refused),
	KUNIT_CASE(any_accepted_segments_are_safe),
	KUNIT_CASE(an_older_reader_refuses_what_it_would_misread),
	{},
};

static struct kunit_suite image_suite = { .name = "dm-grafite-image", .test_cases = cases };

kunit_test_suite(image_suite);
