// SPDX-License-Identifier: MIT
#include "label.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <zlib.h>

#include "lib/store/failure.h"

static __le32 checksum(const char *block)
{
	const size_t start = offsetof(struct grafite_log_header, version);

	return htole32(crc32_z(0, (const Bytef *)block + start, GRAFITE_LOG_BLOCK - start));
}

static void take_block(struct gf_disk *disk, const struct grafite_log_header *block)
{
	const struct grafite_log_header *first = &disk->labels[0];

	if (le32toh(block->role) == GRAFITE_LOG_ROLE_LABEL) {
		if (!first->version)
			disk->labels[0] = *block;
		if (!memcmp(block->uuid, first->uuid, sizeof(block->uuid)))
			disk->labels[1] = *block;
	} else if (!disk->header.version ||
		   le64toh(block->sequence) > le64toh(disk->header.sequence)) {
		disk->header = *block;
	}
}

static int read_front(struct gf_disk *disk)
{
	const struct grafite_log_header *block = (struct grafite_log_header *)disk->io.buffer;
	bool is_unreadable = false;

	for (uint64_t at = 0; at < 2 * GF_LABELS_SIZE && at + GRAFITE_LOG_BLOCK <= disk->size;
	     at += GRAFITE_LOG_BLOCK) {
		if (gf_io_read(&disk->io, at, GRAFITE_LOG_BLOCK)) {
			is_unreadable = true;
			continue;
		}
		if (memcmp(block->magic, GRAFITE_LOG_MAGIC, sizeof(block->magic)) != 0 ||
		    block->crc != checksum(disk->io.buffer))
			continue;
		if (le32toh(block->version) > GRAFITE_LOG_VERSION)
			return gf_fail(-ENODEV,
				       "%s: a later release formatted it: update dm-grafite",
				       disk->io.name);
		take_block(disk, block);
	}
	if (!disk->labels[0].version && !gf_is_separate(&disk->header))
		disk->labels[0] = disk->labels[1] = disk->header;
	/* To map a formatted disk whole would put writes on its label, and past its log. */
	if (is_unreadable && !disk->labels[0].version && !disk->header.version)
		return gf_fail(-ENODEV, "%s: cannot read whether it has a label", disk->io.name);
	return 0;
}

static int fail_open(const char *path, int err)
{
	if (err == -EBUSY)
		return gf_fail(
			err, "%s: the backing device is in use: unmount it, or close what maps it",
			path);
	if (err == -EACCES || err == -EPERM)
		return gf_fail(err, "%s: no permission: run as root", path);
	return gf_fail(err == -EROFS || err == -ENOMEM ? err : -ENODEV, "%s: %s", path,
		       strerror(-err));
}

int gf_disk_open(struct gf_disk *disk, const char *path, int flags)
{
	int err, is_read_only;
	struct stat node;

	*disk = (struct gf_disk){};
	if (stat(path, &node))
		return fail_open(path, -errno);
	if (!S_ISBLK(node.st_mode))
		return gf_fail(
			-ENOTBLK,
			"%s: not a block device: attach a file with 'losetup --find --show' first",
			path);
	disk->number = node.st_rdev;
	err = gf_io_open(&disk->io, path, path, flags);
	if (err)
		return fail_open(path, err);
	if (ioctl(disk->io.fd, BLKGETSIZE64, &disk->size) ||
	    ioctl(disk->io.fd, BLKROGET, &is_read_only))
		return fail_open(path, -errno);
	disk->is_read_only = is_read_only;
	if (!disk->size)
		return gf_fail(-ENODEV, "%s: has a size of zero: attach its storage first", path);
	return read_front(disk);
}

int gf_disk_open_second(struct gf_disk *disk, const char *path, int flags,
			const struct gf_disk *data)
{
	struct stat node;

	if (!stat(path, &node) && S_ISBLK(node.st_mode) && node.st_rdev == data->number)
		return gf_fail(-EINVAL, "%s: is the data's own device: leave out --metadata", path);
	return gf_disk_open(disk, path, flags);
}

int gf_disk_check_size(const struct gf_disk *data, const struct grafite_log_header *header)
{
	const struct grafite_log_header *label = &data->labels[0];
	uint64_t had = le64toh(label->data_size);

	if (!memcmp(header->uuid, label->uuid, sizeof(label->uuid)))
		had = MAX(had, le64toh(header->data_size));
	had += le64toh(label->data_offset);
	if (data->size >= had)
		return 0;
	return gf_fail(
		-ENODEV,
		"%s: has shrunk from %" PRIu64 " to %" PRIu64
		" bytes: give it its size back, or open it with --read-only to reach what is left",
		data->io.name, had, data->size);
}

int gf_disk_write(struct gf_disk *disk, uint64_t offset, const struct grafite_log_header *header)
{
	static const unsigned char mbr[] = GRAFITE_LOG_MBR;
	char *block = disk->io.buffer;
	int err = 0;

	memset(block, 0, GRAFITE_LOG_BLOCK);
	memcpy(block, header, sizeof(*header));
	memcpy(block + GRAFITE_LOG_MBR_OFFSET, mbr, sizeof(mbr));
	((struct grafite_log_header *)block)->crc = checksum(block);
	for (uint64_t at = 0; at < GF_LABELS_SIZE && !err; at += GRAFITE_LOG_BLOCK) {
		err = gf_io_write(&disk->io, offset + at, GRAFITE_LOG_BLOCK);
		if (!err)
			err = gf_io_flush(&disk->io);
	}
	return err;
}
