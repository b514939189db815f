/* SPDX-License-Identifier: MIT */
/* The options that say where a file's keys are. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "cli/common/key.h"
#include "spelling.h"

enum key_format { FORMAT_TEXT, FORMAT_U64LE, FORMAT_SOSD };

/* A column by its name in the header, or by its number from 1. All zero if none was given. */
struct column {
	const char *name;
	size_t number;
};

/* How to read a key file. Start with KEY_LAYOUT_DEFAULTS, which leaves the most to the file. */
struct key_layout {
	struct choice format;
	struct choice type;
	struct choice group_type;
	struct column key;
	struct column group;
	char separator;
	bool header;
	bool no_header;
	bool ragged;
	struct spelling spelling;
};

extern const char *const key_format_names[];
const char *option_separator(const char *text, void *target); /* char */
const char *option_column(const char *text, void *target); /* struct column */

/* clang-format off */
#define KEY_LAYOUT_DEFAULTS { \
	.format = { .names = key_format_names }, \
	.type = { .names = key_type_names }, \
	.group_type = { .names = group_type_names, .value = GRAFITE_GROUP_U64 }, \
}

/* All but the types, the group's column and the spelling, which a command may have otherwise. */
#define KEY_COLUMN_OPTIONS(layout) { .target = (struct option_spec[]){ \
	{ "format", "FORMAT", "text (the default), u64le or sosd", \
	  option_choice, &(layout).format }, \
	{ "key", "COL", "the keys' column: a number from 1, or a header's name", \
	  option_column, &(layout).key }, \
	{ "header", NULL, "the first row names the columns", option_flag, &(layout).header }, \
	{ "no-header", NULL, "the first row is data", option_flag, &(layout).no_header }, \
	{ "separator", "CHAR", "what is between fields: a character, tab, space or none", \
	  option_separator, &(layout).separator }, \
	{ "ragged", NULL, "rows may differ in their number of fields", \
	  option_flag, &(layout).ragged }, \
	{}, \
} }

#define KEY_LAYOUT_OPTIONS(layout) { .target = (struct option_spec[]){ \
	{ "type", "TYPE", "u64 (the default), i64, time, ip, bytes or string", \
	  option_choice, &(layout).type }, \
	{ "group", "COL", "the column of the keys' groups", option_column, &(layout).group }, \
	{ "group-type", "TYPE", "u64 (the default) or name", \
	  option_choice, &(layout).group_type }, \
	KEY_COLUMN_OPTIONS(layout), \
	SPELLING_OPTIONS((layout).spelling), \
	{}, \
} }
/* clang-format on */

static inline bool column_is_given(struct column column)
{
	return column.name || column.number;
}

struct key_types layout_types(const struct key_layout *layout);

/* Whether any option was given. */
bool layout_is_given(const struct key_layout *layout);

/* Refuses options that contradict each other. */
enum status layout_check(const struct key_layout *layout);

/* Writes a layout whose columns are numbered as words for options_parse_words(). */
void layout_put_words(const struct key_layout *layout, FILE *stream);

#endif
