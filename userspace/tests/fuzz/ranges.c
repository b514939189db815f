// SPDX-License-Identifier: MIT
/* The ranges reader. Two bytes choose the types and options, and the rest is the file. */
#include "common/key-parse.h"
#include "input/ranges.h"
#include "fuzz.h"

static void write_seeds(void)
{
	WRITE_SEED("\x00\x00\xef\xbb\xbflo,hi\r\n1,2\r\n# c\r\n0x3  \"4\"\r\n5\t6\r\n7;8;");
	WRITE_SEED("\x09\x10 1 -5 +5\n2,-9223372036854775809,0\n");
	WRITE_SEED("\x12\x00s1,2026-04-03 12:00:00.5 +0200 CEST m=+1.5,9999-12-31\n");
	WRITE_SEED("\x03\x10\"#a b\",c\n0123456789abcdefX,0123456789abcdefY\n");
	WRITE_SEED("\x04\030a\\x00\ta\\xff\\n\n\"\"\tb\n");
	WRITE_SEED("\x04\0050x00ff\n61\n");
	WRITE_SEED("\x05\00210.0.0.0/24\n2001:db8::/33\n::1\n");
}

/* A key that is printed must read as the same key. */
static void check_printing(struct grafite_key key, enum grafite_key_type type)
{
	static struct key_parser parser;
	struct key again = { .words.group = key.group };

	parser.types.key = type;
	assert(!parse_key(&parser, text_of(format_key(key, parser.types).text), &again));
	assert(!memcmp(&again.words, &key, sizeof(key)));
}

static enum status check(const struct range_batch *batch, void *context)
{
	assert(batch->count <= RANGE_BATCH);
	for (size_t i = 0; i < batch->count; i++) {
		const struct grafite_range *range = &batch->ranges[i];
		struct key lo = { range->lo };

		assert(batch->numbers[i] < batch->end);
		assert(!i || batch->numbers[i - 1] < batch->numbers[i]);
		assert(batch->types.key == GRAFITE_KEY_BYTES || !key_below(range->hi, range->lo));
		if (is_text_type(batch->types.key))
			lo.bytes = text_of_bytes(batch->byte_ranges[i].lo);
		else
			check_printing(range->lo, batch->types.key);
		assert(!range_batch_compare(batch, i, &lo));
	}
	return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const time_formats[] = { "", "s", "ns", "%d.%m.%Y" };
	struct range_source source = {};
	const char **paths[] = { &source.ranges, &source.keys, &source.prefixes };
	struct key_types types;

	if (size < 2)
		return 0;
	types.key = (data[0] & 7) % (GRAFITE_KEY_IP + 1);
	types.group = is_wide_type(types.key) ? GRAFITE_GROUP_NONE : (data[0] >> 3 & 3) % 3;
	source.group = data[0] & 0x20 ? "7" : NULL;
	*paths[(data[1] & 3) % 3] = as_file(data + 2, size - 2);
	source.spelling.encoding = (data[1] >> 2 & 3) ? (data[1] >> 2 & 3) % 3 + 1 : 0;
	source.exclusive = data[1] & 0x10;
	source.spelling.reading = (data[1] & 0x20 ? GRAFITE_READ_QUOTES : 0) |
				  (data[1] & 0x40 ? GRAFITE_READ_NO_QUOTES : 0);
	source.spelling.reading |= data[1] & 0x80 ? GRAFITE_READ_NO_TRIM : 0;
	stpcpy(source.spelling.time_format, time_formats[data[0] >> 6]);
	ranges_read(&source, types, check, NULL);
	return 0;
}
