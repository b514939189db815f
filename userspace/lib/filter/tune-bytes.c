// SPDX-License-Identifier: MIT
/* Tuning for byte keys: no cuts, the automatic ones, and those that the sample asks for. */
#include "core/bytes/choose.h"
#include "scans.h"
#include "tuning.h"

/* Bits are tried in tenths, and start below the budget by what the index takes. */
#define STEP (GRAFITE_MILLIBITS / 10)
#define INDEX_COST (3 * STEP)

struct range_list {
	struct grafite_byte_range *ranges;
	size_t count;
};

struct tuner {
	struct grafite_options options;
	struct grafite_bytes *keys; /* sorted and distinct */
	size_t nr_keys;
	/* These are sorted, empty, and within the bounds. */
	struct range_list choosing;
	struct range_list held_out;
	struct grafite_tuning *tuning;
};

static int sort_keys(struct tuner *tuner, const struct grafite_bytes *keys, size_t count)
{
	const int err = gf_sort_bytes(keys, count, &tuner->keys);
	struct grafite_bytes *sorted = tuner->keys;

	for (size_t i = 0; i < count && !err; i++)
		if (!i || gf_bytes_compare(sorted[tuner->nr_keys - 1], sorted[i]))
			sorted[tuner->nr_keys++] = sorted[i];
	return err;
}

/* For bsearch(), which then finds any key within the range. */
static int compare_to_key(const void *range, const void *key)
{
	return -grafite_compare_to_range(key, range);
}

/* The halves take turns. Copies of a range stay together, or it would not be held out. */
static int split_sample(struct tuner *tuner, const struct grafite_byte_range *ranges, size_t count)
{
	struct grafite_byte_range *sorted = reallocarray(NULL, count, 2 * sizeof(*ranges));
	struct grafite_tuning_info *info = &tuner->tuning->info;
	const struct grafite_bytes *keys = tuner->keys;
	struct range_list *half = NULL;

	if (!sorted)
		return -ENOMEM;
	tuner->choosing.ranges = memcpy(sorted, ranges, count * sizeof(*ranges));
	tuner->held_out.ranges = sorted + count;
	for (size_t i = 0; i < count; i++)
		if (gf_byte_range_check(&ranges[i]))
			return gf_byte_range_check(&ranges[i]);
	qsort(sorted, count, sizeof(*sorted), gf_compare_scans);

	for (size_t i = 0; i < count; i++) {
		const struct grafite_byte_range range = sorted[i];

		if (compare_to_key(&range, &keys[0]) < 0 ||
		    compare_to_key(&range, &keys[tuner->nr_keys - 1]) > 0 ||
		    gf_byte_range_is_empty(&range)) {
			info->nr_outside++;
		} else if (bsearch(&range, keys, tuner->nr_keys, sizeof(*keys), compare_to_key)) {
			info->nr_occupied++;
		} else {
			if (!half || gf_compare_scans(&range, &half->ranges[half->count - 1]))
				half = half == &tuner->choosing ? &tuner->held_out :
								  &tuner->choosing;
			half->ranges[half->count++] = range;
		}
	}
	info->nr_empty = tuner->choosing.count + tuner->held_out.count;
	info->nr_held_out = tuner->held_out.count;
	return 0;
}

/* Lowers the bits of @options until the whole image fits the budget, or gives -ERANGE. */
static int build_within_budget(const struct tuner *tuner, struct grafite_options *options,
			       struct grafite_filter **filter)
{
	const u64 budget = tuner->tuning->info.budget_bytes;
	s64 millibits = ((s64)options->bits * GRAFITE_MILLIBITS + options->millibits) / STEP * STEP;

	for (millibits -= INDEX_COST; millibits >= (s64)GRAFITE_MIN_BITS * GRAFITE_MILLIBITS;) {
		u64 excess;
		int err;

		options->bits = millibits / GRAFITE_MILLIBITS;
		options->millibits = millibits % GRAFITE_MILLIBITS;
		err = grafite_build_bytes(tuner->keys, tuner->nr_keys, options, filter);
		if (err || (*filter)->core.size <= budget)
			return err;
		excess = ((*filter)->core.size - budget) * 8 * GRAFITE_MILLIBITS / tuner->nr_keys;
		millibits -= (s64)(excess / STEP + 1) * STEP;
		grafite_filter_free(*filter);
	}
	return -ERANGE;
}

static struct gf_tally tally(const struct grafite_filter *filter, const struct range_list *list)
{
	struct gf_tally tally = { .asked = list->count };

	for (size_t i = 0; i < list->count; i++)
		tally.wrong += gf_filter_probe_bytes(&filter->core, &list->ranges[i]);
	return tally;
}

/* Adds the filter with these @cuts, unless it does not fit or is there already. */
static int try_cuts(const struct tuner *tuner, const struct grafite_cut *cuts, size_t nr_cuts)
{
	struct grafite_tuning *tuning = tuner->tuning;
	struct grafite_options options = tuner->options;
	struct gf_tallies tallies = { .near.asked = 0 };
	struct grafite_filter *filter;
	struct gf_candidate candidate;
	int err;

	options.cuts = cuts;
	options.nr_cuts = nr_cuts;
	err = build_within_budget(tuner, &options, &filter);
	if (err)
		return err == -ERANGE ? 0 : err;
	tallies.choosing = tally(filter, &tuner->choosing);
	tallies.held_out = tally(filter, &tuner->held_out);
	candidate = gf_candidate_of(filter, &options, &tallies, &tuning->info);
	memcpy(candidate.cuts, filter->core.cuts.list, sizeof(candidate.cuts));
	grafite_filter_free(filter);

	for (u32 i = 0; i < tuning->info.nr_candidates; i++)
		if (!memcmp(tuning->candidates[i].cuts, candidate.cuts, sizeof(candidate.cuts)))
			return 0;
	gf_tuning_add(tuning, &candidate);
	return 0;
}

/* Chooses by @nr_scans of the choosing ranges, evenly spread over them. */
static int try_automatic(const struct tuner *tuner, size_t nr_scans)
{
	struct grafite_byte_range *scans = calloc(nr_scans + 1, sizeof(*scans));
	struct gf_survey *survey = scans ? gf_survey_new(scans, nr_scans) : NULL;
	const struct gf_options options = { .bits = tuner->options.bits,
					    .millibits = tuner->options.millibits };
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	int ret = -ENOMEM;

	if (survey) {
		for (size_t i = 0; i < nr_scans; i++)
			scans[i] =
				tuner->choosing.ranges[(u64)i * tuner->choosing.count / nr_scans];
		ret = gf_survey_keys(survey, tuner->keys, tuner->nr_keys, NULL) ?:
			      gf_choose_cuts(survey, &options, cuts);
	}
	gf_survey_free(survey);
	free(scans);
	return ret < 0 ? ret : try_cuts(tuner, cuts, ret);
}

static int tune(struct tuner *tuner)
{
	const struct grafite_options *options = &tuner->options;
	struct grafite_tuning_info *info = &tuner->tuning->info;
	int err;

	info->nr_keys = tuner->nr_keys;
	info->budget_bytes = gf_budget_bits(tuner->nr_keys, options->bits, options->millibits) / 8;
	err = try_cuts(tuner, NULL, 0);
	if (!err)
		err = try_automatic(tuner, 0);
	if (!err)
		err = try_automatic(tuner, min_t(size_t, tuner->choosing.count, GRAFITE_MAX_SCANS));
	gf_tuning_conclude(tuner->tuning);
	return err;
}

int grafite_tune_bytes(const struct grafite_bytes *keys, size_t count,
		       const struct grafite_byte_range *sample, size_t nr_ranges,
		       const struct grafite_options *options, struct grafite_tuning **tuning)
{
	struct tuner tuner = { .keys = NULL };
	int err;

	if (!count || !nr_ranges)
		return -EINVAL;
	if (!gf_byte_keys_fit(keys, count))
		return -E2BIG;
	tuner.tuning = calloc(1, sizeof(*tuner.tuning));
	err = tuner.tuning ? gf_tuning_take_options(&tuner.options, options) : -ENOMEM;
	tuner.options.key_type = GRAFITE_KEY_BYTES;
	if (!err)
		err = sort_keys(&tuner, keys, count);
	if (!err)
		err = split_sample(&tuner, sample, nr_ranges);
	if (!err)
		err = tune(&tuner);
	free(tuner.choosing.ranges);
	gf_free(tuner.keys);
	if (err)
		free(tuner.tuning);
	else
		*tuning = tuner.tuning;
	return err;
}
