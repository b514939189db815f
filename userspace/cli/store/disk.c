// SPDX-License-Identifier: MIT
#include "disk.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

union block {
	struct grafite_log_header header;
	unsigned char bytes[GRAFITE_LOG_BLOCK];
};

static uint32_t checksum(const union block *block)
{
	const size_t start = offsetof(struct grafite_log_header, version);

	return crc32_z(0, block->bytes + start, sizeof(*block) - start);
}

static struct layout layout_of(const struct grafite_log_header *header)
{
	struct layout layout = {
		.separate = le32toh(header->flags) & GRAFITE_LOG_SEPARATE,
		.data_offset = le64toh(header->data_offset),
		.data_size = le64toh(header->data_size),
		.area_offset = le64toh(header->area_offset),
		.area_size = le64toh(header->area_size),
	};

	memcpy(layout.uuid, header->uuid, sizeof(layout.uuid));
	return layout;
}

static bool has_magic(const union block *block)
{
	return !memcmp(block->header.magic, GRAFITE_LOG_MAGIC, sizeof(block->header.magic));
}

/* The headers of an area on the same device follow the labels, and can stand in for them. */
static void take_block(struct disk *disk, const struct grafite_log_header *header)
{
	const bool is_header = le32toh(header->role) == GRAFITE_LOG_ROLE_HEADER;

	if (is_header && header->log_end != header->log_start)
		disk->has_records = true;
	if (disk->use != DISK_UNFORMATTED)
		return;
	disk->layout = layout_of(header);
	disk->use = is_header && disk->layout.separate ? DISK_METADATA : DISK_DATA;
}

static enum status read_front(struct disk *disk)
{
	int error = 0;

	posix_fadvise(disk->fd, 0, 0, POSIX_FADV_DONTNEED);
	for (off_t i = 0; i < (off_t)2 * GRAFITE_LOG_COPIES; i++) {
		union block block;
		const ssize_t got = pread(disk->fd, &block, sizeof(block), i * GRAFITE_LOG_BLOCK);

		if (got < 0)
			error = errno;
		if (got != sizeof(block))
			continue;
		if (!has_magic(&block) || le32toh(block.header.crc) != checksum(&block))
			continue;
		if (le32toh(block.header.version) != GRAFITE_LOG_VERSION)
			return fail(STATUS_DEVICE,
				    "%s: a later release formatted it: update dm-grafite",
				    disk->path);
		take_block(disk, &block.header);
	}
	/* To map a formatted disk whole would put writes on its label, and past its log. */
	if (error && disk->use == DISK_UNFORMATTED)
		return fail(STATUS_DEVICE, "%s: cannot read whether it has a label: %s", disk->path,
			    strerror(error));
	return STATUS_OK;
}

static enum status claim(struct disk *disk, int flags)
{
	/* device-mapper would let two devices share it, and each miss the other's writes. */
	disk->fd = open(disk->path, flags | O_EXCL | O_CLOEXEC, 0);
	if (disk->fd >= 0)
		return STATUS_OK;
	if (errno == EBUSY)
		return fail(STATUS_BUSY,
			    "%s: the backing device is in use: unmount it, or close what maps it",
			    disk->path);
	if (errno == EACCES || errno == EPERM)
		return fail(STATUS_PERMISSION, "%s: no permission: run as root", disk->path);
	return fail(STATUS_DEVICE, "%s: %m", disk->path);
}

enum status disk_open(struct disk *disk, const char *path, int flags)
{
	enum status status;
	struct stat node;
	int read_only;

	*disk = (struct disk){ .path = path, .fd = -1 };
	if (stat(path, &node))
		return fail(errno == EACCES ? STATUS_PERMISSION : STATUS_DEVICE, "%s: %m", path);
	if (!S_ISBLK(node.st_mode))
		return fail(
			STATUS_DEVICE,
			"%s: not a block device: attach a file with 'losetup --find --show' first",
			path);
	disk->number = node.st_rdev;
	status = claim(disk, flags);
	if (status)
		return status;
	if (ioctl(disk->fd, BLKGETSIZE64, &disk->size) || ioctl(disk->fd, BLKROGET, &read_only))
		return fail(STATUS_DEVICE, "%s: %m", path);
	disk->read_only = read_only;
	if (!disk->size)
		return fail(STATUS_DEVICE, "%s: has a size of zero: attach its storage first",
			    path);
	return read_front(disk);
}

enum status disk_open_second(struct disk *disk, const char *path, int flags,
			     const struct disk *data)
{
	struct stat node;

	if (!stat(path, &node) && S_ISBLK(node.st_mode) && node.st_rdev == data->number)
		return fail(STATUS_INPUT, "%s: is the data's own device: leave out --metadata",
			    path);
	return disk_open(disk, path, flags);
}

void disk_close(struct disk *disk)
{
	if (disk->path && disk->fd >= 0)
		close(disk->fd);
	disk->fd = -1;
}

static union block block_of(const struct layout *layout, enum grafite_log_role role, uint32_t flags)
{
	union block block = { .bytes = {} };
	struct grafite_log_header *header = &block.header;

	if (layout->separate)
		flags |= GRAFITE_LOG_SEPARATE;
	memcpy(header->magic, GRAFITE_LOG_MAGIC, sizeof(header->magic));
	header->version = htole32(GRAFITE_LOG_VERSION);
	header->role = htole32(role);
	header->flags = htole32(flags);
	memcpy(header->uuid, layout->uuid, sizeof(header->uuid));
	header->data_offset = htole64(layout->data_offset);
	header->data_size = htole64(layout->data_size);
	header->area_offset = htole64(layout->area_offset);
	header->area_size = htole64(layout->area_size);
	if (role == GRAFITE_LOG_ROLE_HEADER) {
		/* The first half follows the headers. */
		header->log_start = htole64(LABELS_SIZE);
		header->log_end = header->log_start;
	}
	header->crc = htole32(checksum(&block));
	return block;
}

static enum status write_copies(const struct disk *disk, uint64_t offset, const union block *block)
{
	for (uint64_t at = offset; at < offset + LABELS_SIZE; at += sizeof(*block))
		if (pwrite(disk->fd, block, sizeof(*block), (off_t)at) != sizeof(*block))
			return fail(STATUS_DEVICE, "%s: cannot write: %m", disk->path);
	if (fsync(disk->fd))
		return fail(STATUS_DEVICE, "%s: cannot write: %m", disk->path);
	return STATUS_OK;
}

enum status disk_write_headers(const struct disk *disk, const struct layout *layout, uint32_t flags)
{
	const union block block = block_of(layout, GRAFITE_LOG_ROLE_HEADER, flags);

	return write_copies(disk, layout->area_offset, &block);
}

enum status disk_write_labels(const struct disk *disk, const struct layout *layout)
{
	static const union block zeros = { .bytes = {} };
	const union block block = block_of(layout, GRAFITE_LOG_ROLE_LABEL, 0);
	enum status status = write_copies(disk, 0, &block);

	/* The headers of an earlier area must not stand in for these. */
	if (!status && layout->separate)
		status = write_copies(disk, LABELS_SIZE, &zeros);
	return status;
}
