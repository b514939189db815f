// SPDX-License-Identifier: MIT
/* Key files of little-endian 64-bit words. */
#include <endian.h>
#include <inttypes.h>

#include "key-file.h"

#define WORD sizeof(uint64_t)
#define TEXT_SAMPLE 4096

static uint64_t take_word(struct input *input)
{
	uint64_t word;

	memcpy(&word, input->window.bytes, WORD);
	input_consume(input, WORD);
	return le64toh(word);
}

/* Numbers in text would be read as other keys, whenever their bytes come to whole words. */
static enum status refuse_text(struct input *input)
{
	enum status status = input_want(input, TEXT_SAMPLE);
	struct text start = input->window;

	if (start.length > TEXT_SAMPLE)
		start.length = TEXT_SAMPLE;
	if (!status && text_has_any(start, "\n") && text_has_only(start, "0123456789+-,; \t\r\n"))
		return fail(STATUS_INPUT, "%s: this is text: leave out --format", input->name);
	return status;
}

static enum status add_word(struct key_file *file, struct input *input)
{
	uint64_t offset = input->offset;
	struct grafite_key key = { 0, take_word(input) };

	if (file->types.key != GRAFITE_KEY_U64)
		key.key = grafite_encode_i64((int64_t)key.key);
	if (key_file_breaks_order(file, key))
		return fail(STATUS_INPUT,
			    "%s: byte %" PRIu64
			    ": key %s is below %s before it, and --fences needs sorted keys",
			    input->name, offset, format_key(key, file->types).text,
			    format_key(file->last, file->types).text);
	return key_file_add(file, key, offset);
}

enum status key_file_read_binary(struct key_file *file, struct input *input, enum key_format format)
{
	enum status status = refuse_text(input);
	uint64_t promised = 0;

	if (!status && format == FORMAT_SOSD) {
		if (input->window.length < WORD)
			return fail(STATUS_INPUT, "%s: too short for the count that starts sosd",
				    input->name);
		promised = take_word(input);
	}
	while (!status && input->window.length >= WORD)
		status = add_word(file, input) ?: input_want(input, WORD);
	if (status)
		return status;

	if (input->window.length)
		return fail(STATUS_INPUT,
			    "%s: its %" PRIu64
			    " bytes are not whole 8-byte keys: it is cut short, or not %s",
			    input->name, input->offset + input->window.length,
			    key_format_names[format]);
	if (format == FORMAT_SOSD && promised != file->keys.count)
		return fail(STATUS_INPUT,
			    "%s: its count is %" PRIu64
			    ", but %zu keys follow: it is cut short, or needs --format u64le",
			    input->name, promised, file->keys.count);
	return STATUS_OK;
}
