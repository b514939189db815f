// SPDX-License-Identifier: MIT
#include "columns.h"

#include <inttypes.h>

static bool lacks_number(const struct grafite_column *column)
{
	return *column->name && !column->number;
}

void columns_begin(struct columns *columns, const struct grafite_recipe *recipe)
{
	*columns = (struct columns){};
	if (lacks_number(&recipe->key) || lacks_number(&recipe->group))
		columns->key = SIZE_MAX;
	else if (recipe->key.number)
		columns->key = recipe->key.number - 1;
	columns->group = recipe->group.number ? recipe->group.number - 1 : columns->key;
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

static size_t count_matches(const struct row *row, const char *name, bool exact, uint32_t *number)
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

static enum status number_column(const struct row *row, struct grafite_column *column)
{
	const char *name = column->name;
	size_t matches;

	if (!lacks_number(column))
		return STATUS_OK;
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

static enum status guess_header(struct grafite_recipe *recipe, struct key_parser *parser,
				const struct row *row, struct text field)
{
	const bool any_text = is_text_type(parser->types.key) &&
			      parser->encoding != GRAFITE_ENCODING_HEX;
	/* A list of byte keys seldom has a header, and as one more key it hides no other. */
	const bool is_list = parser->types.key == GRAFITE_KEY_BYTES && !recipe->key.number;
	struct key key;
	const char *why = parse_key(parser, field, &key);

	if (any_text && !is_list)
		return fail_at(
			&row->position,
			"'%s' could be a key or a column's name: give --header or --no-header",
			shown(field).text);
	if (why && !any_text)
		recipe->reading |= GRAFITE_READ_HEADER;
	if (why && !any_text && !is_column_name(field))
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

static void take_name(struct grafite_column *column, const struct row *row, size_t index)
{
	const struct text name = text_trim(row->fields[index]);

	snprintf(column->name, sizeof(column->name), "%.*s", (int)name.length, name.bytes);
}

enum status columns_settle(struct columns *columns, struct grafite_recipe *recipe,
			   struct key_parser *parser, const struct row *row)
{
	const bool named = lacks_number(&recipe->key) || lacks_number(&recipe->group);

	if (number_column(row, &recipe->key) || number_column(row, &recipe->group))
		return STATUS_INPUT;
	columns_begin(columns, recipe);
	if (!recipe->key.number && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (recipe->group.number && columns->key == columns->group)
		return fail(STATUS_INPUT, "--key and --group are the same column");
	if (columns->key >= row->count)
		return fail_at(
			&row->position,
			"there is no column %zu among %s: put # before a title, or give --separator",
			columns->key + 1, list_fields(row).text);

	if (named || (!(recipe->reading & GRAFITE_READ_NO_HEADER) && *recipe->key.name &&
		      text_is(text_trim(row->fields[columns->key]), recipe->key.name)))
		recipe->reading |= GRAFITE_READ_HEADER;
	if (!(recipe->reading & GRAFITE_READ_HEADER) &&
	    !(recipe->reading & GRAFITE_READ_NO_HEADER) &&
	    guess_header(recipe, parser, row, row->fields[columns->key]))
		return STATUS_INPUT;
	*recipe->key.name = *recipe->group.name = '\0';
	if (!(recipe->reading & GRAFITE_READ_HEADER)) {
		recipe->reading |= GRAFITE_READ_NO_HEADER;
		return STATUS_OK;
	}
	columns->header = shape_of(row);
	take_name(&recipe->key, row, columns->key);
	if (recipe->group.number && columns->group < row->count)
		take_name(&recipe->group, row, columns->group);
	return STATUS_OK;
}

/* Whether a comma and three digits follow this field, as in 1,000. */
static bool precedes_thousands(const struct grafite_recipe *recipe, const struct row *row,
			       size_t index)
{
	return recipe->separator == ',' && index + 1 < row->count &&
	       row->fields[index + 1].length == 3 &&
	       text_has_only(row->fields[index + 1], "0123456789");
}

static enum status refuse_shape(const struct columns *columns, const struct grafite_recipe *recipe,
				const struct row *row, const struct shape *model)
{
	const bool is_longer = row->count > model->count;
	const char *hint = "";

	if (is_longer && model->count == 1 && model->line == row->position.line - 1)
		hint = "if that line is a title, put # before it; ";
	if (is_longer && precedes_thousands(recipe, row, columns->key))
		hint = "if that comma separates thousands, take it out; ";
	return fail_at(&row->position,
		       "has %zu field%s, but line %" PRIu64
		       " has %zu: '%s' (%sif rows may differ, give --ragged)",
		       row->count, plural(row->count), model->line, model->count,
		       shown(row->text).text, hint);
}

static bool fits_header(const struct columns *columns, const struct grafite_recipe *recipe,
			const struct row *row)
{
	const struct shape *header = &columns->header;

	if (!header->line)
		return true;
	if (row->count <= header->count)
		return row->count >= header->filled;
	/* A separator may end each row, unless it is "1,000," that made the first one longer. */
	if (row->position.line == columns->first.line &&
	    precedes_thousands(recipe, row, columns->key))
		return false;
	return row_filled(row) <= header->count;
}

enum status columns_check(struct columns *columns, const struct grafite_recipe *recipe,
			  const struct row *row)
{
	if (!columns->first.line)
		columns->first = shape_of(row);
	if (!(recipe->reading & GRAFITE_READ_RAGGED) && row->count != columns->first.count)
		return refuse_shape(columns, recipe, row, &columns->first);
	if (!(recipe->reading & GRAFITE_READ_RAGGED) && !fits_header(columns, recipe, row))
		return refuse_shape(columns, recipe, row, &columns->header);
	if (!recipe->key.number && row->count > 1 && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (!columns_are_among(columns, row->count))
		return fail_at(&row->position, "'%s' has only %zu of the columns, and lacks its %s",
			       shown(row->text).text, row->count,
			       columns->key < row->count ? "group" : "key");
	return STATUS_OK;
}
