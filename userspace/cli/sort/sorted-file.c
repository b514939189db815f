// SPDX-License-Identifier: MIT
#include "sorted-file.h"

#include <endian.h>
#include <sys/mman.h>

#define MAX_PREAMBLE (1 << 20)

enum status sorter_add_row(struct sorter *sorter, const struct key_reader *reader,
			   const struct key_row *row, uint32_t part)
{
	struct record record = { part, row->key.words, row->key.bytes, row->raw };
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
	return array_append_bytes(copy, bytes.bytes, bytes.length);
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

static struct text text_in(const struct array *bytes)
{
	return (struct text){ bytes->items ?: "", bytes->count };
}

/* The header is the last line in front of the rows. */
static struct text header_of(struct text preamble)
{
	size_t start;

	if (text_starts(preamble, BYTE_ORDER_MARK))
		preamble = text_from(preamble, strlen(BYTE_ORDER_MARK));
	while (preamble.length && strchr("\r\n", preamble.bytes[preamble.length - 1]))
		preamble.length--;
	for (start = preamble.length; start && !strchr("\r\n", preamble.bytes[start - 1]);)
		start--;
	return text_from(preamble, start);
}

/* What has settled a doubt about one input holds for the rows of all. */
static enum status take_start(struct sorted_file *file, const struct key_reader *reader,
			      struct text preamble)
{
	const uint32_t header_flags = GRAFITE_READ_HEADER | GRAFITE_READ_NO_HEADER;
	const struct grafite_recipe *recipe = &reader->recipe;
	const bool has_header = recipe->reading & GRAFITE_READ_HEADER;
	const bool had_header = file->recipe.reading & GRAFITE_READ_HEADER;
	const uint32_t flags = (file->recipe.reading | recipe->reading) & ~header_flags;
	const uint32_t encoding = recipe->encoding ?: file->recipe.encoding;
	const size_t nr_fields = reader->text.columns.first.count;
	const char *conflict = file->nr_rows ? grafite_recipe_conflict(&file->recipe, recipe) :
					       NULL;

	if (file->nr_rows && nr_fields != file->nr_fields && !(flags & GRAFITE_READ_RAGGED))
		conflict = "its number of fields";
	if (has_header && had_header &&
	    text_compare(header_of(preamble), header_of(text_in(&file->preamble))))
		conflict = "its header";
	if (conflict)
		return fail(STATUS_INPUT, "%s: differs from the rows before it in %s",
			    reader->input->name, conflict);
	if (!file->nr_rows || (has_header && !had_header)) {
		file->recipe = *recipe;
		if (!keep_bytes(&file->preamble, preamble))
			return fail_memory();
	}
	file->recipe.reading |= flags;
	file->recipe.encoding = encoding;
	file->nr_fields = nr_fields;
	if (!reading_check(file->recipe.reading))
		return STATUS_OK;
	return fail(STATUS_INPUT,
		    "%s: was read with one of those, and the rows before it with the other",
		    reader->input->name);
}

static enum status take_rows(struct sorted_file *file, struct key_reader *reader, struct text start)
{
	const struct key_row *row = key_reader_next(reader);
	const uint64_t first_offset = row ? row->offset : reader->input->offset;
	enum status status = reader->status;

	if (!status && first_offset > MAX_PREAMBLE)
		return fail(STATUS_INPUT,
			    "%s: more than %s, the limit, stands before its first row",
			    reader->input->name, format_size(MAX_PREAMBLE).text);
	start.length = first_offset;
	if (!status && (row || !file->nr_rows))
		status = take_start(file, reader, start);
	for (; row && !status; row = key_reader_next(reader)) {
		file->digest += key_digest(&row->key);
		status = sorter_add_row(&file->rows, reader, row, 0);
	}
	file->nr_rows += reader->nr_rows;
	return status ?: reader->status;
}

enum status sorted_file_add(struct sorted_file *file, struct input *input,
			    const struct grafite_recipe *recipe, bool quiet)
{
	struct key_reader reader;
	struct array start = {};
	enum status status;

	input->task = "sorting";
	/* The reader lets go of what it has passed, and a pipe cannot be read again. */
	status = input_decompress(input) ?: input_want(input, MAX_PREAMBLE);
	if (status)
		return status;
	if (!keep_bytes(&start, input->window))
		return fail_memory();
	status = key_reader_begin(&reader, input, recipe, quiet);
	if (!status)
		status = take_rows(file, &reader, text_in(&start));
	key_reader_end(&reader);
	free(start.items);
	return status;
}

static enum status write_row(const struct record *record, void *stream)
{
	return fwrite_unlocked(record->row.bytes, record->row.length, 1, stream) ? STATUS_OK :
										   fail_spill();
}

enum status sorted_file_write(struct sorted_file *file, FILE **stream)
{
	const uint64_t count = htole64(file->nr_rows);
	struct text preamble = text_in(&file->preamble);
	enum status status;

	if (file->recipe.format == GRAFITE_FORMAT_SOSD)
		preamble = (struct text){ (const char *)&count, sizeof(count) };
	/* A small run needs no folder to write to. */
	if (file->rows.row_bytes <= file->rows.memory / 4)
		*stream = fdopen(memfd_create("rows", MFD_CLOEXEC), "w+");
	else
		*stream = create_temporary_file();
	if (!*stream || (preamble.length && !fwrite(preamble.bytes, preamble.length, 1, *stream)))
		return fail_spill();
	status = sorter_drain(&file->rows, write_row, *stream);
	if (!status && fflush(*stream))
		status = fail_spill();
	sorter_free(&file->rows);
	return status;
}

void sorted_file_free(struct sorted_file *file)
{
	free(file->preamble.items);
	sorter_free(&file->rows);
}
