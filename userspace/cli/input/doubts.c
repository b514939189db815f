// SPDX-License-Identifier: MIT
#include "doubts.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/param.h>

/* A time has at most this many fields after its first, as in "3 Apr 2026 10:04:03 PM +0200". */
#define MAX_TIME_FIELDS 5

enum status doubt_spelling(const struct grafite_recipe *recipe, struct key_parser *parser,
			   const struct row *row, struct text field)
{
	const bool is_exact = parser->types.key == GRAFITE_KEY_BYTES &&
			      recipe->encoding != GRAFITE_ENCODING_HEX;
	const bool quoted = field_is_quoted(row, field);
	struct text decoded = field;

	if (!recipe->encoding && memchr(field.bytes, '\\', field.length) &&
	    decode(&decoded, GRAFITE_ENCODING_ESCAPED, parser->decoded) != unknown_escape)
		return fail_at(
			&row->position,
			"the backslash in '%s' could start an escape, as in a database's dump: give --encoding escaped or --encoding raw",
			shown(field).text);
	if (is_exact && !quoted && is_padded(field) &&
	    !(recipe->reading & (GRAFITE_READ_TRIM | GRAFITE_READ_NO_TRIM)))
		return fail_at(&row->position,
			       "the blanks around '%s' could be padding: give --trim or --no-trim",
			       shown(field).text);
	/* In a table quotes are the rule, but a plain list has no need of them. */
	if (is_exact && quoted && field.length && row->count == 1 &&
	    !(recipe->reading & (GRAFITE_READ_QUOTES | GRAFITE_READ_HEADER)))
		return fail_at(
			&row->position,
			"the quotes of %s could belong to the key: give --quotes or --no-quotes, whichever is right for every file",
			shown(row->text).text);
	return STATUS_OK;
}

enum status refuse_comment(const struct position *position)
{
	return fail_at(
		position,
		"its # could start a comment or a row: give --comments or --no-comments, and the first only if no row of any file starts with #");
}

/* Whether a line that was split with no regard to quotes has a key, and a group if need be. */
static bool could_be_row(struct key_text *reader, const struct splitter *line)
{
	struct text *fields = line->fields.items;
	struct key key;

	for (size_t i = 0; i < line->fields.count; i++) {
		if (text_starts(fields[i], "\""))
			fields[i] = text_from(fields[i], 1);
		if (fields[i].length && fields[i].bytes[fields[i].length - 1] == '"')
			fields[i].length--;
	}
	return has_key(reader, fields, line->fields.count) &&
	       !(reader->recipe->group_type &&
		 parse_group(&reader->parser, fields[reader->columns.group], &key));
}

enum status doubt_comment(struct key_text *reader, const struct row *row)
{
	const struct columns *columns = &reader->columns;
	const struct shape *model = columns->first.line ? &columns->first : &columns->header;
	const struct text start = text_trim(row->text);
	struct splitter *line = &reader->trial;
	size_t count;
	bool is_like_row;

	/* As a row it would have its quotes. If they are amiss, it is tried with none. */
	if (split_row(line, rows_text_from(&reader->rows, row->text.bytes),
		      &reader->rows.dialect) ||
	    line->folds)
		line = &reader->rows.splitter;
	count = line->fields.count;
	/*
	 * "#1001" is a number as people write it, and "#id" could be the header that was promised.
	 */
	is_like_row = (start.length > 1 && digit_value(start.bytes[1]) < 10) ||
		      (!reader->started && reads(reader, GRAFITE_READ_HEADER)) ||
		      could_be_row(reader, line);
	if (is_like_row && !model->line)
		reader->early_comments[count % COMMENT_WIDTHS] = row->position.line;
	else if (is_like_row && (reads(reader, GRAFITE_READ_RAGGED) ||
				 (count >= model->filled && count <= model->count)))
		return refuse_comment(&row->position);
	return STATUS_OK;
}

enum status doubt_early_comments(const struct key_text *reader, const struct row *row)
{
	const bool any_width = !row || reads(reader, GRAFITE_READ_RAGGED);

	for (size_t i = 0; i < COMMENT_WIDTHS; i++)
		if (reader->early_comments[i] && (any_width || i == row->count % COMMENT_WIDTHS))
			return refuse_comment(&(struct position){ reader->rows.input->name,
								  reader->early_comments[i] });
	return STATUS_OK;
}

/* Two stray quotes make one field of all between them, so each of its lines is tried as a row. */
enum status doubt_folds(struct key_text *reader, const struct row *row)
{
	const struct dialect unquoted = { .separator = reader->rows.dialect.separator,
					  .trim = true };
	struct text rest = rows_text_from(&reader->rows, row->text.bytes);
	const size_t key = reader->columns.key;
	struct splitter *line = &reader->trial;

	for (size_t i = 0; i <= row->folds; i++) {
		const struct text text = first_line(rest), *fields;

		if (split_row(line, rest, &unquoted) == SPLIT_NO_MEMORY)
			return fail_memory();
		fields = line->fields.items;
		if (text.length &&
		    (reads(reader, GRAFITE_READ_RAGGED) || line->fields.count == row->count) &&
		    could_be_row(reader, line) &&
		    (key >= row->count || text_compare(fields[key], text_trim(row->fields[key]))))
			return fail_at(
				&row->position,
				"a quoted field goes on over %zu lines, but line %" PRIu64
				" could be a row: '%s'; give --no-quotes if it is and no file has quoted fields, and --quotes if it is not",
				row->folds + 1, row->position.line + i, shown(text).text);
		rest = text_from(rest, text.bytes + text.length - rest.bytes);
		rest = text_from(rest, line_end_length(rest));
	}
	return STATUS_OK;
}

static bool looks_like(struct text field, const char *pattern)
{
	return !fnmatch(pattern, shown(field).text, FNM_EXTMATCH);
}

/* Whether the field after a time could say more of it: the time of day, or the offset. */
static bool goes_on_in(enum time_detail detail, struct text next, bool is_first_row)
{
	if (detail == TIME_DATE)
		return next.length > 3 && (next.bytes[1] == ':' || next.bytes[2] == ':') &&
		       looks_like(next, "?([0-9])[0-9]:[0-5][0-9]*");
	if (detail == TIME_WHOLE || next.length < 2 || next.length > 7)
		return false;
	if (text_is(next, "AM") || text_is(next, "PM"))
		return true;
	/* Among many amounts some are -1200, and among many words some are like CEST. */
	if (is_first_row)
		return looks_like(next,
				  "@([-+]@([01][0-9]?(:)@(00|30|45)?(])|0[0-9])|[+]1[0-4])") ||
		       looks_like(next, ZONE_NAME);
	return (next.bytes[0] == '+' || next.bytes[0] == '-') &&
	       looks_like(next, "[-+]@(0[0-9]?(:)|1[0-4]:)@(00|30|45)?(])");
}

/* The last column up to which the fields make a time, or 0. */
static size_t find_end_of_time(struct key_text *reader, const struct row *row)
{
	const struct dialect dialect = { .separator = reader->rows.dialect.separator,
					 .trim = true };
	const struct array *fields = &reader->trial.fields;
	const struct text *all = row->fields;
	size_t count = row->count;
	struct key key;

	if (reader->rows.dialect.wanted) {
		split_row(&reader->trial, rows_text_from(&reader->rows, row->text.bytes), &dialect);
		all = fields->items;
		count = fields->count;
	}
	for (size_t end = reader->columns.key_end, found = 0;; end++) {
		if (end > count || end > reader->columns.key_end + MAX_TIME_FIELDS)
			return found;
		/* What follows an offset may pass for the name of its zone. */
		if (found && time_detail(reader->recipe->time_format,
					 join_key(reader, all, found)) == TIME_WHOLE)
			return found;
		if (!parse_key(&reader->parser, join_key(reader, all, end), &key))
			found = end;
	}
}

static enum status doubt_time(struct key_text *reader, const struct row *row)
{
	const size_t first = reader->columns.key + 1, last = reader->columns.key_end;
	const bool is_first = row->position.line == reader->columns.first.line;
	const struct text next = row->fields[last];
	struct label if_not;
	size_t end;

	/* Most fields can be told at a glance from any part of a time. */
	if (!goes_on_in(TIME_DATE, next, is_first) && !goes_on_in(TIME_CLOCK, next, is_first))
		return STATUS_OK;
	if (!goes_on_in(time_detail(reader->recipe->time_format,
				    join_key(reader, row->fields, last)),
			next, is_first))
		return STATUS_OK;
	if_not = first == last ? format_label("--key %zu-%zu", first, last) :
				 format_label("a --time-format such as '%%F %%T'");
	if (looks_like(next, ZONE_NAME))
		return fail_at(
			&row->position,
			"a zone's name such as '%s' does not tell its offset: to take the times as they are written, with bounds in that zone too, give %s",
			shown(next).text, if_not.text);
	end = find_end_of_time(reader, row);
	return fail_at(
		&row->position,
		"the time '%s' seems to go on in '%s': give --key %zu-%zu%s, or %s if it does not",
		shown(join_key(reader, row->fields, last)).text, shown(next).text, first,
		MAX(end, last + 1), end > last ? "" : " and a --time-format for all", if_not.text);
}

/* A-A says that a time ends with its field, and so does A-B with a format. */
static bool says_where_time_ends(const struct grafite_recipe *recipe)
{
	return recipe->key_last && (recipe->key_last == recipe->key.number || *recipe->time_format);
}

/* In a file with no header, the comma of 12:00:01,456 or of 1,000 looks like a separator. */
static enum status doubt_comma(const struct key_text *reader, const struct row *row)
{
	const struct text key = row->fields[reader->columns.key_end - 1];
	const struct text next = row->fields[reader->columns.key_end];
	size_t digits = 0;

	while (digits < next.length && digit_value(next.bytes[digits]) < 10)
		digits++;
	if (reader->recipe->key_type == GRAFITE_KEY_TIME && digits && digits % 3 == 0 &&
	    digits <= 9 && key.length > 6 && key.bytes[key.length - 3] == ':' &&
	    key.bytes[key.length - 6] == ':')
		return fail_at(
			&row->position,
			"the digits after the time could be its fraction: give --separator , if they are a column, and otherwise what does separate the fields");
	if (reader->recipe->key_type <= GRAFITE_KEY_I64 && key.length <= 3 && digits == 3 &&
	    next.length == 3 && next.bytes[0] == '0')
		return fail_at(
			&row->position,
			"the comma in '%s' could separate thousands: take it out, or give --separator ,",
			shown(row->text).text);
	return STATUS_OK;
}

enum status doubt_row(struct key_text *reader, const struct row *row)
{
	const struct grafite_recipe *recipe = reader->recipe;
	const struct columns *columns = &reader->columns;
	const bool has_next = columns->key_end < row->count;

	if (is_text_type(recipe->key_type))
		for (size_t i = columns->key; i < columns->key_end; i++)
			if (doubt_spelling(recipe, &reader->parser, row, row->fields[i]))
				return STATUS_INPUT;
	if (recipe->group_type == GRAFITE_GROUP_NAME &&
	    doubt_spelling(recipe, &reader->parser, row, row->fields[columns->group]))
		return STATUS_INPUT;
	if (row->position.line == columns->first.line && has_next && reader->separator_is_guess &&
	    recipe->separator == ',' && !columns->header.line && doubt_comma(reader, row))
		return STATUS_INPUT;
	if (recipe->key_type == GRAFITE_KEY_TIME && has_next && !says_where_time_ends(recipe))
		return doubt_time(reader, row);
	return STATUS_OK;
}

struct sentence explain_key(struct key_text *reader, const struct row *row, const char *why)
{
	const struct columns *columns = &reader->columns;
	const struct text field = join_key(reader, row->fields, columns->key_end);
	const bool is_first = !columns->first.line || columns->first.line == row->position.line;
	const bool is_word = is_column_name(field), has_blank = text_has_any(field, " ");
	struct sentence fault = { "" };
	size_t end = 0;

	sentence_add(&fault, "key '%s' %s", shown(field).text, why);
	if (row->count > 1)
		sentence_add(&fault, " (the row is '%s')", shown(row->text).text);
	if (reader->recipe->key_type == GRAFITE_KEY_TIME)
		end = find_end_of_time(reader, row);
	if (end)
		sentence_add(&fault, "; it goes on, so give --key %zu-%zu", columns->key + 1, end);
	else if (is_first && has_blank && reader->separator_is_guess)
		sentence_add(&fault, "; if blanks separate the fields, give --separator space");
	else if (is_first && is_word && columns->header.line)
		sentence_add(
			&fault,
			"; if this is the header, put # before the title above it; for keys of text, give --type bytes");
	else if (is_first && !columns->header.line && (is_word || row->count == 1))
		sentence_add(&fault, "; if this row is a header, give --header");
	else if (reader->recipe->separator == GRAFITE_BLANKS &&
		 !reads(reader, GRAFITE_READ_CONTINUED) &&
		 (!is_first || !text_has_any(field, "0123456789")))
		sentence_add(
			&fault,
			"; if such lines belong to the row before, as a stack trace does, give --continued");
	return fault;
}

/* Among keys of text no wrong choice fails to parse, so the first row must be beyond doubt. */
enum status doubt_first(const struct key_text *reader, const struct row *row, bool named,
			bool numbered)
{
	const struct grafite_recipe *recipe = reader->recipe;
	const bool may_be_split = reader->separator_is_guess ||
				  recipe->separator != GRAFITE_NO_SEPARATOR;

	if (named || !is_text_type(recipe->key_type))
		return STATUS_OK;
	if (numbered && row->count == 1 && may_be_split && !row->quoted &&
	    text_has_any(row->fields[0], "\t ,;|"))
		return fail_at(
			&row->position,
			"'%s' could be one field or several: give --separator with a character, space or none",
			shown(row->text).text);
	if (reader->columns.header.line && row->count > row_filled(row) + 1)
		return fail_at(
			&row->position,
			"with its empty fields '%s' looks like a title, not the header: put # before it",
			shown(row->text).text);
	return STATUS_OK;
}
