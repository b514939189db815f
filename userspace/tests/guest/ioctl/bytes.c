// SPDX-License-Identifier: MIT
/* Byte keys through the ioctls. */
#include <stdlib.h>
#include <string.h>

#include "rng.h"
#include "store.h"

/* All words of up to three letters, in order. */
enum {
	LETTERS = 3,
	NR_WORDS = 1 + 3 + 9 + 27,
	NR_EXTENTS = 3,
	MAX_RANGES = 3 * NR_WORDS * NR_WORDS
};

static struct grafite_bytes words[NR_WORDS];
static struct grafite_byte_range ranges[MAX_RANGES];
static size_t nr_words, nr_ranges;
static struct grafite_result *result;

static void add_words(const char *stem, size_t length)
{
	static const char alphabet[LETTERS] = { 0, '/', (char)0xff };

	words[nr_words++] = grafite_bytes_of(stem, length);
	for (size_t i = 0; length < 3 && i < LETTERS; i++) {
		char *word = memcpy(malloc(3), stem, length);

		word[length] = alphabet[i];
		add_words(word, length + 1);
	}
}

static bool starts_with(struct grafite_bytes word, struct grafite_bytes prefix)
{
	return word.length >= prefix.length &&
	       !memcmp(grafite_bytes_data(word), grafite_bytes_data(prefix), prefix.length);
}

/* Each range's words, as a bit for each. */
static uint64_t members[MAX_RANGES];

static void add_range(size_t lo, size_t hi, enum grafite_upper upper)
{
	for (size_t i = lo; i < NR_WORDS; i++)
		if (i < hi || (i == hi && upper != GRAFITE_UPPER_EXCLUDED) ||
		    (upper == GRAFITE_UPPER_PREFIX && starts_with(words[i], words[hi])))
			members[nr_ranges] |= UINT64_C(1) << i;
	ranges[nr_ranges++] = grafite_byte_range_of(words[lo], words[hi], upper);
}

/* Word i is the row at byte i of its extent, and is a block of its own. */
static uint64_t add_extent(struct grafite_transaction *transaction, uint64_t id, uint64_t *rng)
{
	static const struct grafite_cut cuts[] = { { GRAFITE_CUT_ALL, 0, 0 },
						   { GRAFITE_CUT_FIXED, 0, 2 },
						   { GRAFITE_CUT_DELIMITER, '/', 0 },
						   { GRAFITE_CUT_DELIMITER, '/', 8 } };
	const uint64_t set = rng_next(rng) & rng_next(rng) & rng_next(rng) &
			     ((UINT64_C(1) << NR_WORDS) - 1);
	struct grafite_byte_fence fences[NR_WORDS];
	struct grafite_bytes keys[NR_WORDS];
	struct grafite_options options = { .size = sizeof(options),
					   .bits = 40,
					   .byte_fences = fences };

	options.cuts = cuts + rng_below(rng, 3);
	options.nr_cuts = rng_below(rng, 3);
	for (size_t i = 0; i < NR_WORDS; i++) {
		if (!(set >> i & 1))
			continue;
		keys[options.nr_fences] = words[i];
		fences[options.nr_fences] = (struct grafite_byte_fence){ words[i], words[i],
									 options.nr_fences ? i :
											     0 };
		options.nr_fences++;
	}
	CHECK_EQ(grafite_add_byte_keys(transaction,
				       &(struct grafite_place){ id, id * PAGE, NR_WORDS }, keys,
				       options.nr_fences, &options),
		 0);
	return set;
}

static void no_pair_of_bounds_loses_a_row(void)
{
	static uint64_t covered[MAX_RANGES][NR_EXTENTS];
	struct grafite_transaction *transaction;
	uint64_t rng = setting("SEED", 1), sets[NR_EXTENTS], empty = 0;

	add_words("", 0);
	for (size_t lo = 0; lo < NR_WORDS; lo++)
		for (size_t hi = 0; hi < NR_WORDS; hi++)
			for (enum grafite_upper upper = 0; upper <= GRAFITE_UPPER_PREFIX; upper++)
				if (lo <= hi || (upper == GRAFITE_UPPER_PREFIX &&
						 starts_with(words[lo], words[hi])))
					add_range(lo, hi, upper);
	store_create();
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);

	for (int round = 0; round < 12; round++) {
		for (uint64_t id = 0; id < NR_EXTENTS; id++)
			sets[id] = add_extent(transaction, id, &rng);
		CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_REPLACE, NULL), 0);
		CHECK_EQ(grafite_query_bytes(store.device, NULL, ranges, nr_ranges, &result), 0);

		memset(covered, 0, sizeof(covered));
		for (const struct grafite_span *span = result->spans;
		     span < result->spans + result->nr_spans; span++)
			covered[span->range][span->id] = ((UINT64_C(1) << span->length) - 1)
							 << span->offset % PAGE;
		for (size_t i = 0; i < nr_ranges * NR_EXTENTS; i++) {
			const size_t range = i / NR_EXTENTS, id = i % NR_EXTENTS;

			CHECK_EQ(members[range] & sets[id] & ~covered[range][id], 0);
			empty += !covered[range][id];
		}
	}
	CHECK(empty > nr_ranges);
}

static int look_up(struct grafite_bytes key)
{
	const struct grafite_byte_range range = grafite_byte_range_of(key, key,
								      GRAFITE_UPPER_INCLUDED);

	return grafite_query_bytes(store.device, NULL, &range, 1, &result) ?: (int)result->nr_spans;
}

static void the_longest_key_works_and_a_longer_one_is_refused(void)
{
	char *text = memset(malloc(GRAFITE_MAX_KEY_LENGTH + 1), 'k', GRAFITE_MAX_KEY_LENGTH + 1);
	const struct grafite_bytes keys[] = { grafite_bytes_of(text, 1),
					      grafite_bytes_of(text, GRAFITE_MAX_KEY_LENGTH),
					      grafite_bytes_of(text, GRAFITE_MAX_KEY_LENGTH + 1) };
	const struct grafite_options options = { .size = sizeof(options), .bits = 40 };
	const struct grafite_place place = { 1, 0, PAGE };
	struct grafite_transaction *transaction;
	struct grafite_description *extent;

	store_create();
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	CHECK_EQ(grafite_add_byte_keys(transaction, &place, keys, 3, NULL), -E2BIG);
	CHECK_EQ(grafite_rollback(transaction), 0);
	CHECK_EQ(grafite_add_byte_keys(transaction, &place, keys, 2, &options), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	CHECK_EQ(look_up(keys[1]), 1);
	CHECK_EQ(look_up(grafite_bytes_of(text, GRAFITE_MAX_KEY_LENGTH - 1)), 0);
	CHECK_EQ(look_up(keys[2]), -E2BIG);
	CHECK_EQ(look_up(grafite_bytes_of(NULL, 5)), -EFAULT);
	CHECK_EQ(grafite_describe(store.device, 0, 0, 1, &extent), 0);
	CHECK(extent->first_key.length == 1 && !grafite_compare_bytes(&extent->last_key, &keys[1]));

	/* The calls for numbers, and their kinds of extent. */
	CHECK_EQ(count_spans(store.handle, 0, UINT64_MAX), -EDOM);
	CHECK_EQ(grafite_read(store.device, NULL, &(struct grafite_range){}, &result), -EDOM);
	CHECK_EQ(stage_page(store.handle, 2, 5, 6), 0);
	CHECK_EQ(commit(store.handle), -EDOM);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	CHECK_EQ(look_up(keys[0]), -EDOM);
}

static const struct tap_case cases[] = {
	TAP_CASE(no_pair_of_bounds_loses_a_row),
	TAP_CASE(the_longest_key_works_and_a_longer_one_is_refused),
};

TAP_MAIN(cases, store_cleanup)
