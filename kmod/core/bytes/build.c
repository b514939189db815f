// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The builder for byte keys: gather the entries, share the bits among them, and hash them. */
#include "build.h"
#include "choose.h"
#include "universe.h"
#include "core/numbers/hashed.h"
#include "core/image/image.h"

/* For scans only, an entry gets at most this many bits more than a key is given. */
#define SPARE_BITS 10
/* Those of two more sections, and the root node with its padding. */
#define OTHER_HEADERS \
	(2 * sizeof(struct gf_disk_section) + gf_node_size(0, 0, 0) + GF_CODES_PADDING)

struct key_array {
	const struct grafite_bytes *keys;
	size_t count;
	u16 *shares; /* with automatic cuts */
};

/*
 * With automatic cuts, the whole image should take at most half a bit per key more than it
 * was given. The index has a quarter of that, and a fifth is left for the headers. The codes
 * of a small filter give up the rest, but never more than a quarter of a bit.
 */
static unsigned int millibits_for_headers(const struct gf_shape *shape,
					  const struct gf_byte_part *part)
{
	const u64 bytes = gf_image_overhead(shape) + gf_byte_part_size(part) + OTHER_HEADERS;

	return clamp_t(u64, div64_u64(8 * GRAFITE_MILLIBITS * bytes, shape->nr_keys), 200, 450) -
	       200;
}

/* Sets the shape's bits if a rate decides on them. Returns the universe, or 0. */
static u64 choose_universe(struct gf_shape *shape, const struct gf_byte_part *part,
			   const struct gf_options *options)
{
	if (!options->rate) {
		const unsigned int most_bits = min(shape->bits + SPARE_BITS, 64U);
		const u64 universe = gf_byte_universe(
			shape,
			gf_wants(options, AUTO_CUTS) ? millibits_for_headers(shape, part) : 0);

		/* A few prefixes have no use for the bits of all their keys. */
		if (gf_wants(options, SCANS_ONLY))
			return min(universe, gf_hash_universe(shape->nr_units, most_bits, 0));
		return universe;
	}
	for (shape->bits = GRAFITE_MIN_BITS; shape->bits <= GRAFITE_MAX_BITS; shape->bits++) {
		const u64 universe = gf_byte_universe(shape, 0);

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
	*codes = gf_alloc(gf_hashed_room(all.count) * sizeof(**codes));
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
		.types.key = GRAFITE_KEY_BYTES,
		.bits = GRAFITE_DEFAULT_BITS,
	};
}

bool gf_byte_options_valid(const struct gf_options *options)
{
	const u32 unhashed = GRAFITE_BUILD_BUCKETING | GRAFITE_BUILD_FIT | GRAFITE_BUILD_EXACT;

	return gf_options_valid(options) && !(options->flags & unhashed) &&
	       options->resolution <= 1 && options->types.group == GRAFITE_GROUP_NONE &&
	       !options->run.fences && !(gf_wants(options, AUTO_CUTS) && options->nr_cuts);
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
	if (entries->nr_entries > GRAFITE_MAX_KEYS)
		return -E2BIG;
	shape.nr_keys = entries->nr_keys;
	shape.nr_units = max_t(u64, entries->nr_entries, !!entries->nr_keys);
	shape.seed = options->seed;
	shape.hashed = true;
	shape.millibits = options->millibits;
	if (options->bits)
		shape.bits = options->bits;

	if (shape.nr_keys) {
		part.universe = choose_universe(&shape, &part, options);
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
	const struct grafite_byte_fence *fences = run->byte_fences;
	struct grafite_bytes before = entries->first;

	if (!run->nr_fences)
		return 0;
	if (!fences)
		return -EINVAL;
	for (u32 i = 0; i < run->nr_fences; i++) {
		int err;

		if (max(fences[i].first.length, fences[i].last.length) > GRAFITE_MAX_KEY_LENGTH)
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

static int build_with_cuts(struct gf_filter *filter, const struct gf_options *options,
			   const void *context)
{
	const struct key_array *array = context;
	struct gf_separators separators = { .count = 0 };
	struct gf_entries entries;
	int err = gf_entries_init(&entries, options);

	if (!err)
		err = gf_entries_add(&entries, array->keys, array->count, array->shares);
	if (!err)
		err = separate(&separators, &options->run, &entries);
	if (!err)
		err = gf_build_from_entries(filter, &entries, &separators, options);
	gf_separators_free(&separators);
	gf_entries_free(&entries);
	return err;
}

int gf_build_from_survey(struct gf_filter *filter, const struct gf_survey *survey,
			 const struct gf_options *options, gf_build_fn build, const void *context)
{
	struct gf_options chosen = *options;
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	int count = gf_choose_cuts(survey, options, cuts), err;

	if (count < 0)
		return count;
	chosen.cuts = cuts;
	do {
		chosen.nr_cuts = count;
		/* With no cut, only the whole keys can rule anything out. */
		if (!count)
			chosen.flags &= ~GRAFITE_BUILD_SCANS_ONLY;
		err = build(filter, &chosen, context);
	} while ((err == -ERANGE || err == -E2BIG) && count--);
	return err;
}

static int build_if_sorted(struct gf_filter *filter, const struct key_array *array,
			   const struct gf_options *options)
{
	struct gf_survey *survey = gf_survey_new(options->scans, options->nr_scans);
	int err = survey ? gf_survey_keys(survey, array->keys, array->count, array->shares) :
			   -ENOMEM;

	if (!err)
		err = gf_build_from_survey(filter, survey, options, build_with_cuts, array);
	gf_survey_free(survey);
	return err;
}

int gf_build_bytes(struct gf_filter *filter, const struct grafite_bytes *keys, size_t count,
		   const struct gf_options *options)
{
	struct key_array array = { keys, count, NULL };
	struct grafite_bytes *sorted = NULL;
	int err;

	if (!gf_byte_options_valid(options))
		return -EINVAL;
	if (!gf_wants(options, AUTO_CUTS))
		return build_with_cuts(filter, options, &array);
	if (!gf_byte_keys_fit(keys, count))
		return -E2BIG;

	array.shares = gf_alloc((u64)count * sizeof(*array.shares));
	err = array.shares ? build_if_sorted(filter, &array, options) : -ENOMEM;
	if (err == -EAGAIN) {
		err = gf_sort_bytes(keys, count, &sorted);
		array.keys = sorted;
		if (!err)
			err = build_if_sorted(filter, &array, options);
	}
	gf_free(sorted);
	gf_free(array.shares);
	return err;
}

int gf_build_unfiltered(struct gf_filter *filter, struct grafite_bytes first,
			struct grafite_bytes last)
{
	const struct gf_cuts none = { .count = 0 };
	const struct gf_byte_part part = { first, last, &none, 0 };
	struct gf_shape shape;

	if (max(first.length, last.length) > GRAFITE_MAX_KEY_LENGTH)
		return -E2BIG;
	shape = shape_of(&part);
	return gf_image_create(filter, &(struct gf_contents){ .shape = &shape, .bytes = &part });
}
