// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The builder for byte keys: gather the entries, share the bits among them, and hash them. */
#include "build.h"
#include "core/numbers/hashed.h"
#include "core/image/image.h"

/* What a bucket takes, in 256ths of a bit: its share of a chunk's marks and directory. */
#define BUCKET_COST (256 * (GF_MARKS + 16) / GF_BUCKETS + 1)

/*
 * The most codes that the bits pay for, or 0 if an entry would get too few bits. With one
 * entry for each key this is gf_hash_universe(). With more, the code set's index grows too,
 * and that comes out of the bits, so that the size of the image stays as it was.
 */
static u64 universe_for(const struct gf_shape *shape)
{
	const u64 bits = gf_budget_bits(shape->nr_keys, shape->bits, shape->millibits);
	const u64 budget = 256 * (bits - shape->nr_keys) + shape->nr_keys * BUCKET_COST;
	u64 best = 0;

	if (bits < shape->nr_units * GF_MIN_BITS)
		return 0;
	for (unsigned int low_bits = 0; low_bits <= GF_MAX_LOW_BITS; low_bits++) {
		const u64 for_codes = shape->nr_units * 256 * (low_bits + 1);
		u64 buckets;

		if (for_codes >= budget)
			break;
		buckets = div64_u64(budget - for_codes, BUCKET_COST);
		if (buckets > GF_MAX_UNIVERSE >> low_bits)
			return GF_MAX_UNIVERSE;
		best = max(best, buckets << low_bits);
	}
	return best;
}

/* Sets the shape's bits if a rate decides on them. Returns the universe, or 0. */
static u64 choose_universe(struct gf_shape *shape, const struct gf_options *options)
{
	if (!options->rate)
		return universe_for(shape);
	for (shape->bits = GF_MIN_BITS; shape->bits <= GF_MAX_BITS; shape->bits++) {
		const u64 universe = universe_for(shape);

		if (gf_hash_meets_rate(shape->nr_units, universe, options->range, options->rate))
			return universe;
	}
	return 0;
}

/* Makes @codes, which the caller frees, and their @plan. */
static int plan_codes(struct gf_entries *entries, const struct gf_shape *shape, u64 universe,
		      u64 **codes, struct gf_codes_plan *plan)
{
	struct gf_hash hash;
	struct gf_keys all;
	u32 nr_codes;
	int err = gf_entries_join(entries, &all);

	if (err)
		return err;
	*codes = gf_alloc((all.count + GF_SPARE_CODES) * sizeof(**codes));
	if (!*codes)
		return -ENOMEM;

	gf_hash_init(&hash, shape->nr_units, universe, shape->seed);
	err = gf_list_hashed(&hash, shape, &all, *codes, &nr_codes);
	if (err)
		return err;
	return gf_codes_plan(plan, *codes, nr_codes);
}

static struct gf_shape shape_of(const struct gf_byte_part *part)
{
	return (struct gf_shape){
		.bounds = { gf_bytes_head(part->first), gf_bytes_head(part->last) },
		.greatest = U64_MAX,
		.spacing = 1,
		.resolution = 1,
		.types.key = GF_KEY_BYTES,
		.bits = GF_DEFAULT_BITS,
	};
}

bool gf_byte_options_valid(const struct gf_options *options)
{
	return gf_options_valid(options) && !options->bucketing && !options->fit &&
	       !options->exact && options->resolution <= 1 &&
	       options->types.group == GF_GROUP_NONE && !options->run.fences;
}

int gf_build_from_entries(struct gf_filter *filter, struct gf_entries *entries,
			  const struct gf_separators *separators, const struct gf_options *options)
{
	struct gf_byte_part part = { entries->first, entries->last, &entries->cuts, 0 };
	struct gf_codes_plan plan = { .nodes = NULL };
	struct gf_shape shape = shape_of(&part);
	const struct gf_contents contents = {
		.shape = &shape,
		.plan = &plan,
		.run.data = options->run.data,
		.note = options->note,
		.bytes = &part,
		.separators = separators,
	};
	u64 *codes = NULL;
	int err = gf_entries_count(entries);

	if (err)
		return err;
	if (entries->nr_entries > GF_MAX_KEYS)
		return -E2BIG;
	shape.nr_keys = entries->nr_keys;
	shape.nr_units = entries->nr_entries;
	shape.seed = options->seed;
	shape.hashed = true;
	shape.millibits = options->millibits;
	if (options->bits)
		shape.bits = options->bits;

	if (shape.nr_keys) {
		part.universe = choose_universe(&shape, options);
		if (!part.universe)
			return -ERANGE;
		err = plan_codes(entries, &shape, part.universe, &codes, &plan);
	}
	if (!err)
		err = gf_image_create(filter, &contents);
	gf_codes_plan_free(&plan);
	gf_free(codes);
	return err;
}

/* Fences that miss some of the keys would make hits that miss their rows. */
static int separate(struct gf_separators *separators, const struct gf_run *run,
		    const struct gf_entries *entries)
{
	const struct gf_byte_fence *fences = run->byte_fences;
	struct gf_bytes before = entries->first;

	if (!run->nr_fences)
		return 0;
	if (!fences)
		return -EINVAL;
	for (u32 i = 0; i < run->nr_fences; i++) {
		int err;

		if (max(fences[i].first.length, fences[i].last.length) > GF_MAX_KEY_LENGTH)
			return -E2BIG;
		if (gf_bytes_compare(before, fences[i].first) > 0 ||
		    gf_bytes_compare(fences[i].first, fences[i].last) > 0)
			return -EINVAL;
		err = gf_separators_add(separators, before, fences[i].first, fences[i].offset);
		if (err)
			return err;
		before = fences[i].last;
		if (!(i & 0xff) && gf_interrupted())
			return -EINTR;
	}
	if (gf_bytes_compare(fences[0].first, entries->first) ||
	    gf_bytes_compare(before, entries->last))
		return -EINVAL;
	return 0;
}

int gf_build_bytes(struct gf_filter *filter, const struct gf_bytes *keys, size_t count,
		   const struct gf_options *options)
{
	struct gf_separators separators = { .count = 0 };
	struct gf_entries entries;
	int err;

	if (!gf_byte_options_valid(options))
		return -EINVAL;
	err = gf_entries_init(&entries, options->cuts, options->nr_cuts, options->seed);
	if (!err)
		err = gf_entries_add(&entries, keys, count);
	if (!err)
		err = separate(&separators, &options->run, &entries);
	if (!err)
		err = gf_build_from_entries(filter, &entries, &separators, options);
	gf_separators_free(&separators);
	gf_entries_free(&entries);
	return err;
}

int gf_build_unfiltered(struct gf_filter *filter, struct gf_bytes first, struct gf_bytes last)
{
	const struct gf_cuts none = { .count = 0 };
	const struct gf_byte_part part = { first, last, &none, 0 };
	struct gf_shape shape;

	if (max(first.length, last.length) > GF_MAX_KEY_LENGTH)
		return -E2BIG;
	shape = shape_of(&part);
	return gf_image_create(filter, &(struct gf_contents){ .shape = &shape, .bytes = &part });
}
