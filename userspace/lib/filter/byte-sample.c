// SPDX-License-Identifier: MIT
#include "byte-sample.h"

#include "core/bytes/probe.h"

/* A cut that fewer than one range in this many could ask is not worth its entries. */
#define RARE 200

#define NR_FIXED (GF_MAX_KEY_LENGTH + 1)
#define NR_WIDTHS (GF_MAX_X_BYTES + 1)
#define NR_DELIMITED (256 * NR_WIDTHS)
/* Of the suggestions, this many are fixed cuts. One is "all", and the rest have delimiters. */
#define MOST_FIXED 5

static int compare_ranges(const void *left, const void *right)
{
	const struct gf_byte_range *a = left, *b = right;
	int order = gf_bytes_compare(a->lo, b->lo);

	if (!order)
		order = gf_bytes_compare(a->hi, b->hi);
	if (!order)
		order = (int)a->upper - (int)b->upper;
	return order;
}

/* For bsearch(), which then finds any key within the range. */
static int compare_to_key(const void *item, const void *element)
{
	const struct gf_byte_range *range = item;
	const struct gf_bytes *key = element;

	if (gf_bytes_compare(*key, range->lo) < 0)
		return 1;
	return -gf_byte_range_ends_before(range, *key);
}

int gf_byte_sample_init(struct gf_byte_sample *sample, const struct gf_bytes *keys, size_t nr_keys,
			const struct gf_byte_range *ranges, size_t count)
{
	struct gf_byte_range *sorted = reallocarray(NULL, count, sizeof(*ranges));
	struct gf_byte_range_list *half = NULL;

	*sample = (struct gf_byte_sample){
		.choosing.ranges = sorted,
		.held_out.ranges = reallocarray(NULL, count, sizeof(*ranges)),
	};
	if (!sorted || !sample->held_out.ranges)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		int err = gf_byte_range_check(&ranges[i]);

		if (err)
			return err;
		sorted[i] = ranges[i];
	}
	qsort(sorted, count, sizeof(*sorted), compare_ranges);

	/* The halves take turns. Copies of a range stay together, or it would not be held out. */
	for (size_t i = 0; i < count; i++) {
		const struct gf_byte_range range = sorted[i];

		if (compare_to_key(&range, &keys[0]) < 0 ||
		    compare_to_key(&range, &keys[nr_keys - 1]) > 0 ||
		    gf_byte_range_is_empty(&range)) {
			sample->nr_outside++;
		} else if (bsearch(&range, keys, nr_keys, sizeof(*keys), compare_to_key)) {
			sample->nr_occupied++;
		} else {
			if (!half || compare_ranges(&range, &half->ranges[half->count - 1]))
				half = half == &sample->choosing ? &sample->held_out :
								   &sample->choosing;
			half->ranges[half->count++] = range;
		}
	}
	return 0;
}

void gf_byte_sample_free(struct gf_byte_sample *sample)
{
	free(sample->choosing.ranges);
	free(sample->held_out.ranges);
}

/* How many ranges could ask each cut. */
struct votes {
	size_t fixed[NR_FIXED];
	size_t delimited[NR_DELIMITED];
};

/* Not by the locale: all but ASCII letters and digits, and the bytes of longer UTF-8 letters. */
static bool could_delimit(u8 byte)
{
	const bool letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';

	return byte == 0xff || (byte < 0x80 && !letter && (byte < '0' || byte > '9'));
}

static void vote_delimiter(struct votes *votes, struct gf_bytes lo, size_t stem, size_t width)
{
	if (stem)
		votes->delimited[lo.data[stem - 1] * NR_WIDTHS + width]++;
}

/*
 * A cut serves a range well if it ends where the shared bytes do. If lo goes on past
 * those, the rest may be a number: then it serves best if it ends with lo. Failing that,
 * the last field that is shared whole may still be absent.
 */
static void vote(struct votes *votes, const struct gf_byte_range *range)
{
	const struct gf_bytes lo = range->lo;
	struct gf_question question;
	size_t shared;

	gf_question_init(&question, range);
	shared = question.shared;
	if (question.one_key)
		return;
	votes->fixed[shared]++;
	if (lo.length > shared && lo.length - shared <= GF_MAX_X_BYTES) {
		votes->fixed[lo.length]++;
		for (size_t width = lo.length - shared; width <= GF_MAX_X_BYTES; width++)
			if (width < lo.length && !(width & (width - 1)))
				vote_delimiter(votes, lo, lo.length - width, width);
	}
	while (shared && !could_delimit(lo.data[shared - 1]))
		shared--;
	vote_delimiter(votes, lo, shared, 0);
}

/* Takes the index with most votes out of @votes, or gives -1 if it has fewer than @least. */
static int take_most(size_t *votes, int count, size_t least)
{
	int best = 0;

	for (int i = 1; i < count; i++)
		if (votes[i] > votes[best])
			best = i;
	if (votes[best] < least)
		return -1;
	votes[best] = 0;
	return best;
}

int gf_byte_sample_suggest(const struct gf_byte_sample *sample, struct gf_cut *cuts)
{
	const size_t least = sample->choosing.count / RARE + 1;
	struct votes *votes = calloc(1, sizeof(*votes));
	int count = 0, best;

	if (!votes)
		return -ENOMEM;
	for (size_t i = 0; i < sample->choosing.count; i++)
		vote(votes, &sample->choosing.ranges[i]);
	votes->fixed[0] = 0;

	while (count < GF_MAX_SUGGESTED - MOST_FIXED - 1 &&
	       (best = take_most(votes->delimited, NR_DELIMITED, least)) >= 0)
		cuts[count++] = (struct gf_cut){ GF_CUT_DELIMITER, best / NR_WIDTHS,
						 best % NR_WIDTHS };
	for (int i = 0; i < MOST_FIXED && (best = take_most(votes->fixed, NR_FIXED, least)) >= 0;
	     i++)
		cuts[count++] = (struct gf_cut){ GF_CUT_FIXED, 0, best };
	cuts[count++] = (struct gf_cut){ GF_CUT_ALL, 0, 0 };
	free(votes);
	return count;
}
