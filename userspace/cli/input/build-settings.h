/* SPDX-License-Identifier: MIT */
/* The options that say how a file of keys becomes a filter. */
#ifndef BUILD_SETTINGS_H
#define BUILD_SETTINGS_H

#include "cli/common/cut.h"
#include "layout.h"

/* As the options gave them. Start with BUILD_SETTINGS_DEFAULTS. */
struct build_settings {
	struct key_layout layout;
	double bits;
	double rate;
	const char *range;
	const char *resolution;
	bool bucketing;
	bool hash;
	bool fit;
	bool exact;
	struct optional_u64 tail;
	struct optional_u64 seed;
	struct optional_u64 fences;
	struct cuts cuts;
};

const char *option_rate(const char *text, void *target); /* double */

/* clang-format off */
#define BUILD_SETTINGS_DEFAULTS { .layout = KEY_LAYOUT_DEFAULTS }

#define BUILD_OPTIONS(settings) { .target = (struct option_spec[]){ \
	{ "bits", "B", "bits per key, from 3 to 64, such as 7.5 (default 16)", \
	  option_bits, &(settings).bits }, \
	{ "fit", NULL, "serve both wide ranges and those next to keys, with no bound", \
	  option_flag, &(settings).fit }, \
	{ "tail", "K", "the bits of --fit that serve ranges next to keys (default half)", \
	  option_u64, &(settings).tail }, \
	{ "exact", NULL, "keep the exact set, whatever it takes", option_flag, &(settings).exact }, \
	{ "cut", "CUT", "for byte keys, prefixes to serve: 12, /, /+8 or all; may repeat", \
	  option_cut, &(settings).cuts }, \
	{ "fpr", "P", "instead of --bits: the false-positive rate to keep", \
	  option_rate, &(settings).rate }, \
	{ "range", "L", "the widest range that --fpr is for; for times, as 1s", \
	  option_string, &(settings).range }, \
	{ "resolution", "S", "key values to a unit: a heuristic, with no bound near keys", \
	  option_string, &(settings).resolution }, \
	{ "bucketing", NULL, "take the finest resolution that fits --bits unhashed", \
	  option_flag, &(settings).bucketing }, \
	{ "hash", NULL, "hash the keys, even if their exact set would fit", \
	  option_flag, &(settings).hash }, \
	{ "seed", "N", "the seed of the hash (default: a fresh one)", \
	  option_u64, &(settings).seed }, \
	{ "fences", "BYTES", "index the sorted file in blocks of this size", \
	  option_size, &(settings).fences }, \
	KEY_LAYOUT_OPTIONS((settings).layout), \
	{}, \
} }
/* clang-format on */

/* Checks the settings, and gives the library's options, which point into them. */
enum status build_settings_resolve(const struct build_settings *settings,
				   struct grafite_options *options);

/* Writes settings whose columns are numbered as words for options_parse_words(). */
void build_settings_put_words(const struct build_settings *settings, FILE *stream);

#endif
