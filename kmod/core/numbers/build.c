// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The builder: survey the keys, choose a mode, make sorted codes, write the image. */
#include "build.h"
#include "fit.h"
#include "hashed.h"
#include "core/image/image.h"

#define ONE_SECOND 1000000000

struct builder {
	struct gf_shape shape;
	struct gf_keys keys; /* sorted, once surveyed */
	u64 *copy; /* of the keys, if they had to be sorted */
	u64 *codes;
	u32 nr_codes;
	struct gf_fit fit;
};

/* Finds the bounds, spacing and distinct keys, or gives -EAGAIN if they are unsorted. */
static __always_inline int survey_as(struct builder *builder, bool want_spacing, bool grouped)
{
	const struct gf_keys keys = { builder->keys.words, builder->keys.count, grouped };
	const struct grafite_key first = gf_keys_at(&keys, 0);
	u64 least = first.key, greatest = first.key, spacing = !want_spacing, distinct = 1;
	struct grafite_key last = first;

	for (u32 i = 1; i < keys.count; i++) {
		const struct grafite_key key = gf_keys_at(&keys, i);

		if (gf_key_less(key, last))
			return -EAGAIN;
		if (unlikely(spacing != 1))
			spacing = gf_gcd(gf_key_distance(key.key, last.key), spacing);
		distinct += !gf_key_equal(key, last);
		if (grouped) {
			least = min(least, key.key);
			greatest = max(greatest, key.key);
		}
		last = key;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	builder->shape.bounds = (struct grafite_range){ first, last };
	builder->shape.least = least;
	builder->shape.greatest = max(greatest, last.key);
	gf_shape_set_units(&builder->shape, max(spacing, 1ULL), builder->shape.resolution);
	builder->shape.nr_keys = distinct;
	builder->shape.nr_units = distinct;
	return 0;
}

static int survey(struct builder *builder, bool want_spacing)
{
	if (builder->keys.grouped)
		return survey_as(builder, want_spacing, true);
	return survey_as(builder, want_spacing, false);
}

static int sort_and_survey(struct builder *builder, bool want_spacing)
{
	const int err = gf_sort_keys(&builder->keys, &builder->copy);

	if (err)
		return err;
	builder->keys.words = builder->copy;
	return survey(builder, want_spacing);
}

/* What survey() would find if no key repeats, but from keys in any order. */
static __always_inline int guess_shape(struct gf_shape *shape, const struct gf_keys *all,
				       bool want_spacing, bool grouped)
{
	const struct gf_keys keys = { all->words, all->count, grouped };
	const struct grafite_key some = gf_keys_at(&keys, 0);
	u64 least = some.key, greatest = some.key, spacing = !want_spacing;
	struct grafite_range bounds = { some, some };

	for (u32 i = 1; i < keys.count; i++) {
		const struct grafite_key key = gf_keys_at(&keys, i);

		if (unlikely(spacing != 1))
			spacing = gf_gcd(gf_key_distance(key.key, some.key), spacing);
		least = min(least, key.key);
		greatest = max(greatest, key.key);
		if (grouped && gf_key_less(key, bounds.lo))
			bounds.lo = key;
		if (grouped && gf_key_less(bounds.hi, key))
			bounds.hi = key;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	if (!grouped)
		bounds = (struct grafite_range){ { 0, least }, { 0, greatest } };
	shape->bounds = bounds;
	shape->least = least;
	shape->greatest = greatest;
	gf_shape_set_units(shape, max(spacing, 1ULL), 1);
	shape->nr_keys = keys.count;
	shape->nr_units = keys.count;
	return 0;
}

/* Counts the distinct units and lists them, which makes them the identity's codes. */
static int list_units(struct builder *builder)
{
	const struct gf_shape shape = builder->shape;
	const struct gf_keys keys = builder->keys;
	struct grafite_key last = gf_keys_at(&keys, 0);
	u64 *codes = builder->codes;
	u32 count = 1;

	last.key = gf_unit(&shape, last.key);
	codes[0] = last.key;
	for (u32 i = 1; i < keys.count; i++) {
		struct grafite_key unit = gf_keys_at(&keys, i);

		unit.key = gf_unit(&shape, unit.key);
		codes[count] = unit.key;
		count += !gf_key_equal(unit, last);
		last = unit;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	builder->nr_codes = count;
	builder->shape.nr_units = count;
	return 0;
}

static bool one_group(const struct gf_shape *shape)
{
	return shape->bounds.lo.group == shape->bounds.hi.group;
}

static u64 budget_bits(const struct gf_shape *shape)
{
	return gf_budget_bits(shape->nr_keys, shape->bits, shape->millibits);
}

static u64 universe_of(const struct gf_shape *shape)
{
	return gf_hash_universe(shape->nr_units, shape->bits, shape->millibits);
}

static bool identity_fits(const struct gf_shape *shape)
{
	u64 width = gf_unit(shape, shape->greatest) - gf_unit(shape, shape->least);

	return one_group(shape) && gf_codes_flat_bits(shape->nr_units, width) <= budget_bits(shape);
}

static bool hash_meets_rate(const struct gf_shape *shape, const struct gf_options *options)
{
	return gf_hash_meets_rate(shape->nr_units, universe_of(shape),
				  gf_units_in(shape, options->range), options->rate);
}

static int choose_mode(struct gf_shape *shape, const struct gf_options *options)
{
	if (options->rate)
		shape->bits = GRAFITE_MIN_BITS;
	for (; shape->bits <= GRAFITE_MAX_BITS; shape->bits++) {
		shape->hashed = gf_wants(options, HASH) || !identity_fits(shape);
		if (!options->rate || !shape->hashed || hash_meets_rate(shape, options))
			return 0;
	}
	return -ERANGE;
}

/* Times are asked by windows, so a hash that cannot guard a second at 1% would save nothing. */
static bool times_need_fit(const struct gf_shape *shape, const struct gf_options *options)
{
	return shape->types.key == GRAFITE_KEY_TIME && !gf_wants(options, HASH) && !options->rate &&
	       shape->resolution == 1 && !identity_fits(shape) &&
	       !gf_hash_meets_rate(shape->nr_units, universe_of(shape),
				   gf_units_in(shape, ONE_SECOND), U64_MAX / 100);
}

/* Lists the units at @resolution. Returns 1 if their image fits the bits, 0 if not. */
static int try_resolution(struct builder *builder, u64 resolution)
{
	struct gf_shape *shape = &builder->shape;
	struct gf_codes_plan plan;
	int err;

	gf_shape_set_units(shape, resolution > 1 ? 1 : shape->spacing, resolution);
	err = list_units(builder);
	if (!err)
		err = gf_codes_plan(&plan, builder->codes, builder->nr_codes);
	if (err)
		return err;
	gf_codes_plan_free(&plan);
	return 8 * (gf_image_overhead(shape) + plan.size) <= budget_bits(shape);
}

/* Bisects down to a resolution that fits, where one less does not. */
static int choose_resolution(struct builder *builder)
{
	u64 too_fine = 1, enough = U64_MAX;
	int fits;

	if (!one_group(&builder->shape))
		return -EINVAL;
	fits = try_resolution(builder, 1);
	if (fits)
		return min(fits, 0);

	while (enough - too_fine > 1) {
		int gap = fls64(enough) - fls64(too_fine);
		u64 middle = too_fine + ((enough - too_fine) >> 1);

		/* While the ends are far apart, halve their ratio instead. */
		if (gap > 1)
			middle = too_fine << (gap / 2);
		fits = try_resolution(builder, middle);
		if (fits < 0)
			return fits;
		if (fits)
			enough = middle;
		else
			too_fine = middle;
	}
	fits = try_resolution(builder, enough);
	if (!fits)
		return -ERANGE;
	return min(fits, 0);
}

static int list_hashed(struct builder *builder)
{
	const struct gf_shape *shape = &builder->shape;
	struct gf_hash hash;

	gf_hash_init(&hash, shape->nr_units, universe_of(shape), shape->seed);
	return gf_list_hashed(&hash, shape, &builder->keys, builder->codes, &builder->nr_codes);
}

/*
 * The hashed mode needs the number of distinct keys, but not their order. Gives -EAGAIN, and
 * leaves the shape alone, if the keys have to be sorted after all.
 */
static int hash_unsorted(struct builder *builder, const struct gf_options *options,
			 bool want_spacing)
{
	struct gf_shape shape = builder->shape;
	struct gf_hash hash;
	u32 nr_codes;
	int err;

	if (gf_wants(options, BUCKETING) || gf_wants(options, FIT) || gf_wants(options, EXACT) ||
	    shape.resolution > 1 || builder->keys.count < 2)
		return -EAGAIN;
	if (builder->keys.grouped)
		err = guess_shape(&shape, &builder->keys, want_spacing, true);
	else
		err = guess_shape(&shape, &builder->keys, want_spacing, false);
	if (err)
		return err;
	if (!gf_types_valid(shape.types, shape.bounds.hi) || choose_mode(&shape, options) ||
	    !shape.hashed || times_need_fit(&shape, options))
		return -EAGAIN;

	gf_hash_init(&hash, shape.nr_units, universe_of(&shape), shape.seed);
	err = gf_list_hashed_if_distinct(&hash, &shape, &builder->keys, builder->codes, &nr_codes);
	if (err)
		return err;
	builder->shape = shape;
	builder->nr_codes = nr_codes;
	return 0;
}

static int make_segments(struct builder *builder, const struct gf_options *options)
{
	struct gf_shape *shape = &builder->shape;
	struct gf_fit *fit = &builder->fit;
	const unsigned int tail = gf_wants(options, TAIL) ? options->tail : shape->bits / 2;
	int err;

	gf_shape_set_units(shape, 1, 1);
	shape->hashed = true;
	*fit = (struct gf_fit){ .shape = shape, .keys = builder->keys, .codes = builder->codes };
	if (gf_wants(options, EXACT))
		err = gf_fit_exactly(fit);
	else
		err = gf_fit_to_budget(fit, tail, budget_bits(shape) / 8,
				       gf_image_overhead(shape) + sizeof(struct gf_disk_section));
	builder->nr_codes = fit->nr_codes;
	shape->nr_units = fit->nr_codes;
	return err;
}

/* The identity is exact and quicker to probe, and it can count in steps of the spacing. */
static int make_fitted(struct builder *builder, const struct gf_options *options)
{
	if (identity_fits(&builder->shape)) {
		const int fits = try_resolution(builder, 1);

		if (fits)
			return min(fits, 0);
	}
	return make_segments(builder, options);
}

static int make_exact(struct builder *builder, const struct gf_options *options)
{
	if (one_group(&builder->shape))
		return list_units(builder);
	return make_segments(builder, options);
}

/* The exact set was given no bits, so its image records those that it took. */
static void record_bits(struct builder *builder, const struct gf_codes_plan *plan)
{
	const u64 nr_keys = builder->shape.nr_keys;
	const u64 bits = div64_u64(8 * (plan->size + builder->fit.table_size) + nr_keys - 1,
				   nr_keys);

	builder->shape.bits = clamp_t(u64, bits, GRAFITE_MIN_BITS, GRAFITE_MAX_BITS);
}

static int make_from_sorted(struct builder *builder, const struct gf_options *options)
{
	struct gf_shape *shape = &builder->shape;
	int err = 0;

	if (!gf_types_valid(shape->types, shape->bounds.hi))
		return -EINVAL;
	if (gf_wants(options, BUCKETING))
		return choose_resolution(builder);
	if (gf_wants(options, FIT))
		return make_fitted(builder, options);
	if (gf_wants(options, EXACT))
		return make_exact(builder, options);
	if (times_need_fit(shape, options))
		return make_segments(builder, options);

	if (shape->resolution > 1)
		err = list_units(builder);
	if (!err)
		err = choose_mode(shape, options);
	if (err)
		return err;
	if (shape->hashed)
		return list_hashed(builder);
	if (builder->nr_codes)
		return 0;
	return list_units(builder);
}

static int allocate_codes(struct builder *builder)
{
	builder->codes = gf_alloc(gf_hashed_room(builder->keys.count) * sizeof(u64));
	if (!builder->codes)
		return -ENOMEM;
	return 0;
}

static int make_from_unsorted(struct builder *builder, const struct gf_options *options,
			      bool want_spacing)
{
	int err = hash_unsorted(builder, options, want_spacing);

	if (err != -EAGAIN)
		return err;
	/* The sort needs two arrays of its own. */
	gf_free(builder->codes);
	builder->codes = NULL;
	err = sort_and_survey(builder, want_spacing);
	if (!err)
		err = allocate_codes(builder);
	if (err)
		return err;
	return make_from_sorted(builder, options);
}

static int make_codes(struct builder *builder, const struct gf_options *options)
{
	const bool want_spacing = builder->shape.resolution == 1 && !gf_wants(options, HASH);
	int err = allocate_codes(builder);

	if (!err)
		err = survey(builder, want_spacing);
	if (err == -EAGAIN)
		return make_from_unsorted(builder, options, want_spacing);
	if (err)
		return err;
	return make_from_sorted(builder, options);
}

static bool tail_valid(const struct gf_options *options)
{
	const unsigned int bits = options->bits ? options->bits : GRAFITE_DEFAULT_BITS;

	if (!gf_wants(options, TAIL))
		return !options->tail;
	/* A code's high part takes two bits. */
	return gf_wants(options, FIT) &&
	       options->tail <= min(bits - 2, (unsigned int)GRAFITE_MAX_TAIL);
}

bool gf_options_valid(const struct gf_options *options)
{
	const bool hash_options = gf_wants(options, HASH) || options->resolution > 1 ||
				  options->rate;

	if ((options->bits || options->millibits) &&
	    !gf_bits_valid(options->bits, options->millibits))
		return false;
	/* Each of these decides on the units in a way of its own. */
	if (hash_options + gf_wants(options, BUCKETING) + gf_wants(options, FIT) +
		    gf_wants(options, EXACT) >
	    1)
		return false;
	if (!tail_valid(options) || (gf_wants(options, EXACT) && options->bits))
		return false;
	if (!options->rate != !options->range || (options->rate && options->bits))
		return false;
	return gf_types_valid(options->types, (struct grafite_key){ 0, 0 });
}

int gf_build(struct gf_filter *filter, const struct gf_keys *keys, const struct gf_options *options)
{
	struct builder builder = {
		.shape.types = options->types,
		.shape.bits = options->bits ? options->bits : GRAFITE_DEFAULT_BITS,
		.shape.millibits = options->millibits,
		.shape.spacing = 1,
		.shape.resolution = max(options->resolution, 1ULL),
		.shape.seed = options->seed,
		.keys = *keys,
	};
	struct gf_codes_plan plan = { .nodes = NULL };
	struct gf_contents contents = {
		.shape = &builder.shape,
		.plan = &plan,
		.run = options->run,
		.note = options->note,
	};
	int err = 0;

	if (!gf_options_valid(options) || options->types.key == GRAFITE_KEY_BYTES ||
	    options->nr_cuts || gf_wants(options, AUTO_CUTS) || gf_wants(options, SCANS_ONLY) ||
	    options->run.byte_fences || (options->run.nr_fences && !options->run.fences))
		return -EINVAL;
	if (keys->count > GRAFITE_MAX_KEYS || options->run.nr_fences > GRAFITE_MAX_FENCES)
		return -E2BIG;

	if (keys->count) {
		err = make_codes(&builder, options);
		gf_free(builder.copy);
		if (!err)
			err = gf_codes_plan(&plan, builder.codes, builder.nr_codes);
		if (!err && gf_wants(options, EXACT))
			record_bits(&builder, &plan);
		contents.segments = gf_bytes_of(builder.fit.table, builder.fit.table_size);
	}
	if (!err)
		err = gf_image_create(filter, &contents);
	gf_codes_plan_free(&plan);
	gf_free(builder.fit.table);
	gf_free(builder.codes);
	return err;
}
