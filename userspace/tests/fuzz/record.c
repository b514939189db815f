// SPDX-License-Identifier: MIT
/* The reader of a directory's records. */
#include <fcntl.h>

#include "store/records.h"
#include "fuzz.h"

static const struct record_name name = { 0, 1 };

static void write_seeds(void)
{
	const struct run_record record = { .file = text_of("a.csv"), .size = 9 };
	char folder[] = "/tmp/records-XXXXXX", bytes[128];
	struct records *records;
	int directory, fd;

	directory = open(mkdtemp(folder), O_RDONLY);
	if (records_open(&records, directory, folder) || records_write(records, name, &record))
		abort();
	fd = openat(directory, ".grafite/0-1.run", O_RDONLY);
	write_seed(bytes, read(fd, bytes, sizeof(bytes)));
	records_remove(records, name);
	records_close(records);
	unlinkat(directory, ".grafite", AT_REMOVEDIR);
	rmdir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct run_record record;

	if (!record_parse((struct text){ (const char *)data, size }, name, &record))
		assert(record.file.length &&
		       record.image.bytes + record.image.length == (const char *)data + size);
	return 0;
}
