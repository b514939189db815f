// SPDX-License-Identifier: MIT
#include "key-text.h"

#include <inttypes.h>

#include "separator.h"

static enum status guess_separator(struct key_text *reader)
{
	const struct key_types types = reader->parser.types;
	const bool is_text = is_text_type(types.key);
	struct separator_guess guess;
	enum status status = separator_of_file(&reader->rows, is_text ? "\t;," : "\t;,|", &guess);

	if (status)
		return status;
	/* Paths and URLs hold commas. With no column asked for, only a true table is split. */
	if (types.key == GRAFITE_KEY_BYTES && !column_is_given(&reader->recipe->key) &&
	    !guess.unanimous)
		guess.best = guess.rival = GRAFITE_NO_SEPARATOR;
	/* A wrong choice mostly makes numbers fail to parse, but any text is a string. */
	if ((is_text || types.group == GRAFITE_GROUP_NAME) && guess.rival != GRAFITE_NO_SEPARATOR)
		return fail(STATUS_INPUT,
			    "%s: both '%c' and '%c' could separate its fields: give --separator",
			    reader->rows.input->name, guess.best, guess.rival);
	reader->recipe->separator = guess.best;
	reader->doubts.separator_is_guess = true;
	reader->doubts.rival = guess.rival;
	return STATUS_OK;
}

enum status key_text_begin(struct key_text *reader, struct input *input,
			   struct grafite_recipe *recipe, bool quiet)
{
	struct rows *rows = &reader->rows;
	enum status status = rows_begin(rows, input);

	reader->recipe = recipe;
	reader->quiet = quiet;
	reader->parser.types = recipe_types(recipe);
	reader->parser.encoding = recipe->encoding;
	reader->header_is_guess = !(recipe->reading & GRAFITE_READ_HEADER) && !*recipe->key.name &&
				  !*recipe->group.name;
	columns_begin(&reader->columns, recipe);
	doubts_begin(&reader->doubts, recipe, &reader->columns, &reader->parser);

	if (!recipe->separator && rows->declared)
		recipe->separator = rows->dialect.separator;
	rows->dialect.quotes = !(recipe->reading & GRAFITE_READ_NO_QUOTES);
	if (!status && !recipe->separator)
		status = guess_separator(reader);
	rows->dialect.separator = recipe->separator;
	rows_follow(rows, recipe, recipe->key_type);
	return status;
}

void key_text_end(struct key_text *reader)
{
	doubts_free(&reader->doubts);
	rows_end(&reader->rows);
}

static enum status refuse_key(const struct key_text *reader, const struct row *row, const char *why)
{
	const struct columns *columns = &reader->columns;
	const enum grafite_key_type type = reader->parser.types.key;
	const struct text field = row->fields[columns->key];
	const bool follows_header = columns->header.line &&
				    columns->first.line == row->position.line;
	struct label hint = { "" };

	if (follows_header && is_column_name(field) && !is_text_type(type))
		hint = format_label(
			" (if this row is the header, put # before the title above it; for words, give --type bytes)");
	else if (row->count > 1)
		hint = format_label(" (the row is '%s')", shown(row->text).text);
	else if (reader->recipe->key.number && text_has_any(field, " :") && type <= GRAFITE_KEY_I64)
		hint = format_label(" (if these are several fields, give --separator)");
	return fail_at(&row->position, "key '%s' %s%s", shown(field).text, why, hint.text);
}

static enum status take_data(struct key_text *reader, const struct row *row, struct key *key)
{
	struct key_parser *parser = &reader->parser;
	enum status status = columns_check(&reader->columns, reader->recipe, row);
	struct text field;
	const char *why;

	if (status)
		return status;
	*key = (struct key){};
	field = row->fields[reader->columns.key];
	if (!field.length && parser->types.key != GRAFITE_KEY_BYTES)
		return refuse_key(reader, row, "is empty: every row needs a key");
	why = parse_key(parser, field, key);
	if (why)
		return refuse_key(reader, row, why);
	if (parser->types.group) {
		field = row->fields[reader->columns.group];
		why = parse_group(parser, field, key);
		if (why)
			return fail_at(&row->position, "group '%s' %s (the row is '%s')",
				       shown(field).text, why, shown(row->text).text);
	}
	doubts_see_data(&reader->doubts, row);
	return STATUS_OK;
}

/* One nameless column is usual: an index at the start, or a separator at the end. */
static bool looks_like_title(const struct row *row)
{
	size_t empty = 0;

	for (size_t i = 0; i < row->count; i++)
		empty += !row->fields[i].length;
	return empty > 1;
}

static enum status take_first(struct key_text *reader, const struct row *row)
{
	struct grafite_recipe *recipe = reader->recipe;
	/* A quiet pass may have a recipe that an earlier one settled, by the columns' names. */
	const bool on_trust = (recipe->reading & GRAFITE_READ_HEADER) && !*recipe->key.name &&
			      !*recipe->group.name && !reader->quiet;
	enum status status = columns_settle(&reader->columns, recipe, &reader->parser, row);
	struct text name;

	if (status || !(recipe->reading & GRAFITE_READ_HEADER))
		return status;
	/* Among text keys, the header below a title would pass for a key. */
	if (on_trust && is_text_type(recipe->key_type) && looks_like_title(row))
		return fail_at(
			&row->position,
			"with its empty fields '%s' looks like a title, not the header: put # before it",
			shown(row->text).text);
	name = row->fields[reader->columns.key];
	if (reader->header_is_guess && text_has_any(name, "0123456789"))
		reader->doubtful_header = shown(row->text);
	if (!reader->quiet)
		note_at(&row->position, "skipped the header; the keys are in column %zu, '%s'",
			reader->columns.key + 1, shown(name).text);
	return STATUS_OK;
}

/* A file with no row of data gives a filter that is always "empty", so it must be meant. */
static enum status take_end(struct key_text *reader)
{
	const struct grafite_recipe *recipe = reader->recipe;
	const struct position header = { reader->rows.input->name, reader->columns.header.line };
	const char *name = recipe->key.number ? recipe->group.name : recipe->key.name;

	if (*name && !header.line && recipe->key.number * recipe->group.number == 0 &&
	    !(recipe->reading & GRAFITE_READ_NO_HEADER))
		return fail(STATUS_INPUT,
			    "%s: no column is named '%s': there is no header, nor any row",
			    reader->rows.input->name, name);
	if (reader->doubtful_header.text[0] && !reader->columns.first.line)
		return fail_at(
			&header,
			"the only row, '%s', is no key of type %s: give another --type, or --header if it is one",
			reader->doubtful_header.text, key_type_names[recipe->key_type]);
	return reader->quiet ? STATUS_OK : doubts_report(&reader->doubts, &reader->rows);
}

enum status key_text_next(struct key_text *reader, const struct row **data, struct key *key)
{
	const struct columns *columns = &reader->columns;
	enum status status = STATUS_OK;

	*data = NULL;
	while (!status) {
		const struct row *row = rows_next(&reader->rows);

		if (!row)
			return reader->rows.status ?: take_end(reader);
		if (row->comment) {
			status = doubts_see_comment(&reader->doubts, row);
			continue;
		}
		if (!columns->header.line && !columns->first.line)
			status = take_first(reader, row);
		if (!status && row->folds)
			status = doubts_see_folded(&reader->doubts, row);
		if (!status && row->position.line != columns->header.line) {
			*data = row;
			return take_data(reader, row, key);
		}
	}
	return status;
}
