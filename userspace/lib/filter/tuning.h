/* SPDX-License-Identifier: MIT */
/* The outcome of tuning: the filters that were measured, and which of them is best. */
#ifndef TUNING_H
#define TUNING_H

#include "filter.h"

/* Resolution 1, Bucketing, three fitted filters and four prefix filters. */
#define GF_MAX_CANDIDATES 9

struct gf_candidate {
	struct grafite_candidate measured;
	struct grafite_options options;
	struct grafite_cut cuts[GRAFITE_MAX_CUTS]; /* once it is added, its options point here */
	double cost; /* what the choice goes by: a rate, so lower is better */
};

struct grafite_tuning {
	struct grafite_tuning_info info;
	struct gf_candidate candidates[GF_MAX_CANDIDATES];
};

/* How many ranges of one part of the sample a filter said "maybe" to, though they are empty. */
struct gf_tally {
	size_t wrong;
	size_t asked;
};

struct gf_tallies {
	struct gf_tally choosing;
	struct gf_tally held_out;
	struct gf_tally near;
};

/* Checks the options of a call to tune, or NULL, and gives the budget, the types and a seed. */
int gf_tuning_take_options(struct grafite_options *options, const struct grafite_options *theirs);

/* Makes a candidate of a filter that was built with @options. @info has the sample's counts. */
struct gf_candidate gf_candidate_of(const struct grafite_filter *filter,
				    const struct grafite_options *options,
				    const struct gf_tallies *tallies,
				    const struct grafite_tuning_info *info);

void gf_tuning_add(struct grafite_tuning *tuning, const struct gf_candidate *candidate);

/* Sets the best candidate and the verdict, once all are added. */
void gf_tuning_conclude(struct grafite_tuning *tuning);

#endif
