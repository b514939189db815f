// SPDX-License-Identifier: MIT
#include "rows.h"

#include <inttypes.h>

/* A file that is not text nearly always has a NUL among this many bytes. */
#define SNIFFED_BYTES 4096

static enum status refuse_binary(const struct input *input)
{
	static const struct {
		const char *start;
		const char *what;
	} signatures[] = {
		{ "\xff\xfe", "UTF-16 or UTF-32: save it as UTF-8, or pass it through iconv" },
		{ "\xfe\xff", "UTF-16: save it as UTF-8, or pass it through iconv" },
		{ "\x1f\x8b", "not text, but compressed: pass it through zcat" },
		{ "\x28\xb5\x2f\xfd", "not text, but compressed: pass it through zstdcat" },
		{ "PK\x03\x04", "not text, but a workbook or a zip archive: save it as CSV" },
	};
	const struct position start = { input->name, 1 };
	const char *bytes = input->window.bytes;
	const size_t length = strnlen(bytes, SNIFFED_BYTES);

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (text_starts(input->window, signatures[i].start))
			return fail_at(&start, "the file is %s", signatures[i].what);
	if (length == SNIFFED_BYTES || length == input->window.length)
		return STATUS_OK;
	if (length == 1 && input->window.length >= 4 && bytes[2] && !bytes[3])
		return fail_at(&start, "every other byte is NUL, as in UTF-16: save it as UTF-8");
	return fail(STATUS_INPUT, "%s: is not text: byte %zu is NUL (binary keys need --format)",
		    input->name, length + 1);
}

/* On any line, because files get joined with cat. */
struct text first_line(struct text text)
{
	if (text.bytes[0] == BYTE_ORDER_MARK[0] && text_starts(text, BYTE_ORDER_MARK))
		text = text_from(text, strlen(BYTE_ORDER_MARK));
	return (struct text){ text.bytes, strcspn(text.bytes, "\r\n") };
}

/* The window from this byte of it on. */
static struct text window_from(const struct rows *rows, const char *byte)
{
	const struct text window = rows->input->window;

	return text_from(window, byte - window.bytes);
}

static void consume_line(struct rows *rows, struct text rest)
{
	input_consume(rows->input, rest.bytes - rows->input->window.bytes + line_end_length(rest));
	rows->lines++;
}

enum status rows_begin(struct rows *rows, struct input *input)
{
	enum status status;
	struct text line;

	*rows = (struct rows){ .dialect = { GRAFITE_NO_SEPARATOR, .quotes = true },
			       .input = input };
	splitter_init(&rows->splitter);
	status = input_want(input, SNIFFED_BYTES);
	if (status || input->mid_file)
		return status;

	status = refuse_binary(input);
	line = first_line(input->window);
	rows->declared = line.length == 5 && text_starts(line, "sep=") &&
			 strchr("\t;,|", line.bytes[4]);
	if (rows->declared) {
		rows->dialect.separator = line.bytes[4];
		consume_line(rows, window_from(rows, line.bytes + line.length));
	}
	return status;
}

void rows_follow(struct rows *rows, const struct grafite_recipe *recipe, enum grafite_key_type type)
{
	const char separator = rows->dialect.separator;
	/* A dump that escapes with backslashes quotes nothing. */
	const bool is_dump = recipe->encoding == GRAFITE_ENCODING_ESCAPED &&
			     (separator == '\t' || separator == GRAFITE_NO_SEPARATOR);

	rows->dialect.quotes = recipe->reading & GRAFITE_READ_QUOTES ||
			       !(recipe->reading & GRAFITE_READ_NO_QUOTES || is_dump);
	rows->dialect.verbatim = type == GRAFITE_KEY_BYTES &&
				 recipe->encoding != GRAFITE_ENCODING_HEX;
	rows->no_comments = recipe->reading & GRAFITE_READ_NO_COMMENTS;
}

void rows_end(struct rows *rows)
{
	splitter_free(&rows->splitter);
}

/* What a spreadsheet leaves in a cell that failed starts with '#' too. */
static bool is_comment(struct text line)
{
	static const char *const errors[] = { "#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
					      "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!" };

	line = text_trim(line);
	if (!line.length || line.bytes[0] != '#')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (text_starts(line, errors[i]))
			return false;
	return true;
}

bool is_remark(struct text line)
{
	size_t marks = 0;

	line = text_trim(line);
	while (marks < line.length && line.bytes[marks] == '#')
		marks++;
	return marks && (marks == line.length || is_blank(line.bytes[marks]));
}

/* Splits as much of the next row as the window holds. */
static enum split_fault split_window(struct rows *rows)
{
	const struct text line = first_line(rows->input->window);
	const struct text text = window_from(rows, line.bytes);
	struct dialect dialect = rows->dialect;

	rows->row.text = line;
	rows->row.comment = !rows->no_comments && is_comment(line);
	if (rows->row.comment)
		dialect.quotes = false;
	if (rows->separator_of)
		dialect.separator = rows->separator_of(rows, text);
	return split_row(&rows->splitter, text, &dialect);
}

static enum status refuse_row(const struct rows *rows, enum split_fault fault)
{
	const struct position *at = &rows->row.position;
	const struct splitter *splitter = &rows->splitter;
	const struct label line = shown(rows->row.text);

	if (fault == SPLIT_NO_MEMORY)
		return fail_memory();
	if (fault == SPLIT_TOO_MANY)
		return fail_at(at, "more than %d fields, the limit of a row", GRAFITE_MAX_COLUMNS);
	if (fault == SPLIT_STRAY_QUOTE && rows->row.text.bytes[0] == '{')
		return fail_at(at, "'%s' is not a row of fields: from JSON, pick them with jq",
			       line.text);
	if (fault == SPLIT_STRAY_QUOTE && !splitter->folds)
		return fail_at(
			at,
			"a quote is out of place in '%s': a quoted field ends at its closing quote; double the quotes within it, or give --no-quotes",
			line.text);
	if (fault == SPLIT_STRAY_QUOTE)
		return fail_at(at,
			       "a quote opens in '%s' and runs into line %" PRIu64
			       ": close it, or give --no-quotes",
			       line.text, at->line + splitter->folds);
	if (fault == SPLIT_UNCLOSED)
		return fail_at(
			at,
			"a quote opens in '%s' and is never closed: close it, or give --no-quotes",
			line.text);
	return fail_at(at, "a quote opens in '%s' and is not closed on this line", line.text);
}

/* Reads until the window holds the next row and its line end, and splits the row. */
static enum status split_whole_row(struct rows *rows)
{
	const struct position *at = &rows->row.position;
	const struct splitter *splitter = &rows->splitter;
	const struct text *rest = &splitter->rest;
	struct input *input = rows->input;
	enum split_fault fault;

	for (;;) {
		enum status status;

		fault = split_window(rows);
		if (input->window.length - rest->length > MAX_ROW_BYTES)
			return fail_at(at, "%s %d MiB, the limit of a row",
				       splitter->folds ? "a quote is not closed within" :
							 "longer than",
				       MAX_ROW_BYTES >> 20);
		/* The byte after a CR tells whether it ends the line alone. */
		if (input->ended || rest->length > (rest->bytes[0] == '\r'))
			break;
		status = input_want(input, input->window.length + input->window.length / 2 + 1);
		if (status)
			return status;
	}
	if (rest->length && !rest->bytes[0])
		return fail_at(at, "has a NUL byte, so it is not text");
	if (fault || (splitter->folds && rows->no_folds))
		return refuse_row(rows, fault);
	return STATUS_OK;
}

static void take_row(struct rows *rows)
{
	const struct splitter *splitter = &rows->splitter;
	struct input *input = rows->input;
	struct row *row = &rows->row;

	row->offset = input->offset;
	row->raw.bytes = input->window.bytes;
	consume_line(rows, splitter->rest);
	rows->lines += splitter->folds;
	row->raw.length = input->offset - row->offset;
	row->text.length = splitter->rest.bytes - row->text.bytes;
	row->fields = splitter->fields.items;
	row->count = splitter->fields.count;
	row->folds = splitter->folds;
	row->quoted = splitter->quoted;
}

static bool has_content(const struct rows *rows, const struct row *row)
{
	if (row->count > 1)
		return row_filled(row);
	/* Only where lines are whole keys, kept verbatim, is a line of blanks one of them. */
	if (rows->dialect.separator == GRAFITE_NO_SEPARATOR && row->fields[0].length)
		return true;
	return text_trim(row->text).length;
}

const struct row *rows_next(struct rows *rows)
{
	struct row *row = &rows->row;

	while (!rows->status && (rows->input->window.length || !rows->input->ended)) {
		row->position = (struct position){ rows->input->name, rows->lines + 1 };
		rows->status = split_whole_row(rows);
		if (rows->status)
			break;
		take_row(rows);
		if (has_content(rows, row))
			return row;
		if (text_trim(row->text).length && !rows->first_bare.line)
			rows->first_bare = row->position;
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
