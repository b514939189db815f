/* SPDX-License-Identifier: MIT */
/*
 * /dev/mapper/plain, for tests of plain reads. Its backing device has no zero in it,
 * so a read shows just which sectors were skipped.
 */
#ifndef PLAIN_H
#define PLAIN_H

#include <grafite.h>

#define PLAIN_PATH "/dev/mapper/plain"
#define PLAIN_BYTE 0xa5
#define PLAIN_MAX_IO (1 << 20)

/* Aligned for direct I/O. */
extern unsigned char plain_buffer[PLAIN_MAX_IO];

/* Fills the start of /dev/vda, in whole PLAIN_MAX_IO, with PLAIN_BYTE. */
void plain_fill(uint64_t bytes);

/* Makes the device or reloads it, on /dev/vda. */
void plain_table(uint64_t bytes, uint64_t offset, const char *mode);
void plain_remove(void);

/* For reading and writing, with O_DIRECT. */
struct grafite_device *plain_open(void);
struct grafite_info plain_info(struct grafite_device *device);

/* Writes PLAIN_BYTE. */
void plain_write(struct grafite_device *device, uint64_t offset, size_t length);

/* Returns what grafite_occupancy_set() does. */
int plain_set(struct grafite_device *device, const uint64_t *blocks, size_t count,
	      uint64_t resolution);

/* Reads a block, which must be all zeros or all PLAIN_BYTE. */
bool plain_is_skipped(int fd, uint64_t block);

#endif
