// SPDX-License-Identifier: MIT
#include "ranges.h"

#include "rows.h"
#include "separator.h"

struct reader {
	struct key_types types;
	struct grafite_key group;
	size_t width;
	bool started;
	size_t count;
	struct grafite_range batch[RANGE_BATCH];
};

enum status ranges_take_operands(struct range_source *source, char **operands)
{
	if (source->path)
		return operands[0] ? fail_usage("give LO HI or --ranges, not both") : STATUS_OK;
	if (!operands[0] || !operands[1])
		return fail_usage("a range needs both LO and HI; for one key, give it twice");
	source->bounds = operands;
	return STATUS_OK;
}

static enum status parse_bound(const struct position *position, struct text text,
			       enum grafite_key_type type, struct grafite_key *key)
{
	const char *why = parse_key(type == GRAFITE_KEY_STRING ? text : text_trim(text), type, key);

	return why ? fail_at(position, "bound '%s' %s", shown(text).text, why) : STATUS_OK;
}

/* Strings that differ only past their 16th byte have the same key. */
static bool is_reversed(const struct text *bounds, enum grafite_key_type type,
			const struct grafite_range *range)
{
	size_t lo = bounds[0].length, hi = bounds[1].length;
	int order;

	if (type != GRAFITE_KEY_STRING)
		return key_below(range->hi, range->lo);
	order = memcmp(bounds[0].bytes, bounds[1].bytes, lo < hi ? lo : hi);
	return order ? order > 0 : lo > hi;
}

static enum status add_range(struct reader *reader, const struct position *position,
			     const struct text *bounds)
{
	struct grafite_range *range = &reader->batch[reader->count];
	enum grafite_key_type type = reader->types.key;

	*range = (struct grafite_range){ reader->group, reader->group };
	if (parse_bound(position, bounds[0], type, &range->lo) ||
	    parse_bound(position, bounds[1], type, &range->hi))
		return STATUS_INPUT;
	if (is_reversed(bounds, type, range))
		return fail_at(position, "LO '%s' is above HI '%s': the lower bound goes first",
			       shown(bounds[0]).text, shown(bounds[1]).text);
	reader->count++;
	return STATUS_OK;
}

static enum status set_group(struct reader *reader, const struct position *position,
			     struct text group)
{
	const char *why = parse_group(group, reader->types.group, &reader->group);

	return why ? fail_at(position, "group '%s' %s", shown(group).text, why) : STATUS_OK;
}

/* Any word is a string, so among strings only the usual names make a header. */
static bool is_header(const struct reader *reader, const struct text *bounds)
{
	static const char *const names[][2] = {
		{ "lo", "hi" },	  { "low", "high" },   { "lower", "upper" }, { "from", "to" },
		{ "min", "max" }, { "first", "last" }, { "start", "end" },   { "begin", "end" },
	};

	if (reader->types.key != GRAFITE_KEY_STRING)
		return is_column_name(bounds[0]) && is_column_name(bounds[1]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (text_is(bounds[0], names[i][0]) && text_is(bounds[1], names[i][1]))
			return true;
	return false;
}

static enum status skip_header(const struct row *row, const struct text *bounds)
{
	if (text_is(bounds[0], "group") || text_is(bounds[1], "group") || text_is(bounds[0], "hi"))
		return fail_at(&row->position, "the columns must be in the order [GROUP] LO HI");
	note_at(&row->position, "skipped the header, with '%s' as LO and '%s' as HI",
		shown(bounds[0]).text, shown(bounds[1]).text);
	return STATUS_OK;
}

static enum status take_comment(const struct reader *reader, const struct row *row)
{
	bool starts_with_text = reader->width == 3 ? reader->types.group == GRAFITE_GROUP_NAME :
						     reader->types.key == GRAFITE_KEY_STRING;

	if (!starts_with_text || row_is_remark(row) || row_filled(row) < reader->width)
		return STATUS_OK;
	return fail_at(
		&row->position,
		"'%s' could start a comment or a range: put a space after the #, or quote it",
		shown(row->fields[0]).text);
}

static enum status refuse_width(const struct reader *reader, const struct row *row)
{
	size_t count = row_filled(row);
	const char *hint = "put # before a title, and commas between bounds that hold spaces";

	if (reader->width == 3 && count == 2)
		hint = "the keys have groups, so add that column or give --group";
	else if (reader->width == 2 && count == 3 && reader->types.group)
		hint = "leave out --group if each line has its own";
	else if (count > reader->width && reader->types.key <= GRAFITE_KEY_I64)
		hint = "leave out titles, other columns and thousands separators";
	return fail_at(&row->position, "has %zu field%s, not %s: %s", count, count == 1 ? "" : "s",
		       reader->width == 3 ? "GROUP LO HI" : "LO HI", hint);
}

static enum status take_row(struct reader *reader, const struct row *row)
{
	bool first = !reader->started;
	const struct text *bounds;

	if (row->comment)
		return take_comment(reader, row);
	if (first && row->count <= 2 && text_starts(row->fields[0], "sep=") && row_filled(row) == 1)
		return STATUS_OK;
	if (row_filled(row) != reader->width)
		return refuse_width(reader, row);
	reader->started = true;
	bounds = &row->fields[reader->width - 2];
	if (first && is_header(reader, bounds))
		return skip_header(row, bounds);
	if (reader->width == 3 && set_group(reader, &row->position, row->fields[0]))
		return STATUS_INPUT;
	return add_range(reader, &row->position, bounds);
}

static char separator_of_range(struct text line)
{
	return separator_of_line(line, "\t,;");
}

static enum status take_rows(struct reader *reader, struct rows *rows, range_consumer *consume,
			     void *context)
{
	rows->separator_of = separator_of_range;
	for (;;) {
		const struct row *row = rows_next(rows);
		enum status status;

		if (!row)
			return rows->status;
		if (rows->first_folded.line)
			return fail_at(&row->position,
				       "a quote opens here and is not closed on this line");
		status = take_row(reader, row);
		if (!status && reader->count == RANGE_BATCH) {
			status = consume(reader->batch, reader->count, context);
			reader->count = 0;
		}
		if (status)
			return status;
	}
}

static enum status read_file(struct reader *reader, const char *path, range_consumer *consume,
			     void *context)
{
	struct input input;
	struct rows rows;
	enum status status = input_open(&input, path);

	if (!status) {
		status = rows_begin(&rows, &input) ?: take_rows(reader, &rows, consume, context);
		rows_end(&rows);
	}
	input_close(&input);
	return status;
}

static enum status read_operands(struct reader *reader, char **operands)
{
	const struct text bounds[] = { text_of(operands[0]), text_of(operands[1]) };

	if (reader->width == 3)
		return fail(STATUS_INPUT, "the keys have groups: say which one with --group");
	return add_range(reader, NULL, bounds);
}

enum status ranges_read(const struct range_source *source, struct key_types types,
			range_consumer *consume, void *context)
{
	enum status status = STATUS_OK;
	struct reader *reader;

	if (source->group && !types.group)
		return fail(STATUS_INPUT, "the keys have no groups: leave out --group");
	reader = calloc(1, sizeof(*reader));
	if (!reader)
		return fail_memory();
	reader->types = types;
	reader->width = types.group && !source->group ? 3 : 2;
	if (source->group)
		status = set_group(reader, NULL, text_of(source->group));
	if (!status)
		status = source->path ? read_file(reader, source->path, consume, context) :
					read_operands(reader, source->bounds);
	if (!status && reader->count)
		status = consume(reader->batch, reader->count, context);
	free(reader);
	return status;
}
