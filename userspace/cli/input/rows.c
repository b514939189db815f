// SPDX-License-Identifier: MIT
#include "rows.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static enum status check_signature(const struct input *input)
{
	static const struct {
		const char *start;
		const char *what;
	} signatures[] = {
		{ "\xff\xfe", "UTF-16 or UTF-32: save it as UTF-8, or pass it through iconv" },
		{ "\xfe\xff", "UTF-16: save it as UTF-8, or pass it through iconv" },
		{ "\x1f\x8b", "compressed: pass it through zcat" },
		{ "PK\x03\x04", "a workbook or a zip archive: save it as CSV" },
	};
	const struct position start = { input->name, 1 };

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (text_starts(input->window, signatures[i].start))
			return fail_at(&start, "the file is %s", signatures[i].what);
	return STATUS_OK;
}

enum status rows_begin(struct rows *rows, struct input *input)
{
	*rows = (struct rows){ .separator = NO_SEPARATOR, .input = input };
	rows->row.position.file = input->name;
	csv_init(&rows->csv, CSV_STRICT | CSV_EMPTY_IS_NULL);
	csv_set_blk_size(&rows->csv, 64 << 10);
	return input_want(input, 4) ?: check_signature(input);
}

void rows_end(struct rows *rows)
{
	csv_free(&rows->csv);
	free(rows->fields.items);
	free(rows->unquoted.items);
}

/* Takes a line that ends in LF, CRLF, CR or with the file. */
static bool next_line(struct rows *rows, struct text *line)
{
	const struct position here = { rows->input->name, rows->line + 1 };
	struct input *input = rows->input;
	const struct text *window = &input->window;
	size_t length = 0, ending;

	for (;;) {
		length += strcspn(window->bytes + length, "\r\n");
		if (length > MAX_ROW_BYTES) {
			rows->status = fail_at(&here, "longer than %d MiB, the limit of a row",
					       MAX_ROW_BYTES >> 20);
			return false;
		}
		/* The byte after a CR tells whether it ends the line alone. */
		if (input->ended || length + (window->bytes[length] == '\r') < window->length)
			break;
		rows->status = input_want(input, window->length + 1);
		if (rows->status)
			return false;
	}
	if (!window->length)
		return false;
	ending = length < window->length;
	if (ending && !window->bytes[length]) {
		rows->status = fail_at(
			&here,
			"has a NUL byte, so this is not text: convert UTF-16 to UTF-8, and give --format for binary keys");
		return false;
	}
	if (window->bytes[length] == '\r' && window->bytes[length + 1] == '\n')
		ending++;
	*line = (struct text){ window->bytes, length };
	input_consume(input, length + ending);
	rows->line++;
	return true;
}

static void add_field(struct rows *rows, struct text field)
{
	if (rows->status)
		return;
	if (rows->fields.count == MAX_ROW_FIELDS)
		rows->status = fail_at(&rows->row.position,
				       "more than %d fields, the limit of a row", MAX_ROW_FIELDS);
	else if (!array_append(&rows->fields, &field, sizeof(field)))
		rows->status = fail_memory();
}

static size_t field_length(struct text rest, char separator)
{
	const char *end;
	size_t length = 0;

	if (separator == ' ') {
		while (length < rest.length && !is_blank(rest.bytes[length]))
			length++;
		return length;
	}
	end = memchr(rest.bytes, separator, rest.length);
	return end ? (size_t)(end - rest.bytes) : rest.length;
}

/* Splits a line where it lies. False if a field starts with a quote. */
static bool split_plain(struct rows *rows, struct text rest)
{
	while (!rows->status) {
		struct text field;
		size_t length;

		if (rows->separator == ' ')
			rest = text_trim(rest);
		length = rest.length;
		if (rows->separator != ' ' || rows->fields.count + 1 != rows->last_field)
			length = field_length(rest, rows->separator);
		field = text_trim((struct text){ rest.bytes, length });
		if (field.length && field.bytes[0] == '"' && !rows->row.comment)
			return false;
		add_field(rows, field);
		if (length == rest.length)
			break;
		rest = text_from(rest, length + 1);
	}
	return true;
}

/* The copies may move as they grow, so a field has only its length for now. */
static void copy_field(void *bytes, size_t length, void *context)
{
	struct rows *rows = context;
	struct array *copies = &rows->unquoted;

	if (rows->status || (!bytes && rows->separator == ' '))
		return;
	if (!array_reserve(copies, length + 1, 1)) {
		rows->status = fail_memory();
		return;
	}
	if (bytes)
		memcpy((char *)copies->items + copies->count, bytes, length);
	copies->count += length;
	add_field(rows, (struct text){ NULL, length });
}

static void end_row(int terminator __attribute__((unused)), void *context)
{
	struct rows *rows = context;

	rows->row_ended = true;
}

static enum status feed(struct rows *rows, struct text text)
{
	if (csv_parse(&rows->csv, text.bytes, text.length, copy_field, end_row, rows) ==
	    text.length)
		return rows->status;
	if (csv_error(&rows->csv) != CSV_EPARSE)
		return fail_memory();
	if (rows->line != rows->row.position.line)
		return fail_at(&rows->row.position,
			       "a quote opens here and runs into line %" PRIu64 ": close it",
			       rows->line);
	return fail_at(
		&rows->row.position,
		"a quote is out of place: quote the whole field, and double the quotes in it");
}

static enum status feed_row(struct rows *rows, struct text line)
{
	for (;;) {
		enum status status = feed(rows, line) ?: feed(rows, text_of("\n"));

		if (status || rows->row_ended)
			return status;
		if (rows->input->offset - rows->row.offset > MAX_ROW_BYTES)
			return fail_at(&rows->row.position,
				       "a quote is not closed within %d MiB, the limit of a row",
				       MAX_ROW_BYTES >> 20);
		if (!next_line(rows, &line))
			return rows->status ?:
					      fail_at(&rows->row.position,
						      "a quote opens here and is never closed");
		if (!rows->first_folded.line)
			rows->first_folded = rows->row.position;
	}
}

static void split_quoted(struct rows *rows, struct text line)
{
	struct text *fields;
	const char *next;

	rows->fields.count = 0;
	rows->unquoted.count = 0;
	rows->row_ended = false;
	/* To libcsv a separator of LF would keep the row from ending. No line holds a NUL. */
	csv_set_delim(&rows->csv, rows->separator == NO_SEPARATOR ? '\0' : rows->separator);
	rows->status = feed_row(rows, line);

	fields = rows->fields.items;
	next = rows->unquoted.items;
	for (size_t i = 0; i < rows->fields.count; i++) {
		fields[i].bytes = next;
		next += fields[i].length;
	}
}

/* What a spreadsheet leaves in a cell that failed starts with '#' too. */
static bool is_comment(struct text line)
{
	static const char *const errors[] = { "#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
					      "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!" };

	if (line.bytes[0] != '#')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (text_starts(line, errors[i]))
			return false;
	return true;
}

/* False if the line is blank, or a spreadsheet's empty row. */
static bool split(struct rows *rows, struct text line)
{
	struct row *row = &rows->row;
	struct text content;

	/* On any line, because files get joined with cat. */
	if (line.length >= 3 && !memcmp(line.bytes, BYTE_ORDER_MARK, 3))
		line = text_from(line, 3);
	content = text_trim(line);
	if (!content.length)
		return false;
	if (rows->separator_of)
		rows->separator = rows->separator_of(content);
	row->position.line = rows->line;
	row->comment = !rows->no_comments && is_comment(content);
	rows->fields.count = 0;
	if (!split_plain(rows, line))
		split_quoted(rows, line);
	row->fields = rows->fields.items;
	row->count = rows->fields.count;
	if (rows->status || row->count == 1 || row_filled(row))
		return !rows->status;
	if (!rows->first_bare.line)
		rows->first_bare = row->position;
	return false;
}

const struct row *rows_next(struct rows *rows)
{
	struct text line;

	while (!rows->status) {
		rows->row.offset = rows->input->offset;
		if (!next_line(rows, &line))
			break;
		if (split(rows, line))
			return &rows->row;
	}
	return NULL;
}

size_t row_filled(const struct row *row)
{
	size_t count = row->count;

	while (count && !row->fields[count - 1].length)
		count--;
	return count;
}

bool row_is_remark(const struct row *row)
{
	struct text first = row->fields[0];
	size_t marks = 0;

	while (marks < first.length && first.bytes[marks] == '#')
		marks++;
	return marks == first.length || is_blank(first.bytes[marks]);
}
