// SPDX-License-Identifier: MIT
#include "columns.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_number(const char *column)
{
	return text_has_only(text_of(column), "0123456789");
}

static enum status number_column(struct columns *columns, const char *column, size_t *index)
{
	uint64_t number;

	if (!column)
		return STATUS_OK;
	if (!is_number(column)) {
		columns->named = true;
		*index = NO_COLUMN;
		return STATUS_OK;
	}
	if (parse_u64(text_of(column), &number) || !number || number > MAX_ROW_FIELDS)
		return fail(STATUS_INPUT, "there is no column %s: they count from 1 to %d", column,
			    MAX_ROW_FIELDS);
	*index = number - 1;
	return STATUS_OK;
}

enum status columns_begin(struct columns *columns, const struct key_layout *layout)
{
	enum status status;

	*columns = (struct columns){ .key = 0, .group = NO_COLUMN };
	status = number_column(columns, layout->key_column, &columns->key) ?:
			 number_column(columns, layout->group_column, &columns->group);
	if (!status && columns->named && layout->no_header)
		return fail(STATUS_INPUT, "with --no-header, give columns by their numbers");
	return status;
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

static size_t count_matches(const struct row *row, const char *name, bool exact, size_t *index)
{
	size_t matches = 0;

	for (size_t i = 0; i < row->count; i++) {
		struct text field = text_trim(row->fields[i]);

		if (text_is(field, name) && (!exact || text_starts(field, name))) {
			*index = i;
			matches++;
		}
	}
	return matches;
}

static enum status name_column(const struct row *row, const char *name, size_t *index)
{
	size_t matches;

	if (!name || is_number(name))
		return STATUS_OK;
	matches = count_matches(row, name, true, index) ?: count_matches(row, name, false, index);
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

/* One nameless column is usual: an index at the start, or a separator at the end. */
static bool is_sparse(const struct row *row)
{
	size_t empty = 0;

	for (size_t i = 0; i < row->count; i++)
		empty += !row->fields[i].length;
	return empty > 1;
}

static enum status guess_header(const struct columns *columns, enum grafite_key_type type,
				const struct row *row, bool *header)
{
	struct text field = row->fields[columns->key];
	struct grafite_key key;
	const char *why;

	if (type == GRAFITE_KEY_STRING)
		return fail_at(
			&row->position,
			"'%s' could be a key or a column's name: give --header or --no-header",
			shown(field).text);
	why = parse_key(field, type, &key);
	*header = why && is_column_name(field);
	if (why && !*header)
		return fail_at(&row->position, "key '%s' %s (give --header if this row is one)",
			       shown(field).text, why);
	return STATUS_OK;
}

enum status columns_settle(struct columns *columns, const struct key_layout *layout,
			   const struct row *row, bool *header)
{
	enum status status = name_column(row, layout->key_column, &columns->key) ?:
				     name_column(row, layout->group_column, &columns->group);

	if (status)
		return status;
	if (!layout->key_column && row_filled(row) > 1)
		return fail_at(
			&row->position,
			"there are %zu columns (%s): choose one with --key COL; if this is one key, take out its thousands separators or give --separator none",
			row->count, list_fields(row).text);
	if (columns->key == columns->group)
		return fail(STATUS_INPUT, "--key and --group are the same column");
	if (columns->key >= row->count)
		return fail_at(
			&row->position,
			"there is no column %zu among %s: put # before a title, or give --separator",
			columns->key + 1, list_fields(row).text);
	*header = columns->named || layout->header;
	/* Among strings, the header below a title would pass for a key. */
	if (layout->header && !columns->named && layout->type.value == GRAFITE_KEY_STRING &&
	    is_sparse(row))
		return fail_at(
			&row->position,
			"with its empty fields this looks like a title, not the header: put # before it");
	if (*header || layout->no_header)
		return STATUS_OK;
	return guess_header(columns, layout->type.value, row, header);
}

static void put_shell_word(FILE *stream, const char *word)
{
	fputc('\'', stream);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", stream);
		else
			fputc(*word, stream);
	fputc('\'', stream);
}

static void put_sort(FILE *stream, const struct columns *columns, enum grafite_key_type type,
		     char separator)
{
	bool numeric = type == GRAFITE_KEY_U64 || type == GRAFITE_KEY_I64;

	fputs("LC_ALL=C sort -s -b", stream);
	if (separator == '\t') {
		fputs(" -t \"$(printf '\\t')\"", stream);
	} else if (separator != ' ' && separator != NO_SEPARATOR) {
		fputs(" -t ", stream);
		put_shell_word(stream, (char[]){ separator, '\0' });
	}
	if (columns->group != NO_COLUMN)
		fprintf(stream, " -k %zu,%zun", columns->group + 1, columns->group + 1);
	if (separator == NO_SEPARATOR)
		fputs(numeric ? " -n" : "", stream);
	else
		fprintf(stream, " -k %zu,%zu%s", columns->key + 1, columns->key + 1,
			numeric ? "n" : "");
}

void columns_advise_sort(const struct columns *columns, enum grafite_key_type type,
			 const char *path, char separator, uint64_t first_lines)
{
	char *command = NULL;
	size_t length;
	FILE *stream = open_memstream(&command, &length);

	if (!stream)
		return;
	if (first_lines) {
		fprintf(stream, "{ head -n %" PRIu64 " <", first_lines);
		put_shell_word(stream, path);
		fprintf(stream, "; tail -n +%" PRIu64 " <", first_lines + 1);
		put_shell_word(stream, path);
		fputs(" | ", stream);
		put_sort(stream, columns, type, separator);
		fputs("; }", stream);
	} else {
		put_sort(stream, columns, type, separator);
		fputs(" <", stream);
		put_shell_word(stream, path);
	}
	if (!fclose(stream))
		note("sort it with: %s >sorted.csv", command);
	free(command);
}
