// SPDX-License-Identifier: MIT
#include "key-reader.h"

#include <endian.h>
#include <inttypes.h>

/* A binary file is little-endian words of this size. */
#define WORD sizeof(uint64_t)
#define TEXT_SAMPLE 4096

static bool is_text(const struct key_reader *reader)
{
	return reader->recipe.format == GRAFITE_FORMAT_TEXT;
}

static enum status refuse_count(const struct key_reader *reader)
{
	return fail(STATUS_INPUT, "%s: more than %u keys, the limit of a filter: split the file",
		    reader->input->name, GRAFITE_MAX_KEYS);
}

static uint64_t take_word(struct input *input)
{
	uint64_t word;

	memcpy(&word, input->window.bytes, WORD);
	input_consume(input, WORD);
	return le64toh(word);
}

static enum status begin_binary(struct key_reader *reader)
{
	const bool counted = reader->recipe.format == GRAFITE_FORMAT_SOSD;
	struct input *input = reader->input;
	enum status status = STATUS_OK;
	struct text start;

	reader->unit = 1;
	if (reader->types.key == GRAFITE_KEY_TIME)
		reader->unit = time_unit(reader->recipe.time_format);
	if (!reader->unit)
		return fail(
			STATUS_INPUT,
			"%s: say what its times count since 1970, with --time-format s, ms, us or ns",
			input->name);
	if (!(reader->recipe.reading & GRAFITE_READ_LENIENT))
		status = input_decompress(input);
	if (!status)
		status = input_want(input, TEXT_SAMPLE);
	if (status || input->mid_file)
		return status;
	start = input->window;
	if (input->size / WORD > (uint64_t)GRAFITE_MAX_KEYS + counted)
		return refuse_count(reader);
	/* Numbers in text would be read as other keys, whenever their bytes come to whole words. */
	if (start.length > TEXT_SAMPLE)
		start.length = TEXT_SAMPLE;
	if (text_has_any(start, "\n") && text_has_only(start, "0123456789+-,; \t\r\n"))
		return fail(STATUS_INPUT, "%s: this is text: leave out --format", input->name);
	if (counted && start.length < WORD)
		return fail(STATUS_INPUT, "%s: too short for the count that starts sosd",
			    input->name);
	if (counted)
		reader->promised = (struct optional_u64){ take_word(input), true };
	return STATUS_OK;
}

static enum status end_binary(const struct key_reader *reader)
{
	const struct input *input = reader->input;
	const bool counted = reader->promised.given && !input->is_span;

	if (input->window.length)
		return fail(STATUS_INPUT,
			    "%s: its %" PRIu64
			    " bytes are not whole 8-byte keys: it is cut short, or not %s",
			    input->name, input->offset + input->window.length,
			    format_names[reader->recipe.format]);
	if (counted && reader->promised.value != reader->nr_rows)
		return fail(STATUS_INPUT,
			    "%s: its count is %" PRIu64 ", but %" PRIu64
			    " keys follow: it is cut short, or needs --format u64le",
			    input->name, reader->promised.value, reader->nr_rows);
	return STATUS_OK;
}

static bool next_binary(struct key_reader *reader)
{
	struct input *input = reader->input;
	struct key_row *row = &reader->row;
	int64_t value;

	if (input->window.length < WORD)
		reader->status = input_want(input, WORD);
	if (reader->status)
		return false;
	if (input->window.length < WORD) {
		reader->status = end_binary(reader);
		return false;
	}
	row->offset = input->offset;
	row->raw = (struct text){ input->window.bytes, WORD };
	row->key.words.key = take_word(input);
	if (reader->types.key == GRAFITE_KEY_U64)
		return true;
	if (__builtin_mul_overflow((int64_t)row->key.words.key, reader->unit, &value))
		reader->status = fail(STATUS_INPUT,
				      "%s: byte %" PRIu64 ": %" PRId64 " %s since 1970 %s",
				      input->name, row->offset, (int64_t)row->key.words.key,
				      reader->recipe.time_format, time_out_of_reach);
	row->key.words.key = grafite_encode_i64(value);
	return !reader->status;
}

static bool next_text(struct key_reader *reader)
{
	const struct row *row;

	reader->status = key_text_next(&reader->text, &row, &reader->row.key);
	if (reader->status || !row)
		return false;
	reader->row.offset = row->offset;
	reader->row.raw = row->raw;
	reader->row.line = row->position.line;
	return true;
}

/* So that a wrong column, quoting or format is seen at once. */
static void show_first(const struct key_reader *reader)
{
	const struct position position = { reader->input->name, reader->row.line };
	const struct key_types types = { .key = reader->types.key };
	const struct key_text *text = &reader->text;
	struct label group = { "" };

	if (reader->types.group)
		group = format_label(", in group '%s'",
				     shown(text->rows.row.fields[text->columns.group]).text);
	note_at(&position, "the first key is '%s'%s", show_key(&reader->row.key, types).text,
		group.text);
}

enum status key_reader_begin(struct key_reader *reader, struct input *input,
			     const struct grafite_recipe *recipe, bool quiet)
{
	memset(reader, 0, sizeof(*reader));
	reader->recipe = *recipe;
	reader->types = recipe_types(recipe);
	reader->input = input;
	reader->quiet = quiet;
	if (input->mid_file)
		reader->recipe.reading = (recipe->reading & ~GRAFITE_READ_HEADER) |
					 GRAFITE_READ_NO_HEADER;
	if (is_text(reader))
		reader->status = key_text_begin(&reader->text, input, &reader->recipe, quiet);
	else
		reader->status = begin_binary(reader);
	return reader->status;
}

void key_reader_end(struct key_reader *reader)
{
	if (is_text(reader))
		key_text_end(&reader->text);
}

const struct key_row *key_reader_next(struct key_reader *reader)
{
	if (reader->status)
		return NULL;
	if (!(is_text(reader) ? next_text(reader) : next_binary(reader)))
		return NULL;
	if (reader->nr_rows == GRAFITE_MAX_KEYS) {
		reader->status = refuse_count(reader);
		return NULL;
	}
	if (!reader->nr_rows++ && !reader->quiet)
		show_first(reader);
	return &reader->row;
}

enum status key_reader_need_rows(const struct key_reader *reader)
{
	if (reader->nr_rows)
		return STATUS_OK;
	return fail(
		STATUS_INPUT,
		"%s: has no row, so every range would be empty: give --allow-empty if that is meant",
		reader->input->name);
}
