// SPDX-License-Identifier: MIT
#include "sample.h"

#include "key-reader.h"

static bool keep_bytes(struct sample *sample, struct grafite_bytes *bytes)
{
	struct text text = text_of_bytes(*bytes);

	if (!text_store_keep(&sample->store, &text))
		return false;
	*bytes = bytes_of_text(text);
	return true;
}

static bool keep_text(struct sample *sample, struct grafite_bytes text)
{
	return keep_bytes(sample, &text) && array_append(&sample->texts, &text, sizeof(text));
}

static bool keep_key(struct sample *sample, const struct key *key)
{
	if (is_text_type(sample->types.key) && !keep_text(sample, bytes_of_text(key->bytes)))
		return false;
	if (sample->types.key == GRAFITE_KEY_BYTES)
		return true;
	if (sample->wide)
		return array_append(&sample->keys, &key->words, sizeof(key->words));
	return array_append(&sample->keys, &key->words.key, sizeof(key->words.key));
}

static enum status keep_keys(struct sample *sample, struct key_reader *reader)
{
	for (;;) {
		const struct key_row *row = key_reader_next(reader);

		if (!row)
			return reader->status;
		if (!keep_key(sample, &row->key))
			return fail_memory();
	}
}

enum status sample_read_keys(struct sample *sample, const char *path,
			     const struct grafite_recipe *recipe)
{
	const struct key_types types = recipe_types(recipe);
	struct key_reader reader;
	struct input input;
	enum status status = input_open(&input, path);

	*sample = (struct sample){ .types = types, .wide = types.group || is_wide_type(types.key) };
	input.task = "reading keys";
	if (!status) {
		status = key_reader_begin(&reader, &input, recipe, false);
		if (!status)
			status = keep_keys(sample, &reader);
		key_reader_end(&reader);
	}
	input_close(&input);
	return status;
}

static bool keep_byte_range(struct sample *sample, struct grafite_byte_range range)
{
	return keep_bytes(sample, &range.lo) && keep_bytes(sample, &range.hi) &&
	       array_append(&sample->byte_ranges, &range, sizeof(range));
}

static enum status collect(const struct range_batch *batch, void *context)
{
	const enum grafite_key_type type = batch->types.key;
	struct sample *sample = context;

	for (size_t i = 0; i < batch->count; i++) {
		if (is_text_type(type) && !keep_byte_range(sample, batch->byte_ranges[i]))
			return fail_memory();
		if (type != GRAFITE_KEY_BYTES &&
		    !array_append(&sample->ranges, &batch->ranges[i], sizeof(batch->ranges[i])))
			return fail_memory();
	}
	return STATUS_OK;
}

enum status sample_read_ranges(struct sample *sample, const struct range_source *source)
{
	/* A sample may come from several files, so its caller sees whether it is empty. */
	struct range_source part = *source;

	part.allow_empty = true;
	return ranges_read(&part, sample->types, collect, sample);
}

void sample_free(struct sample *sample)
{
	free(sample->keys.items);
	free(sample->texts.items);
	free(sample->ranges.items);
	free(sample->byte_ranges.items);
	text_store_clear(&sample->store);
}

static int by_bytes(const void *a, const void *b)
{
	return grafite_compare_bytes(a, b);
}

static int range_against_key(const void *range, const void *key)
{
	const int place = grafite_compare_to_range(key, range);

	return (place < 0) - (place > 0);
}

uint64_t sample_count_occupied(struct sample *sample)
{
	const struct grafite_byte_range *ranges = sample->byte_ranges.items;
	const size_t size = sizeof(struct grafite_bytes);
	uint64_t occupied = 0;

	array_sort(&sample->texts, size, by_bytes);
	for (size_t i = 0; i < sample->byte_ranges.count; i++)
		if (array_find(&sample->texts, &ranges[i], size, range_against_key))
			occupied++;
	return occupied;
}
