// SPDX-License-Identifier: MIT
#include "sorted-file.h"

#define MAX_PREAMBLE (1 << 20)

enum status sorter_add_row(struct sorter *sorter, const struct key_reader *reader,
			   const struct key_row *row)
{
	struct record record = { row->key.words, row->key.bytes, row->raw };
	enum status status;
	char last, *ended;

	if (reader->recipe.format != GRAFITE_FORMAT_TEXT)
		return sorter_add(sorter, &record);
	if (text_starts(record.row, BYTE_ORDER_MARK))
		record.row = text_from(record.row, strlen(BYTE_ORDER_MARK));
	last = row->raw.bytes[row->raw.length - 1];
	if (last == '\n' || last == '\r')
		return sorter_add(sorter, &record);

	ended = malloc(record.row.length + 1);
	if (!ended)
		return fail_memory();
	memcpy(ended, record.row.bytes, record.row.length);
	ended[record.row.length] = '\n';
	record.row = (struct text){ ended, record.row.length + 1 };
	status = sorter_add(sorter, &record);
	free(ended);
	return status;
}

/* Makes @copy hold these bytes, and no others. */
static bool keep_bytes(struct array *copy, struct text bytes)
{
	copy->count = 0;
	if (!bytes.length)
		return true;
	if (!array_reserve(copy, bytes.length, 1))
		return false;
	memcpy(copy->items, bytes.bytes, bytes.length);
	copy->count = bytes.length;
	return true;
}

enum status file_is_sorted(struct input *input, const struct grafite_recipe *recipe, bool *sorted)
{
	struct array last_bytes = {};
	struct key_reader reader;
	struct key last = {};
	enum status status = key_reader_begin(&reader, input, recipe, true);

	input->task = "checking the order";
	*sorted = true;
	while (!status && *sorted) {
		const struct key_row *row = key_reader_next(&reader);

		if (!row) {
			status = reader.status;
			break;
		}
		if (reader.nr_rows > 1)
			*sorted = key_compare(&last, &row->key, reader.types.key) <= 0;
		if (!keep_bytes(&last_bytes, row->key.bytes))
			status = fail_memory();
		last = (struct key){ row->key.words, { last_bytes.items, last_bytes.count } };
	}
	key_reader_end(&reader);
	free(last_bytes.items);
	return status;
}

static enum status take_rows(struct sorted_file *file, struct key_reader *reader)
{
	const struct key_row *row = key_reader_next(reader);
	const uint64_t first_offset = row ? row->offset : reader->input->offset;

	if (reader->status)
		return reader->status;
	if (first_offset > MAX_PREAMBLE)
		return fail(STATUS_INPUT,
			    "%s: more than %s, the limit, stands before its first row",
			    reader->input->name, format_size(MAX_PREAMBLE).text);
	file->preamble.count = first_offset;
	file->recipe = reader->recipe;

	for (; row; row = key_reader_next(reader)) {
		enum status status = sorter_add_row(&file->rows, reader, row);

		if (status)
			return status;
	}
	file->nr_rows = reader->nr_rows;
	return reader->status;
}

enum status sorted_file_read(struct sorted_file *file, struct input *input,
			     const struct grafite_recipe *recipe, uint64_t memory)
{
	struct key_reader reader;
	enum status status;

	*file = (struct sorted_file){ .rows.memory = memory };
	input->task = "sorting";
	/* The reader lets go of what it has passed, and a pipe cannot be read again. */
	status = input_decompress(input) ?: input_want(input, MAX_PREAMBLE);
	if (status)
		return status;
	if (!keep_bytes(&file->preamble, input->window))
		return fail_memory();

	status = key_reader_begin(&reader, input, recipe, false);
	if (!status)
		status = take_rows(file, &reader);
	key_reader_end(&reader);
	return status;
}

void sorted_file_free(struct sorted_file *file)
{
	free(file->preamble.items);
	sorter_free(&file->rows);
}
