// SPDX-License-Identifier: MIT
#include "doubts.h"

#include <ctype.h>
#include <inttypes.h>

void doubts_begin(struct doubts *doubts, const struct grafite_recipe *recipe,
		  const struct columns *columns, struct key_parser *parser)
{
	const bool is_text = is_text_type(parser->types.key);

	*doubts = (struct doubts){
		.recipe = recipe,
		.columns = columns,
		.parser = parser,
		.all_go_on = !is_wide_type(parser->types.key),
		.all_whole = is_text,
		.all_have_bar = is_text,
		.all_have_blank = is_text,
	};
	splitter_init(&doubts->splitter);
}

void doubts_free(struct doubts *doubts)
{
	splitter_free(&doubts->splitter);
}

static void keep_first(struct position *first, const struct row *row)
{
	if (!first->line)
		*first = row->position;
}

static struct text strip_quotes(struct text field)
{
	if (text_starts(field, "\""))
		field = text_from(field, 1);
	if (field.length && field.bytes[field.length - 1] == '"')
		field.length--;
	return field;
}

/* Whether a line that was split with no regard to quotes has a key, and a group if need be. */
static bool has_key(struct doubts *doubts, const struct text *fields, size_t count)
{
	const struct columns *columns = doubts->columns;
	struct key_parser *parser = doubts->parser;
	struct key key;

	if (!columns_are_among(columns, count))
		return false;
	if (parser->types.group && parse_group(parser, strip_quotes(fields[columns->group]), &key))
		return false;
	return !parse_key(parser, strip_quotes(fields[columns->key]), &key);
}

static bool could_be_data(struct doubts *doubts, const struct row *comment)
{
	const struct columns *columns = doubts->columns;
	const size_t least = columns->first.line ? columns->first.count : columns->header.filled;

	/* Fields that quotes would have joined count apart in a comment, and may hide the key. */
	if (columns->key && columns_are_among(columns, comment->count))
		for (size_t i = 0; i < comment->count; i++)
			if (text_starts(comment->fields[i], "\""))
				return true;
	if (!(doubts->recipe->reading & GRAFITE_READ_RAGGED) && comment->count < least)
		return false;
	return has_key(doubts, comment->fields, comment->count);
}

enum status doubts_see_comment(struct doubts *doubts, const struct row *row)
{
	const struct text start = text_trim(row->fields[0]);
	/* Either a row that was commented out, or a key such as #1001. */
	const bool numbered = start.length > 1 && isdigit((unsigned char)start.bytes[1]);
	bool is_data;

	if ((doubts->recipe->reading & GRAFITE_READ_COMMENTS))
		return STATUS_OK;
	is_data = could_be_data(doubts, row);
	if (is_data && !is_remark(start))
		return fail_at(
			&row->position,
			"'%s' could start a comment or a row: give --comments or --no-comments",
			shown(start).text);
	if (is_data || numbered) {
		keep_first(&doubts->first_comment, row);
		doubts->nr_comments++;
	}
	return STATUS_OK;
}

/* Whether the line that was split last has the key and the group of the row that it is in. */
static bool repeats_key(const struct doubts *doubts, const struct row *row)
{
	const struct text *fields = doubts->splitter.fields.items;
	const size_t key = doubts->columns->key, group = doubts->columns->group;

	return columns_are_among(doubts->columns, row->count) &&
	       !text_compare(strip_quotes(fields[key]), strip_quotes(row->fields[key])) &&
	       !text_compare(strip_quotes(fields[group]), strip_quotes(row->fields[group]));
}

/* Two stray quotes make one field of all between them, so each of its lines is tried as a row. */
enum status doubts_see_folded(struct doubts *doubts, const struct row *row)
{
	const struct dialect unquoted = { .separator = doubts->recipe->separator };
	struct splitter *line = &doubts->splitter;
	struct text rest = row->text;

	if ((doubts->recipe->reading & GRAFITE_READ_QUOTES))
		return STATUS_OK;
	keep_first(&doubts->first_folded, row);
	for (size_t i = 0; i <= row->folds; i++) {
		const struct text text = first_line(rest);
		enum split_fault fault = split_row(line, rest, &unquoted);
		const size_t count = line->fields.count;
		bool fits;

		if (fault == SPLIT_NO_MEMORY)
			return fail_memory();
		fits = (doubts->recipe->reading & GRAFITE_READ_RAGGED) || count == row->count;
		if (fits && text.length && has_key(doubts, line->fields.items, count) &&
		    !repeats_key(doubts, row))
			return fail_at(
				&row->position,
				"a quoted field goes on over %zu lines, but line %" PRIu64
				" could be a row: '%s'; give --no-quotes if it is, and --quotes if not",
				row->folds + 1, row->position.line + i, shown(text).text);
		rest = text_from(rest, text.bytes + text.length - rest.bytes);
		if (i < row->folds)
			rest = text_from(rest, line_end_length(rest));
	}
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
	return digits == 3 && next.length == 3 && key.length - text_starts(key, "-") <= 3;
}

void doubts_see_data(struct doubts *doubts, const struct row *row)
{
	const struct key_types types = doubts->parser->types;
	const size_t column = doubts->columns->key;
	const struct text key = row->fields[column];

	doubts->all_go_on = doubts->all_go_on && column + 1 < row->count &&
			    goes_on(key, row->fields[column + 1], types.key);
	doubts->all_whole = doubts->all_whole && row->count == 1;
	doubts->all_have_bar = doubts->all_have_bar && text_has_any(key, "|");
	doubts->all_have_blank = doubts->all_have_blank && text_has_any(key, " ");

	if (is_text_type(types.key) && text_has_any(key, "\\"))
		keep_first(&doubts->first_backslash, row);
	if (types.group == GRAFITE_GROUP_NAME &&
	    text_has_any(row->fields[doubts->columns->group], "\\"))
		keep_first(&doubts->first_backslash, row);
	if (types.key == GRAFITE_KEY_BYTES && row->quoted && row->count == 1)
		keep_first(&doubts->first_quoted_key, row);
	if (types.key == GRAFITE_KEY_BYTES && !row->quoted && is_padded(key))
		keep_first(&doubts->first_padded_key, row);
}

static enum status report_commas(const struct doubts *doubts, const struct position *first)
{
	if (doubts->parser->types.key == GRAFITE_KEY_TIME)
		return fail_at(
			first,
			"the digits after each time could be its fraction: write that with a point, or give --separator , if they are a column");
	note_at(first,
		"each key ends at a comma before three digits; if those are thousands, take the commas out");
	return STATUS_OK;
}

static enum status report_whole_lines(const struct doubts *doubts, const struct rows *rows,
				      const struct position *first)
{
	if (rows->first_bare.line)
		return fail_at(
			&rows->first_bare,
			"has only '%c', which could be a key: give --separator none, or remove the line",
			doubts->recipe->separator);
	if (!doubts->recipe->key.number)
		return STATUS_OK;
	if (doubts->all_have_bar)
		return fail_at(first,
			       "'|' could separate the fields: give --separator '|' or none");
	if (doubts->all_have_blank)
		note_at(first,
			"each key is a whole line; if blanks separate fields, give --separator space");
	return STATUS_OK;
}

static enum status report_separator(const struct doubts *doubts, const struct rows *rows)
{
	const struct position first = { rows->input->name, doubts->columns->first.line };
	const char separator = doubts->recipe->separator;

	if (!doubts->separator_is_guess || !first.line)
		return STATUS_OK;
	if (doubts->rival != GRAFITE_NO_SEPARATOR)
		note("%s: split at '%c', though as many rows have '%c'; if that is wrong, give --separator",
		     first.file, separator, doubts->rival);
	if (doubts->all_go_on && separator == ',' &&
	    !(doubts->recipe->reading & GRAFITE_READ_HEADER))
		return report_commas(doubts, &first);
	if (doubts->all_whole)
		return report_whole_lines(doubts, rows, &first);
	return STATUS_OK;
}

enum status doubts_report(const struct doubts *doubts, const struct rows *rows)
{
	if (report_separator(doubts, rows))
		return STATUS_INPUT;
	if (doubts->nr_comments)
		note_at(&doubts->first_comment,
			"skipped as a comment, one of %" PRIu64
			" that could be rows; if they are, give --no-comments",
			doubts->nr_comments);
	if (doubts->first_folded.line)
		note_at(&doubts->first_folded,
			"a quoted field goes on over the next line; lines within quotes are not rows");
	if (doubts->first_backslash.line && !doubts->recipe->encoding)
		note_at(&doubts->first_backslash,
			"a backslash was kept as it is; if it starts an escape, as in a database's dump, give --encoding escaped");
	if (doubts->first_quoted_key.line && !(doubts->recipe->reading & GRAFITE_READ_QUOTES))
		note_at(&doubts->first_quoted_key,
			"the quotes around a key were taken off; if they belong to it, give --no-quotes");
	if (doubts->first_padded_key.line)
		note_at(&doubts->first_padded_key,
			"the blanks around a key were kept: they belong to a byte key");
	return STATUS_OK;
}
