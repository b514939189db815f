// SPDX-License-Identifier: MIT
#include "columns.h"

#include <inttypes.h>

void columns_begin(struct columns *columns, const struct key_layout *layout)
{
	*columns = (struct columns){};
	if (layout->key.name || layout->group.name)
		columns->key = SIZE_MAX;
	else if (layout->key.number)
		columns->key = layout->key.number - 1;
	columns->group = layout->group.number ? layout->group.number - 1 : columns->key;
}

static struct label list_fields(const struct row *row)
{
	struct label list = format_label("'%s'", shown(row->fields[0]).text);

	for (size_t i = 1; i < row->count; i++) {
		if (strlen(list.text) + row->fields[i].length + 16 > sizeof(list.text))
			return format_label("%s, ...", list.text);
		list = format_label("%s, '%s'", list.text, shown(row->fields[i]).text);
	}
	return list;
}

static size_t count_matches(const struct row *row, const char *name, bool exact, size_t *number)
{
	size_t matches = 0;

	for (size_t i = 0; i < row->count; i++) {
		struct text field = text_trim(row->fields[i]);

		if (text_is(field, name) && (!exact || text_starts(field, name))) {
			*number = i + 1;
			matches++;
		}
	}
	return matches;
}

static enum status number_column(const struct row *row, struct column *column)
{
	const char *name = column->name;
	size_t matches;

	if (!name)
		return STATUS_OK;
	column->name = NULL;
	matches = count_matches(row, name, true, &column->number);
	if (!matches)
		matches = count_matches(row, name, false, &column->number);
	if (matches > 1)
		return fail_at(&row->position,
			       "%zu columns are named '%s': give its number instead", matches,
			       name);
	if (!matches)
		return fail_at(
			&row->position,
			"no column is named '%s' among %s: the header must be the first row, so put # before a title",
			name, list_fields(row).text);
	return STATUS_OK;
}

static enum status guess_header(struct key_layout *layout, struct key_parser *parser,
				const struct row *row, struct text field)
{
	const bool any_text = is_text_type(parser->types.key) && parser->encoding != ENCODING_HEX;
	/* A list of byte keys seldom has a header, and as one more key it hides no other. */
	const bool is_list = parser->types.key == GRAFITE_KEY_BYTES && !layout->key.number;
	struct key key;
	const char *why = parse_key(parser, field, &key);

	if (any_text && !is_list)
		return fail_at(
			&row->position,
			"'%s' could be a key or a column's name: give --header or --no-header",
			shown(field).text);
	layout->header = why && !any_text;
	if (layout->header && !is_column_name(field))
		return fail_at(&row->position, "key '%s' %s (give --header if this row is one)",
			       shown(field).text, why);
	return STATUS_OK;
}

static enum status refuse_unchosen(const struct row *row)
{
	return fail_at(
		&row->position,
		"there are %zu columns (%s): choose one with --key COL; if this is one key, take out its thousands separators or give --separator none",
		row->count, list_fields(row).text);
}

static struct shape shape_of(const struct row *row)
{
	return (struct shape){ row->position.line, row_filled(row), row->count };
}

enum status columns_settle(struct columns *columns, struct key_layout *layout,
			   struct key_parser *parser, const struct row *row)
{
	const bool named = layout->key.name || layout->group.name;

	if (number_column(row, &layout->key) || number_column(row, &layout->group))
		return STATUS_INPUT;
	columns_begin(columns, layout);
	if (!layout->key.number && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (layout->group.number && columns->key == columns->group)
		return fail(STATUS_INPUT, "--key and --group are the same column");
	if (columns->key >= row->count)
		return fail_at(
			&row->position,
			"there is no column %zu among %s: put # before a title, or give --separator",
			columns->key + 1, list_fields(row).text);

	layout->header |= named;
	if (!layout->header && !layout->no_header &&
	    guess_header(layout, parser, row, row->fields[columns->key]))
		return STATUS_INPUT;
	layout->no_header = !layout->header;
	if (layout->header)
		columns->header = shape_of(row);
	return STATUS_OK;
}

/* Whether a comma and three digits follow this field, as in 1,000. */
static bool precedes_thousands(const struct key_layout *layout, const struct row *row, size_t index)
{
	return layout->separator == ',' && index + 1 < row->count &&
	       row->fields[index + 1].length == 3 &&
	       text_has_only(row->fields[index + 1], "0123456789");
}

static enum status refuse_shape(const struct columns *columns, const struct key_layout *layout,
				const struct row *row, const struct shape *model)
{
	const bool is_longer = row->count > model->count;
	const char *hint = "";

	if (is_longer && model->count == 1 && model->line == row->position.line - 1)
		hint = "if that line is a title, put # before it; ";
	if (is_longer && precedes_thousands(layout, row, columns->key))
		hint = "if that comma separates thousands, take it out; ";
	return fail_at(&row->position,
		       "has %zu field%s, but line %" PRIu64
		       " has %zu: '%s' (%sif rows may differ, give --ragged)",
		       row->count, plural(row->count), model->line, model->count,
		       shown(row->text).text, hint);
}

static bool fits_header(const struct columns *columns, const struct key_layout *layout,
			const struct row *row)
{
	const struct shape *header = &columns->header;

	if (!header->line)
		return true;
	if (row->count <= header->count)
		return row->count >= header->filled;
	/* A separator may end each row, unless it is "1,000," that made the first one longer. */
	if (row->position.line == columns->first.line &&
	    precedes_thousands(layout, row, columns->key))
		return false;
	return row_filled(row) <= header->count;
}

enum status columns_check(struct columns *columns, const struct key_layout *layout,
			  const struct row *row)
{
	if (!columns->first.line)
		columns->first = shape_of(row);
	if (!layout->ragged && row->count != columns->first.count)
		return refuse_shape(columns, layout, row, &columns->first);
	if (!layout->ragged && !fits_header(columns, layout, row))
		return refuse_shape(columns, layout, row, &columns->header);
	if (!layout->key.number && row->count > 1 && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (!columns_are_among(columns, row->count))
		return fail_at(&row->position, "'%s' has only %zu of the columns, and lacks its %s",
			       shown(row->text).text, row->count,
			       columns->key < row->count ? "group" : "key");
	return STATUS_OK;
}
