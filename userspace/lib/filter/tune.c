// SPDX-License-Identifier: MIT
/* Tuning: build the few filters that promise most, and measure each on the sample. */
#include "sample.h"
#include "tuning.h"

/* A hashed filter's bits are sought in tenths. Its index takes about three of them. */
#define TENTH (GRAFITE_MILLIBITS / 10)
#define INDEX_MILLIBITS (3 * TENTH)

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
	struct grafite_key last = gf_keys_at(keys, 0);
	u64 count = 1;

	gf_shape_set_units(&shape, 1, resolution);
	last.key = gf_unit(&shape, last.key);
	for (u32 i = 1; i < keys->count; i++) {
		struct grafite_key unit = gf_keys_at(keys, i);

		unit.key = gf_unit(&shape, unit.key);
		count += !gf_key_equal(unit, last);
		last = unit;
	}
	return count;
}

static struct gf_tally tally(const struct grafite_filter *filter, const struct gf_range_list *list)
{
	struct gf_tally result = { .asked = list->count };

	for (size_t i = 0; i < list->count; i++)
		result.wrong += gf_filter_probe(&filter->core, &list->ranges[i]);
	return result;
}

static struct gf_candidate measure(const struct tuner *tuner, const struct grafite_filter *filter,
				   const struct grafite_options *options)
{
	const struct gf_tallies tallies = {
		.choosing = tally(filter, &tuner->sample.choosing),
		.held_out = tally(filter, &tuner->sample.held_out),
		.near = tally(filter, &tuner->sample.near),
	};

	return gf_candidate_of(filter, options, &tallies, &tuner->tuning->info);
}

static void add_candidate(struct tuner *tuner, const struct grafite_filter *filter,
			  const struct grafite_options *options)
{
	const struct gf_candidate candidate = measure(tuner, filter, options);

	gf_tuning_add(tuner->tuning, &candidate);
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

static void set_millibits(struct grafite_options *options, u32 millibits)
{
	options->bits = millibits / GRAFITE_MILLIBITS;
	options->millibits = millibits % GRAFITE_MILLIBITS;
}

/*
 * Finds the most bits, from @least on, at which the image fits; *best stays NULL if there
 * are none. A unit usually costs its bits and a fraction, so a good @guess takes a build or
 * two. But the hash keeps close keys close, and dense ones cost far less.
 */
static int fit_bits(const struct tuner *tuner, u32 least, u64 guess,
		    struct grafite_options *options, struct grafite_filter **best)
{
	const s64 budget = (s64)tuner->tuning->info.budget_bytes, step = TENTH;
	s64 fitting = (s64)least * GRAFITE_MILLIBITS / step - 1;
	s64 too_many = (s64)GRAFITE_MAX_BITS * GRAFITE_MILLIBITS / step + 1;
	s64 steps = (s64)guess / step;

	while (fitting + 1 < too_many) {
		struct grafite_filter *filter;
		s64 spare; /* millibits for each unit */
		int err;

		steps = min(max(steps, fitting + 1), too_many - 1);
		set_millibits(options, steps * step);
		err = build(&tuner->keys, options, &filter);
		if (err)
			return err;
		/* Times may be fitted by default, and that mode has its own candidates. */
		if (gf_filter_mode(&filter->core) == GRAFITE_MODE_FITTED) {
			grafite_filter_free(filter);
			grafite_filter_free(*best);
			*best = NULL;
			return -EAGAIN;
		}
		spare = (budget - (s64)filter->core.size) * 8 * GRAFITE_MILLIBITS /
			(s64)filter->core.shape.nr_units;
		if ((s64)filter->core.size > budget) {
			too_many = steps;
			grafite_filter_free(filter);
		} else {
			fitting = steps;
			grafite_filter_free(*best);
			*best = filter;
			if (!filter->core.shape.hashed || spare < 2 * step)
				break;
		}
		steps = *best ? (fitting + too_many) / 2 : too_many + spare / step - 1;
	}
	set_millibits(options, fitting * step);
	return 0;
}

/* The hash spends its bits on units, so the fewer those are, the more each one gets. */
static int try_hashed(struct tuner *tuner, u64 resolution, u32 flags)
{
	const u64 budget = 8 * tuner->tuning->info.budget_bytes * GRAFITE_MILLIBITS;
	struct grafite_options options = tuner->options;
	struct grafite_filter *filter = NULL;
	int err = 0;

	options.flags |= flags;
	options.resolution = resolution > 1 ? resolution : 0;
	/* Dense groups shrink again at many bits, once each has its codes in one piece. */
	if (!one_group(&tuner->keys))
		err = fit_bits(tuner, GRAFITE_MAX_BITS, 0, &options, &filter);
	if (!err && !filter) {
		const u64 each = budget / count_units(tuner, resolution);

		err = fit_bits(tuner, GRAFITE_MIN_BITS, each - min(each, (u64)INDEX_MILLIBITS),
			       &options, &filter);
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

/* Gives -ERANGE if the image does not fit, and otherwise also its *@nr_segments. */
static int measure_fitted(const struct tuner *tuner, u32 tail, struct gf_candidate *candidate,
			  u32 *nr_segments)
{
	struct grafite_options options = tuner->options;
	struct grafite_filter *filter;
	int err;

	options.flags |= GRAFITE_BUILD_FIT;
	if (tail != options.bits / 2) {
		options.flags |= GRAFITE_BUILD_TAIL;
		options.tail = tail;
	}
	err = build(&tuner->keys, &options, &filter);
	if (err)
		return err;
	*candidate = measure(tuner, filter, &options);
	*nr_segments = filter->core.segments.count;
	grafite_filter_free(filter);
	return candidate->measured.image_bytes > tuner->tuning->info.budget_bytes ? -ERANGE : 0;
}

static int try_tailless(struct tuner *tuner)
{
	struct gf_candidate candidate;
	u32 nr_segments;
	int err = measure_fitted(tuner, 0, &candidate, &nr_segments);

	if (err)
		return err == -ERANGE ? 0 : err;
	/* With one segment it is Bucketing over again. */
	if (nr_segments > 1 || !one_group(&tuner->keys))
		gf_tuning_add(tuner->tuning, &candidate);
	return 0;
}

/* Moves the tail of *@best by @step for as long as that lowers the cost. */
static int climb(const struct tuner *tuner, struct gf_candidate *best, int step)
{
	const int longest = min((int)tuner->options.bits - 2, GRAFITE_MAX_TAIL);

	for (int tail = (int)best->measured.tail + step; tail > 0 && tail <= longest;
	     tail += step) {
		struct gf_candidate next;
		u32 nr_segments;
		int err = measure_fitted(tuner, tail, &next, &nr_segments);

		if (err)
			return err == -ERANGE ? 0 : err;
		if (next.cost >= best->cost)
			break;
		*best = next;
	}
	return 0;
}

/* The default tail, and the best other one if that does better. */
static int try_tails(struct tuner *tuner)
{
	const u32 half = tuner->options.bits / 2;
	const int step = (int)(half + 3) / 4;
	struct gf_candidate best;
	u32 nr_segments;
	int err = measure_fitted(tuner, half, &best, &nr_segments);

	if (err)
		return err == -ERANGE ? 0 : err;
	gf_tuning_add(tuner->tuning, &best);
	if (best.measured.mode == GRAFITE_MODE_EXACT)
		return 0;
	err = climb(tuner, &best, step);
	if (!err && best.measured.tail == half)
		err = climb(tuner, &best, -step);
	if (!err && best.measured.tail != half)
		gf_tuning_add(tuner->tuning, &best);
	return err;
}

/* The estimate's choice and its neighbours, and the grid that the ranges keep to, if any. */
static int try_prefixes(struct tuner *tuner)
{
	const u64 budget = 8 * tuner->tuning->info.budget_bytes;
	const u64 best = gf_sample_best_prefix(&tuner->sample, &tuner->keys, budget);
	const u64 grid = gf_sample_alignment(&tuner->sample, &tuner->keys,
					     gf_key_zero(tuner->options.key_type));
	const bool grid_is_new = grid != best / 2 && grid != best && grid != best * 2;
	const u64 resolutions[] = { best / 2, best, best * 2, grid_is_new ? grid : 0 };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(resolutions) && !err; i++)
		if (resolutions[i] > 1)
			err = try_hashed(tuner, resolutions[i], GRAFITE_BUILD_HASH);
	return err;
}

static bool found_exact(const struct grafite_tuning *tuning)
{
	const u32 count = tuning->info.nr_candidates;

	return count && tuning->candidates[count - 1].measured.mode == GRAFITE_MODE_EXACT;
}

static int compare_filters(struct tuner *tuner)
{
	const struct gf_sample *sample = &tuner->sample;
	const u64 nr_keys = count_units(tuner, 1);
	struct grafite_tuning *tuning = tuner->tuning;
	int err;

	tuning->info = (struct grafite_tuning_info){
		.nr_keys = nr_keys,
		.budget_bytes =
			gf_budget_bits(nr_keys, tuner->options.bits, tuner->options.millibits) / 8,
		.nr_outside = sample->nr_outside,
		.nr_occupied = sample->nr_occupied,
		.nr_empty = sample->choosing.count + sample->held_out.count,
		.nr_held_out = sample->held_out.count,
	};
	err = try_hashed(tuner, 1, 0);
	if (err == -EAGAIN)
		err = try_hashed(tuner, 1, GRAFITE_BUILD_HASH);
	if (!err && !found_exact(tuning))
		err = try_bucketing(tuner);
	if (!err && !found_exact(tuning))
		err = try_tailless(tuner);
	if (!err && !found_exact(tuning))
		err = try_tails(tuner);
	if (!err && !found_exact(tuning) && tuning->info.nr_empty)
		err = try_prefixes(tuner);
	gf_tuning_conclude(tuning);
	return err;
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
	err = count > GRAFITE_MAX_KEYS ? -E2BIG : gf_tuning_take_options(&tuner.options, options);
	if (!err && !is_sorted(&tuner.keys))
		err = gf_sort_keys(&tuner.keys, &sorted);
	if (err)
		return err;
	if (sorted)
		tuner.keys.words = sorted;

	err = gf_sample_init(&tuner.sample, &tuner.keys, sample, nr_ranges);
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
