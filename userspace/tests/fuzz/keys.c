// SPDX-License-Identifier: MIT
/* The key reader. Four bytes choose the options, and the rest is the file. */
#include <zlib.h>

#include "fuzz.h"
#include "input/build.h"
#include "input/key-reader.h"

#define OPTION_BYTES 4

static void write_seeds(void)
{
	WRITE_SEED(
		"\x00\x00\x00\000\xef\xbb\xbfkey\r\n# c\r\n+1\r\n0x10\r\n\r\n\"18446744073709551615\"");
	WRITE_SEED("\x06\x01\x01\000g;id;x\n1;-5;\"a\n\"\"b\"\n2;7;1,5\n");
	WRITE_SEED(
		"\x0d\x00\x02\000sep=,\ns1,2026-04-03 12:00:00.5 +0200 CEST\ns2,20260403T1200Z\n");
	WRITE_SEED("\x00\x0b\x03\000#a\rb c\r\"#d\"\r");
	WRITE_SEED("\x11\x01\x00\000 a  1\n\"b c\"\t2\n");
	WRITE_SEED("\x00\x41\x00\000\x01\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0");
	WRITE_SEED("\x03\x03\024\000a/\\x00\\\\\t1\na/b \\'\\n\t2\n");
	WRITE_SEED("\x00\x00\014\0000x00ff\n\\x61\n\"\"\n");
	WRITE_SEED("\x02\x01\x04\000id,,\na,1,2\n");
	WRITE_SEED("\x00\x01\x05\000ip\n10.0.0.9\n2001:db8::1\n");
	WRITE_SEED(
		"\x13\x11\x02\021-- Boot --\n2026-04-03 10:04:03 \"a\n\tat b\n\n2026-04-04 1:00 c\n");
	WRITE_SEED("\x13\x00\x02\160[03/Apr/2026:12:04:03.5 +0200] \"GET /\"\n");
	WRITE_SEED("\x03\x00\x02\040#fields\tts\tv\n1775210643.015046\ta\n#close\n");
	WRITE_SEED("\x03\x02\x14\000a\\\t\\\nb\t1\n");
	WRITE_SEED("\0\1\0\0\x1f\x8b\x08\0\0\0\0\0\0\x03\x33\xe4\x02\0\x53\xfc\x51\x67\x02\0\0\0");
}

static bool choose_recipe(const uint8_t *choices, struct grafite_recipe *recipe)
{
	static const char *const keys[] = { NULL, "2", "id", "1" };
	static const char *const time_formats[] = { "", "s", "ms", "[%d/%b/%Y:%T %z]" };
	const uint8_t columns = choices[0], flags = choices[1], spelling = choices[2],
		      log = choices[3];
	struct given_recipe given = { .has_format = true, .has_type = true };
	struct grafite_recipe *said = &given.recipe;

	if (columns & 3)
		option_key(keys[columns & 3], said);
	said->group.number = !!(columns & 4);
	said->group_type = columns & 8 ? GRAFITE_GROUP_NAME : GRAFITE_GROUP_NONE;
	said->separator = (uint8_t) "\0 ,\n"[columns >> 4 & 3];
	said->reading = (flags & 2 ? GRAFITE_READ_NO_HEADER : 0) |
			(flags & 4 ? GRAFITE_READ_HEADER : 0) |
			(flags & 8 ? GRAFITE_READ_NO_COMMENTS : 0) |
			(flags & 0x10 ? GRAFITE_READ_RAGGED : 0) |
			(spelling & 0x20 ? GRAFITE_READ_QUOTES : 0) |
			(spelling & 0x40 ? GRAFITE_READ_NO_QUOTES : 0);
	said->reading |= (log & 1 ? GRAFITE_READ_CONTINUED : 0) |
			 (log & 2 ? GRAFITE_READ_TRIM : 0) | (log & 4 ? GRAFITE_READ_NO_TRIM : 0) |
			 (log & 8 ? GRAFITE_READ_COMMENTS : 0);
	if (log & 0x10 && said->key.number)
		said->key_last = said->key.number + 1;
	stpcpy(said->time_format, time_formats[log >> 5 & 3]);
	said->format = (flags >> 5) <= GRAFITE_FORMAT_SOSD ? flags >> 5 : GRAFITE_FORMAT_TEXT;
	said->key_type = (spelling & 7) % (GRAFITE_KEY_IP + 1);
	said->encoding = (spelling >> 3 & 3) ? (spelling >> 3 & 3) % 3 + 1 : 0;
	said->block_size = flags & 1 ? 8 : 0;
	said->flags = GRAFITE_BUILD_SEED;
	return !recipe_resolve(&given, NULL, recipe);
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

/* The recipe in the note must read the same rows again, from the start or from any row on. */
static uint64_t read_again(const struct built *built, struct text file, size_t start,
			   uint64_t *last_offset)
{
	static struct key_reader reader;
	struct grafite_recipe recipe = { .size = sizeof(recipe) };
	const struct key_row *row;
	struct input input;
	struct text note;

	note.bytes = grafite_filter_note(built->filter, &note.length);
	assert(!grafite_recipe_decode(note.bytes, note.length, &recipe));
	input_open_memory(&input, "again", text_from(file, start));
	input.mid_file = start;
	key_reader_begin(&reader, &input, &recipe, true);
	while ((row = key_reader_next(&reader))) {
		assert(input.compressed ||
		       !memcmp(row->raw.bytes, file.bytes + start + row->offset, row->raw.length));
		check_maybe(built->filter, &row->key, reader.types.key);
		*last_offset = input.compressed ? 0 : row->offset;
	}
	assert(!reader.status);
	key_reader_end(&reader);
	input_close(&input);
	return reader.nr_rows;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct grafite_recipe recipe;
	uint64_t last_offset = 0;
	struct built built;
	struct input input;
	struct text file;

	if (size < OPTION_BYTES || !choose_recipe(data, &recipe))
		return 0;
	file = (struct text){ (const char *)data + OPTION_BYTES, size - OPTION_BYTES };
	input_open_memory(&input, "keys", file);
	if (!build_from(&recipe, &input, BUILD_NOTE, &built)) {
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
