// SPDX-License-Identifier: MIT
#include "io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/store/failure.h"

int gf_io_open(struct gf_io *io, const char *name, const char *path, int flags)
{
	int err;

	*io = (struct gf_io){ .name = name, .fd = open(path, flags | O_DIRECT | O_CLOEXEC, 0) };
	if (io->fd < 0)
		return gf_fail_errno(name);
	if (!ioctl(io->fd, BLKSSZGET, &io->block_size))
		io->buffer = aligned_alloc(GF_IO_SIZE, GF_IO_SIZE);
	if (io->buffer)
		return 0;
	err = gf_fail_errno(name);
	close(io->fd);
	return err;
}

int gf_io_reopen(struct gf_io *io, const char *name, int fd, int flags)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return gf_io_open(io, name, path, flags);
}

void gf_io_close(struct gf_io *io)
{
	if (io->buffer)
		close(io->fd);
	free(io->buffer);
	io->buffer = NULL;
}

/* A device's own errnos, such as EILSEQ and ENOSPC, mean other things in a store. */
static int fail_at(const struct gf_io *io, const char *verb, uint64_t offset, ssize_t done)
{
	if (done >= 0)
		errno = EIO;
	if (errno == EPERM)
		return gf_fail_call(io->name, -EROFS);
	return gf_fail(-EIO, "%s: cannot %s at byte %" PRIu64 ": %m", io->name, verb, offset);
}

int gf_io_read(struct gf_io *io, uint64_t offset, size_t size)
{
	const ssize_t got = pread(io->fd, io->buffer, roundup(size, io->block_size), (off_t)offset);

	return got < (ssize_t)size ? fail_at(io, "read", offset, got) : 0;
}

int gf_io_write(struct gf_io *io, uint64_t offset, size_t size)
{
	const size_t whole = roundup(size, io->block_size);
	ssize_t written;

	memset(io->buffer + size, 0, whole - size);
	written = pwrite(io->fd, io->buffer, whole, (off_t)offset);
	return written < (ssize_t)whole ? fail_at(io, "write", offset, written) : 0;
}

int gf_io_flush(struct gf_io *io)
{
	return fdatasync(io->fd) ? gf_fail(-EIO, "%s: cannot flush: %m", io->name) : 0;
}

int gf_io_checksum(struct gf_io *io, uint64_t offset, uint64_t length, uint32_t *crc)
{
	*crc = 0;
	for (uint64_t done = 0; done < length; done += GF_IO_SIZE) {
		const size_t size = MIN(length - done, GF_IO_SIZE);
		const int err = gf_io_read(io, offset + done, size);

		if (err)
			return err;
		*crc = crc32_z(*crc, (const Bytef *)io->buffer, size);
	}
	return 0;
}

int gf_io_count_blank(struct gf_io *io, uint64_t offset, uint64_t length, uint64_t *blank)
{
	static const char zeros[GF_BLOCK];

	/*
	 * The first read is short, since data that is there at all is mostly there from the start.
	 */
	for (*blank = 0; *blank < length;) {
		const size_t size = MIN(length - *blank, *blank ? GF_IO_SIZE : 16 * GF_BLOCK);
		const int err = gf_io_read(io, offset + *blank, size);

		if (err)
			return err;
		for (size_t done = 0; done < size; done += GF_BLOCK) {
			const size_t piece = MIN(size - done, GF_BLOCK);

			if (memcmp(io->buffer + done, zeros, piece) != 0)
				return 0;
			*blank += piece;
		}
	}
	return 0;
}
