/* SPDX-License-Identifier: MIT */
/* A block device below the target, and the label or header at its front. */
#ifndef DISK_H
#define DISK_H

#include <linux/dm-grafite-log.h>
#include <stdbool.h>
#include <sys/types.h>

#include "cli/common/message.h"

#define SECTOR_SIZE 512
#define LABELS_SIZE ((uint64_t)GRAFITE_LOG_COPIES * GRAFITE_LOG_BLOCK)

/**
 * struct layout - what a label says, in bytes
 * @separate: the area is on another device
 * @data_offset: see struct grafite_log_header, as for the rest
 * @data_size: see @data_offset
 * @area_offset: see @data_offset
 * @area_size: see @data_offset
 * @uuid: see @data_offset
 */
struct layout {
	bool separate;
	uint64_t data_offset;
	uint64_t data_size;
	uint64_t area_offset;
	uint64_t area_size;
	uint8_t uuid[16];
};

enum disk_use { DISK_UNFORMATTED, DISK_DATA, DISK_METADATA };

/**
 * struct disk - an open block device that nobody else has claimed
 * @path: what the user called it
 * @fd: its descriptor
 * @number: its major and minor
 * @size: its bytes
 * @read_only: it is
 * @use: what 'grafitectl format' made of it
 * @has_records: it has a log of its own, which is not empty
 * @layout: unless it is unformatted: what its front says
 */
struct disk {
	const char *path;
	int fd;
	dev_t number;
	uint64_t size;
	bool read_only;
	enum disk_use use;
	bool has_records;
	struct layout layout;
};

/* The flags are those of open(2). Close it even if this fails; a zeroed one may be closed too. */
enum status disk_open(struct disk *disk, const char *path, int flags);
void disk_close(struct disk *disk);

/* Opens the device for a separate area, and refuses the data's own. */
enum status disk_open_second(struct disk *disk, const char *path, int flags,
			     const struct disk *data);

/* Writes the headers of an empty log, durably. @flags are enum grafite_log_header_flags. */
enum status disk_write_headers(const struct disk *disk, const struct layout *layout,
			       uint32_t flags);

/* Likewise the labels. */
enum status disk_write_labels(const struct disk *disk, const struct layout *layout);

#endif
