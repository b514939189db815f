// SPDX-License-Identifier: MIT
/* The key reader. Two bytes choose the options, and the rest is the file. */
#include <zlib.h>

#include "fuzz.h"
#include "input/key-file.h"

static void write_seeds(void)
{
	WRITE_SEED("\x00\x00\xef\xbb\xbfkey\r\n# c\r\n+1\r\n0x10\r\n\r\n\"18446744073709551615\"");
	WRITE_SEED("\x19\x01g;id;x\n1;-5;\"a\n\"\"b\"\n2;7;1,5\n");
	WRITE_SEED("\x36\x00sep=,\ns1,2026-04-03T12:00:00.5+02:00\ns2,20260403T1200Z\n");
	WRITE_SEED("\x03\x03#a\rb c\r\"#d\"\r");
	WRITE_SEED("\x44\x01 a  1\n\"b c\"\t2\n");
	WRITE_SEED("\x00\x41\x01\0\0\0\0\0\0\0\x07\0\0\0\0\0\0\0");
}

static struct key_layout choose_layout(uint8_t columns, uint8_t flags)
{
	static const char *const keys[] = { NULL, "2", "id", "1" };
	struct key_layout layout = KEY_LAYOUT_DEFAULTS;

	layout.type.value = columns & 3;
	layout.key_column = keys[columns >> 2 & 3];
	layout.group_column = columns & 0x10 ? "1" : NULL;
	layout.group_type.value = columns & 0x20 ? GRAFITE_GROUP_NAME : GRAFITE_GROUP_U64;
	layout.separator = "\0 ,\n"[columns >> 6];
	layout.fence_bytes = flags & 1 ? 8 : 0;
	layout.no_header = flags & 2;
	layout.header = flags & 4;
	layout.no_comments = flags & 8;
	layout.ragged = flags & 0x10;
	layout.format.value = (flags >> 5) <= FORMAT_SOSD ? flags >> 5 : FORMAT_TEXT;
	return layout;
}

/* Whatever the reader accepts must build, and each key must then be "maybe". */
static void check_build(const struct key_file *file)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.key_type = file->types.key,
		.group_type = file->types.group,
		.fences = file->fences.items,
		.nr_fences = file->fences.count,
		.data_length = file->length,
	};
	const struct grafite_key *wide = file->keys.items;
	const uint64_t *plain = file->keys.items;
	struct grafite_filter *filter;
	int error = file->wide ? grafite_build_grouped(wide, file->keys.count, &options, &filter) :
				 grafite_build(plain, file->keys.count, &options, &filter);

	assert(!error);
	for (size_t i = 0; i < file->keys.count; i++) {
		struct grafite_key key = file->wide ? wide[i] : (struct grafite_key){ 0, plain[i] };
		struct grafite_range range = { key, key };

		assert(grafite_probe(filter, &range) == 1);
	}
	grafite_filter_free(filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct key_layout layout;
	struct key_file file;

	if (size < 2)
		return 0;
	layout = choose_layout(data[0], data[1]);
	if (!key_file_read(&file, as_file(data + 2, size - 2), &layout)) {
		assert(file.length == size - 2);
		assert(!layout.fence_bytes || file.crc == crc32(0, data + 2, size - 2));
		check_build(&file);
	}
	key_file_free(&file);
	return 0;
}
