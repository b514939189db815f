// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "fit-codes.h"

#include "core/keys/hash.h"

/* The codes of a unit with up to this many are sorted by insertion. */
#define FEW_CODES 32

/* Reads the units back from the table, so that the builder and a probe cannot disagree. */
static __always_inline int list_codes_as(struct gf_fit *fit, const struct gf_split *split,
					 const struct gf_hash *tail_hash, bool grouped)
{
	const struct gf_keys keys = { fit->keys.words, fit->keys.count, grouped };
	const struct gf_hash hash = *tail_hash;
	struct gf_grid grid = split->grid;
	struct gf_segments segments;
	u64 *codes = fit->codes, last = U64_MAX;
	size_t count = 0;

	/* With this known, the compiler drops the high words. */
	if (!grouped)
		grid.first_group = 0;
	gf_segments_open(&segments, fit->table, fit->shape);
	for (u32 index = 0, i = 0; index < segments.count; index++) {
		struct gf_segment segment = gf_segment_get(&segments, index);
		const u32 end = split->stretches[index + 1].first;

		if (!grouped)
			segment.start.high = 0;
		for (; i < end; i++) {
			const struct grafite_key key = gf_keys_at(&keys, i);
			u64 code = gf_segment_unit(&segment, gf_position(&grid, key));

			if (grid.tail)
				code = code << grid.tail | gf_hash_tail(&hash, key.group, key.key);
			codes[count] = code;
			count += code != last;
			last = code;
			if (gf_interrupted_at(i))
				return -EINTR;
		}
	}
	fit->nr_codes = count;
	return 0;
}

static __always_inline int list_codes(struct gf_fit *fit, const struct gf_split *split,
				      const struct gf_hash *hash)
{
	if (fit->keys.grouped)
		return list_codes_as(fit, split, hash, true);
	return list_codes_as(fit, split, hash, false);
}

static GF_TARGET_BMI2 int list_codes_bmi2(struct gf_fit *fit, const struct gf_split *split,
					  const struct gf_hash *hash)
{
	return list_codes(fit, split, hash);
}

/* Sorts the *@count codes of one unit in place, and drops repeats. */
static int sort_unit(u64 *codes, u32 *count, unsigned int tail)
{
	const u32 all = *count;

	if (all > FEW_CODES)
		return gf_sort_parts(codes, &(struct gf_sort_part){ all, all }, 1, tail, count);
	for (u32 i = 1; i < all; i++)
		for (u32 at = i; at && codes[at] < codes[at - 1]; at--)
			swap(codes[at], codes[at - 1]);
	*count = 1;
	for (u32 i = 1; i < all; i++)
		if (codes[i] != codes[*count - 1])
			codes[(*count)++] = codes[i];
	return 0;
}

/* The codes come in order of their units, and most units have only one. */
static int sort_tails(struct gf_fit *fit, unsigned int tail)
{
	const u32 all = fit->nr_codes;
	const u64 mask = gf_mask(tail);
	u64 *codes = fit->codes;
	u32 kept = 0;

	for (u32 i = 0, turn = 0; i < all; turn++) {
		const u64 first = codes[i++];
		u32 count = 1;

		codes[kept] = first;
		for (; i < all && unlikely((codes[i] ^ first) <= mask); i++) {
			codes[kept + count++] = codes[i];
			if (gf_interrupted_at(count))
				return -EINTR;
		}
		if (unlikely(count > 1)) {
			u32 distinct = count;
			int err = sort_unit(codes + kept, &distinct, tail);

			if (err)
				return err;
			count = distinct;
		}
		kept += count;
		if (gf_interrupted_at(turn))
			return -EINTR;
	}
	fit->nr_codes = kept;
	return 0;
}

int gf_fit_codes(struct gf_fit *fit, const struct gf_split *split)
{
	const unsigned int tail = split->grid.tail;
	struct gf_hash hash;
	int err;

	gf_hash_init_tail(&hash, tail, fit->shape->seed);
	if (gf_cpu_has_fast_bmi2())
		err = list_codes_bmi2(fit, split, &hash);
	else
		err = list_codes(fit, split, &hash);
	if (err || !tail)
		return err;
	return sort_tails(fit, tail);
}
