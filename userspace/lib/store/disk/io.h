/* SPDX-License-Identifier: MIT */
/*
 * Direct I/O to a block device, through one buffer. Cached pages could show what is no longer on
 * the device, and dirty ones could outlive a killed writer and land on another's run.
 */
#ifndef STORE_DISK_IO_H
#define STORE_DISK_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GF_IO_SIZE ((size_t)1 << 20)

/* Runs start on such a block, so that a buffered write to one leaves its neighbours alone. */
#define GF_BLOCK UINT64_C(4096)

/**
 * struct gf_io - an open block device. A zeroed one may be closed.
 * @name: for messages
 * @fd: its descriptor
 * @block_size: its logical block size, of which each offset is a multiple
 * @buffer: GF_IO_SIZE bytes, or NULL while it is not open
 */
struct gf_io {
	const char *name;
	int fd;
	uint32_t block_size;
	char *buffer;
};

static inline uint64_t gf_whole_blocks(uint64_t bytes)
{
	return (bytes + GF_BLOCK - 1) / GF_BLOCK * GF_BLOCK;
}

/* The flags are those of open(2). */
int gf_io_open(struct gf_io *io, const char *name, const char *path, int flags);
int gf_io_reopen(struct gf_io *io, const char *name, int fd, int flags);
void gf_io_close(struct gf_io *io);

/* Both use the start of the buffer. A write fills its last logical block with zeros. */
int gf_io_read(struct gf_io *io, uint64_t offset, size_t size);
int gf_io_write(struct gf_io *io, uint64_t offset, size_t size);
int gf_io_flush(struct gf_io *io);

int gf_io_checksum(struct gf_io *io, uint64_t offset, uint64_t length, uint32_t *crc);

/* Sets @blank to how many of these bytes are zero before the first block that is not. */
int gf_io_count_blank(struct gf_io *io, uint64_t offset, uint64_t length, uint64_t *blank);

#endif
