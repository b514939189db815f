/* SPDX-License-Identifier: MIT */
/* A filter from a file of keys, in one pass. */
#ifndef BUILD_H
#define BUILD_H

#include "build-settings.h"
#include "input.h"

/**
 * enum build_flags - how build_from() differs from the command "build"
 * @BUILD_QUIET: the rows were read before: say nothing but errors
 * @BUILD_ANY_ORDER: with fences, keys that are not in order, or are in named groups, give a
 *      filter with the file's length and checksum but no fences, instead of an error
 * @BUILD_NOTE: keep the recipe in the image's note, as the reader has settled it
 * @BUILD_ALLOW_EMPTY: an input with no row is no error
 * @BUILD_DIGEST: add up the keys' digests
 */
enum build_flags {
	BUILD_QUIET = 1 << 0,
	BUILD_ANY_ORDER = 1 << 1,
	BUILD_NOTE = 1 << 2,
	BUILD_ALLOW_EMPTY = 1 << 3,
	BUILD_DIGEST = 1 << 4,
};

/**
 * struct built - what build_from() made
 * @filter: for the caller to free; NULL after a failure
 * @nr_rows: the rows of data
 * @nr_cut: those whose string has more bytes than a key holds
 * @digest: see BUILD_DIGEST
 */
struct built {
	struct grafite_filter *filter;
	uint64_t nr_rows;
	uint64_t nr_cut;
	uint64_t digest;
};

/* The recipe is from recipe_resolve(). No byte of the input must have been consumed. */
enum status build_from(const struct grafite_recipe *recipe, struct input *input, unsigned int flags,
		       struct built *built);

#endif
