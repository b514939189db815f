// SPDX-License-Identifier: MIT
#include "columns.h"

#include <inttypes.h>
#include <sys/param.h>

static bool lacks_number(const struct grafite_column *column)
{
	return *column->name && !column->number;
}

void columns_begin(struct columns *columns, const struct grafite_recipe *recipe)
{
	*columns = (struct columns){ .key = (recipe->key.number ?: 1) - 1 };
	columns->key_end = recipe->key_last ?: columns->key + 1;
	columns->group = recipe->group.number ? recipe->group.number - 1 : columns->key;
	columns->needed = MAX(columns->key_end, columns->group + 1);
	if (lacks_number(&recipe->key) || lacks_number(&recipe->group))
		columns->needed = SIZE_MAX;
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

/* As much of a field as a recipe keeps for a name. */
static struct text name_at(const struct row *row, size_t index)
{
	struct text name = text_trim(row->fields[index]);

	name.length = MIN(name.length, GRAFITE_COLUMN_NAME_SIZE - 1);
	return name;
}

static size_t count_matches(const struct row *row, struct grafite_column *column, bool exact)
{
	size_t matches = 0;

	for (size_t i = 0; i < row->count; i++) {
		const struct text name = name_at(row, i);

		if (text_is(name, column->name) && (!exact || text_starts(name, column->name))) {
			column->number = i + 1;
			matches++;
		}
	}
	return matches;
}

static enum status number_column(const struct row *row, struct grafite_column *column)
{
	size_t matches;

	if (!lacks_number(column))
		return STATUS_OK;
	matches = count_matches(row, column, true) ?: count_matches(row, column, false);
	if (matches > 1)
		return fail_at(&row->position,
			       "%zu columns are named '%s': give its number instead", matches,
			       column->name);
	if (!matches)
		return fail_at(&row->position, "no column is named '%s' among %s%s", column->name,
			       list_fields(row).text,
			       row->count > 1 && row_filled(row) == 1 ?
				       ": if this is a title, put # before it" :
				       "");
	return STATUS_OK;
}

/* Records what the header calls a column, which must be what the keyspace calls it. */
static enum status name_column(const struct row *row, size_t index, struct grafite_column *column)
{
	const struct text name = name_at(row, index);

	if (*column->name && row->count == 1 && !text_is(name, column->name) &&
	    text_has_any(name, "\t;,|"))
		return fail_at(&row->position,
			       "'%s' is one field: save the file with the keyspace's separator",
			       shown(name).text);
	if (*column->name && !text_is(name, column->name))
		return fail_at(
			&row->position,
			"column %zu is '%s', where the keyspace has '%s': put the columns in its order, and name them as it does",
			index + 1, shown(name).text, column->name);
	*(char *)mempcpy(column->name, name.bytes, name.length) = '\0';
	return STATUS_OK;
}

/* A word where a key should be makes no header if values stand beside it, as in "Apr 3 10:04". */
static bool has_only_names(const struct row *row, size_t key)
{
	for (size_t i = 0; i < row->count; i++)
		if (text_has_any(row->fields[i], "0123456789") &&
		    text_has_only(row->fields[i], "0123456789+-.,:/ TZ"))
			return false;
	return is_column_name(row->fields[key]);
}

/* A first row that is neither a header nor a row is left for its key to be refused. */
static enum status find_header(struct grafite_recipe *recipe, const struct row *row, size_t key,
			       bool is_keyed)
{
	const bool any_text = is_text_type(recipe->key_type) &&
			      recipe->encoding != GRAFITE_ENCODING_HEX;
	/* A list of byte keys seldom has a header, and as one more key it hides no other. */
	const bool is_list = recipe->key_type == GRAFITE_KEY_BYTES && !recipe->key.number;
	bool is_header = *recipe->key.name && text_is(name_at(row, key), recipe->key.name);

	if (!is_header && any_text && !is_list)
		return fail_at(
			&row->position,
			"'%s' could be a key or a column's name: give --header or --no-header",
			shown(row->fields[key]).text);
	/* Where lines may lack a key, a first one that does could as well be the end of a trace. */
	if (!any_text && !is_keyed && !(recipe->reading & GRAFITE_READ_CONTINUED))
		is_header |= has_only_names(row, key);
	recipe->reading |= is_header ? GRAFITE_READ_HEADER : GRAFITE_READ_NO_HEADER;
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

enum status columns_settle(struct columns *columns, struct grafite_recipe *recipe,
			   const struct row *row, bool is_keyed)
{
	if (columns->needed == SIZE_MAX)
		recipe->reading = (recipe->reading & ~GRAFITE_READ_NO_HEADER) | GRAFITE_READ_HEADER;
	if (number_column(row, &recipe->key) || number_column(row, &recipe->group))
		return STATUS_INPUT;
	columns_begin(columns, recipe);
	if (!recipe->key.number && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (recipe->group.number && columns->group >= columns->key &&
	    columns->group < columns->key_end)
		return fail(STATUS_INPUT, "--key and --group are the same column");
	if (row->count < columns->key_end && !(recipe->reading & GRAFITE_READ_CONTINUED))
		return fail_at(
			&row->position,
			"there is no column %zu among %s: put # before a title, or give --separator, such as space",
			columns->key_end, list_fields(row).text);
	if (row->count < columns->key_end)
		recipe->reading = (recipe->reading & ~GRAFITE_READ_HEADER) | GRAFITE_READ_NO_HEADER;

	if (!(recipe->reading & (GRAFITE_READ_HEADER | GRAFITE_READ_NO_HEADER)) &&
	    find_header(recipe, row, columns->key, is_keyed))
		return STATUS_INPUT;
	/* The names stay, so that the keyspace does not forget them over a file with no header. */
	if (!(recipe->reading & GRAFITE_READ_HEADER))
		return STATUS_OK;
	columns->header = shape_of(row);
	if (recipe->group.number && columns->group < row->count &&
	    name_column(row, columns->group, &recipe->group))
		return STATUS_INPUT;
	/* The name tells the next file's header from a row, but needs a number to go with it. */
	if (recipe->separator == GRAFITE_NO_SEPARATOR)
		recipe->key.number = 1;
	return recipe->key.number ? name_column(row, columns->key, &recipe->key) : STATUS_OK;
}

/* Whether a comma and three digits follow the key, as in 1,000. */
static bool precedes_thousands(const struct columns *columns, const struct grafite_recipe *recipe,
			       const struct row *row)
{
	return recipe->separator == ',' && columns->key_end < row->count &&
	       row->fields[columns->key_end].length == 3 &&
	       text_has_only(row->fields[columns->key_end], "0123456789");
}

static enum status refuse_shape(const struct columns *columns, const struct grafite_recipe *recipe,
				const struct row *row, const struct shape *model)
{
	const bool is_longer = row->count > model->count;
	const char *hint = "";

	if (row->count == model->count + 1 && model == &columns->header && row->quoted)
		hint = "if R wrote it, give R row.names=FALSE; ";
	if (is_longer && model->count == 1 && model->line == row->position.line - 1)
		hint = "if that line is a title, put # before it; ";
	if (is_longer && precedes_thousands(columns, recipe, row))
		hint = "if that comma separates thousands, take it out; ";
	return fail_at(
		&row->position,
		"has %zu field%s, but line %" PRIu64
		" has %zu: '%s' (%sif rows differ only after the key, in every file, give --ragged)",
		row->count, plural(row->count), model->line, model->count, shown(row->text).text,
		hint);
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
	if (row->position.line == columns->first.line && precedes_thousands(columns, recipe, row))
		return false;
	return row_filled(row) <= header->count;
}

enum status columns_check(struct columns *columns, const struct grafite_recipe *recipe,
			  const struct row *row)
{
	const bool ragged = recipe->reading & GRAFITE_READ_RAGGED;

	if (!columns->first.line)
		columns->first = shape_of(row);
	if (!ragged && row->count != columns->first.count)
		return refuse_shape(columns, recipe, row, &columns->first);
	if (!ragged && !fits_header(columns, recipe, row))
		return refuse_shape(columns, recipe, row, &columns->header);
	if (!recipe->key.number && row->count > 1 && row_filled(row) > 1)
		return refuse_unchosen(row);
	if (row->count < columns->needed)
		return fail_at(
			&row->position,
			"'%s' has only %zu of the columns, and lacks its %s (if it continues the row before, give --continued)",
			shown(row->text).text, row->count,
			columns->key_end <= row->count ? "group" : "key");
	return STATUS_OK;
}
