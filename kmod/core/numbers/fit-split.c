// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Divides keys into stretches of even density.
 *
 * At a given resolution, n keys over s positions take n * log2(s / n) bits, plus a
 * constant for each key. That is a stretch's cost. Two stretches cost less apart than
 * joined if their densities differ, or if there is a gap between them. The keys are first
 * cut into short stretches, at the widest gaps. Then neighbours are joined, the most alike
 * first, for as long as a join costs fewer bits than the segment that it saves.
 */
#include "fit-split.h"

/* Each run of this many keys gets one cut. Fewer keys seldom pay for a segment. */
#define WINDOW 16

/* log2(@blocks / @nr_keys), as a whole part and a @fraction of 2^32. */
struct logarithm {
	s32 whole;
	u32 fraction;
};

/* The log2 of the positions for each key, to @digits binary places, at most 32. */
static struct logarithm log_of_spacing(struct gf_u128 span, u32 nr_keys, unsigned int digits)
{
	struct logarithm log = { 0, 0 };
	unsigned int shift;
	u64 mantissa;

	/* With its last position counted, the span has 62 bits or 63. */
	log.whole = (int)gf_u128_bits(span) - 62;
	if (log.whole > 0)
		mantissa = gf_u128_shr(span, log.whole).low;
	else
		mantissa = (span.low + 1) << -log.whole;
	mantissa = div64_u64(mantissa, nr_keys);
	shift = 64 - fls64(mantissa | 1);
	mantissa <<= shift;
	log.whole += 63 - (int)shift;

	/* Squaring a number from 1 to 2 doubles its logarithm, and so shows the next digit. */
	for (unsigned int i = 0; i < digits; i++) {
		u32 digit;

		mantissa = mul_u64_u64_shr(mantissa, mantissa, 64);
		digit = mantissa >> 63;
		mantissa <<= !digit;
		log.fraction |= digit << (31 - i);
	}
	return log;
}

s32 gf_even_scale(struct gf_u128 span, u32 nr_keys)
{
	const struct logarithm log = log_of_spacing(span, nr_keys, GF_SCALE_BITS);

	return log.whole * GF_SCALE_STEPS + (s32)(log.fraction >> (32 - GF_SCALE_BITS));
}

/* The cost of the keys from index @first to before @end, right to a bit or two. */
static s64 cost_of(const struct gf_split *split, u32 first, u32 end, u32 nr_keys)
{
	const struct gf_u128 span = gf_u128_sub(gf_split_position(split, end - 1),
						gf_split_position(split, first));
	const struct logarithm log = log_of_spacing(span, nr_keys, fls64(nr_keys));

	return (s64)log.whole * nr_keys + (s64)((u64)log.fraction * nr_keys >> 32);
}

/* While keys are being cut, a stretch's nr_keys holds the distinct keys before it. */
static void add_cut(struct gf_split *split, u32 first, u32 keys_before)
{
	split->stretches[split->count++] = (struct gf_stretch){ first, keys_before, 0 };
}

static int close_cuts(struct gf_split *split, u32 nr_keys)
{
	struct gf_stretch *stretch = split->stretches;

	stretch[split->count] = (struct gf_stretch){ split->keys.count, nr_keys, 0 };
	for (u32 i = 0; i < split->count; i++, stretch++) {
		stretch->nr_keys = stretch[1].nr_keys - stretch->nr_keys;
		stretch->cost = cost_of(split, stretch->first, stretch[1].first, stretch->nr_keys);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/* Cuts at the widest gap among each @window distinct keys, if that is wider than @widest. */
static __always_inline int cut_as(struct gf_split *split, u32 window, u64 widest, bool grouped)
{
	const struct gf_keys keys = { split->keys.words, split->keys.count, grouped };
	struct grafite_key last = gf_keys_at(&keys, 0);
	struct gf_grid grid = split->grid;
	u32 nr_keys = 1;

	/* With this known, the compiler drops the high words. */
	if (!grouped)
		grid.first_group = 0;
	add_cut(split, 0, 0);
	for (u32 i = 1; i < keys.count;) {
		const u32 end = nr_keys + window;
		struct gf_u128 best = gf_u128(widest);
		u64 cut = 0;

		for (; i < keys.count && nr_keys < end; i++) {
			const struct grafite_key key = gf_keys_at(&keys, i);
			const struct gf_u128 gap = gf_u128_sub(gf_position(&grid, key),
							       gf_position(&grid, last));
			/* All ones if so. A branch here would often be mispredicted. */
			const u64 wider = -(u64)gf_u128_less(best, gap);

			best.low ^= (best.low ^ gap.low) & wider;
			best.high ^= (best.high ^ gap.high) & wider;
			cut ^= (cut ^ ((u64)nr_keys << 32 | i)) & wider;
			nr_keys += !gf_key_equal(key, last);
			last = key;
			if (gf_interrupted_at(i))
				return -EINTR;
		}
		if (cut)
			add_cut(split, (u32)cut, cut >> 32);
	}
	return close_cuts(split, nr_keys);
}

static int cut(struct gf_split *split, u32 window, u64 widest)
{
	gf_free(split->stretches);
	split->count = 0;
	split->stretches =
		gf_alloc((split->keys.count / window + 3ULL) * sizeof(*split->stretches));
	if (!split->stretches)
		return -ENOMEM;
	if (split->keys.grouped)
		return cut_as(split, window, widest, true);
	return cut_as(split, window, widest, false);
}

/*
 * Joins each pair of neighbours for which that costs at most @limit bits. A stretch joins
 * only once in a pass: a long one would swallow short ones of nearly any density, one by
 * one, and never notice that it had drifted.
 */
static int join_pairs(struct gf_split *split, s64 limit)
{
	struct gf_stretch *stretches = split->stretches;
	u32 kept = 0;

	for (u32 i = 0; i < split->count; i++) {
		struct gf_stretch stretch = stretches[i];

		if (i + 1 < split->count) {
			const struct gf_stretch *next = &stretches[i + 1];
			const u32 nr_keys = stretch.nr_keys + next->nr_keys;
			const s64 cost = cost_of(split, stretch.first, next[1].first, nr_keys);

			if (cost - stretch.cost - next->cost <= limit) {
				stretch.nr_keys = nr_keys;
				stretch.cost = cost;
				i++;
			}
		}
		stretches[kept] = stretch;
		if (gf_interrupted_at(kept++))
			return -EINTR;
	}
	stretches[kept] = stretches[split->count];
	split->count = kept;
	return 0;
}

/* Joins until no pair is within @limit, or until a pass removes at most 2^-@patience of all. */
static int join_within(struct gf_split *split, s64 limit, unsigned int patience)
{
	u32 before;
	int err;

	do {
		before = split->count;
		err = join_pairs(split, limit);
	} while (!err && before - split->count > before >> patience);
	return err;
}

int gf_split_by_density(struct gf_split *split, u32 price, u64 most)
{
	int err = cut(split, WINDOW, 0);

	/* The cheap joins only need to go first, so their passes can stop early. */
	for (u32 limit = price / 4; !err && limit < price; limit += price / 4)
		err = join_within(split, limit, 2);
	if (!err)
		err = join_within(split, price, 8);
	for (s64 limit = price; !err && split->count > most; limit += limit / 2)
		err = join_within(split, limit, 2);
	return err;
}

int gf_split_at_gaps(struct gf_split *split, u64 widest)
{
	return cut(split, 1, widest);
}
