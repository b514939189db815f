// SPDX-License-Identifier: MIT
#include "key-text.h"

#include <inttypes.h>
#include <sys/param.h>

#include "doubts.h"
#include "separator.h"

/* A time has at most this many fields after its first, as in "3 Apr 2026 10:04:03 PM +0200". */
#define MAX_TIME_FIELDS 5

static bool reads(const struct key_text *reader, uint32_t flags)
{
	return reader->recipe->reading & flags;
}

static enum status guess_separator(struct key_text *reader)
{
	struct grafite_recipe *recipe = reader->recipe;
	struct separator_guess guess;
	enum status status = separator_of_file(
		&reader->rows, is_text_type(recipe->key_type) ? "\t;," : "\t;,|", &guess);

	if (status)
		return status;
	/* Paths and URLs hold commas. With no column asked for, only a true table is split. */
	if (recipe->key_type == GRAFITE_KEY_BYTES && !column_is_given(&recipe->key) &&
	    !guess.unanimous)
		guess.best = guess.rival = GRAFITE_NO_SEPARATOR;
	if (guess.rival != GRAFITE_NO_SEPARATOR)
		return fail_at(
			&guess.first,
			"both '%c' and '%c' could separate the fields: give --separator with one of them, or space or none",
			guess.best, guess.rival);
	recipe->separator = (unsigned char)guess.best;
	reader->separator_is_guess = true;
	return STATUS_OK;
}

/* Sets the dialect by as much of the recipe as is settled. */
static void follow_recipe(struct key_text *reader)
{
	struct dialect *dialect = &reader->rows.dialect;

	dialect->separator = (char)reader->recipe->separator;
	rows_follow(&reader->rows, reader->recipe, reader->recipe->key_type);
	dialect->folds = !reads(reader, GRAFITE_READ_CONTINUED) ||
			 reads(reader, GRAFITE_READ_QUOTES);
	/* The message of a log is free text, in which a quote need not be closed. */
	if (dialect->separator == GRAFITE_BLANKS && reads(reader, GRAFITE_READ_RAGGED) &&
	    !reads(reader, GRAFITE_READ_QUOTES | GRAFITE_READ_LENIENT) && !dialect->escapes)
		dialect->wanted = reader->columns.needed;
}

enum status key_text_begin(struct key_text *reader, struct input *input,
			   struct grafite_recipe *recipe, bool quiet)
{
	struct rows *rows = &reader->rows;
	enum status status = rows_begin(rows, input);

	reader->recipe = recipe;
	reader->quiet = quiet;
	reader->doubts = !input->mid_file && !reads(reader, GRAFITE_READ_LENIENT);
	reader->parser.types = recipe_types(recipe);
	reader->parser.encoding = recipe->encoding;
	reader->parser.time_format = recipe->time_format;
	splitter_init(&reader->trial);
	columns_begin(&reader->columns, recipe);

	if (!recipe->separator && rows->declared)
		recipe->separator = (unsigned char)rows->dialect.separator;
	rows->dialect.quotes = !reads(reader, GRAFITE_READ_NO_QUOTES);
	rows->no_comments = reads(reader, GRAFITE_READ_NO_COMMENTS);
	if (!status && !recipe->separator)
		status = guess_separator(reader);
	follow_recipe(reader);
	return status;
}

void key_text_end(struct key_text *reader)
{
	splitter_free(&reader->trial);
	rows_end(&reader->rows);
}

/* The fields from the key's first up to @end, joined by blanks. Too many are cut, and no key. */
static struct text join_key(struct key_text *reader, const struct text *fields, size_t end)
{
	size_t index = reader->columns.key, length = 0;

	if (index + 1 == end)
		return fields[index];
	for (; index < end && length < sizeof(reader->joined); index++) {
		const size_t part = MIN(fields[index].length, sizeof(reader->joined) - length);

		memcpy(reader->joined + length, fields[index].bytes, part);
		length += part;
		if (index + 1 < end && length < sizeof(reader->joined))
			reader->joined[length++] = ' ';
	}
	return (struct text){ reader->joined, length };
}

/* A value that is beyond the type's reach counts, so that its row is refused and not passed over.
 */
static bool has_key(struct key_text *reader, const struct text *fields, size_t count)
{
	struct key key;

	if (count < reader->columns.needed)
		return false;
	return !parse_key(&reader->parser, join_key(reader, fields, reader->columns.key_end),
			  &key) ||
	       reader->parser.beyond;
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

static enum status doubt_comment(struct key_text *reader, const struct row *row)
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
	/* "#1001" is a number as people write it, and "#id" could be the header that was promised.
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

static enum status doubt_early_comments(const struct key_text *reader, const struct row *row)
{
	const bool any_width = !row || reads(reader, GRAFITE_READ_RAGGED);

	for (size_t i = 0; i < COMMENT_WIDTHS; i++)
		if (reader->early_comments[i] && (any_width || i == row->count % COMMENT_WIDTHS))
			return refuse_comment(&(struct position){ reader->rows.input->name,
								  reader->early_comments[i] });
	return STATUS_OK;
}

/* Two stray quotes make one field of all between them, so each of its lines is tried as a row. */
static enum status doubt_folds(struct key_text *reader, const struct row *row)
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
				" could be a row: '%s'; give --no-quotes if it is, and --quotes if not",
				row->folds + 1, row->position.line + i, shown(text).text);
		rest = text_from(rest, text.bytes + text.length - rest.bytes);
		rest = text_from(rest, line_end_length(rest));
	}
	return STATUS_OK;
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
	const size_t column = reader->columns.key + 1;
	const struct text key = row->fields[column - 1], next = row->fields[column];
	const bool is_first = row->position.line == reader->columns.first.line;
	size_t end;

	/* Most fields can be told at a glance from any part of a time. */
	if ((!goes_on_in(TIME_DATE, next, is_first) && !goes_on_in(TIME_CLOCK, next, is_first)) ||
	    !goes_on_in(time_detail(reader->recipe->time_format, key), next, is_first))
		return STATUS_OK;
	end = find_end_of_time(reader, row);
	return fail_at(
		&row->position,
		"the time '%s' seems to go on in '%s': give --key %zu-%zu%s, or --key %zu-%zu if it does not",
		shown(key).text, shown(next).text, column, MAX(end, column + 1),
		end > column ? "" : " and a --time-format for both", column, column);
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

static enum status doubt_row(struct key_text *reader, const struct row *row)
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
	if (recipe->key_type == GRAFITE_KEY_TIME && has_next && !recipe->key_last)
		return doubt_time(reader, row);
	return STATUS_OK;
}

/* What is wrong with a row's key, and the options that could be missing. */
static struct sentence explain_key(struct key_text *reader, const struct row *row, const char *why)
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
		sentence_add(&fault, "; if this is the header, put # before the title above it");
	else if (is_first && !columns->header.line && (is_word || row->count == 1))
		sentence_add(&fault, "; if this row is a header, give --header");
	else if (reader->recipe->separator == GRAFITE_BLANKS &&
		 !reads(reader, GRAFITE_READ_CONTINUED) &&
		 (!is_first || !text_has_any(field, "0123456789")))
		sentence_add(&fault, "; if some lines have no key, give --continued");
	return fault;
}

static enum status take_data(struct key_text *reader, const struct row *row, struct key *key)
{
	struct key_parser *parser = &reader->parser;
	const char *why = "is empty: every row needs a key";
	struct text field;

	if (columns_check(&reader->columns, reader->recipe, row))
		return STATUS_INPUT;
	/* A doubt about a time takes it to be one. Any other may use the parser's room. */
	if (reader->doubts && parser->types.key != GRAFITE_KEY_TIME && doubt_row(reader, row))
		return STATUS_INPUT;
	*key = (struct key){};
	field = join_key(reader, row->fields, reader->columns.key_end);
	if (field.length || parser->types.key == GRAFITE_KEY_BYTES)
		why = parse_key(parser, field, key);
	if (why)
		return fail_at(&row->position, "%s", explain_key(reader, row, why).text);
	if (parser->types.group) {
		field = row->fields[reader->columns.group];
		why = parse_group(parser, field, key);
		if (why)
			return fail_at(&row->position, "group '%s' %s (the row is '%s')",
				       shown(field).text, why, shown(row->text).text);
	}
	return reader->doubts && parser->types.key == GRAFITE_KEY_TIME ? doubt_row(reader, row) :
									 STATUS_OK;
}

/* Such a line is no loss if a row follows. If none does, the recipe does not fit the file. */
static void pass_over(struct key_text *reader, const struct row *row)
{
	const struct columns *columns = &reader->columns;
	const char *why;
	struct key key;

	if (reader->keyless.line)
		return;
	reader->keyless = row->position;
	if (row->count < columns->needed) {
		sentence_add(&reader->keyless_fault, "'%s' lacks its key", shown(row->text).text);
		return;
	}
	why = parse_key(&reader->parser, join_key(reader, row->fields, columns->key_end), &key);
	reader->keyless_fault = explain_key(reader, row, why);
}

/* Among keys of text no wrong choice fails to parse, so the first row must be beyond doubt. */
static enum status doubt_first(const struct key_text *reader, const struct row *row, bool named,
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

static enum status take_first(struct key_text *reader, const struct row *row)
{
	struct grafite_recipe *recipe = reader->recipe;
	const struct columns *columns = &reader->columns;
	const bool keyed = has_key(reader, row->fields, row->count);
	const bool promised = reads(reader, GRAFITE_READ_HEADER);
	const bool numbered = recipe->key.number;
	bool named = *recipe->key.name || *recipe->group.name;
	struct text name;

	reader->started = true;
	if (columns_settle(&reader->columns, recipe, row, keyed))
		return STATUS_INPUT;
	named = named && columns->header.line;
	if (reader->doubts && doubt_first(reader, row, named, numbered))
		return STATUS_INPUT;
	if (keyed && !named && doubt_early_comments(reader, row))
		return STATUS_INPUT;
	if (!columns->header.line)
		return STATUS_OK;

	memset(reader->early_comments, 0, sizeof(reader->early_comments));
	name = row->fields[columns->key];
	/* Blanks around the column's name show that the file pads its fields. */
	if (reader->doubts && !reads(reader, GRAFITE_READ_NO_TRIM) && is_padded(name) &&
	    !field_is_quoted(row, name))
		recipe->reading |= GRAFITE_READ_TRIM;
	follow_recipe(reader);
	/* A word such as ORD-1001 may be a key of another type. */
	if (!promised && !named && text_has_any(name, "0123456789"))
		pass_over(reader, row);
	if (!reader->quiet)
		note_at(&row->position, "skipped the header; the keys are in column %zu, '%s'",
			columns->key + 1, shown(name).text);
	return STATUS_OK;
}

static enum status take_end(struct key_text *reader)
{
	const struct columns *columns = &reader->columns;

	if (reader->keyless.line && !columns->first.line)
		return fail_at(&reader->keyless, "no row has a key: %s",
			       reader->keyless_fault.text);
	if (reader->rows.first_bare.line && reader->separator_is_guess &&
	    is_text_type(reader->recipe->key_type) && columns->first.count == 1)
		return fail_at(
			&reader->rows.first_bare,
			"has only '%c', which could be a key: give --separator none, or remove the line",
			reader->recipe->separator);
	if (reader->started)
		return STATUS_OK;
	/* With no row to show it, the next file must not be held to the separator. */
	if (reader->separator_is_guess)
		reader->recipe->separator = 0;
	/* Comments alone are a log's heading, unless each line would be a whole key. */
	return reader->recipe->key.number || reads(reader, GRAFITE_READ_HEADER) ?
		       STATUS_OK :
		       doubt_early_comments(reader, NULL);
}

/* For rows_continue(). */
static bool starts_row(void *context, const struct splitter *line, bool is_comment)
{
	struct key_text *reader = context;

	return !(is_comment && reads(reader, GRAFITE_READ_COMMENTS)) &&
	       has_key(reader, line->fields.items, line->fields.count);
}

enum status key_text_next(struct key_text *reader, const struct row **data, struct key *key)
{
	const struct columns *columns = &reader->columns;
	const bool continued = reads(reader, GRAFITE_READ_CONTINUED);
	enum status status = STATUS_OK;

	*data = NULL;
	while (!status) {
		const struct row *row = rows_next(&reader->rows);

		if (!row)
			return reader->rows.status ?: take_end(reader);
		if (row->comment) {
			if (reader->doubts && !reads(reader, GRAFITE_READ_COMMENTS))
				status = doubt_comment(reader, row);
			continue;
		}
		if (!reader->started)
			status = take_first(reader, row);
		if (!status && row->folds && row->quoted && reader->doubts &&
		    !reads(reader, GRAFITE_READ_QUOTES))
			status = doubt_folds(reader, row);
		if (status || row->position.line == columns->header.line)
			continue;
		if (continued && !columns->first.line &&
		    !has_key(reader, row->fields, row->count)) {
			pass_over(reader, row);
			continue;
		}
		if (continued)
			status = rows_continue(&reader->rows, &reader->trial, starts_row, reader);
		*data = row;
		return status ?: take_data(reader, row, key);
	}
	return status;
}
