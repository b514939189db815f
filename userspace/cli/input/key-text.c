// SPDX-License-Identifier: MIT
#include "key-text.h"

#include "doubts.h"
#include "separator.h"

static enum status guess_separator(struct key_text *reader)
{
	struct grafite_recipe *recipe = reader->recipe;
	struct separator_guess guess;
	enum status status = separator_of_file(&reader->rows, "\t;,|", &guess);

	/* Keys of text may hold bars. Then the header has none. */
	if (!status && is_text_type(recipe->key_type) && !guess.starts_with_bar)
		status = separator_of_file(&reader->rows, "\t;,", &guess);
	if (status)
		return status;
	/* Paths and URLs hold commas. With no column asked for, only a true table is split. */
	if (recipe->key_type == GRAFITE_KEY_BYTES && !column_is_given(&recipe->key) &&
	    !guess.unanimous)
		guess.best = guess.rival = GRAFITE_NO_SEPARATOR;
	/* A bar may as well join the parts of one key, unless a header is to show otherwise. */
	if (guess.best == '|' && is_text_type(recipe->key_type) && !*recipe->key.name)
		guess.best = GRAFITE_NO_SEPARATOR;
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
	if (rows->declared && reader->doubts &&
	    recipe->separator != (unsigned char)rows->dialect.separator)
		status = fail_at(
			&(struct position){ input->name, 1 },
			"names the separator '%c', but the options or the keyspace have another: save the file with that one",
			rows->dialect.separator);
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
	if (reader->doubts && !reads(reader, GRAFITE_READ_TRIM | GRAFITE_READ_NO_TRIM) &&
	    is_padded(name) && !field_is_quoted(row, name))
		recipe->reading |= GRAFITE_READ_TRIM | GRAFITE_READ_PADDED;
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
	return reads(reader, GRAFITE_READ_HEADER) ? STATUS_OK : doubt_early_comments(reader, NULL);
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
