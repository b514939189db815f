// SPDX-License-Identifier: MIT
/*
 * Tuning for byte keys. Every cut takes bits from the others, so the filter starts with none.
 * Round by round it gains the suggested cut that helps most, until none helps.
 */
#include "byte-sample.h"
#include "core/bytes/entries.h"
#include "tuning.h"

/* Bits are tried in tenths, and start below the budget by what the index takes. */
#define STEP (GRAFITE_MILLIBITS / 10)
#define INDEX_COST (3 * STEP)
/* A cut must lower the rate by this share, and by this much. */
#define LEAST_SHARE 0.05
#define LEAST_GAIN 1e-3
/* The first round's runners-up are reported too, up to this many cuts in all. */
#define NR_SINGLES 3

struct tuner {
	struct grafite_options options;
	struct gf_bytes *keys; /* sorted and distinct */
	size_t nr_keys;
	struct gf_byte_sample sample;
	struct grafite_tuning *tuning;
};

static int compare_keys(const void *a, const void *b)
{
	return grafite_compare_bytes(a, b);
}

static int sort_keys(struct tuner *tuner, const struct grafite_bytes *keys, size_t count)
{
	struct gf_bytes *sorted = reallocarray(NULL, count, sizeof(*keys));

	if (!sorted)
		return -ENOMEM;
	tuner->keys = memcpy(sorted, keys, count * sizeof(*keys));
	for (size_t i = 0; i < count; i++)
		if (keys[i].length > GF_MAX_KEY_LENGTH)
			return -E2BIG;
	qsort(sorted, count, sizeof(*sorted), compare_keys);
	for (size_t i = 0; i < count; i++)
		if (!i || gf_bytes_compare(sorted[tuner->nr_keys - 1], sorted[i]))
			sorted[tuner->nr_keys++] = sorted[i];
	return 0;
}

/* Lowers the bits of @options until the whole image fits the budget, or gives -ERANGE. */
static int build_within_budget(const struct tuner *tuner, struct grafite_options *options,
			       struct grafite_filter **filter)
{
	const u64 budget = tuner->tuning->info.budget_bytes;
	s64 millibits = ((s64)options->bits * GRAFITE_MILLIBITS + options->millibits) / STEP * STEP;

	for (millibits -= INDEX_COST; millibits >= (s64)GF_MIN_BITS * GRAFITE_MILLIBITS;) {
		u64 excess;
		int err;

		options->bits = millibits / GRAFITE_MILLIBITS;
		options->millibits = millibits % GRAFITE_MILLIBITS;
		err = grafite_build_bytes((const struct grafite_bytes *)tuner->keys, tuner->nr_keys,
					  options, filter);
		if (err || (*filter)->core.size <= budget)
			return err;
		excess = ((*filter)->core.size - budget) * 8 * GRAFITE_MILLIBITS / tuner->nr_keys;
		millibits -= (s64)(excess / STEP + 1) * STEP;
		grafite_filter_free(*filter);
	}
	return -ERANGE;
}

static struct gf_tally tally(const struct grafite_filter *filter,
			     const struct gf_byte_range_list *list)
{
	struct gf_tally tally = { .asked = list->count };

	for (size_t i = 0; i < list->count; i++)
		tally.wrong += gf_filter_probe_bytes(&filter->core, &list->ranges[i]);
	return tally;
}

/* Measures the filter with the cuts of @base, and @more unless that is NULL. */
static int measure(const struct tuner *tuner, const struct gf_candidate *base,
		   const struct gf_cut *more, struct gf_candidate *candidate)
{
	struct grafite_options options = tuner->options;
	struct gf_tallies tallies = { .near.asked = 0 };
	struct gf_cut cuts[GF_MAX_CUTS];
	struct grafite_filter *filter;
	int err;

	memcpy(cuts, base->cuts, sizeof(cuts));
	options.cuts = (const struct grafite_cut *)cuts;
	options.nr_cuts = base->options.nr_cuts;
	if (more)
		cuts[options.nr_cuts++] = *more;

	/* Far too many entries would take much memory before they were refused. */
	if (gf_entries_most(cuts, options.nr_cuts, tuner->keys, tuner->nr_keys) >
	    min((u64)tuner->nr_keys * options.bits / 2, (u64)GF_MAX_KEYS))
		return -ERANGE;
	err = build_within_budget(tuner, &options, &filter);
	if (err)
		return err;
	tallies.choosing = tally(filter, &tuner->sample.choosing);
	tallies.held_out = tally(filter, &tuner->sample.held_out);
	*candidate = gf_candidate_of(filter, &options, &tallies, &tuner->tuning->info);
	memcpy(candidate->cuts, cuts, sizeof(cuts));
	grafite_filter_free(filter);
	return 0;
}

static int compare_costs(const void *left, const void *right)
{
	const struct gf_candidate *a = left, *b = right;

	return (a->cost > b->cost) - (a->cost < b->cost);
}

/*
 * Tries each of the *@count @cuts on top of @base, and keeps only those that help there.
 * @better gets their filters, the best first.
 */
static int try_cuts(const struct tuner *tuner, const struct gf_candidate *base, struct gf_cut *cuts,
		    int *count, struct gf_candidate *better)
{
	const double enough = base->cost - max(base->cost * LEAST_SHARE, LEAST_GAIN);
	int kept = 0;

	for (int i = 0; i < *count && enough >= 0; i++) {
		int err = measure(tuner, base, &cuts[i], &better[kept]);

		if (err && err != -ERANGE)
			return err;
		if (!err && better[kept].cost <= enough)
			cuts[kept++] = cuts[i];
	}
	qsort(better, kept, sizeof(*better), compare_costs);
	*count = kept;
	return 0;
}

static int choose_cuts(const struct tuner *tuner)
{
	struct grafite_tuning *tuning = tuner->tuning;
	struct gf_candidate better[GF_MAX_SUGGESTED], best = { .cost = 0 };
	struct gf_cut cuts[GF_MAX_SUGGESTED];
	int count = gf_byte_sample_suggest(&tuner->sample, cuts);
	int err;

	if (count < 0)
		return count;
	err = measure(tuner, &best, NULL, &best);
	if (err)
		return err == -ERANGE ? 0 : err;
	gf_tuning_add(tuning, &best);

	for (int shown = NR_SINGLES; tuning->info.nr_candidates < GF_MAX_CANDIDATES; shown = 1) {
		err = try_cuts(tuner, &best, cuts, &count, better);
		if (err || !count)
			break;
		for (int i = 0; i < min(count, shown); i++)
			gf_tuning_add(tuning, &better[i]);
		best = better[0];
	}
	return err;
}

static int tune(struct tuner *tuner)
{
	const struct gf_byte_sample *sample = &tuner->sample;
	const struct grafite_options *options = &tuner->options;
	int err;

	tuner->tuning = calloc(1, sizeof(*tuner->tuning));
	if (!tuner->tuning)
		return -ENOMEM;
	tuner->tuning->info = (struct grafite_tuning_info){
		.nr_keys = tuner->nr_keys,
		.budget_bytes = gf_budget_bits(tuner->nr_keys, options->bits, options->millibits) /
				8,
		.nr_outside = sample->nr_outside,
		.nr_occupied = sample->nr_occupied,
		.nr_empty = sample->choosing.count + sample->held_out.count,
		.nr_held_out = sample->held_out.count,
	};
	err = choose_cuts(tuner);
	if (!err)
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
	if (count > GF_MAX_KEYS)
		return -E2BIG;
	err = gf_tuning_take_options(&tuner.options, options);
	tuner.options.key_type = GRAFITE_KEY_BYTES;
	if (!err)
		err = sort_keys(&tuner, keys, count);
	if (!err)
		err = gf_byte_sample_init(&tuner.sample, tuner.keys, tuner.nr_keys,
					  (const struct gf_byte_range *)sample, nr_ranges);
	if (!err)
		err = tune(&tuner);
	gf_byte_sample_free(&tuner.sample);
	free(tuner.keys);
	if (err)
		free(tuner.tuning);
	else
		*tuning = tuner.tuning;
	return err;
}
