/* SPDX-License-Identifier: MIT */
/* Ranges from the command line or from a file. */
#ifndef RANGES_H
#define RANGES_H

#include "../common/key.h"
#include "../common/options.h"

#define RANGE_BATCH 4096

/* Either @path or @bounds is set. With @group, a file's rows have no group of their own. */
struct range_source {
	const char *path;
	const char *group;
	char **bounds;
};

/* clang-format off */
#define RANGES_OPTION(source) \
	{ "ranges", "FILE", "take 'LO HI' or 'GROUP LO HI' from each line", \
	  option_string, &(source).path }
#define GROUP_OPTION(source) \
	{ "group", "G", "the range's group; grouped keys need one", \
	  option_string, &(source).group }
/* clang-format on */

/* Takes the operands that are left: LO and HI, or with --ranges none. */
enum status ranges_take_operands(struct range_source *source, char **operands);

typedef enum status range_consumer(const struct grafite_range *ranges, size_t count, void *context);

/* Hands the ranges over in order, at most RANGE_BATCH at a time, until something fails. */
enum status ranges_read(const struct range_source *source, struct key_types types,
			range_consumer *consume, void *context);

#endif
