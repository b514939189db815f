// SPDX-License-Identifier: MIT
/* The manifest reader. */
#include "input/manifest.h"
#include "fuzz.h"

static void write_seeds(void)
{
	WRITE_SEED("\xef\xbb\xbfid bytes filter\r\n# c\r\n2  64MiB\ta b.grf\r\n1 0x1000 /c.grf");
	WRITE_SEED("1,4K,\"a,\"\"b\"\n,,\n2;0;c\n3\t1G\t\"d\"\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct array entries = {};

	if (!manifest_read(&entries, as_file(data, size))) {
		const struct manifest_entry *entry = entries.items;

		for (size_t i = 0; i < entries.count; i++) {
			assert(!i || entry[i - 1].place.id < entry[i].place.id);
			assert(entry[i].filter[0] == '/' && !strpbrk(entry[i].filter, "\r\n"));
		}
	}
	manifest_free(&entries);
	return 0;
}
