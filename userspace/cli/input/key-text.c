// SPDX-License-Identifier: MIT
/* Key files in text. A key that is left out is a false "empty", so doubt is an error. */
#include <ctype.h>
#include <inttypes.h>

#include "columns.h"
#include "guess.h"

/* A row that the next ones must match: they have between @filled and @count fields. */
struct shape {
	uint64_t line;
	size_t filled;
	size_t count;
};

struct reader {
	struct key_file *file;
	const struct key_layout *layout;
	struct rows rows;
	struct columns columns;
	struct guess guess;
	struct shape header;
	struct shape first;
	uint64_t doubtful_comments;
	struct position first_doubtful;
};

static bool has_columns(const struct reader *reader, const struct row *row)
{
	return reader->columns.key < row->count &&
	       (!reader->file->types.group || reader->columns.group < row->count);
}

static bool could_be_data(const struct reader *reader, const struct row *row)
{
	const struct key_types types = reader->file->types;
	struct grafite_key key;

	if (!has_columns(reader, row))
		return false;
	/* Fields that quotes would have joined count apart in a comment. */
	if (!reader->layout->ragged && row->count < (reader->first.count ?: reader->header.filled))
		return false;
	if (types.group && parse_group(row->fields[reader->columns.group], types.group, &key))
		return false;
	return !parse_key(row->fields[reader->columns.key], types.key, &key);
}

static bool has_quote(const struct row *row)
{
	for (size_t i = 0; i < row->count; i++)
		if (text_starts(row->fields[i], "\""))
			return true;
	return false;
}

static enum status take_comment(struct reader *reader, const struct row *row)
{
	/* With quotes left in its fields, a row's key would not parse. */
	bool hidden = reader->columns.key && has_columns(reader, row) && has_quote(row);
	bool data = hidden || could_be_data(reader, row);
	/* Either a row that was commented out, or a key such as #1001. */
	bool numbered = row->fields[0].length > 1 &&
			isdigit((unsigned char)row->fields[0].bytes[1]);

	if (reader->layout->comments || !(data || numbered))
		return STATUS_OK;
	if (data && !row_is_remark(row))
		return fail_at(
			&row->position,
			"'%s' could start a comment or a row: give --comments or --no-comments",
			shown(row->fields[0]).text);
	if (!reader->doubtful_comments++)
		reader->first_doubtful = row->position;
	return STATUS_OK;
}

static enum status refuse_shape(const struct row *row, const struct shape *model)
{
	return fail_at(
		&row->position,
		"has %zu field%s, but line %" PRIu64
		" has %zu: look for a thousands separator, a field that needs quotes, or a title that needs a #; or give --ragged",
		row->count, row->count == 1 ? "" : "s", model->line, model->count);
}

static bool fits_header(const struct reader *reader, const struct row *row)
{
	const struct shape *header = &reader->header;
	struct text next;

	if (row->count <= header->count)
		return row->count >= header->filled;
	/* A separator may end each row, unless it is "1,000," that made the row longer. */
	if (reader->rows.separator != ',' || reader->columns.key + 1 >= row->count)
		return true;
	next = row->fields[reader->columns.key + 1];
	return next.length != 3 || !text_has_only(next, "0123456789");
}

/* A separator too many or too few moves other text into the key's column. */
static enum status check_shape(struct reader *reader, const struct row *row)
{
	const struct shape *header = &reader->header;
	bool strict = !reader->layout->ragged;

	if (!reader->first.line) {
		reader->first = (struct shape){ row->position.line, row_filled(row), row->count };
		if (strict && header->line && !fits_header(reader, row))
			return refuse_shape(row, header);
	}
	if (strict && row->count != reader->first.count)
		return refuse_shape(row, &reader->first);
	if (strict && header->line && row->count > header->count && row_filled(row) > header->count)
		return refuse_shape(row, header);
	if (!reader->layout->key_column && row->count > 1 && row_filled(row) > 1)
		return fail_at(&row->position, "there are %zu columns: choose one with --key COL",
			       row->count);
	if (!has_columns(reader, row))
		return fail_at(&row->position, "has only %zu of the columns, and lacks its %s",
			       row->count, reader->columns.key < row->count ? "group" : "key");
	return STATUS_OK;
}

static enum status refuse_key(const struct reader *reader, const struct row *row, const char *why)
{
	struct text field = row->fields[reader->columns.key];
	const char *hint = "";

	if (reader->header.line && !reader->file->keys.count && is_column_name(field))
		hint = " (if this row is the header, put # before the title above it; for words, give --type string)";
	else if (reader->layout->key_column && row->count == 1 && text_has_any(field, " :") &&
		 reader->file->types.key != GRAFITE_KEY_TIME)
		hint = " (if these are several fields, give --separator)";
	return fail_at(&row->position, "key '%s' %s%s", shown(field).text, why, hint);
}

static enum status refuse_order(const struct reader *reader, const struct row *row,
				struct grafite_key key)
{
	const struct key_file *file = reader->file;

	note_at(&row->position, "key '%s' is below '%s' before it, and --fences needs sorted keys",
		format_key(key, file->types).text, format_key(file->last, file->types).text);
	columns_advise_sort(&reader->columns, file->types.key, row->position.file,
			    reader->rows.separator, reader->first.line - 1);
	return STATUS_INPUT;
}

static enum status take_data(struct reader *reader, const struct row *row)
{
	const struct key_types types = reader->file->types;
	enum status status = check_shape(reader, row);
	struct grafite_key key = { 0, 0 };
	struct text field;
	const char *why;

	if (status)
		return status;
	field = row->fields[reader->columns.key];
	if (types.key != GRAFITE_KEY_STRING)
		field = text_trim(field);
	why = field.length ? parse_key(field, types.key, &key) : "is empty: every row needs a key";
	if (why)
		return refuse_key(reader, row, why);
	if (types.group) {
		field = row->fields[reader->columns.group];
		why = parse_group(field, types.group, &key);
		if (why)
			return fail_at(&row->position, "group '%s' %s", shown(field).text, why);
	}
	guess_see(&reader->guess, row, reader->columns.key);
	if (key_file_breaks_order(reader->file, key))
		return refuse_order(reader, row, key);
	return key_file_add(reader->file, key, row->offset);
}

static enum status take_first(struct reader *reader, const struct row *row)
{
	bool header;
	enum status status = columns_settle(&reader->columns, reader->layout, row, &header);

	if (status || !header)
		return status ?: take_data(reader, row);
	reader->header = (struct shape){ row->position.line, row_filled(row), row->count };
	note_at(&row->position, "skipped the header; the keys are in column %zu, '%s'",
		reader->columns.key + 1, shown(row->fields[reader->columns.key]).text);
	return STATUS_OK;
}

static enum status take_rows(struct reader *reader)
{
	for (;;) {
		const struct row *row = rows_next(&reader->rows);
		enum status status;

		if (!row)
			return reader->rows.status;
		if (row->comment)
			status = take_comment(reader, row);
		else if (reader->first.line || reader->header.line)
			status = take_data(reader, row);
		else
			status = take_first(reader, row);
		if (status)
			return status;
	}
}

static void note_doubts(const struct reader *reader)
{
	if (reader->doubtful_comments)
		note_at(&reader->first_doubtful,
			"skipped as a comment, one of %" PRIu64
			" that could be rows; if they are, give --no-comments",
			reader->doubtful_comments);
	if (reader->rows.first_folded.line)
		note_at(&reader->rows.first_folded,
			"a quoted field goes on over the next line; lines within quotes are not rows");
}

enum status key_file_read_text(struct key_file *file, struct input *input,
			       const struct key_layout *layout)
{
	struct reader reader = { .file = file, .layout = layout };
	enum status status = rows_begin(&reader.rows, input);

	reader.rows.no_comments = layout->no_comments;
	if (!status)
		status = columns_begin(&reader.columns, layout);
	if (!status)
		status = guess_begin(&reader.guess, &reader.rows, layout) ?:
				 take_rows(&reader)			  ?:
				 guess_end(&reader.guess, &reader.rows, reader.header.line);
	if (!status)
		note_doubts(&reader);
	rows_end(&reader.rows);
	return status;
}
