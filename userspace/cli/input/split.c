// SPDX-License-Identifier: MIT
/*
 * A row is taken one field at a time, each up to one of the bytes in "stops". A field with no
 * quote in front is used where it lies. A quoted one goes to libcsv in pieces, each ended by a
 * stop, until libcsv says that the stop was outside the quotes.
 */
#include "split.h"

#define LINE_ENDS "\r\n"

struct quoted_field {
	struct array *store;
	struct text text; /* with no bytes until the field has ended */
};

void splitter_init(struct splitter *splitter)
{
	*splitter = (struct splitter){};
	csv_init(&splitter->csv, CSV_STRICT);
	csv_set_blk_size(&splitter->csv, 64 << 10);
}

void splitter_free(struct splitter *splitter)
{
	csv_free(&splitter->csv);
	free(splitter->fields.items);
	free(splitter->unquoted.items);
}

static void keep_field(void *bytes, size_t length, void *context)
{
	struct quoted_field *field = context;
	char *copy = (char *)field->store->items + field->store->count;

	memcpy(copy, bytes, length);
	field->store->count += length;
	field->text = (struct text){ copy, length };
}

static bool feed(struct csv_parser *csv, const char *bytes, size_t length,
		 struct quoted_field *field)
{
	return csv_parse(csv, bytes, length, keep_field, NULL, field) == length;
}

static enum split_fault take_quoted(struct splitter *splitter, const char *stops, bool verbatim,
				    struct text *result)
{
	struct quoted_field field = { .store = &splitter->unquoted };
	struct csv_parser *csv = &splitter->csv;
	struct text *rest = &splitter->rest;

	/* Room for all that is left, so that the row's earlier fields never move. */
	if (!splitter->quoted && !array_reserve(field.store, rest->length, 1))
		return SPLIT_NO_MEMORY;
	splitter->quoted = true;
	csv_fini(csv, NULL, NULL, NULL);
	for (;;) {
		const struct text piece = { rest->bytes, strcspn(rest->bytes, stops) };
		size_t line_end;
		char stop;

		*rest = text_from(*rest, piece.length);
		line_end = verbatim ? 0 : line_end_length(*rest);
		stop = line_end ? '\n' : rest->bytes[0];
		csv_set_delim(csv, stop);
		if (!feed(csv, piece.bytes, piece.length, &field) || !feed(csv, &stop, 1, &field))
			return csv_error(csv) == CSV_EPARSE ? SPLIT_STRAY_QUOTE : SPLIT_NO_MEMORY;
		*result = field.text;
		if (field.text.bytes)
			return SPLIT_OK;
		if (!stop)
			return SPLIT_UNCLOSED;
		*rest = text_from(*rest, line_end ?: 1);
		if (stop == '\n' || (stop == '\r' && rest->bytes[0] != '\n'))
			splitter->folds++;
	}
}

/* Takes a field, and leaves its stop at the start of the rest. */
static enum split_fault take_field(struct splitter *splitter, const char *stops,
				   const struct dialect *dialect, struct text *field)
{
	const char *bytes = splitter->rest.bytes;
	size_t padding = 0;

	while (is_blank(bytes[padding]) && !strchr(stops, bytes[padding]))
		padding++;
	if (dialect->quotes && bytes[padding] == '"') {
		splitter->rest = text_from(splitter->rest, padding);
		return take_quoted(splitter, stops, dialect->verbatim, field);
	}
	*field = (struct text){ bytes, strcspn(bytes, stops) };
	splitter->rest = text_from(splitter->rest, field->length);
	if (!dialect->verbatim)
		*field = text_trim(*field);
	return SPLIT_OK;
}

static void begin_row(struct splitter *splitter, struct text text)
{
	splitter->fields.count = 0;
	splitter->unquoted.count = 0;
	splitter->rest = text;
	splitter->folds = 0;
	splitter->quoted = false;
}

static bool row_has_ended(const struct splitter *splitter)
{
	return !splitter->rest.bytes[0] || line_end_length(splitter->rest);
}

static void skip_blanks(struct splitter *splitter)
{
	splitter->rest = text_from(splitter->rest, strspn(splitter->rest.bytes, " \t"));
}

enum split_fault split_row(struct splitter *splitter, struct text text,
			   const struct dialect *dialect)
{
	const bool blanks = dialect->separator == GRAFITE_BLANKS;
	const char stops[] = { '\r', '\n', dialect->separator, blanks ? '\t' : '\0', '\0' };
	struct array *fields = &splitter->fields;

	begin_row(splitter, text);
	if (blanks)
		skip_blanks(splitter);
	for (;;) {
		bool takes_rest = blanks && fields->count + 1 == dialect->last_field;
		enum split_fault fault;
		struct text field;

		if (fields->count == GRAFITE_MAX_COLUMNS)
			return SPLIT_TOO_MANY;
		fault = take_field(splitter, takes_rest ? LINE_ENDS : stops, dialect, &field);
		if (fault)
			return fault;
		if (!array_append(fields, &field, sizeof(field)))
			return SPLIT_NO_MEMORY;
		if (blanks)
			skip_blanks(splitter);
		if (row_has_ended(splitter))
			return SPLIT_OK;
		if (!blanks)
			splitter->rest = text_from(splitter->rest, 1);
	}
}

enum split_fault split_survey(struct splitter *splitter, struct text text, bool quotes,
			      bool found[128])
{
	const struct dialect dialect = { .quotes = quotes };

	begin_row(splitter, text);
	skip_blanks(splitter);
	for (;;) {
		enum split_fault fault;
		struct text field, gap;
		char mark;

		fault = take_field(splitter, LINE_ENDS "\t;,| ", &dialect, &field);
		if (fault)
			return fault;
		gap = (struct text){ splitter->rest.bytes, strspn(splitter->rest.bytes, " \t") };
		skip_blanks(splitter);
		if (row_has_ended(splitter))
			return SPLIT_OK;
		found['\t'] |= text_has_any(gap, "\t");
		mark = splitter->rest.bytes[0];
		if (!strchr(";,|", mark)) {
			found[GRAFITE_BLANKS] = true;
			continue;
		}
		found[(size_t)mark] = true;
		splitter->rest = text_from(splitter->rest, 1);
		if (mark != '|')
			skip_blanks(splitter);
	}
}
