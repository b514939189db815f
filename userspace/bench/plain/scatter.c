// SPDX-License-Identifier: MIT
/* Writes and reads a volume that is 2% full, in scattered stretches of 256 KiB. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layout.h"

#define BLOCK 4096
#define STRETCH (256 << 10)
#define CHECK_SIZE (1 << 20)

static _Alignas(BLOCK) char buffer[CHECK_SIZE];
static _Alignas(BLOCK) char data[STRETCH];
static const char zeros[BLOCK];
static struct layout layout;
static uint64_t size;

static const char *block_at(uint64_t offset)
{
	const uint64_t within = offset - layout_start(&layout, offset / layout.slot);

	return within < STRETCH && offset - within + STRETCH <= size ? data + within : zeros;
}

static void write_data(int fd)
{
	for (uint64_t slot = 0; layout_start(&layout, slot) + STRETCH <= size; slot++)
		if (pwrite(fd, data, STRETCH, (off_t)layout_start(&layout, slot)) != STRETCH)
			err(EXIT_FAILURE, "write");
}

static void check(int fd, uint64_t offset, size_t length)
{
	if (pread(fd, buffer, length, (off_t)offset) != (ssize_t)length)
		err(EXIT_FAILURE, "read at %" PRIu64, offset);
	for (size_t at = 0; at < length; at += BLOCK)
		if (memcmp(buffer + at, block_at(offset + at), BLOCK) != 0)
			errx(EXIT_FAILURE, "the block at %" PRIu64 " is wrong", offset + at);
}

static void check_all(int fd)
{
	for (uint64_t offset = 0; offset < size; offset += CHECK_SIZE)
		check(fd, offset, CHECK_SIZE);
}

static void check_empty(int fd, uint64_t count)
{
	for (uint64_t turn = 0; count; turn++) {
		const uint64_t offset = scramble(~turn) % (size / BLOCK) * BLOCK;

		if (block_at(offset) == zeros) {
			check(fd, offset, BLOCK);
			count--;
		}
	}
}

int main(int argc, char **argv)
{
	const bool writing = argc == 3 && !strcmp(argv[1], "write");
	const bool all = argc == 3 && !strcmp(argv[1], "check");
	int fd;

	if (!writing && !all && (argc != 4 || strcmp(argv[1], "check-empty") != 0))
		errx(EXIT_FAILURE, "usage: write FILE | check DEVICE | check-empty DEVICE COUNT");
	fd = open(argv[2], writing ? O_WRONLY | O_DSYNC : O_RDONLY | O_DIRECT);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", argv[2]);
	size = lseek(fd, 0, SEEK_END);
	if (size < CHECK_SIZE || size % CHECK_SIZE)
		errx(EXIT_FAILURE, "%s: its size is not a whole number of MiB", argv[2]);
	layout = layout_of(2, STRETCH, BLOCK);
	for (size_t i = 0; i < STRETCH; i++)
		data[i] = (char)scramble(i);

	if (writing)
		write_data(fd);
	else if (all)
		check_all(fd);
	else
		check_empty(fd, strtoull(argv[3], NULL, 10));
	return EXIT_SUCCESS;
}
