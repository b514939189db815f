// SPDX-License-Identifier: MIT
/*
 * A row is taken one field at a time, each up to one of the bytes in "stops". A field is used
 * where it lies, unless its quotes hold a quote or a line end. Such a one goes to libcsv in pieces,
 * each ended by a stop, until libcsv says that the stop was outside the quotes.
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
	/*
	 * An empty field takes a byte too, for its closing quote, which marks the room as in use.
	 */
	field->store->count += length + 1;
	field->text = (struct text){ copy, length };
}

static bool feed(struct csv_parser *csv, const char *bytes, size_t length,
		 struct quoted_field *field)
{
	return csv_parse(csv, bytes, length, keep_field, NULL, field) == length;
}

static enum split_fault take_quoted(struct splitter *splitter, const char *stops,
				    const struct dialect *dialect, struct text *result)
{
	struct quoted_field field = { .store = &splitter->unquoted };
	struct csv_parser *csv = &splitter->csv;
	struct text *rest = &splitter->rest;
	const char *close = rest->bytes + 1 + strcspn(rest->bytes + 1, "\"" LINE_ENDS);

	splitter->quoted = true;
	if (*close == '"' && strchr(stops, close[1])) {
		*result = (struct text){ rest->bytes + 1, close - rest->bytes - 1 };
		*rest = text_from(*rest, result->length + 2);
		return SPLIT_OK;
	}
	/* Room for all that is left, so that the row's earlier fields never move. */
	if (!field.store->count && !array_reserve(field.store, rest->length, 1))
		return SPLIT_NO_MEMORY;
	csv_fini(csv, NULL, NULL, NULL);
	for (;;) {
		const struct text piece = { rest->bytes, strcspn(rest->bytes, stops) };
		size_t line_end;
		char stop;

		*rest = text_from(*rest, piece.length);
		line_end = dialect->verbatim ? 0 : line_end_length(*rest);
		stop = line_end ? '\n' : rest->bytes[0];
		csv_set_delim(csv, stop);
		if (!feed(csv, piece.bytes, piece.length, &field) || !feed(csv, &stop, 1, &field))
			return csv_error(csv) == CSV_EPARSE ? SPLIT_STRAY_QUOTE : SPLIT_NO_MEMORY;
		*result = field.text;
		if (field.text.bytes)
			return SPLIT_OK;
		if (!stop)
			return SPLIT_UNCLOSED;
		if (!dialect->folds && (stop == '\n' || stop == '\r'))
			return SPLIT_FOLDED;
		*rest = text_from(*rest, line_end ?: 1);
		if (stop == '\n' || (stop == '\r' && rest->bytes[0] != '\n'))
			splitter->folds++;
	}
}

/* Lengthens a field past each stop that has a backslash of its own in front. */
static enum split_fault take_escaped_stops(struct splitter *splitter, const char *stops,
					   struct text *field)
{
	for (;;) {
		const char *stop = field->bytes + field->length, *start = stop;

		while (start > field->bytes && start[-1] == '\\')
			start--;
		if ((stop - start) % 2 == 0 || *stop == '\r')
			return SPLIT_OK;
		field->length += *stop ? 1 + strcspn(stop + 1, stops) : 0;
		if (!*stop || (*stop == '\n' && !stop[1]))
			return SPLIT_LAST_ESCAPED;
		splitter->folds += *stop == '\n';
	}
}

/* Takes a field, and leaves its stop at the start of the rest. */
static inline enum split_fault take_field(struct splitter *splitter, const char *stops,
					  const struct dialect *dialect, struct text *field)
{
	const char *bytes = splitter->rest.bytes;
	enum split_fault fault = SPLIT_OK;
	size_t padding = 0;

	while (is_blank(bytes[padding]) && !strchr(stops, bytes[padding]))
		padding++;
	if (dialect->quotes && bytes[padding] == '"') {
		splitter->rest = text_from(splitter->rest, padding);
		return take_quoted(splitter, stops, dialect, field);
	}
	*field = (struct text){ bytes, strcspn(bytes, stops) };
	if (dialect->escapes)
		fault = take_escaped_stops(splitter, stops, field);
	splitter->rest = text_from(splitter->rest, field->length);
	if (dialect->trim)
		*field = text_trim(*field);
	return fault;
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
	while (is_blank(splitter->rest.bytes[0]))
		splitter->rest = text_from(splitter->rest, 1);
}

/* Takes one more field as it stands, and passes over the rest of the line. */
static enum split_fault take_last(struct splitter *splitter, const char *stops)
{
	const struct text field = { splitter->rest.bytes, strcspn(splitter->rest.bytes, stops) };

	splitter->rest = text_from(splitter->rest, strcspn(splitter->rest.bytes, LINE_ENDS));
	return array_append(&splitter->fields, &field, sizeof(field)) ? SPLIT_OK : SPLIT_NO_MEMORY;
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
		const bool takes_rest = blanks && fields->count + 1 == dialect->last_field;
		enum split_fault fault;
		struct text field;

		if (fields->count == GRAFITE_MAX_COLUMNS)
			return SPLIT_TOO_MANY;
		if (dialect->wanted && fields->count == dialect->wanted)
			return take_last(splitter, stops);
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
	const struct dialect dialect = { .quotes = quotes, .folds = true };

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
