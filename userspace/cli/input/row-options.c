// SPDX-License-Identifier: MIT
#include "row-options.h"

#include <ctype.h>

#define HEADER_FLAGS (GRAFITE_READ_HEADER | GRAFITE_READ_NO_HEADER)

const char *const format_names[] = { "text", "u64le", "sosd", NULL };

/* Flags that answer one question with yes and no. */
static const struct {
	const char *name;
	uint32_t both;
} pairs[] = {
	{ "header", HEADER_FLAGS },
	{ "quotes", GRAFITE_READ_QUOTES | GRAFITE_READ_NO_QUOTES },
	{ "comments", GRAFITE_READ_COMMENTS | GRAFITE_READ_NO_COMMENTS },
	{ "trim", GRAFITE_READ_TRIM | GRAFITE_READ_NO_TRIM },
};

static const char *choose(const char *text, const char *const *names, uint32_t first,
			  uint32_t *value)
{
	struct choice choice = { .names = names };
	const char *why = option_choice(text, &choice);

	*value = first + choice.value;
	return why;
}

const char *option_format(const char *text, void *target)
{
	struct given_recipe *given = target;

	given->has_format = true;
	return choose(text, format_names, GRAFITE_FORMAT_TEXT, &given->recipe.format);
}

const char *option_key_type(const char *text, void *target)
{
	struct given_recipe *given = target;

	given->has_type = true;
	return choose(text, key_type_names, GRAFITE_KEY_U64, &given->recipe.key_type);
}

const char *option_group_type(const char *text, void *target)
{
	return choose(text, group_type_names + GRAFITE_GROUP_U64, GRAFITE_GROUP_U64, target);
}

const char *option_encoding(const char *text, void *target)
{
	static const char *const names[] = { "raw", "hex", "escaped", NULL };

	return choose(text, names, GRAFITE_ENCODING_RAW, target);
}

const char *option_separator(const char *text, void *target)
{
	uint32_t *separator = target;

	if (!strcmp(text, "tab") || !strcmp(text, "\\t") || !strcmp(text, "\t"))
		*separator = '\t';
	else if (!strcmp(text, "space") || !strcmp(text, " "))
		*separator = GRAFITE_BLANKS;
	else if (!strcmp(text, "none"))
		*separator = GRAFITE_NO_SEPARATOR;
	else if (strlen(text) == 1 && ispunct((unsigned char)*text) && !strchr("\"#", *text))
		*separator = (unsigned char)*text;
	else
		return "is not tab, space, none, or one punctuation mark other than \" and #";
	return NULL;
}

static bool is_digits(struct text text)
{
	return text.length && text_has_only(text, "0123456789");
}

static const char *parse_column_number(struct text text, uint32_t *number)
{
	uint64_t value;

	if (parse_u64(text, &value) || !value || value > GRAFITE_MAX_COLUMNS)
		return "is out of range: columns count from 1 to 65536";
	*number = value;
	return NULL;
}

const char *option_column(const char *text, void *target)
{
	struct grafite_column *column = target;

	*column = (struct grafite_column){};
	if (is_digits(text_of(text)))
		return parse_column_number(text_of(text), &column->number);
	snprintf(column->name, sizeof(column->name), "%s", text);
	return *text ? NULL : "is empty";
}

const char *option_key(const char *text, void *target)
{
	const struct text first = { text, strcspn(text, "-") };
	const struct text last = text_of(text + first.length + !!text[first.length]);
	struct grafite_recipe *recipe = target;
	const char *why;

	recipe->key_last = 0;
	if (!is_digits(first) || !is_digits(last))
		return option_column(text, &recipe->key);
	recipe->key = (struct grafite_column){};
	why = parse_column_number(first, &recipe->key.number) ?:
		      parse_column_number(last, &recipe->key_last);
	if (!why && recipe->key_last < recipe->key.number)
		return "runs backwards: the lower column goes first, as in 1-2";
	return why;
}

bool row_options_are_given(const struct given_recipe *given)
{
	const struct grafite_recipe *said = &given->recipe;

	return given->has_format || given->has_type || said->group_type || said->reading ||
	       column_is_given(&said->key) || column_is_given(&said->group) || said->separator ||
	       said->encoding || *said->time_format;
}

enum status reading_check(uint32_t reading)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if ((reading & pairs[i].both) == pairs[i].both)
			return fail(STATUS_INPUT, "give only one of --%s and --no-%s",
				    pairs[i].name, pairs[i].name);
	return STATUS_OK;
}

/*
 * One file's header says nothing about the next file's. Only "no header" is passed on, and only
 * where nothing could tell a header from a row: to keep a row loses nothing.
 */
static uint32_t inherit_reading(const struct grafite_recipe *keyspace, uint32_t said)
{
	uint32_t reading = keyspace->reading & ~(GRAFITE_READ_HEADER | GRAFITE_READ_LENIENT);

	if (reading & GRAFITE_READ_PADDED)
		reading &= ~(GRAFITE_READ_PADDED | GRAFITE_READ_TRIM);
	if (!is_text_type(keyspace->key_type) || keyspace->encoding == GRAFITE_ENCODING_HEX ||
	    *keyspace->key.name)
		reading &= ~GRAFITE_READ_NO_HEADER;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (said & pairs[i].both)
			reading &= ~pairs[i].both;
	return reading | said;
}

static void amend_column(struct grafite_column *column, const struct grafite_column *said)
{
	column->number = said->number ?: column->number;
	if (*said->name)
		memcpy(column->name, said->name, sizeof(column->name));
}

static void amend(struct grafite_recipe *recipe, const struct given_recipe *given)
{
	const struct grafite_recipe *said = &given->recipe;
	const bool named = *said->key.name || *said->group.name;

	recipe->reading = inherit_reading(recipe,
					  said->reading | (named ? GRAFITE_READ_HEADER : 0));
	if (given->has_format)
		recipe->format = said->format;
	if (given->has_type)
		recipe->key_type = said->key_type;
	else if (*said->time_format)
		recipe->key_type = GRAFITE_KEY_TIME;
	/* --key 1 is not the keyspace's --key 1-2, but it is its --key 1-1. */
	if (said->key_last || (said->key.number && said->key.number != recipe->key_last))
		recipe->key_last = said->key_last;
	amend_column(&recipe->key, &said->key);
	amend_column(&recipe->group, &said->group);
	recipe->group_type = said->group_type ?: recipe->group_type;
	if (!recipe->group_type && column_is_given(&recipe->group))
		recipe->group_type = GRAFITE_GROUP_U64;
	recipe->encoding = said->encoding ?: recipe->encoding;
	recipe->separator = said->separator ?: recipe->separator;
	if (*said->time_format)
		memcpy(recipe->time_format, said->time_format, sizeof(recipe->time_format));
}

static const char *find_contradiction(const struct grafite_recipe *recipe)
{
	const bool wide = is_wide_type(recipe->key_type);
	const bool keyed = column_is_given(&recipe->key);
	const bool grouped = column_is_given(&recipe->group);

	if (*recipe->time_format && recipe->key_type != GRAFITE_KEY_TIME)
		return "--time-format needs --type time";
	if (recipe->group_type && !grouped)
		return "--group-type needs --group COL";
	if (grouped && !keyed)
		return "--group needs --key COL";
	if (grouped && wide)
		return "--group does not go with --type string, bytes or ip, which fill the whole key";
	if (recipe->format != GRAFITE_FORMAT_TEXT &&
	    (wide || keyed || recipe->reading & (GRAFITE_READ_HEADER | GRAFITE_READ_CONTINUED) ||
	     recipe->separator || recipe->encoding > GRAFITE_ENCODING_RAW))
		return "binary keys are bare numbers: they have no columns, header, text or encoding";
	return NULL;
}

enum status row_options_resolve(const struct given_recipe *given,
				const struct grafite_recipe *keyspace,
				struct grafite_recipe *recipe)
{
	const struct grafite_recipe *said = &given->recipe;
	const char *why;

	if (said->reading & GRAFITE_READ_NO_HEADER && (*said->key.name || *said->group.name))
		return fail(STATUS_INPUT, "with --no-header, give columns by their numbers");
	*recipe = keyspace ? *keyspace : (struct grafite_recipe){ .size = sizeof(*recipe) };
	amend(recipe, given);
	why = keyspace ? grafite_recipe_conflict(keyspace, recipe) : NULL;
	if (why)
		return fail(
			STATUS_INPUT,
			"the options differ from the keyspace's recipe in %s: leave that option out or, for a file that needs it, give another --keyspace",
			why);
	why = find_contradiction(recipe);
	return why ? fail(STATUS_INPUT, "%s", why) : reading_check(recipe->reading);
}
