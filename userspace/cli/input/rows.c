// SPDX-License-Identifier: MIT
#include "rows.h"

#include <inttypes.h>

/* A file that is not text nearly always has a NUL among this many bytes. */
#define SNIFFED_BYTES 4096
#define SHORTEST_HOLE 24

/*
 * A crash leaves a stretch of NULs in a log, and so does a rotation that truncates it under a
 * writer. Between lines it hides no row. Binary keys seldom have so many in a row.
 */
static bool is_hole(struct text text)
{
	static const char zeros[SHORTEST_HOLE];

	return text.length >= sizeof(zeros) && !memcmp(text.bytes, zeros, sizeof(zeros));
}

static enum status skip_hole(struct input *input)
{
	enum status status = input_want(input, SHORTEST_HOLE);

	if (status || !is_hole(input->window))
		return status;
	while (!status && input->window.length && !input->window.bytes[0]) {
		size_t count = 1;

		while (count < input->window.length && !input->window.bytes[count])
			count++;
		input_consume(input, count);
		status = input_want(input, 1);
	}
	return status;
}

static enum status refuse_binary(const struct input *input)
{
	static const struct {
		const char *start;
		const char *what;
	} signatures[] = {
		{ "\xff\xfe", "UTF-16 or UTF-32: save it as UTF-8, or pass it through iconv" },
		{ "\xfe\xff", "UTF-16: save it as UTF-8, or pass it through iconv" },
		{ "\x1f\x8b", "gzip that is cut short, damaged or compressed twice" },
		{ "\x28\xb5\x2f\xfd", "not text, but compressed: unpack it with unzstd" },
		{ "\xfd\x37zXZ", "not text, but compressed: unpack it with unxz" },
		{ "BZh91AY&SY", "not text, but compressed: unpack it with bunzip2" },
		{ "\x04\x22\x4d\x18", "not text, but compressed: unpack it with unlz4" },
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
	if (memchr(bytes, '\n', length) && is_hole(text_from(input->window, length)))
		return STATUS_OK;
	if (length == 1 && input->window.length >= 4 && bytes[2] && !bytes[3])
		return fail_at(&start, "every other byte is NUL, as in UTF-16: save it as UTF-8");
	return fail(STATUS_INPUT, "%s: is not text: byte %zu is NUL (binary keys need --format)",
		    input->name, length + 1);
}

/* On any line, because files get joined with cat. */
static struct text skip_mark(struct text text)
{
	if (text.bytes[0] == BYTE_ORDER_MARK[0] && text_starts(text, BYTE_ORDER_MARK))
		return text_from(text, strlen(BYTE_ORDER_MARK));
	return text;
}

struct text first_line(struct text text)
{
	text = skip_mark(text);
	return (struct text){ text.bytes, strcspn(text.bytes, "\r\n") };
}

struct text rows_text_from(const struct rows *rows, const char *byte)
{
	const struct text window = rows->input->window;

	return text_from(window, byte - window.bytes);
}

/* The window's bytes up to the end of the line that this one is in. */
static size_t length_with_line(const struct rows *rows, const char *byte)
{
	if (*byte != '\n')
		byte += strcspn(byte, "\r\n");
	return byte - rows->input->window.bytes + line_end_length(rows_text_from(rows, byte));
}

enum status rows_begin(struct rows *rows, struct input *input)
{
	enum status status;
	struct text line;

	*rows = (struct rows){
		.dialect = { GRAFITE_NO_SEPARATOR, .quotes = true, .trim = true },
		.input = input,
	};
	splitter_init(&rows->splitter);
	rows->has_begun = input->mid_file;
	status = input_decompress(input) ?: skip_hole(input);
	if (!status)
		status = input_want(input, SNIFFED_BYTES);
	if (status || input->mid_file)
		return status;

	status = refuse_binary(input);
	line = first_line(input->window);
	rows->declared = line.length == 5 && text_starts(line, "sep=") &&
			 strchr("\t;,|", line.bytes[4]);
	if (rows->declared) {
		rows->dialect.separator = line.bytes[4];
		input_consume(input, length_with_line(rows, line.bytes));
		rows->lines++;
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
	rows->dialect.trim = !rows->dialect.verbatim || recipe->reading & GRAFITE_READ_TRIM;
	rows->dialect.escapes = recipe->encoding == GRAFITE_ENCODING_ESCAPED &&
				!(recipe->reading & GRAFITE_READ_LENIENT);
	rows->no_comments = recipe->reading & GRAFITE_READ_NO_COMMENTS;
}

void rows_end(struct rows *rows)
{
	splitter_free(&rows->splitter);
}

/* What a spreadsheet leaves in a cell that failed starts with '#' too. */
static inline bool is_comment(const struct rows *rows, struct text text)
{
	static const char *const errors[] = { "#N/A",  "#DIV/0!", "#VALUE!", "#REF!",  "#NAME?",
					      "#NUM!", "#NULL!",  "#SPILL!", "#CALC!", "#ERROR!" };

	while (is_blank(text.bytes[0]))
		text = text_from(text, 1);
	if (text.bytes[0] != '#' || rows->no_comments)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (text_starts(text, errors[i]))
			return false;
	return true;
}

/* Splits as much of the next row as the window holds. */
static enum split_fault split_window(struct rows *rows)
{
	const struct text text = skip_mark(rows->input->window);
	struct dialect dialect = rows->dialect;

	rows->row.text = text;
	rows->row.comment = is_comment(rows, text);
	if (rows->row.comment)
		dialect.quotes = dialect.escapes = false;
	if (rows->separator_of)
		dialect.separator = rows->separator_of(rows, text);
	return split_row(&rows->splitter, text, &dialect);
}

static enum status refuse_row(const struct rows *rows, enum split_fault fault)
{
	const struct position *at = &rows->row.position;
	const struct splitter *splitter = &rows->splitter;
	const struct label line = shown(first_line(rows->row.text));

	if (fault == SPLIT_NO_MEMORY)
		return fail_memory();
	if (fault == SPLIT_LAST_ESCAPED)
		return fail_at(at, "'%s' ends the file within an escape: write a backslash as \\\\",
			       line.text);
	if (fault == SPLIT_TOO_MANY)
		return fail_at(at, "more than %d fields, the limit of a row", GRAFITE_MAX_COLUMNS);
	if (fault == SPLIT_STRAY_QUOTE && rows->row.text.bytes[0] == '{')
		return fail_at(at, "'%s' is not a row of fields: from JSON, pick them with jq",
			       line.text);
	if (fault == SPLIT_STRAY_QUOTE && !splitter->folds)
		return fail_at(
			at,
			"a quote is out of place in '%s': a quoted field ends at its closing quote; double the quotes within it or, if no file has quoted fields, give --no-quotes",
			line.text);
	if (fault == SPLIT_STRAY_QUOTE)
		return fail_at(at,
			       "a quote opens in '%s' and runs into line %" PRIu64
			       ": close it or, if no file has quoted fields, give --no-quotes",
			       line.text, at->line + splitter->folds);
	if (fault == SPLIT_UNCLOSED)
		return fail_at(
			at,
			"a quote opens in '%s' and is never closed: close it or, if no file has quoted fields, give --no-quotes",
			line.text);
	return fail_at(
		at,
		"a quote opens in '%s' and is not closed on this line: close it, or give --quotes or --no-quotes: the first only if fields go on over lines, the second only if no file has quoted fields",
		line.text);
}

/* Whether the window holds all of a row that was split as far as this rest. */
static bool is_whole(const struct input *input, struct text rest)
{
	/* The byte after a CR tells whether it ends the line alone. */
	return input->ended || rest.length > (rest.bytes[0] == '\r');
}

static enum status read_on(struct input *input)
{
	return input_want(input, input->window.length + input->window.length / 2 + 1);
}

static enum status refuse_length(const struct rows *rows, const char *what)
{
	return fail_at(&rows->row.position, "%s %d MiB, the limit of a row", what,
		       MAX_ROW_BYTES >> 20);
}

/* Reads until the window holds the next row and its line end, and splits the row. */
static enum status take_row(struct rows *rows)
{
	const struct splitter *splitter = &rows->splitter;
	const struct text *rest = &splitter->rest;
	struct input *input = rows->input;
	struct row *row = &rows->row;
	enum split_fault fault;

	for (;;) {
		enum status status;

		fault = split_window(rows);
		if (input->window.length - rest->length > MAX_ROW_BYTES)
			return refuse_length(rows, splitter->folds ?
							   "a quote is not closed within" :
							   "longer than");
		if (is_whole(input, *rest))
			break;
		status = read_on(input);
		if (status)
			return status;
	}
	if (rest->length && !rest->bytes[0])
		return fail_at(
			&row->position,
			"has a NUL byte, so it is not text: if a crash has left such bytes, end the line there with tr '\\0' '\\n'");
	if (fault)
		return refuse_row(rows, fault);
	row->offset = input->offset;
	row->raw = (struct text){ input->window.bytes,
				  rest->bytes - input->window.bytes + line_end_length(*rest) };
	row->text.length = rest->bytes - row->text.bytes;
	row->fields = splitter->fields.items;
	row->count = splitter->fields.count;
	row->folds = splitter->folds;
	row->quoted = splitter->quoted;
	return STATUS_OK;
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

	while (!rows->status) {
		/* The last row has stayed in the window, in case it was to be continued. */
		input_consume(rows->input, row->raw.length);
		row->raw.length = 0;
		/* The separator was guessed from what stands in front of the first hole. */
		if (!rows->input->window.bytes[0] && rows->has_begun)
			rows->status = skip_hole(rows->input);
		if (rows->status || (!rows->input->window.length && rows->input->ended))
			break;
		row->position = (struct position){ rows->input->name, rows->lines + 1 };
		rows->status = take_row(rows);
		if (rows->status)
			break;
		rows->lines += 1 + row->folds;
		if (has_content(rows, row)) {
			rows->has_begun |= !row->comment;
			return row;
		}
		if (text_trim(row->text).length && !rows->first_bare.line)
			rows->first_bare = row->position;
	}
	return NULL;
}

enum status rows_continue(struct rows *rows, struct splitter *trial,
			  bool (*starts_row)(void *context, const struct splitter *line,
					     bool is_comment),
			  void *context)
{
	struct input *input = rows->input;
	size_t length = rows->row.raw.length;
	enum status status = STATUS_OK;
	bool has_moved = false;

	while (!status && (length < input->window.length || !input->ended)) {
		const struct text line = skip_mark(text_from(input->window, length));
		const bool is_blank_line = line_end_length(line);

		if (split_row(trial, line, &rows->dialect) == SPLIT_NO_MEMORY)
			return fail_memory();
		/* After a fault the rest starts within the line. */
		if (!line_end_length(trial->rest))
			trial->rest = text_from(trial->rest, strcspn(trial->rest.bytes, "\r\n"));
		if (!is_whole(input, trial->rest) && input->window.length < 2 * MAX_ROW_BYTES) {
			status = read_on(input);
			has_moved = true;
			continue;
		}
		/* A line with a NUL is left to be refused. */
		if ((trial->rest.length && !trial->rest.bytes[0]) ||
		    (!is_blank_line && starts_row(context, trial, is_comment(rows, line))))
			break;
		length = length_with_line(rows, line.bytes);
		rows->lines++;
		if (length > MAX_ROW_BYTES)
			return refuse_length(rows, "with the lines that continue it, longer than");
	}
	if (!status && has_moved)
		status = take_row(rows);
	rows->row.raw.length = length;
	return status;
}

size_t row_filled(const struct row *row)
{
	size_t count = row->count;

	while (count && !row->fields[count - 1].length)
		count--;
	return count;
}
