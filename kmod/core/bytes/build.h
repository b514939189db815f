/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The last step of building from byte keys, for callers that have gathered the entries. */
#ifndef GF_BYTES_BUILD_H
#define GF_BYTES_BUILD_H

#include "entries.h"
#include "survey.h"

/* Whether @options suit byte keys, as far as can be told without them. */
bool gf_byte_options_valid(const struct gf_options *options);

/**
 * gf_build_from_entries() - build a filter of byte keys
 * @filter: gets it. The caller frees its image with gf_free().
 * @entries: made with the cuts and seed of @options. Only gf_entries_free() may follow.
 * @separators: the run's fences, which may be none
 * @options: how. Their fences are not used.
 *
 * Context: may sleep.
 * Return: as gf_build_bytes().
 */
int gf_build_from_entries(struct gf_filter *filter, struct gf_entries *entries,
			  const struct gf_separators *separators, const struct gf_options *options);

/* Builds a filter of some keys, with the cuts that @options name. */
typedef int (*gf_build_fn)(struct gf_filter *filter, const struct gf_options *options,
			   const void *context);

/**
 * gf_build_from_survey() - choose cuts, and build a filter with them
 * @filter: gets it. The caller frees its image with gf_free().
 * @survey: of all the keys
 * @options: how
 * @build: builds it. If the cuts turn out to have too many entries, it is called with fewer.
 * @context: for @build
 *
 * Context: may sleep.
 * Return: as gf_build_bytes().
 */
int gf_build_from_survey(struct gf_filter *filter, const struct gf_survey *survey,
			 const struct gf_options *options, gf_build_fn build, const void *context);

#endif
