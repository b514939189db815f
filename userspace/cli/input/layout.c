// SPDX-License-Identifier: MIT
#include "layout.h"

#include <ctype.h>

const char *const key_format_names[] = { "text", "u64le", "sosd", NULL };

const char *option_separator(const char *text, void *target)
{
	char *separator = target;

	if (!strcmp(text, "tab") || !strcmp(text, "\\t") || !strcmp(text, "\t"))
		*separator = '\t';
	else if (!strcmp(text, "space") || !strcmp(text, " "))
		*separator = BLANKS;
	else if (!strcmp(text, "none"))
		*separator = NO_SEPARATOR;
	else if (strlen(text) == 1 && ispunct((unsigned char)*text) && !strchr("\"#", *text))
		*separator = *text;
	else
		return "is not tab, space, none, or one punctuation mark other than \" and #";
	return NULL;
}

const char *option_column(const char *text, void *target)
{
	static struct label why;
	struct column *column = target;
	uint64_t number;

	*column = (struct column){};
	if (!*text || !text_has_only(text_of(text), "0123456789"))
		return option_string(text, &column->name);
	if (parse_u64(text_of(text), &number) || !number || number > MAX_ROW_FIELDS) {
		why = format_label(
			"is out of range: there is no column %.24s, as they count from 1 to %d",
			text, MAX_ROW_FIELDS);
		return why.text;
	}
	column->number = number;
	return NULL;
}

struct key_types layout_types(const struct key_layout *layout)
{
	struct key_types types = { layout->type.value, GRAFITE_GROUP_NONE };

	if (column_is_given(layout->group))
		types.group = layout->group_type.value;
	return types;
}

bool layout_is_given(const struct key_layout *layout)
{
	const struct spelling *spelling = &layout->spelling;

	return layout->format.given || layout->type.given || layout->group_type.given ||
	       column_is_given(layout->key) || column_is_given(layout->group) ||
	       layout->separator || layout->header || layout->no_header || layout->ragged ||
	       spelling->encoding || spelling->quotes || spelling->no_quotes ||
	       spelling->comments || spelling->no_comments;
}

static const char *find_conflict(const struct key_layout *layout)
{
	const bool wide = is_wide_type(layout->type.value);
	const bool keyed = column_is_given(layout->key);
	const bool grouped = column_is_given(layout->group);

	if (layout->header && layout->no_header)
		return "give only one of --header and --no-header";
	if (layout->no_header && (layout->key.name || layout->group.name))
		return "with --no-header, give columns by their numbers";
	if (layout->group_type.given && !grouped)
		return "--group-type needs --group COL";
	if (layout->group_type.value == GRAFITE_GROUP_NONE)
		return "--group-type is u64 or name: for no groups, leave out --group";
	if (grouped && !keyed)
		return "--group needs --key COL";
	if (grouped && wide)
		return "--group does not go with --type string, bytes or ip, which fill the whole key";
	if (layout->format.value != FORMAT_TEXT &&
	    (wide || keyed || layout->header || layout->separator || layout->spelling.encoding))
		return "binary keys are bare numbers: they have no columns, header, text or encoding";
	return NULL;
}

enum status layout_check(const struct key_layout *layout)
{
	const char *conflict = find_conflict(layout);

	return conflict ? fail(STATUS_INPUT, "%s", conflict) : spelling_check(&layout->spelling);
}

void layout_put_words(const struct key_layout *layout, FILE *stream)
{
	const struct spelling *spelling = &layout->spelling;

	put_option_word(stream, "--format=%s", key_format_names[layout->format.value]);
	put_option_word(stream, "--type=%s", key_type_names[layout->type.value]);
	put_option_word(stream, "--encoding=%s", encoding_names[spelling->encoding]);
	if (layout->key.number)
		put_option_word(stream, "--key=%zu", layout->key.number);
	if (layout->group.number) {
		put_option_word(stream, "--group=%zu", layout->group.number);
		put_option_word(stream, "--group-type=%s",
				group_type_names[layout->group_type.value]);
	}
	if (layout->separator == NO_SEPARATOR)
		put_option_word(stream, "--separator=none");
	else if (layout->separator)
		put_option_word(stream, "--separator=%c", layout->separator);
	put_option_flag(stream, "header", layout->header);
	put_option_flag(stream, "no-header", layout->no_header);
	put_option_flag(stream, "ragged", layout->ragged);
	put_option_flag(stream, "quotes", spelling->quotes);
	put_option_flag(stream, "no-quotes", spelling->no_quotes);
	put_option_flag(stream, "comments", spelling->comments);
	put_option_flag(stream, "no-comments", spelling->no_comments);
}
