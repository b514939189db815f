// SPDX-License-Identifier: MIT
#include "guess.h"

#include <ctype.h>

#include "separator.h"

/* Excel's way to name the separator: a first line such as "sep=;". */
static char declared_separator(struct text start)
{
	if (text_starts(start, "\xef\xbb\xbf"))
		start = text_from(start, 3);
	if (start.length > 5 && text_starts(start, "sep=") && strchr("\t;,|", start.bytes[4]) &&
	    strchr("\r\n", start.bytes[5]))
		return start.bytes[4];
	return '\0';
}

enum status guess_begin(struct guess *guess, struct rows *rows, const struct key_layout *layout)
{
	const bool strings = layout->type.value == GRAFITE_KEY_STRING;
	const bool names = layout->group_type.value == GRAFITE_GROUP_NAME;
	struct text sample;
	enum status status = separator_sample(rows->input, &sample);
	char declared, separator;

	*guess = (struct guess){ .layout = layout, .rival = NO_SEPARATOR };
	if (status)
		return status;
	declared = declared_separator(sample);
	if (declared && !rows_next(rows))
		return rows->status;
	separator = layout->separator ?: declared;
	guess->made = !separator;
	if (guess->made)
		separator = separator_of_sample(sample, strings ? "\t;," : "\t;,|", &guess->rival);
	rows->separator = separator;
	if (separator == '\t')
		guess->rival = NO_SEPARATOR;
	/* A wrong choice mostly makes numbers fail to parse, but any text is a string. */
	if ((strings || names) && guess->rival != NO_SEPARATOR)
		return fail(STATUS_INPUT,
			    "%s: both '%c' and '%c' could separate its fields: give --separator",
			    rows->input->name, separator, guess->rival);
	return STATUS_OK;
}

/* Whether the two read as 1,000 or as 12:00:01,456. */
static bool goes_on(struct text key, struct text next, enum grafite_key_type type)
{
	size_t digits = 0;

	while (digits < next.length && isdigit((unsigned char)next.bytes[digits]))
		digits++;
	if (type == GRAFITE_KEY_TIME)
		return digits && digits % 3 == 0 && digits <= 9 && key.length > 6 &&
		       key.bytes[key.length - 3] == ':' && key.bytes[key.length - 6] == ':';
	return type != GRAFITE_KEY_STRING && digits == 3 && next.length == 3 &&
	       key.length - text_starts(key, "-") <= 3;
}

void guess_see(struct guess *guess, const struct row *row, size_t key_column)
{
	const struct text key = row->fields[key_column];
	const enum grafite_key_type type = guess->layout->type.value;

	if (!guess->first.line) {
		guess->first = row->position;
		guess->all_go_on = true;
		guess->all_whole = type == GRAFITE_KEY_STRING;
		guess->all_have_bar = guess->all_whole;
		guess->all_have_blank = guess->all_whole;
	}
	guess->all_go_on = guess->all_go_on && key_column + 1 < row->count &&
			   goes_on(key, row->fields[key_column + 1], type);
	guess->all_whole = guess->all_whole && row->count == 1;
	guess->all_have_bar = guess->all_have_bar && text_has_any(key, "|");
	guess->all_have_blank = guess->all_have_blank && text_has_any(key, " ");
}

static enum status doubt_commas(const struct guess *guess)
{
	if (guess->layout->type.value == GRAFITE_KEY_TIME)
		return fail_at(
			&guess->first,
			"the digits after each time could be its fraction: write that with a point, or give --separator , if they are a column");
	note_at(&guess->first,
		"each key ends at a comma before three digits; if those are thousands, take the commas out");
	return STATUS_OK;
}

static enum status doubt_whole_lines(const struct guess *guess, const struct rows *rows)
{
	if (rows->first_bare.line)
		return fail_at(
			&rows->first_bare,
			"has only '%c', which could be a key: give --separator none, or remove the line",
			rows->separator);
	if (!guess->layout->key_column)
		return STATUS_OK;
	if (guess->all_have_bar)
		return fail_at(&guess->first,
			       "'|' could separate the fields: give --separator '|' or none");
	if (guess->all_have_blank)
		note_at(&guess->first,
			"each key is a whole line; if blanks separate fields, give --separator space");
	return STATUS_OK;
}

enum status guess_end(const struct guess *guess, const struct rows *rows, bool has_header)
{
	if (!guess->made)
		return STATUS_OK;
	if (guess->rival != NO_SEPARATOR)
		note("%s: split at '%c', though as many rows have '%c'; if that is wrong, give --separator",
		     rows->input->name, rows->separator, guess->rival);
	if (guess->all_go_on && rows->separator == ',' && !has_header)
		return doubt_commas(guess);
	return guess->all_whole ? doubt_whole_lines(guess, rows) : STATUS_OK;
}
