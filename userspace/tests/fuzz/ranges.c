// SPDX-License-Identifier: MIT
/* The ranges reader. One byte chooses the types, and the rest is the file. */
#include "input/ranges.h"
#include "fuzz.h"

static void write_seeds(void)
{
	WRITE_SEED("\x00\xef\xbb\xbflo,hi\r\n1,2\r\n# c\r\n0x3  \"4\"\r\n5\t6\r\n7;8;");
	WRITE_SEED("\x05 1 -5 +5\n2,-9223372036854775808,0\n");
	WRITE_SEED("\x0as1,2026-04-03 12:00:00.5 +0200,2027-01-01\n");
	WRITE_SEED("\x03\"#a b\" c\n0123456789abcdefX,0123456789abcdefY\n");
}

static enum status check(const struct grafite_range *ranges, size_t count, void *context)
{
	const struct key_types *types = context;

	assert(count && count <= RANGE_BATCH);
	for (size_t i = 0; i < count; i++) {
		struct label text = format_key(ranges[i].lo, *types);
		struct grafite_key again = { 0, 0 };

		assert(!key_below(ranges[i].hi, ranges[i].lo));
		if (types->key == GRAFITE_KEY_STRING || !types->group) {
			assert(!parse_key(text_of(text.text), types->key, &again));
			assert(!memcmp(&again, &ranges[i].lo, sizeof(again)));
		}
	}
	return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct range_source source = {};
	struct key_types types;

	if (!size)
		return 0;
	types.key = data[0] & 3;
	types.group = types.key == GRAFITE_KEY_STRING ? GRAFITE_GROUP_NONE : (data[0] >> 2 & 3) % 3;
	source.group = data[0] & 0x10 ? "7" : NULL;
	source.path = as_file(data + 1, size - 1);
	ranges_read(&source, types, check, &types);
	return 0;
}
