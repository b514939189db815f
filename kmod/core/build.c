// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The builder: survey the keys, choose a mode, make sorted codes, write the image. */
#include "build.h"

/* Hashed codes are split into parts of about 2^PART_BITS, which sort in the cache. */
#define PART_BITS 13
#define MAX_SPLIT_BITS 11

struct builder {
	struct gf_shape shape;
	struct gf_keys keys; /* sorted, once surveyed */
	u64 *copy; /* of the keys, if they had to be sorted */
	u64 *codes;
	u32 nr_codes;
};

/* Finds the bounds, stride and distinct keys, or gives -EAGAIN if they are unsorted. */
static __always_inline int survey_as(struct builder *builder, bool want_stride, bool grouped)
{
	const struct gf_keys keys = { builder->keys.words, builder->keys.count, grouped };
	const struct gf_key first = gf_keys_at(&keys, 0);
	u64 least = first.key, greatest = first.key, stride = !want_stride, distinct = 1;
	struct gf_key last = first;

	for (u32 i = 1; i < keys.count; i++) {
		const struct gf_key key = gf_keys_at(&keys, i);

		if (gf_key_less(key, last))
			return -EAGAIN;
		if (unlikely(stride != 1))
			stride = gf_gcd(gf_key_distance(key.key, last.key), stride);
		distinct += !gf_key_equal(key, last);
		least = grouped ? min(least, key.key) : least;
		greatest = grouped ? max(greatest, key.key) : key.key;
		last = key;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	builder->shape.bounds = (struct gf_range){ first, last };
	builder->shape.least = least;
	builder->shape.greatest = greatest;
	gf_shape_set_units(&builder->shape, stride ? stride : 1, builder->shape.resolution);
	builder->shape.nr_keys = distinct;
	builder->shape.nr_units = distinct;
	return 0;
}

static int survey(struct builder *builder, bool want_stride)
{
	return builder->keys.grouped ? survey_as(builder, want_stride, true) :
				       survey_as(builder, want_stride, false);
}

static int sort_and_survey(struct builder *builder, bool want_stride)
{
	int err = survey(builder, want_stride);

	if (err != -EAGAIN)
		return err;
	err = gf_sort_keys(&builder->keys, &builder->copy);
	if (err)
		return err;
	builder->keys.words = builder->copy;
	return survey(builder, want_stride);
}

/* Counts the distinct units and lists them, which makes them the identity's codes. */
static int list_units(struct builder *builder)
{
	const struct gf_shape shape = builder->shape;
	const struct gf_keys keys = builder->keys;
	struct gf_key last = { 0, 0 };
	u64 *codes = builder->codes;
	u32 count = 0;

	for (u32 i = 0; i < keys.count; i++) {
		struct gf_key unit = gf_keys_at(&keys, i);

		unit.key = gf_unit(&shape, unit.key);
		codes[count] = unit.key;
		count += !i || !gf_key_equal(unit, last);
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

static bool identity_fits(const struct gf_shape *shape)
{
	u64 span = gf_unit(shape, shape->greatest) - gf_unit(shape, shape->least);

	return one_group(shape) &&
	       gf_codes_flat_bits(shape->nr_units, span) <= shape->nr_keys * shape->bits;
}

/* The bound is l * n / r for a range of l units. */
static bool hash_meets_rate(const struct gf_shape *shape, const struct gf_options *options)
{
	u64 universe = gf_hash_universe(shape->nr_units, shape->bits);

	return gf_units_in(shape, options->range) <=
	       mul_u64_u64_shr(options->rate, div64_u64(universe, shape->nr_units), 64);
}

static int choose_mode(struct gf_shape *shape, const struct gf_options *options)
{
	if (options->rate)
		shape->bits = GF_MIN_BITS;
	for (; shape->bits <= GF_MAX_BITS; shape->bits++) {
		shape->hashed = options->force_hash || !identity_fits(shape);
		if (!options->rate || !shape->hashed || hash_meets_rate(shape, options))
			return 0;
	}
	return -ERANGE;
}

/* Lists the units at @resolution. Returns 1 if their image fits the bits, 0 if not. */
static int try_resolution(struct builder *builder, u64 resolution)
{
	struct gf_shape *shape = &builder->shape;
	struct gf_codes_plan plan;
	int err;

	gf_shape_set_units(shape, resolution > 1 ? 1 : shape->stride, resolution);
	err = list_units(builder);
	if (!err)
		err = gf_codes_plan(&plan, builder->codes, builder->nr_codes);
	if (err)
		return err;
	gf_codes_plan_free(&plan);
	return 8 * gf_image_size(plan.size) <= shape->nr_keys * shape->bits;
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
		u64 middle = gap > 1 ? too_fine << (gap / 2) :
				       too_fine + ((enough - too_fine) >> 1);

		fits = try_resolution(builder, middle);
		if (fits < 0)
			return fits;
		if (fits)
			enough = middle;
		else
			too_fine = middle;
	}
	fits = try_resolution(builder, enough);
	return fits ? min(fits, 0) : -ERANGE;
}

/* A pass counts each part's codes in @next or stores each where @next says. */
struct pass {
	const struct gf_shape *shape;
	struct gf_keys keys;
	struct gf_hash hash;
	unsigned int shift;
	u32 *next;
	u64 *codes;
};

/* @plain keys have no group and are their own units. */
static __always_inline int hash_pass_as(const struct pass *pass, bool place, bool plain)
{
	const struct gf_keys keys = { pass->keys.words, pass->keys.count,
				      !plain && pass->keys.grouped };

#pragma GCC unroll 2
	for (size_t i = 0; i < keys.count; i++) {
		const struct gf_key key = gf_keys_at(&keys, i);
		u64 code = gf_hash(&pass->hash, key.group,
				   plain ? key.key : gf_unit(pass->shape, key.key));
		size_t index = pass->next[code >> pass->shift]++;

		if (place) {
			pass->codes[index] = code;
			__builtin_prefetch(pass->codes + index + 8, 1);
		}
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

static __always_inline int hash_pass(const struct pass *pass, bool place)
{
	if (!pass->keys.grouped && pass->shape->stride == pass->shape->resolution)
		return hash_pass_as(pass, place, true);
	return hash_pass_as(pass, place, false);
}

/* Hashing twice costs less than a second array of codes would. */
static __always_inline int hash_into_parts(struct pass pass, u32 nr_parts)
{
	int err;

	memset(pass.next, 0, nr_parts * sizeof(*pass.next));
	err = hash_pass(&pass, false);
	if (err)
		return err;
	gf_sort_counts_to_places(pass.next, nr_parts);
	return hash_pass(&pass, true);
}

static GF_TARGET_BMI2 int hash_into_parts_bmi2(const struct pass *pass, u32 nr_parts)
{
	return hash_into_parts(*pass, nr_parts);
}

static int list_hashed(struct builder *builder)
{
	const struct gf_shape *shape = &builder->shape;
	int split = min(max(fls64(shape->nr_units) - PART_BITS, 0), MAX_SPLIT_BITS);
	struct pass pass = { .shape = shape, .keys = builder->keys, .codes = builder->codes };
	u32 nr_parts;
	int err;

	gf_hash_init(&pass.hash, shape->nr_units, shape->bits, shape->seed);
	pass.shift = fls64((pass.hash.universe - 1) >> split);
	nr_parts = ((pass.hash.universe - 1) >> pass.shift) + 1;
	pass.next = gf_alloc(nr_parts * sizeof(*pass.next));
	if (!pass.next)
		return -ENOMEM;

	err = gf_cpu_has_fast_bmi2() ? hash_into_parts_bmi2(&pass, nr_parts) :
				       hash_into_parts(pass, nr_parts);
	gf_free(builder->copy);
	builder->copy = NULL;
	if (!err)
		err = gf_sort_parts(builder->codes, pass.next, nr_parts, pass.shift,
				    &builder->nr_codes);
	gf_free(pass.next);
	return err;
}

static int make_codes(struct builder *builder, const struct gf_options *options)
{
	struct gf_shape *shape = &builder->shape;
	int err = sort_and_survey(builder, shape->resolution == 1 && !options->force_hash);

	if (err)
		return err;
	if (!gf_types_valid(shape->types, shape->bounds.hi))
		return -EINVAL;
	/* One line more, for hash_pass() to prefetch. */
	builder->codes = gf_alloc((builder->keys.count + 8ULL) * sizeof(u64));
	if (!builder->codes)
		return -ENOMEM;
	if (options->bucketing)
		return choose_resolution(builder);

	if (shape->resolution > 1)
		err = list_units(builder);
	if (!err)
		err = choose_mode(shape, options);
	if (err)
		return err;
	if (shape->hashed)
		return list_hashed(builder);
	return builder->nr_codes ? 0 : list_units(builder);
}

static bool options_valid(const struct gf_options *options)
{
	if (options->bits && (options->bits < GF_MIN_BITS || options->bits > GF_MAX_BITS))
		return false;
	if (options->bucketing && (options->force_hash || options->resolution > 1 || options->rate))
		return false;
	if (options->rate ? options->bits || !options->range : options->range)
		return false;
	return gf_types_valid(options->types, (struct gf_key){ 0, 0 });
}

int gf_build(struct gf_filter *filter, const struct gf_keys *keys, const struct gf_options *options)
{
	struct builder builder = {
		.shape.types = options->types,
		.shape.bits = options->bits ? options->bits : GF_DEFAULT_BITS,
		.shape.stride = 1,
		.shape.resolution = options->resolution ? options->resolution : 1,
		.shape.seed = options->seed,
		.keys = *keys,
	};
	struct gf_codes_plan plan = { .nodes = NULL };
	int err = 0;

	if (!options_valid(options))
		return -EINVAL;
	if (keys->count > GF_MAX_KEYS || options->run.nr_fences > GF_MAX_FENCES)
		return -E2BIG;

	if (keys->count) {
		err = make_codes(&builder, options);
		gf_free(builder.copy);
		if (!err)
			err = gf_codes_plan(&plan, builder.codes, builder.nr_codes);
	}
	if (!err)
		err = gf_image_create(filter, &builder.shape, &plan, &options->run);
	gf_codes_plan_free(&plan);
	gf_free(builder.codes);
	return err;
}
