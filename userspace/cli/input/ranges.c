// SPDX-License-Identifier: MIT
#include "ranges.h"

#include "bounds.h"
#include "doubts.h"
#include "separator.h"

/* A line has a group, if @has_groups, and then @nr_bounds fields. */
struct reader {
	const struct range_source *source;
	struct grafite_recipe spelling;
	struct key_types types;
	bool has_groups;
	size_t nr_bounds;
	bool started;
	char rival;
	char in_every_line; /* of a list: a separator, which may make it a table */
	struct bounds bounds;
};

const char *ranges_path(const struct range_source *source)
{
	if (source->ranges)
		return source->ranges;
	return source->keys ?: source->prefixes;
}

enum status ranges_take_operands(struct range_source *source, char **operands)
{
	const int options = !!source->ranges + !!source->keys + !!source->prefixes +
			    !!source->prefix;

	if (options > 1)
		return fail_usage("give only one of --ranges, --keys, --prefix and --prefixes");
	if (options && operands[0])
		return fail_usage("give LO HI or an option that stands for them, not both");
	if (options && source->exclusive && !source->ranges)
		return fail_usage("--exclusive is about HI, which a key or a prefix does not have");
	if (!options && (!operands[0] || !operands[1]))
		return fail_usage("a range needs both LO and HI; for one key, give it twice");
	if (!options)
		source->bounds = operands;
	return STATUS_OK;
}

/* Any word is a key of text, so there only the usual pairs of names make a header. */
static bool is_header(struct reader *reader, const struct row *row, const struct text *bounds)
{
	static const char *const names[][2] = {
		{ "lo", "hi" },	  { "low", "high" },   { "lower", "upper" }, { "from", "to" },
		{ "min", "max" }, { "first", "last" }, { "start", "end" },   { "begin", "end" },
	};
	const struct text last = bounds[reader->nr_bounds - 1];
	struct key key;

	if (!is_text_type(reader->types.key))
		return is_column_name(bounds[0]) && is_column_name(last) &&
		       parse_key(&reader->bounds.parser, last, &key);
	for (size_t i = 0; reader->nr_bounds == 2 && i < 2 * ARRAY_SIZE(names); i++) {
		const char *left = names[i / 2][i % 2], *right = names[i / 2][!(i % 2)];

		if (text_is(text_trim(bounds[0]), left) && text_is(text_trim(last), right))
			return !row->quoted || strcmp(left, right) > 0;
	}
	return false;
}

static const char *line_form(const struct reader *reader)
{
	if (reader->nr_bounds == 2)
		return reader->has_groups ? "GROUP LO HI" : "LO HI";
	return reader->has_groups ? "GROUP KEY" : "KEY";
}

static bool names_a_width(struct text name)
{
	return text_is(name, "count") || text_is(name, "length") || text_is(name, "size") ||
	       text_is(name, "width");
}

static bool names_column(struct text name, const struct grafite_column *column)
{
	return *column->name && text_is(text_trim(name), column->name);
}

/* By the names that the keys' own files have for their columns. */
static bool has_group_last(const struct reader *reader, const struct row *row, struct text last)
{
	const struct grafite_recipe *recipe = reader->source->recipe;

	return recipe && reader->has_groups &&
	       (names_column(row->fields[0], &recipe->key) || names_column(last, &recipe->group));
}

static enum status skip_header(const struct reader *reader, const struct row *row,
			       const struct text *bounds)
{
	const struct text last = bounds[reader->nr_bounds - 1];

	if (text_is(bounds[0], "group") || text_is(last, "group") || text_is(bounds[0], "hi") ||
	    (reader->nr_bounds == 2 && names_a_width(last)) || has_group_last(reader, row, last))
		return fail_at(&row->position, "the columns must be in the order %s",
			       line_form(reader));
	if (is_text_type(reader->types.key) &&
	    text_compare(text_trim(bounds[0]), text_trim(last)) <= 0)
		return fail_at(
			&row->position,
			"'%s' could be a header or a range: remove the line, or put its bounds in quotes",
			shown(row->text).text);
	note_at(&row->position, "skipped the header, '%s', and took the columns as %s",
		shown(row->text).text, line_form(reader));
	return STATUS_OK;
}

static enum status take_comment(const struct reader *reader, const struct row *row)
{
	const struct grafite_recipe *spelling = &reader->spelling;
	const bool starts_with_text = reader->has_groups ?
					      reader->types.group == GRAFITE_GROUP_NAME :
					      is_text_type(reader->types.key);

	if (!starts_with_text || spelling->encoding == GRAFITE_ENCODING_HEX ||
	    spelling->reading & GRAFITE_READ_COMMENTS ||
	    row_filled(row) != reader->has_groups + reader->nr_bounds)
		return STATUS_OK;
	return refuse_comment(&row->position);
}

static enum status refuse_width(const struct reader *reader, const struct row *row)
{
	const size_t count = row_filled(row);
	const char *hint = "";

	if (reader->has_groups && count == reader->nr_bounds)
		hint = "; the keys have groups, so add that column or give --group";
	else if (reader->source->group && count == reader->nr_bounds + 1)
		hint = "; leave out --group if each line has its own";
	else if (!reader->started && count == 1)
		hint = "; if it is a title, put # before it";
	else if (is_text_type(reader->types.key))
		hint = "; every line needs the same separator, and quotes around a bound that holds it";
	else if (reader->types.key == GRAFITE_KEY_TIME)
		hint = "; a time with a space in it needs commas or quotes";
	return fail_at(&row->position, "'%s' has %zu field%s, not %s%s", shown(row->text).text,
		       count, plural(count), line_form(reader), hint);
}

/* As many lines have another separator. That is no rival if it gives the wrong number of fields. */
static enum status doubt_separator(const struct reader *reader, struct rows *rows,
				   const struct row *row)
{
	struct dialect dialect = rows->dialect;
	struct splitter line;
	bool fits;

	dialect.separator = reader->rival;
	splitter_init(&line);
	fits = !split_row(&line, rows_text_from(rows, row->text.bytes), &dialect) &&
	       line.fields.count == reader->has_groups + reader->nr_bounds;
	splitter_free(&line);
	if (!fits)
		return STATUS_OK;
	return fail_at(
		&row->position,
		"both '%c' and '%c' could separate the fields of '%s': put tabs between them, or quotes around each",
		rows->dialect.separator, reader->rival, shown(row->text).text);
}

/* A list has one key to a line, but this one may be a table like those that had the keys. */
static enum status doubt_columns(const struct reader *reader, const struct row *row)
{
	const struct grafite_recipe *recipe = reader->source->recipe;
	const int separator = recipe ? (int)recipe->separator : 0;
	const bool has_separator = text_has_any(text_trim(row->text),
						(char[]){ '\t', reader->in_every_line, '\0' }) ||
				   (separator && strchr(";,|", separator) &&
				    memchr(row->text.bytes, separator, row->text.length));
	const bool ends_in_one = row->text.length &&
				 strchr(";,", row->text.bytes[row->text.length - 1]);

	if (reader->spelling.reading & GRAFITE_READ_NO_QUOTES || !(has_separator || ends_in_one))
		return STATUS_OK;
	return fail_at(
		&row->position,
		"'%s' could be one key or several fields: take the other fields out, or give --no-quotes if each line is a key",
		shown(row->text).text);
}

static enum status take_row(struct reader *reader, struct rows *rows, const struct row *row)
{
	const size_t width = reader->has_groups + reader->nr_bounds;
	/* The empty byte key is a bound too, but a separator may also just end the line. */
	const bool may_end_empty = reader->types.key == GRAFITE_KEY_BYTES && row->quoted;
	const struct text *fields = &row->fields[reader->has_groups];
	const bool first = !reader->started;
	struct bounds *bounds = &reader->bounds;

	if (row->comment)
		return take_comment(reader, row);
	if (row_filled(row) != width && !(may_end_empty && row->count == width))
		return refuse_width(reader, row);
	reader->started = true;
	if (first && reader->rival && doubt_separator(reader, rows, row))
		return STATUS_INPUT;
	if (first && is_header(reader, row, fields))
		return skip_header(reader, row, fields);

	for (size_t i = 0; i < width; i++)
		if ((is_text_type(reader->types.key) ||
		     (!i && reader->has_groups && reader->types.group == GRAFITE_GROUP_NAME)) &&
		    doubt_spelling(&reader->spelling, &bounds->parser, row, row->fields[i]))
			return STATUS_INPUT;
	if (width == 1 && is_text_type(reader->types.key) && !row->quoted &&
	    doubt_columns(reader, row))
		return STATUS_INPUT;
	bounds->position = row->position;
	if (reader->has_groups && bounds_set_group(bounds, row->fields[0]))
		return STATUS_INPUT;
	if (reader->source->prefixes)
		return bounds_add_prefix(bounds, fields[0]);
	return bounds_add_range(bounds, fields[0], fields[reader->nr_bounds - 1],
				reader->source->exclusive);
}

/*
 * Bounds of text could hold any separator, so a file of them has one for all its lines. Other
 * bounds fail to parse if they are split in the wrong place, so their lines may differ.
 */
static enum status choose_separator(struct reader *reader, struct rows *rows)
{
	const bool is_list = reader->nr_bounds == 1 && !reader->has_groups;
	struct separator_guess guess;
	enum status status;

	if (rows->declared)
		return STATUS_OK;
	if (!is_text_type(reader->types.key)) {
		rows->separator_of = is_list ? NULL : separator_of_row;
		return STATUS_OK;
	}
	status = separator_of_file(rows, is_list ? ",;" : "\t,; ", &guess);
	if (is_list) {
		if (guess.unanimous)
			reader->in_every_line = guess.best;
		return status;
	}
	rows->dialect.separator = guess.best;
	if (guess.rival != GRAFITE_NO_SEPARATOR)
		reader->rival = guess.rival;
	return status;
}

static enum status take_rows(struct reader *reader, struct rows *rows, range_consumer *consume,
			     void *context)
{
	const struct grafite_recipe *spelling = &reader->spelling;
	struct range_batch *batch = &reader->bounds.batch;
	enum status status;

	rows->dialect.folds = spelling->reading & GRAFITE_READ_QUOTES;
	rows->dialect.quotes = !(spelling->reading & GRAFITE_READ_NO_QUOTES);
	status = choose_separator(reader, rows);
	rows_follow(rows, spelling, reader->types.key);
	while (!status) {
		const struct row *row = rows_next(rows);

		if (!row)
			return rows->status;
		status = take_row(reader, rows, row);
		if (!status && range_batch_is_full(batch)) {
			status = consume(batch, context);
			range_batch_clear(batch);
		}
	}
	return status;
}

static enum status read_file(struct reader *reader, range_consumer *consume, void *context)
{
	struct input input;
	struct rows rows;
	enum status status = input_open(&input, ranges_path(reader->source));

	if (!status) {
		status = rows_begin(&rows, &input);
		if (!status)
			status = take_rows(reader, &rows, consume, context);
		rows_end(&rows);
	}
	if (!status && !reader->bounds.batch.end && !reader->source->allow_empty)
		status = fail(
			STATUS_INPUT,
			"%s: has no row, so nothing was asked: give --allow-empty if that is meant",
			input.name);
	input_close(&input);
	return status;
}

static enum status read_arguments(struct reader *reader)
{
	const struct range_source *source = reader->source;

	if (reader->has_groups)
		return fail(STATUS_INPUT, "the keys have groups: say which one with --group");
	if (source->prefix)
		return bounds_add_prefix(&reader->bounds, text_of(source->prefix));
	return bounds_add_range(&reader->bounds, text_of(source->bounds[0]),
				text_of(source->bounds[1]), source->exclusive);
}

static enum status check_source(const struct range_source *source, struct key_types types)
{
	const struct text group = text_of(source->group ?: "");

	if (*source->spelling.time_format && types.key != GRAFITE_KEY_TIME)
		return fail(STATUS_INPUT, "the keys are no times: leave out --time-format");
	if (source->group && !types.group)
		return fail(STATUS_INPUT, "the keys have no groups: leave out --group");
	/* Names are hashed, so no one range covers both readings. */
	if (types.group == GRAFITE_GROUP_NAME && is_padded(group))
		return fail(
			STATUS_INPUT,
			"--group '%s' has blanks around it, which a key file keeps only in quotes: leave them out, or write them as \\x20 with --encoding escaped",
			shown(group).text);
	if ((source->prefix || source->prefixes) && !is_wide_type(types.key))
		return fail(
			STATUS_INPUT,
			"a prefix needs keys of --type bytes, string or ip, but these are %s: give LO HI",
			key_type_names[types.key]);
	return reading_check(source->spelling.reading);
}

enum status ranges_read(const struct range_source *source, struct key_types types,
			range_consumer *consume, void *context)
{
	enum status status = check_source(source, types);
	struct reader *reader;

	if (status)
		return status;
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return fail_memory();
	reader->source = source;
	reader->spelling = source->spelling;
	if (source->recipe && !source->spelling.encoding)
		reader->spelling.encoding = source->recipe->encoding;
	if (source->recipe && !*source->spelling.time_format)
		stpcpy(reader->spelling.time_format, source->recipe->time_format);
	reader->bounds.guards_escapes = !source->spelling.encoding &&
					reader->spelling.encoding == GRAFITE_ENCODING_ESCAPED;
	reader->bounds.parser.time_format = reader->spelling.time_format;
	reader->types = types;
	reader->has_groups = types.group && !source->group;
	reader->nr_bounds = source->keys || source->prefixes ? 1 : 2;
	reader->bounds.parser.types = types;
	reader->bounds.parser.encoding = reader->spelling.encoding;
	reader->bounds.batch.types = types;

	if (source->group)
		status = bounds_set_group(&reader->bounds, text_of(source->group));
	if (!status && ranges_path(source))
		status = read_file(reader, consume, context);
	else if (!status)
		status = read_arguments(reader);
	if (!status)
		status = consume(&reader->bounds.batch, context);
	range_batch_clear(&reader->bounds.batch);
	free(reader);
	return status;
}
