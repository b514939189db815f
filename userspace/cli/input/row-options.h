/* SPDX-License-Identifier: MIT */
/* The options that say how rows are read. They parse into a recipe. */
#ifndef ROW_OPTIONS_H
#define ROW_OPTIONS_H

#include <grafite/recipe.h>

#include "cli/common/key.h"
#include "cli/common/options.h"
#include "cli/common/time-format.h"

/**
 * struct given_recipe - what the user's options said. Start with zeros.
 * @recipe: their values, and zero where there was none
 * @has_format: --format was among them, for which zero is a value too
 * @has_type: likewise --type
 * @range: --range, which cannot be parsed until the type is known
 * @resolution: likewise --resolution
 */
struct given_recipe {
	struct grafite_recipe recipe;
	bool has_format;
	bool has_type;
	const char *range;
	const char *resolution;
};

const char *option_format(const char *text, void *target); /* struct given_recipe */
const char *option_key_type(const char *text, void *target); /* struct given_recipe */
const char *option_key(const char *text, void *target); /* struct grafite_recipe */
const char *option_column(const char *text, void *target); /* struct grafite_column */
const char *option_group_type(const char *text, void *target); /* uint32_t */
const char *option_separator(const char *text, void *target); /* uint32_t */
const char *option_encoding(const char *text, void *target); /* uint32_t */

/* clang-format off */
#define ALLOW_EMPTY_OPTION(flag) \
	{ "allow-empty", NULL, "take input that has no row", option_flag, &(flag) }

#define READING_OPTION(recipe, name, flag, help) \
	BIT_OPTION(name, help, (recipe).reading, GRAFITE_READ_##flag)

/* How keys are written, which files of keys and of ranges share. */
#define SPELLING_OPTIONS(recipe) { .target = (struct option_spec[]){ \
	{ "encoding", "HOW", "how keys are spelled: raw, hex or escaped", \
	  option_encoding, &(recipe).encoding }, \
	{ "time-format", "F", "a pattern of strptime(3), or s, ms, us or ns since 1970", \
	  option_time_format, (recipe).time_format }, \
	READING_OPTION(recipe, "trim", TRIM, "blanks around a byte key are padding"), \
	READING_OPTION(recipe, "no-trim", NO_TRIM, "blanks around a byte key belong to it"), \
	READING_OPTION(recipe, "quotes", QUOTES, \
		       "a field that starts with \" is quoted, even over lines"), \
	READING_OPTION(recipe, "no-quotes", NO_QUOTES, "\" is a character like any other"), \
	READING_OPTION(recipe, "comments", COMMENTS, \
		       "every line that starts with # is a comment"), \
	READING_OPTION(recipe, "no-comments", NO_COMMENTS, "lines that start with # are rows"), \
	{}, \
} }

/* All but the types, the group's column and the spelling, which a command may have otherwise. */
#define KEY_COLUMN_OPTIONS(given) { .target = (struct option_spec[]){ \
	{ "format", "FORMAT", "text (the default), u64le or sosd", option_format, &(given) }, \
	{ "key", "COL", "the keys' column: a number from 1, a header's name, or A-B", \
	  option_key, &(given).recipe }, \
	READING_OPTION((given).recipe, "header", HEADER, "the first row names the columns"), \
	READING_OPTION((given).recipe, "no-header", NO_HEADER, "the first row is data"), \
	{ "separator", "CHAR", "what is between fields: a character, tab, space or none", \
	  option_separator, &(given).recipe.separator }, \
	READING_OPTION((given).recipe, "ragged", RAGGED, \
		       "rows may differ in their number of fields"), \
	READING_OPTION((given).recipe, "continued", CONTINUED, \
		       "a line with no key belongs to the row before it"), \
	{}, \
} }

#define ROW_OPTIONS(given) { .target = (struct option_spec[]){ \
	{ "type", "TYPE", "u64 (the default), i64, time, ip, bytes or string", \
	  option_key_type, &(given) }, \
	{ "group", "COL", "the column of the keys' groups", \
	  option_column, &(given).recipe.group }, \
	{ "group-type", "TYPE", "u64 (the default) or name", \
	  option_group_type, &(given).recipe.group_type }, \
	KEY_COLUMN_OPTIONS(given), \
	SPELLING_OPTIONS((given).recipe), \
	{}, \
} }
/* clang-format on */

extern const char *const format_names[];

static inline bool column_is_given(const struct grafite_column *column)
{
	return column->number || *column->name;
}

static inline struct key_types recipe_types(const struct grafite_recipe *recipe)
{
	return (struct key_types){ recipe->key_type, recipe->group_type };
}

/* Whether any option says how rows are read. */
bool row_options_are_given(const struct given_recipe *given);

/* Refuses both flags of a pair. */
enum status reading_check(uint32_t reading);

/*
 * The part of recipe_resolve() that says how rows are read. The filter's options are left as
 * the keyspace has them.
 */
enum status row_options_resolve(const struct given_recipe *given,
				const struct grafite_recipe *keyspace,
				struct grafite_recipe *recipe);

#endif
