// SPDX-License-Identifier: MIT
/* The key reader. Three bytes choose the options, and the rest is the file. */
#include <zlib.h>

#include "fuzz.h"
#include "input/build.h"
#include "input/key-reader.h"

#define OPTION_BYTES 3

static void write_seeds(void)
{
	WRITE_SEED(
		"\x00\x00\x00\xef\xbb\xbfkey\r\n# c\r\n+1\r\n0x10\r\n\r\n\"18446744073709551615\"");
	WRITE_SEED("\x06\x01\x01g;id;x\n1;-5;\"a\n\"\"b\"\n2;7;1,5\n");
	WRITE_SEED("\x0d\x00\x02sep=,\ns1,2026-04-03 12:00:00.5 +0200 CEST\ns2,20260403T1200Z\n");
	WRITE_SEED("\x00\x0b\x03#a\rb c\r\"#d\"\r");
	WRITE_SEED("\x11\x01\x00 a  1\n\"b c\"\t2\n");
	WRITE_SEED("\x00\x41\x00\x01\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0");
	WRITE_SEED("\x03\x03\024a/\\x00\\\\\t1\na/b \\'\\n\t2\n");
	WRITE_SEED("\x00\x00\0140x00ff\n\\x61\n\"\"\n");
	WRITE_SEED("\x02\x01\x04id,,\na,1,2\n");
	WRITE_SEED("\x00\x01\x05ip\n10.0.0.9\n2001:db8::1\n");
}

static struct build_settings choose_settings(const uint8_t *choices)
{
	static const struct column keys[] = {
		{}, { .number = 2 }, { .name = "id" }, { .number = 1 }
	};
	const uint8_t columns = choices[0], flags = choices[1], spelling = choices[2];
	struct build_settings settings = BUILD_SETTINGS_DEFAULTS;
	struct key_layout *layout = &settings.layout;

	layout->key = keys[columns & 3];
	layout->group.number = !!(columns & 4);
	layout->group_type.value = columns & 8 ? GRAFITE_GROUP_NAME : GRAFITE_GROUP_U64;
	layout->separator = "\0 ,\n"[columns >> 4 & 3];
	layout->no_header = flags & 2;
	layout->header = flags & 4;
	layout->ragged = flags & 0x10;
	layout->format.value = (flags >> 5) <= FORMAT_SOSD ? flags >> 5 : FORMAT_TEXT;
	layout->type.value = (spelling & 7) % (GRAFITE_KEY_IP + 1);
	layout->spelling.no_comments = flags & 8;
	layout->spelling.encoding = (spelling >> 3 & 3) % 3;
	layout->spelling.quotes = spelling & 0x20;
	layout->spelling.no_quotes = spelling & 0x40;
	settings.fences = (struct optional_u64){ flags & 1 ? 8 : 0, flags & 1 };
	settings.seed.given = true;
	return settings;
}

static void check_maybe(const struct grafite_filter *filter, const struct key *key,
			enum grafite_key_type type)
{
	const struct grafite_bytes bytes = bytes_of_text(key->bytes);
	const struct grafite_byte_range lookup = { bytes, bytes, GRAFITE_UPPER_INCLUDED };
	const struct grafite_range range = { key->words, key->words };

	if (type == GRAFITE_KEY_BYTES)
		assert(grafite_probe_bytes(filter, &lookup) == 1);
	else
		assert(grafite_probe(filter, &range) == 1);
}

/* The layout in the note must read the same rows again, from the start or from any row on. */
static uint64_t read_again(const struct built *built, struct text file, size_t start,
			   uint64_t *last_offset)
{
	static struct key_reader reader;
	struct build_settings settings = BUILD_SETTINGS_DEFAULTS;
	const struct option_spec options[] = { BUILD_OPTIONS(settings), {} };
	const struct key_row *row;
	struct input input;
	struct text words;

	words.bytes = grafite_filter_note(built->filter, &words.length);
	assert(!options_parse_words(options, words));
	input_open_memory(&input, "again", text_from(file, start));
	input.mid_file = start;
	key_reader_begin(&reader, &input, &settings.layout, true);
	while ((row = key_reader_next(&reader))) {
		assert(!memcmp(row->raw.bytes, file.bytes + start + row->offset, row->raw.length));
		check_maybe(built->filter, &row->key, reader.types.key);
		*last_offset = row->offset;
	}
	assert(!reader.status);
	key_reader_end(&reader);
	input_close(&input);
	return reader.nr_rows;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct build_settings settings;
	uint64_t last_offset = 0;
	struct built built;
	struct input input;
	struct text file;

	if (size < OPTION_BYTES)
		return 0;
	settings = choose_settings(data);
	file = (struct text){ (const char *)data + OPTION_BYTES, size - OPTION_BYTES };
	input_open_memory(&input, "keys", file);
	if (!build_from(&settings, &input, BUILD_NOTE, &built)) {
		grafite_filter_describe(built.filter, &info);
		assert(!info.has_data || info.data_length == file.length);
		assert(!info.has_data ||
		       info.data_crc == crc32(0, data + OPTION_BYTES, file.length));
		assert(read_again(&built, file, 0, &last_offset) == built.nr_rows);
		assert(!last_offset || read_again(&built, file, last_offset, &last_offset) == 1);
	}
	grafite_filter_free(built.filter);
	input_close(&input);
	return 0;
}
