// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "survey.h"
#include "probe.h"

#define ROOM_STEP 64

struct gf_survey *gf_survey_new(const struct grafite_byte_range *scans, u32 nr_scans)
{
	struct gf_survey *survey = gf_alloc(sizeof(*survey) + (u64)nr_scans * sizeof(u32));

	if (!survey)
		return NULL;
	memset(survey, 0, offsetof(struct gf_survey, places));
	survey->after = &survey->no_example;
	survey->scans = scans;
	survey->nr_scans = nr_scans;
	for (u32 i = 0; i < nr_scans; i++)
		survey->nearest[i] = GF_NOT_EMPTY;
	return survey;
}

void gf_survey_free(struct gf_survey *survey)
{
	if (survey)
		gf_free(survey->examples.bytes);
	gf_free(survey);
}

/* For a scan that lies between the keys @below and @above. */
static u32 nearest_to(const struct grafite_byte_range *scan, struct grafite_bytes below,
		      struct grafite_bytes above)
{
	size_t shared = gf_bytes_shared(above, scan->lo);
	struct gf_question question;

	gf_question_init(&question, scan);
	if (shared >= question.shared)
		shared = gf_bytes_shared(above, scan->hi);
	return max(shared, gf_bytes_shared(below, scan->lo));
}

static noinline void pass_scans(struct gf_survey *survey, struct grafite_bytes previous,
				struct grafite_bytes key)
{
	for (; survey->nr_passed < survey->nr_scans; survey->nr_passed++) {
		const struct grafite_byte_range *scan = &survey->scans[survey->nr_passed];

		if (gf_bytes_compare(scan->lo, key) > 0)
			break;
		if (survey->nr_keys && gf_byte_range_ends_before(scan, key) &&
		    !gf_byte_range_is_empty(scan))
			survey->nearest[survey->nr_passed] = nearest_to(scan, previous, key);
	}
}

/* An example takes the room of the one that it replaces, if that is enough. */
static noinline int keep(struct gf_survey *survey, struct grafite_bytes key, u32 depth, u32 index)
{
	const u32 length = min_t(size_t, key.length, GF_DEPTHS);
	struct gf_buffer *examples = &survey->examples;
	struct gf_example *example;

	if (survey->branches[depth] <= GF_EXAMPLES_PER_DEPTH ||
	    gf_survey_example(survey, depth, index)->room < length) {
		const u32 room = (length + ROOM_STEP - 1) / ROOM_STEP * ROOM_STEP;

		if (gf_buffer_reserve(examples, sizeof(*example) + room))
			return -ENOMEM;
		survey->places[depth][index] = examples->size;
		examples->size += sizeof(*example) + room;
		gf_survey_example(survey, depth, index)->room = room;
	}
	example = gf_survey_example(survey, depth, index);
	example->length = length;
	example->after = 0;
	gf_bytes_put(gf_bytes_of(gf_bytes_data(key), example->length), example->bytes);
	survey->after = &example->after;
	return 0;
}

static __always_inline int add(struct gf_survey *survey, struct grafite_bytes previous,
			       struct grafite_bytes key, size_t shared)
{
	const u32 depth = min_t(size_t, shared, GF_DEPTHS - 1);
	u32 index = survey->branches[depth]++;

	*survey->after = shared;
	survey->after = &survey->no_example;
	if (unlikely(survey->nr_scans))
		pass_scans(survey, previous, key);
	if (key.length < GF_DEPTHS)
		survey->lengths[key.length]++;
	survey->nr_keys++;

	/* Reservoir sampling, with no seed, so that the same keys always get the same cuts. */
	if (index >= GF_EXAMPLES_PER_DEPTH)
		index = mul_u64_u64_shr(gf_mix(survey->nr_keys), index + 1, 64);
	return index < GF_EXAMPLES_PER_DEPTH ? keep(survey, key, depth, index) : 0;
}

int gf_survey_add(struct gf_survey *survey, struct grafite_bytes previous, struct grafite_bytes key,
		  size_t shared)
{
	return add(survey, previous, key, shared);
}

int gf_survey_keys(struct gf_survey *survey, const struct grafite_bytes *keys, size_t count,
		   u16 *shares)
{
	struct grafite_bytes previous = gf_bytes_of(NULL, 0);

	for (size_t i = 0; i < count; i++) {
		const struct grafite_bytes key = keys[i];
		const size_t shared = gf_bytes_shared(previous, key);
		const int order = i ? gf_bytes_order(previous, key, shared) : -1;

		gf_bytes_prefetch(keys, i, count);
		if (order > 0)
			return -EAGAIN;
		if (order && add(survey, previous, key, shared))
			return -ENOMEM;
		if (shares)
			shares[i] = shared;
		previous = key;
		if ((i & 0xff) == 0xff && gf_interrupted())
			return -EINTR;
	}
	return 0;
}
