/* SPDX-License-Identifier: MIT */
/* The options that say how a file of keys becomes a filter. They parse into a recipe. */
#ifndef BUILD_SETTINGS_H
#define BUILD_SETTINGS_H

#include "cli/common/cut.h"
#include "row-options.h"

const char *option_rate(const char *text, void *target); /* double */
const char *option_millibits(const char *text, void *target); /* uint32_t */
const char *option_tail(const char *text, void *target); /* struct grafite_recipe */
const char *option_seed(const char *text, void *target); /* struct grafite_recipe */
const char *option_block_size(const char *text, void *target); /* uint64_t */

/* clang-format off */
#define BUILD_FLAG_OPTION(given, name, flag, help) \
	BIT_OPTION(name, help, (given).recipe.flags, GRAFITE_BUILD_##flag)

/* They fill a struct given_recipe. */
#define BUILD_OPTIONS(given) { .target = (struct option_spec[]){ \
	{ "bits", "B", "bits per key, from 3 to 64, such as 7.5 (default 16)", \
	  option_millibits, &(given).recipe.millibits }, \
	BUILD_FLAG_OPTION(given, "fit", FIT, \
			  "serve both wide ranges and those next to keys, with no bound"), \
	{ "tail", "K", "the bits of --fit that serve ranges next to keys (default half)", \
	  option_tail, &(given).recipe }, \
	BUILD_FLAG_OPTION(given, "exact", EXACT, "keep the exact set, whatever it takes"), \
	{ "cut", "CUT", "for byte keys, instead of automatic cuts: 12, /, /+8, all or none", \
	  option_cut, &(given).recipe }, \
	BUILD_FLAG_OPTION(given, "scans-only", SCANS_ONLY, \
			  "for byte keys, keep only the cuts, and not the whole keys"), \
	{ "fpr", "P", "instead of --bits: the false-positive rate to keep", \
	  option_rate, &(given).recipe.rate }, \
	{ "range", "L", "the widest range that --fpr is for; for times, as 1s", \
	  option_string, &(given).range }, \
	{ "resolution", "S", "key values to a unit: a heuristic, with no bound near keys", \
	  option_string, &(given).resolution }, \
	BUILD_FLAG_OPTION(given, "bucketing", BUCKETING, \
			  "take the finest resolution that fits --bits unhashed"), \
	BUILD_FLAG_OPTION(given, "hash", HASH, "hash the keys, even if their exact set would fit"), \
	{ "seed", "N", "the seed of the hash (default: a fresh one)", \
	  option_seed, &(given).recipe }, \
	{ "fences", "BYTES", "index the sorted file in blocks of this size", \
	  option_block_size, &(given).recipe.block_size }, \
	ROW_OPTIONS(given), \
	{}, \
} }
/* clang-format on */

/*
 * The recipe for a new or changed file: the keyspace's, unless that is NULL, as the user's options
 * amend it. One that chooses the kind or size of filter replaces all that do. Options that
 * contradict each other or the keyspace are refused. Whether the file has a header is left to the
 * reader, unless the user said so.
 */
enum status recipe_resolve(const struct given_recipe *given, const struct grafite_recipe *keyspace,
			   struct grafite_recipe *recipe);

#endif
