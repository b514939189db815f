/* SPDX-License-Identifier: MIT */
/* A block device below the target, and the labels and headers at its front. */
#ifndef STORE_DISK_LABEL_H
#define STORE_DISK_LABEL_H

#include <endian.h>
#include <linux/dm-grafite-log.h>
#include <sys/types.h>

#include "io.h"

#define GF_LABELS_SIZE ((uint64_t)GRAFITE_LOG_COPIES * GRAFITE_LOG_BLOCK)

/**
 * struct gf_disk - an open block device. A zeroed one may be closed.
 * @io: I/O to it
 * @number: its major and minor
 * @size: its bytes
 * @is_read_only: it is
 * @labels: the same label twice if only one is good. With none, a header of an area in front of
 *      the data stands in for them. Their version is zero unless the disk is formatted for data.
 * @header: the latest of an area on this device, or zeros
 */
struct gf_disk {
	struct gf_io io;
	dev_t number;
	uint64_t size;
	bool is_read_only;
	struct grafite_log_header labels[GRAFITE_LOG_COPIES];
	struct grafite_log_header header;
};

static inline bool gf_is_separate(const struct grafite_log_header *label)
{
	return le32toh(label->flags) & GRAFITE_LOG_SEPARATE;
}

/* The flags are those of open(2). Close it even if this fails. */
int gf_disk_open(struct gf_disk *disk, const char *path, int flags);

/* The same for the device of a separate area, which must not be that of the @data. */
int gf_disk_open_second(struct gf_disk *disk, const char *path, int flags,
			const struct gf_disk *data);

static inline void gf_disk_close(struct gf_disk *disk)
{
	gf_io_close(&disk->io);
}

/* Fails if a formatted disk has fewer bytes than it had, by its labels or by this header. */
int gf_disk_check_size(const struct gf_disk *data, const struct grafite_log_header *header);

/* Writes both copies of a label or a header, durably. */
int gf_disk_write(struct gf_disk *disk, uint64_t offset, const struct grafite_log_header *header);

#endif
