// SPDX-License-Identifier: MIT
#include "tuning.h"

#include <math.h>
#include <sys/random.h>

/* The choice takes this share of ranges to lie next to keys, so a guarantee wins a near tie. */
#define NEAR_SHARE 0.01
/* However well a filter with no bound did there, it is taken to fail on this share of them. */
#define UNBOUNDED_RATE 0.25

/* Costs are equal if they differ by no more than this share of the lower, plus this much. */
#define EQUAL_SHARE 0.02
#define EQUAL_MARGIN 1e-4

/* All candidates get one seed, so that their options build them again to the byte. */
int gf_tuning_take_options(struct grafite_options *options, const struct grafite_options *theirs)
{
	struct grafite_options given;
	int err = gf_struct_in(&given, sizeof(given), theirs);

	if (err)
		return err;
	*options = (struct grafite_options){
		.size = sizeof(*options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = given.bits ?: GRAFITE_DEFAULT_BITS,
		.millibits = given.millibits,
		.key_type = given.key_type,
		.group_type = given.group_type,
		.seed = given.seed,
	};
	if (!gf_bits_valid(options->bits, options->millibits) || (given.millibits && !given.bits) ||
	    given.tail || (given.flags & ~GRAFITE_BUILD_SEED) || given.resolution ||
	    given.rate != 0 || given.range || given.nr_fences || given.has_data_crc ||
	    given.reserved || given.nr_cuts)
		return -EINVAL;
	if (!given.flags && getentropy(&options->seed, sizeof(options->seed)))
		return -errno;
	return 0;
}

static double share(size_t part, size_t whole, double of_nothing)
{
	return whole ? (double)part / (double)whole : of_nothing;
}

static double rate_of(struct gf_tally tally, double of_nothing)
{
	return share(tally.wrong, tally.asked, of_nothing);
}

/* The rate next to keys that the choice goes by. */
static double near_risk(enum grafite_mode mode, struct gf_tally near)
{
	const double rate = rate_of(near, 0);

	/* Filters that mostly fail there differ by luck, which is not worth a larger image. */
	if (rate > 0.5)
		return 1;
	if (mode == GRAFITE_MODE_HASHED || mode == GRAFITE_MODE_EXACT)
		return rate;
	return max(rate, UNBOUNDED_RATE);
}

struct gf_candidate gf_candidate_of(const struct grafite_filter *filter,
				    const struct grafite_options *options,
				    const struct gf_tallies *tallies,
				    const struct grafite_tuning_info *info)
{
	const size_t spared = info->nr_empty - tallies->choosing.wrong - tallies->held_out.wrong;
	const enum grafite_mode mode = gf_filter_mode(&filter->core);

	return (struct gf_candidate){
		.measured.mode = mode,
		.measured.resolution = filter->core.shape.resolution,
		.measured.tail = filter->core.tail,
		.measured.image_bytes = filter->core.size,
		.measured.rate = rate_of(tallies->held_out, NAN),
		.measured.near_rate = rate_of(tallies->near, NAN),
		.measured.spared = share(spared, info->nr_empty + info->nr_occupied, 0),
		.options = *options,
		.cost = rate_of(tallies->choosing, 0) + near_risk(mode, tallies->near) * NEAR_SHARE,
	};
}

void gf_tuning_add(struct grafite_tuning *tuning, const struct gf_candidate *candidate)
{
	struct gf_candidate *added = &tuning->candidates[tuning->info.nr_candidates++];

	*added = *candidate;
	added->options.cuts = added->options.nr_cuts ? added->cuts : NULL;
}

static bool is_simpler(const struct gf_candidate *a, const struct gf_candidate *b)
{
	if (a->options.nr_cuts != b->options.nr_cuts)
		return a->options.nr_cuts < b->options.nr_cuts;
	return a->measured.image_bytes < b->measured.image_bytes;
}

/* The simplest of those that do as well as any. */
static u32 choose_best(const struct gf_candidate *candidates, u32 count)
{
	const struct gf_candidate *best = NULL;
	double lowest = INFINITY;

	for (u32 i = 0; i < count; i++)
		lowest = min(lowest, candidates[i].cost);
	for (u32 i = 0; i < count; i++)
		if (candidates[i].cost <= lowest * (1 + EQUAL_SHARE) + EQUAL_MARGIN &&
		    (!best || is_simpler(&candidates[i], best)))
			best = &candidates[i];
	return best ? best - candidates : 0;
}

static enum grafite_verdict judge(const struct grafite_tuning *tuning)
{
	const struct grafite_tuning_info *info = &tuning->info;

	if (share(info->nr_empty, info->nr_empty + info->nr_occupied, 0) < GRAFITE_TUNE_MIN_SPARED)
		return GRAFITE_VERDICT_FEW_EMPTY;
	if (!info->nr_candidates)
		return GRAFITE_VERDICT_NO_FIT;
	if (tuning->candidates[info->best].measured.spared < GRAFITE_TUNE_MIN_SPARED)
		return GRAFITE_VERDICT_FEW_BITS;
	return GRAFITE_VERDICT_HELPS;
}

void gf_tuning_conclude(struct grafite_tuning *tuning)
{
	tuning->info.best = choose_best(tuning->candidates, tuning->info.nr_candidates);
	tuning->info.verdict = judge(tuning);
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
