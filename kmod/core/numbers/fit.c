// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Builds the table of a fitted filter. fit-split.c divides the keys into stretches of even
 * density, and each stretch becomes a segment. Its slope is chosen so that every segment has
 * about the same number of units for each of its keys. The codes are then evenly dense, which
 * suits the code set, and a range is as likely to touch a key's unit anywhere.
 *
 * That number is the one thing left to choose: more units rule out more ranges, and take more
 * bits. It is kept as the "fineness", which is GF_SCALE_STEPS * log2(units for each key), so
 * that subtracting it from a scale divides the blocks to a unit by that number. A search finds
 * the greatest fineness at which the image fits the budget.
 */
#include "fit.h"

#include "core/codes/encode.h"

/* At this fineness each segment has a single unit, even if it has GRAFITE_MAX_KEYS keys. */
#define COARSEST (-33 * GF_SCALE_STEPS)
/* At this one every scale is 0, so that each block is a unit of its own. */
#define LOSSLESS (128 * GF_SCALE_STEPS)
/* gf_scale_down() needs GF_LATE_HALVINGS more bits than a unit has, and has only 64. */
#define MAX_UNIT_BITS 56

/* A search stops once it wastes under 2^-CLOSE_BITS bits per key, which is 1% of the rate. */
#define CLOSE_BITS 6
/* It predicts the fineness from the last size this many times, and then it bisects. */
#define AIMED_TRIES 5

struct fitter {
	struct gf_fit *fit;
	struct gf_split split;
	s32 *scales; /* of the stretches, at a fineness of 0 */
	unsigned int start_size;
	u64 budget; /* for the table and the code set */
	s32 finest; /* nothing changes past this fineness, or the units get too many */
};

static unsigned int bytes_for(unsigned int bits)
{
	return (bits + 7) / 8;
}

static u32 scale_at(const struct fitter *fitter, u32 index, s32 fineness)
{
	return min(max(fitter->scales[index] - fineness, 0), GF_MAX_SCALE);
}

/* The unit of a stretch's last key, counted from that of its first. */
static u64 last_unit(const struct fitter *fitter, u32 index, s32 fineness)
{
	return gf_scale_down(gf_stretch_span(&fitter->split, index),
			     scale_at(fitter, index, fineness));
}

/* Gives -ERANGE if the units of all segments do not fit in 64 bits. */
static int count_units(const struct fitter *fitter, s32 fineness, u64 *nr_units)
{
	*nr_units = 0;
	for (u32 i = 0; i < fitter->split.count; i++) {
		const u64 last = last_unit(fitter, i, fineness);

		if (last >= U64_MAX - *nr_units)
			return -ERANGE;
		*nr_units += last + 1;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/*
 * A field has only as many bytes as it needs, but is written as a whole word. The next field
 * overwrites the bytes that were too many, and the trailer leaves room for those of the last.
 */
static int write_table(struct fitter *fitter, s32 fineness)
{
	const struct gf_split *split = &fitter->split;
	struct gf_disk_segments *disk = (struct gf_disk_segments *)fitter->fit->table;
	u8 *out = (u8 *)(disk + 1);
	u64 nr_units, base = 0;
	int err = count_units(fitter, fineness, &nr_units);

	if (err)
		return err;
	*disk = (struct gf_disk_segments){
		.count = cpu_to_le32(split->count),
		.tail = split->grid.tail,
		.base_size = bytes_for(fls64(nr_units)),
		.start_size = fitter->start_size,
	};
	for (u32 i = 0; i < split->count; i++) {
		const struct gf_u128 start = gf_split_position(split, split->stretches[i].first);

		put_unaligned_le64(base, out);
		out += disk->base_size;
		put_unaligned_le16(scale_at(fitter, i, fineness), out);
		out += sizeof(__le16);
		put_unaligned_le64(start.low, out);
		put_unaligned_le64(start.high, out + sizeof(__le64));
		out += disk->start_size;
		base += last_unit(fitter, i, fineness) + 1;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	memset(out, 0, GF_SEGMENTS_TRAILER);
	put_unaligned_le64(nr_units, out);
	fitter->fit->table_size = out + GF_SEGMENTS_TRAILER - fitter->fit->table;
	return 0;
}

static int make_codes(struct fitter *fitter, s32 fineness)
{
	int err = write_table(fitter, fineness);

	if (err)
		return err;
	return gf_fit_codes(fitter->fit, &fitter->split);
}

/* A way to tell the bytes of the table and the code set at a fineness. */
typedef int measure_fn(struct fitter *fitter, s32 fineness, u64 *size);

/* This is quick, since it makes no codes. It errs high if keys share a code or cluster. */
static int estimate_size(struct fitter *fitter, s32 fineness, u64 *size)
{
	u64 nr_units;
	int err = count_units(fitter, fineness, &nr_units);

	*size = gf_segments_size(fitter->split.count, bytes_for(fls64(nr_units)),
				 fitter->start_size) +
		gf_codes_flat_size(fitter->fit->shape->nr_keys,
				   nr_units << fitter->split.grid.tail);
	return err;
}

/* This makes the table and the codes, so the last call leaves those that the image gets. */
static int real_size(struct fitter *fitter, s32 fineness, u64 *size)
{
	struct gf_fit *fit = fitter->fit;
	struct gf_codes_plan plan;
	int err = make_codes(fitter, fineness);

	if (!err)
		err = gf_codes_plan(&plan, fit->codes, fit->nr_codes);
	if (err)
		return err;
	*size = fit->table_size + plan.size;
	gf_codes_plan_free(&plan);
	return 0;
}

/*
 * Moves *@fineness, which starts as a guess, to about the greatest that fits. The last call of
 * @measure is for the result. If nothing fits, it is for COARSEST, and this gives -ERANGE.
 */
static int search(struct fitter *fitter, measure_fn *measure, s32 *fineness)
{
	const u64 nr_keys = fitter->fit->shape->nr_keys;
	const s64 close = nr_keys >> (3 + CLOSE_BITS);
	s32 fits = COARSEST - 1, too_fine = fitter->finest + 1, at = *fineness;
	u64 size;

	for (unsigned int tries = 0; too_fine - fits > 1; tries++) {
		s64 spare, step;
		int err;

		*fineness = min(max(at, fits + 1), too_fine - 1);
		err = measure(fitter, *fineness, &size);
		if (err)
			return err;
		spare = (s64)(fitter->budget - size);
		if (spare >= 0 && spare <= close)
			return 0;
		if (spare >= 0)
			fits = *fineness;
		else
			too_fine = *fineness;

		/*
		 * Twice the units usually take one more bit per key. If that fails, step further.
		 */
		step = div64_s64((spare - close / 2) * 8 * GF_SCALE_STEPS, nr_keys);
		if (tries > 1 && tries < AIMED_TRIES)
			step *= 1 << (tries - 1);
		at = *fineness + clamp_t(s64, step, -LOSSLESS, LOSSLESS);
		if (tries >= AIMED_TRIES)
			at = fits + (too_fine - fits) / 2;
	}
	if (fits < COARSEST)
		return -ERANGE;
	if (*fineness == fits)
		return 0;
	*fineness = fits;
	return measure(fitter, fits, &size);
}

static int make_finest(struct fitter *fitter)
{
	s32 fineness = 0;
	int err = search(fitter, estimate_size, &fineness);

	if (err && err != -ERANGE)
		return err;
	return search(fitter, real_size, &fineness);
}

static void fitter_init(struct fitter *fitter, struct gf_fit *fit, unsigned int tail)
{
	*fitter = (struct fitter){
		.fit = fit,
		.split = { .keys = fit->keys, .grid = gf_grid_of(fit->shape, tail) },
	};
	fitter->start_size =
		bytes_for(gf_u128_bits(gf_position(&fitter->split.grid, fit->shape->bounds.hi)));
}

static void fitter_free(struct fitter *fitter)
{
	gf_free(fitter->split.stretches);
	gf_free(fitter->scales);
}

/* The bits of a segment's record. The size of a base is not known yet, and is usually 4. */
static u32 segment_price(const struct fitter *fitter)
{
	return 8 * (sizeof(u32) + sizeof(__le16) + fitter->start_size);
}

/*
 * Ranges that follow the keys want equally many units for each key, and ranges that fall
 * anywhere want equally wide units. So a stretch that is sparser than the mean gets units
 * halfway between the two. Its keys are few, and this adds at most a quarter to the units.
 */
static int choose_scales(struct fitter *fitter)
{
	const struct gf_split *split = &fitter->split;
	struct gf_u128 covered = gf_u128(0);
	s32 mean;

	for (u32 i = 0; i < split->count; i++) {
		const struct gf_u128 span = gf_stretch_span(split, i);

		fitter->scales[i] = gf_even_scale(span, split->stretches[i].nr_keys);
		covered = gf_u128_sum(covered, gf_u128_add(span, i > 0));
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	mean = gf_even_scale(covered, fitter->fit->shape->nr_keys);

	fitter->finest = COARSEST;
	for (u32 i = 0; i < split->count; i++) {
		if (fitter->scales[i] > mean)
			fitter->scales[i] -= (fitter->scales[i] - mean) / 2;
		fitter->finest = max(fitter->finest, fitter->scales[i]);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/* Makes room for a segment for each stretch, and chooses their scales. */
static int adopt_stretches(struct fitter *fitter)
{
	const u32 count = fitter->split.count;
	struct gf_fit *fit = fitter->fit;

	gf_free(fit->table);
	gf_free(fitter->scales);
	fit->table = gf_alloc(gf_segments_size(count, sizeof(u64), fitter->start_size));
	fitter->scales = gf_alloc((u64)count * sizeof(*fitter->scales));
	if (!fit->table || !fitter->scales)
		return -ENOMEM;
	return choose_scales(fitter);
}

/*
 * Each key needs its tail and two high bits in any case. The table may take half of the bits
 * that are left after those, or a sixteenth of the @budget if that is more.
 */
static u64 most_segments(const struct fitter *fitter, u64 budget)
{
	const u64 needed = fitter->fit->shape->nr_keys * (fitter->split.grid.tail + 2);
	u64 bits = 8 * budget / 16;

	if (8 * budget > needed)
		bits = max(bits, (8 * budget - needed) / 2);
	return max(div64_u64(bits, segment_price(fitter)), 1ULL);
}

int gf_fit_to_budget(struct gf_fit *fit, unsigned int tail, u64 budget, u64 overhead)
{
	const int unit_bits = min(MAX_UNIT_BITS, 63 - (int)tail);
	const u64 left = budget - min(budget, overhead);
	struct fitter fitter;
	int err;

	fitter_init(&fitter, fit, tail);
	err = gf_split_by_density(&fitter.split, segment_price(&fitter),
				  most_segments(&fitter, left));
	if (!err)
		err = adopt_stretches(&fitter);
	if (err)
		goto out;

	/* One bit is kept spare, since sparse stretches and rounded scales add some units. */
	fitter.finest = min(fitter.finest,
			    (unit_bits - 1 - fls64(fit->shape->nr_keys)) * GF_SCALE_STEPS);
	fitter.budget = left;
	err = make_finest(&fitter);
	/* A few keys cannot pay for the headers. They get the budget for their codes alone. */
	if (err == -ERANGE) {
		fitter.budget = budget + gf_segments_size(1, sizeof(u64), fitter.start_size) +
				gf_codes_flat_size(1, 0);
		err = make_finest(&fitter);
	}
	/* If even that is too little, the coarsest filter is still a right one. */
	if (err == -ERANGE)
		err = 0;
out:
	fitter_free(&fitter);
	return err;
}

static int make_lossless(struct fitter *fitter)
{
	int err = adopt_stretches(fitter);

	return err ? err : make_codes(fitter, LOSSLESS);
}

int gf_fit_exactly(struct gf_fit *fit)
{
	struct fitter fitter;
	int err;

	fitter_init(&fitter, fit, 0);
	err = gf_split_by_density(&fitter.split, segment_price(&fitter), U64_MAX);
	if (!err)
		err = make_lossless(&fitter);
	/* Keys that span more than 64 bits of units must have their wide gaps taken out. */
	if (err == -ERANGE) {
		err = gf_split_at_gaps(&fitter.split, div64_u64(BIT_ULL(63), fit->shape->nr_keys));
		if (!err)
			err = make_lossless(&fitter);
	}
	fitter_free(&fitter);
	return err;
}
