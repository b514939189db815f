// SPDX-License-Identifier: MIT
#include "plain.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "mapper.h"
#include "tap.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK

_Alignas(BLOCK) unsigned char plain_buffer[PLAIN_MAX_IO];

void plain_fill(uint64_t bytes)
{
	const int fd = open("/dev/vda", O_WRONLY | O_DIRECT);

	memset(plain_buffer, PLAIN_BYTE, PLAIN_MAX_IO);
	for (uint64_t done = 0; done < bytes; done += PLAIN_MAX_IO)
		CHECK_EQ(write(fd, plain_buffer, PLAIN_MAX_IO), PLAIN_MAX_IO);
	close(fd);
}

void plain_table(uint64_t bytes, uint64_t offset, const char *mode)
{
	mapper_set("plain", "0 %" PRIu64 " grafite /dev/vda %" PRIu64 " 2 plain_reads %s",
		   bytes / 512, offset / 512, mode);
}

void plain_remove(void)
{
	mapper_remove("plain");
}

struct grafite_device *plain_open(void)
{
	struct grafite_device *device;

	CHECK_EQ(grafite_open(PLAIN_PATH, O_RDWR | O_DIRECT, &device), 0);
	return device;
}

struct grafite_info plain_info(struct grafite_device *device)
{
	struct grafite_info info = { .size = sizeof(info) };

	CHECK_EQ(grafite_device_info(device, &info), 0);
	return info;
}

void plain_write(struct grafite_device *device, uint64_t offset, size_t length)
{
	memset(plain_buffer, PLAIN_BYTE, length);
	CHECK_EQ(pwrite(grafite_device_fd(device), plain_buffer, length, offset), length);
}

int plain_set(struct grafite_device *device, const uint64_t *blocks, size_t count,
	      uint64_t resolution)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.bits = GRAFITE_MAX_BITS,
		.resolution = resolution,
	};
	struct grafite_filter *filter;
	int error;

	CHECK_EQ(grafite_build(blocks, count, &options, &filter), 0);
	error = grafite_occupancy_set(device, filter, plain_info(device).epoch, 0);
	grafite_filter_free(filter);
	return error;
}

bool plain_is_skipped(int fd, uint64_t block)
{
	memset(plain_buffer, 1, BLOCK);
	CHECK_EQ(pread(fd, plain_buffer, BLOCK, block * BLOCK), BLOCK);
	CHECK(!memcmp(plain_buffer, plain_buffer + 1, BLOCK - 1));
	CHECK(!plain_buffer[0] || plain_buffer[0] == PLAIN_BYTE);
	return !plain_buffer[0];
}
