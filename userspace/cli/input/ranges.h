/* SPDX-License-Identifier: MIT */
/* Ranges from the command line or from a file. */
#ifndef RANGES_H
#define RANGES_H

#include "range-batch.h"
#include "row-options.h"

/**
 * struct range_source - where ranges come from. One of the first five is set.
 * @bounds: the operands LO and HI
 * @prefix: one prefix
 * @ranges: the path of a file with a range on each line
 * @keys: likewise, with a key to look up
 * @prefixes: likewise, with a prefix
 * @group: the group of all. A file's lines then have none of their own.
 * @exclusive: HI is not in the range
 * @allow_empty: a file may have no range
 * @spelling: how the options say that bounds are written
 * @recipe: that of the keys, by which bounds are written otherwise; or NULL
 */
struct range_source {
	char **bounds;
	const char *prefix;
	const char *ranges;
	const char *keys;
	const char *prefixes;
	const char *group;
	bool exclusive;
	bool allow_empty;
	struct grafite_recipe spelling;
	const struct grafite_recipe *recipe;
};

/* clang-format off */
#define RANGE_FILE_OPTIONS(source) { .target = (struct option_spec[]){ \
	{ "ranges", "FILE", "take 'LO HI' or 'GROUP LO HI' from each line", \
	  option_string, &(source).ranges }, \
	{ "keys", "FILE", "look up the 'KEY' or 'GROUP KEY' of each line", \
	  option_string, &(source).keys }, \
	{ "prefixes", "FILE", "take a prefix from each line", option_string, &(source).prefixes }, \
	{}, \
} }

#define EXCLUSIVE_OPTION(source) \
	{ "exclusive", NULL, "HI is not in the range", option_flag, &(source).exclusive }

/* All that goes with one range. */
#define RANGE_OPTIONS(source) { .target = (struct option_spec[]){ \
	{ "prefix", "P", "in place of LO HI: the keys that start with P, or a network", \
	  option_text, &(source).prefix }, \
	EXCLUSIVE_OPTION(source), \
	{ "group", "G", "the range's group; grouped keys need one", \
	  option_string, &(source).group }, \
	ALLOW_EMPTY_OPTION((source).allow_empty), \
	SPELLING_OPTIONS((source).spelling), \
	{}, \
} }
/* clang-format on */

/* The file that the source names, or NULL. */
const char *ranges_path(const struct range_source *source);

/* Takes the operands that are left: LO and HI, or none if an option stands for them. */
enum status ranges_take_operands(struct range_source *source, char **operands);

/* The batch lasts for the call. Its count may be zero. */
typedef enum status range_consumer(const struct range_batch *batch, void *context);

/* Hands the ranges over in order, until something fails. */
enum status ranges_read(const struct range_source *source, struct key_types types,
			range_consumer *consume, void *context);

#endif
