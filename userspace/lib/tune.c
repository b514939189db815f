// SPDX-License-Identifier: MIT
/* Tuning: build the few filters that promise most, and measure each on the sample. */
#include <math.h>
#include <sys/random.h>

#include "library.h"
#include "sample.h"

/* Resolution 1, Bucketing, and four prefix filters. */
#define MAX_CANDIDATES 6

/* The choice takes this share of ranges to lie next to keys, so a guarantee wins a near tie. */
#define NEAR_SHARE 0.01

struct candidate {
	struct grafite_candidate measured;
	struct grafite_options options;
	double cost;
};

struct grafite_tuning {
	struct grafite_tuning_info info;
	struct candidate candidates[MAX_CANDIDATES];
};

struct tuner {
	struct gf_keys keys; /* sorted */
	struct gf_sample sample;
	struct grafite_options options;
	struct grafite_tuning *tuning;
};

static u64 count_units(const struct tuner *tuner, u64 resolution)
{
	struct gf_shape shape = { .types.key = tuner->options.key_type };
	const struct gf_keys *keys = &tuner->keys;
	struct gf_key last = gf_keys_at(keys, 0);
	u64 count = 1;

	gf_shape_set_units(&shape, 1, resolution);
	last.key = gf_unit(&shape, last.key);
	for (u32 i = 1; i < keys->count; i++) {
		struct gf_key unit = gf_keys_at(keys, i);

		unit.key = gf_unit(&shape, unit.key);
		count += !gf_key_equal(unit, last);
		last = unit;
	}
	return count;
}

static double count_maybe(const struct grafite_filter *filter, const struct gf_range_list *list)
{
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++)
		count += gf_filter_probe(&filter->core, &list->ranges[i]);
	return (double)count;
}

static double share(double part, size_t whole, double of_nothing)
{
	return whole ? part / (double)whole : of_nothing;
}

static void add_candidate(struct tuner *tuner, const struct grafite_filter *filter,
			  const struct grafite_options *options)
{
	const struct gf_sample *sample = &tuner->sample;
	const double choosing = count_maybe(filter, &sample->choosing);
	const double held_out = count_maybe(filter, &sample->held_out);
	const double near = count_maybe(filter, &sample->near);
	struct grafite_tuning_info *info = &tuner->tuning->info;
	struct candidate *candidates = tuner->tuning->candidates;

	candidates[info->nr_candidates] = (struct candidate){
		.measured.mode = gf_filter_mode(&filter->core),
		.measured.resolution = filter->core.shape.resolution,
		.measured.image_bytes = filter->core.size,
		.measured.rate = share(held_out, sample->held_out.count, NAN),
		.measured.near_rate = share(near, sample->near.count, NAN),
		.measured.spared = share((double)info->nr_empty - choosing - held_out,
					 info->nr_empty + info->nr_occupied, 0),
		.options = *options,
		.cost = share(choosing, sample->choosing.count, 0) +
			share(near, sample->near.count, 0) * NEAR_SHARE,
	};
	if (candidates[info->nr_candidates].cost < candidates[info->best].cost)
		info->best = info->nr_candidates;
	info->nr_candidates++;
}

static bool one_group(const struct gf_keys *keys)
{
	return gf_keys_at(keys, 0).group == gf_keys_at(keys, keys->count - 1).group;
}

static int build(const struct gf_keys *keys, const struct grafite_options *options,
		 struct grafite_filter **filter)
{
	if (keys->grouped)
		return grafite_build_grouped((const struct grafite_key *)keys->words, keys->count,
					     options, filter);
	return grafite_build((const uint64_t *)keys->words, keys->count, options, filter);
}

/*
 * Finds the most bits, from @least on, at which the image fits; *best stays NULL if there
 * are none. A unit usually costs its bits and a fraction, so this takes two builds.
 * But the hash keeps close keys close, and dense ones cost far less.
 */
static int fit_bits(const struct tuner *tuner, u32 least, struct grafite_options *options,
		    struct grafite_filter **best)
{
	const u64 budget = tuner->tuning->info.budget_bytes;
	u32 fitting = least - 1, too_many = GF_MAX_BITS + 1;

	while (fitting + 1 < too_many) {
		struct grafite_filter *filter;
		int err = build(&tuner->keys, options, &filter);

		if (err)
			return err;
		if (filter->core.size > budget) {
			too_many = options->bits;
			grafite_filter_free(filter);
		} else {
			fitting = options->bits;
			grafite_filter_free(*best);
			*best = filter;
			if (!filter->core.shape.hashed ||
			    8 * (budget - filter->core.size) < filter->core.shape.nr_units)
				break;
		}
		options->bits = *best ? (fitting + too_many) / 2 : too_many - 1;
	}
	options->bits = fitting;
	return 0;
}

/* The hash spends its bits on units, so the fewer those are, the more each one gets. */
static int try_resolution(struct tuner *tuner, u64 resolution)
{
	const u64 budget = tuner->tuning->info.nr_keys * tuner->options.bits;
	struct grafite_options options = tuner->options;
	struct grafite_filter *filter = NULL;
	int err = 0;

	if (resolution > 1) {
		options.flags |= GRAFITE_BUILD_HASH;
		options.resolution = resolution;
	}
	/* Dense groups shrink again at many bits, once each has its codes in one piece. */
	if (!one_group(&tuner->keys)) {
		options.bits = GF_MAX_BITS;
		err = fit_bits(tuner, GF_MAX_BITS, &options, &filter);
	}
	if (!err && !filter) {
		options.bits = gf_bits_within(budget, count_units(tuner, resolution));
		err = fit_bits(tuner, GF_MIN_BITS, &options, &filter);
	}
	if (!err && filter)
		add_candidate(tuner, filter, &options);
	grafite_filter_free(filter);
	return err;
}

static int try_bucketing(struct tuner *tuner)
{
	const struct gf_keys *keys = &tuner->keys;
	struct grafite_options options = tuner->options;
	struct grafite_filter *filter;
	int err;

	if (!one_group(keys))
		return 0;
	options.flags |= GRAFITE_BUILD_BUCKETING;
	err = build(keys, &options, &filter);
	if (err)
		return err == -ERANGE ? 0 : err;
	add_candidate(tuner, filter, &options);
	grafite_filter_free(filter);
	return 0;
}

/* The estimate's choice and its neighbours, and the grid that the ranges keep to, if any. */
static int try_prefixes(struct tuner *tuner)
{
	const u64 budget = tuner->tuning->info.nr_keys * tuner->options.bits;
	const u64 best = gf_sample_best_prefix(&tuner->sample, &tuner->keys, budget);
	const u64 grid = gf_sample_alignment(&tuner->sample, &tuner->keys,
					     gf_key_zero(tuner->options.key_type));
	const bool grid_is_new = grid != best / 2 && grid != best && grid != best * 2;
	const u64 resolutions[] = { best / 2, best, best * 2, grid_is_new ? grid : 0 };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(resolutions) && !err; i++)
		if (resolutions[i] > 1)
			err = try_resolution(tuner, resolutions[i]);
	return err;
}

static bool found_exact(const struct grafite_tuning *tuning)
{
	const u32 count = tuning->info.nr_candidates;

	return count && tuning->candidates[count - 1].measured.mode == GRAFITE_MODE_EXACT;
}

static enum grafite_verdict judge(const struct grafite_tuning *tuning)
{
	const struct grafite_tuning_info *info = &tuning->info;

	if (share((double)info->nr_empty, info->nr_empty + info->nr_occupied, 0) <
	    GRAFITE_TUNE_MIN_SPARED)
		return GRAFITE_VERDICT_FEW_EMPTY;
	if (!info->nr_candidates)
		return GRAFITE_VERDICT_NO_FIT;
	if (tuning->candidates[info->best].measured.spared < GRAFITE_TUNE_MIN_SPARED)
		return GRAFITE_VERDICT_FEW_BITS;
	return GRAFITE_VERDICT_HELPS;
}

static int compare_filters(struct tuner *tuner)
{
	const struct gf_sample *sample = &tuner->sample;
	const u64 nr_keys = count_units(tuner, 1);
	struct grafite_tuning *tuning = tuner->tuning;
	int err;

	tuning->info = (struct grafite_tuning_info){
		.nr_keys = nr_keys,
		.budget_bytes = nr_keys * tuner->options.bits / 8,
		.nr_outside = sample->nr_outside,
		.nr_occupied = sample->nr_occupied,
		.nr_empty = sample->choosing.count + sample->held_out.count,
		.nr_held_out = sample->held_out.count,
	};
	err = try_resolution(tuner, 1);
	if (!err && !found_exact(tuning))
		err = try_bucketing(tuner);
	if (!err && !found_exact(tuning) && tuning->info.nr_empty)
		err = try_prefixes(tuner);
	tuning->info.verdict = judge(tuning);
	return err;
}

/* All candidates get one seed, so that their options build them again to the byte. */
static int take_options(struct grafite_options *options, const struct grafite_options *theirs)
{
	struct grafite_options given;
	int err = gf_struct_in(&given, sizeof(given), theirs);

	if (err)
		return err;
	*options = (struct grafite_options){
		.size = sizeof(*options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = given.bits ?: GF_DEFAULT_BITS,
		.key_type = given.key_type,
		.group_type = given.group_type,
		.seed = given.seed,
	};
	if (options->bits < GF_MIN_BITS || options->bits > GF_MAX_BITS ||
	    (given.flags & ~GRAFITE_BUILD_SEED) || given.resolution || given.rate != 0 ||
	    given.range || given.nr_fences || given.has_data_crc || given.reserved)
		return -EINVAL;
	if (!given.flags && getentropy(&options->seed, sizeof(options->seed)))
		return -errno;
	return 0;
}

static bool is_sorted(const struct gf_keys *keys)
{
	for (u32 i = 1; i < keys->count; i++)
		if (gf_key_less(gf_keys_at(keys, i), gf_keys_at(keys, i - 1)))
			return false;
	return true;
}

static int tune(const void *words, size_t count, bool grouped, const struct grafite_range *sample,
		size_t nr_ranges, const struct grafite_options *options,
		struct grafite_tuning **tuning)
{
	struct tuner tuner = { .keys = { words, (u32)count, grouped } };
	u64 *sorted = NULL;
	int err;

	if (!count || !nr_ranges)
		return -EINVAL;
	err = count > GF_MAX_KEYS ? -E2BIG : take_options(&tuner.options, options);
	if (!err && !is_sorted(&tuner.keys))
		err = gf_sort_keys(&tuner.keys, &sorted);
	if (err)
		return err;
	if (sorted)
		tuner.keys.words = sorted;

	err = gf_sample_init(&tuner.sample, &tuner.keys, (const struct gf_range *)sample,
			     nr_ranges);
	if (!err) {
		tuner.tuning = calloc(1, sizeof(*tuner.tuning));
		err = tuner.tuning ? compare_filters(&tuner) : -ENOMEM;
	}
	gf_sample_free(&tuner.sample);
	gf_free(sorted);
	if (err)
		free(tuner.tuning);
	else
		*tuning = tuner.tuning;
	return err;
}

int grafite_tune(const uint64_t *keys, size_t count, const struct grafite_range *sample,
		 size_t nr_ranges, const struct grafite_options *options,
		 struct grafite_tuning **tuning)
{
	return tune(keys, count, false, sample, nr_ranges, options, tuning);
}

int grafite_tune_grouped(const struct grafite_key *keys, size_t count,
			 const struct grafite_range *sample, size_t nr_ranges,
			 const struct grafite_options *options, struct grafite_tuning **tuning)
{
	return tune(keys, count, true, sample, nr_ranges, options, tuning);
}

void grafite_tuning_free(struct grafite_tuning *tuning)
{
	free(tuning);
}

int grafite_tuning_describe(const struct grafite_tuning *tuning, struct grafite_tuning_info *info)
{
	return gf_struct_out(info, &tuning->info, sizeof(*info));
}

int grafite_tuning_candidate(const struct grafite_tuning *tuning, uint32_t index,
			     struct grafite_candidate *candidate)
{
	if (index >= tuning->info.nr_candidates)
		return -ENOENT;
	return gf_struct_out(candidate, &tuning->candidates[index].measured, sizeof(*candidate));
}

int grafite_tuning_options(const struct grafite_tuning *tuning, uint32_t index,
			   struct grafite_options *options)
{
	if (index >= tuning->info.nr_candidates)
		return -ENOENT;
	return gf_struct_out(options, &tuning->candidates[index].options, sizeof(*options));
}
