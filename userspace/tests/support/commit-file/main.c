// SPDX-License-Identifier: MIT
/*
 * Usage: commit-file DIRECTORY [FILE] KEY
 *
 * Without a store: adds the file, whose one row is the key, under that id; or drops that id.
 */
#include <fcntl.h>
#include <grafite.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "tap.h"

static void add(struct grafite_transaction *transaction, int fd, const char *name, uint64_t key)
{
	struct grafite_options options = { .size = sizeof(options), .has_data_crc = 1 };
	struct grafite_filter *filter;
	unsigned char row[32];

	options.data_length = read(fd, row, sizeof(row));
	options.data_crc = crc32(0, row, options.data_length);
	CHECK_EQ(grafite_build(&key, 1, &options, &filter), 0);
	grafite_attach_file(transaction, fd, name);
	CHECK_EQ(grafite_add(transaction, &(struct grafite_place){ .id = key }, filter, 0), 0);
}

int main(int argc, char **argv)
{
	const uint64_t key = strtoull(argv[argc - 1], NULL, 10);
	struct grafite_transaction *transaction;
	struct grafite_device *directory;

	CHECK_EQ(grafite_open(argv[1], O_RDONLY, &directory), 0);
	CHECK_EQ(grafite_begin(directory, 0, &transaction), 0);
	if (argc > 3)
		add(transaction, openat(grafite_device_fd(directory), argv[2], O_RDONLY), argv[2],
		    key);
	else
		CHECK_EQ(grafite_drop(transaction, key), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	return 0;
}
