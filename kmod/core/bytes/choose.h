/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Automatic cuts. */
#ifndef GF_CHOOSE_H
#define GF_CHOOSE_H

#include "core/numbers/build.h"
#include "survey.h"

/**
 * gf_choose_cuts() - choose the cuts of a filter
 * @survey: of all its keys
 * @options: tell the bits, and whether the filter is for scans only
 * @cuts: gets up to GRAFITE_MAX_CUTS, the most useful first. Their entries are only estimated,
 *      so a builder that finds too many must drop cuts from the end.
 *
 * Context: may sleep.
 * Return: how many cuts, or -ENOMEM.
 */
int gf_choose_cuts(const struct gf_survey *survey, const struct gf_options *options,
		   struct grafite_cut *cuts);

#endif
