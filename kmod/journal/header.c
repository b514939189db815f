// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "core/basics/env.h"
#include "header.h"

#define CHECKED_FROM offsetofend(struct grafite_log_header, crc)

static __le32 checksum(const u8 *block)
{
	return cpu_to_le32(gf_crc32(0, block + CHECKED_FROM, GRAFITE_LOG_BLOCK - CHECKED_FROM));
}

/* Returns 1 if the block is a label or a header of any version, 0 if not, or -EIO. */
static int read_sealed(struct gf_area *area, struct block_device *bdev, u64 offset)
{
	const struct grafite_log_header *header = (struct grafite_log_header *)area->buffer;

	if (gf_area_io_on(area, bdev, REQ_OP_READ, offset, GRAFITE_LOG_BLOCK))
		return -EIO;
	return !memcmp(header->magic, GRAFITE_LOG_MAGIC, sizeof(header->magic)) &&
	       header->crc == checksum(area->buffer);
}

int gf_is_formatted(struct block_device *bdev)
{
	struct gf_area *area;
	int found = -ENOMEM;

	if (bdev_nr_bytes(bdev) < GF_HEADERS_SIZE ||
	    bdev_logical_block_size(bdev) > GRAFITE_LOG_BLOCK)
		return 0;
	area = kzalloc(sizeof(*area), GFP_KERNEL);
	if (!area)
		return -ENOMEM;
	area->buffer = vmalloc(GRAFITE_LOG_BLOCK);
	if (area->buffer) {
		const int first = read_sealed(area, bdev, 0);
		const int second = read_sealed(area, bdev, GRAFITE_LOG_BLOCK);

		found = first > 0 || second > 0 ? 1 : min(first, second);
	}
	vfree(area->buffer);
	kfree(area);
	return found;
}

/* Returns 0, -ENODATA if the block is no good, or -EMEDIUMTYPE if a later version wrote it. */
static int read_block(struct gf_area *area, struct block_device *bdev, u64 offset,
		      enum grafite_log_role role, struct grafite_log_header *header)
{
	if (read_sealed(area, bdev, offset) <= 0)
		return -ENODATA;
	memcpy(header, area->buffer, sizeof(*header));
	if (!header->version || le32_to_cpu(header->version) > GRAFITE_LOG_VERSION)
		return -EMEDIUMTYPE;
	if (le32_to_cpu(header->role) != role)
		return -ENODATA;
	return 0;
}

static bool suits_table(const struct grafite_log_header *header, const struct gf_area *area,
			const struct gf_data_place *data)
{
	const u32 flags = le32_to_cpu(header->flags) & ~GRAFITE_LOG_INCOMPLETE;
	const u32 table_flags = area->bdev == data->bdev ? 0 : GRAFITE_LOG_SEPARATE;

	return flags == table_flags && le64_to_cpu(header->data_offset) == data->offset &&
	       le64_to_cpu(header->data_size) <= data->size &&
	       le64_to_cpu(header->area_offset) == area->offset &&
	       le64_to_cpu(header->area_size) == area->size;
}

/* A label that is bad, or is left from an earlier area, becomes a copy of the other. */
static bool read_labels(struct gf_headers *headers, struct grafite_log_header *labels,
			struct gf_area *area, const struct gf_data_place *data)
{
	int errs[GRAFITE_LOG_COPIES];
	u32 good;

	for (u32 i = 0; i < GRAFITE_LOG_COPIES; i++)
		errs[i] = read_block(area, data->bdev, i * GRAFITE_LOG_BLOCK,
				     GRAFITE_LOG_ROLE_LABEL, &labels[i]);
	good = errs[0] == -ENODATA;
	if (errs[good] || !suits_table(&labels[good], area, data))
		return false;
	headers->label = labels[good];
	headers->first_label = !good;
	headers->labels_lag = errs[!good] || memcmp(&labels[0], &labels[1], sizeof(*labels)) ||
			      le32_to_cpu(labels[good].version) != GRAFITE_LOG_VERSION;
	if (errs[!good] || memcmp(labels[0].uuid, labels[1].uuid, sizeof(labels->uuid)))
		labels[!good] = labels[good];
	return true;
}

static struct gf_log log_of(const struct grafite_log_header *header)
{
	return (struct gf_log){
		.start = le64_to_cpu(header->log_start),
		.end = le64_to_cpu(header->log_end),
		.first_chain = le32_to_cpu(header->first_chain),
		.last_chain = le32_to_cpu(header->last_chain),
		.greatest_version = le64_to_cpu(header->greatest_version),
		.generation = le64_to_cpu(header->generation),
		.history = le64_to_cpu(header->history),
		.incomplete = le32_to_cpu(header->flags) & GRAFITE_LOG_INCOMPLETE,
	};
}

static bool is_sound(const struct gf_log *log, const struct gf_area *area)
{
	const u64 half = gf_area_half(area);

	if (log->start != GF_HEADERS_SIZE && log->start != GF_HEADERS_SIZE + half)
		return false;
	return log->end >= log->start && log->end - log->start <= half &&
	       IS_ALIGNED(log->end, GRAFITE_LOG_BLOCK) && log->greatest_version <= S64_MAX;
}

/* Returns what read_block() does. */
static int read_header(const struct gf_headers *headers, struct gf_area *area,
		       const struct gf_data_place *data, u32 index,
		       struct grafite_log_header *header)
{
	const int err = read_block(area, area->bdev, area->offset + index * GRAFITE_LOG_BLOCK,
				   GRAFITE_LOG_ROLE_HEADER, header);
	struct gf_log log;

	if (err)
		return err;
	if (memcmp(header->uuid, headers->label.uuid, sizeof(header->uuid)))
		return -ENODATA;
	if (!suits_table(header, area, data))
		return -EMEDIUMTYPE;
	log = log_of(header);
	if (!is_sound(&log, area))
		return -ENODATA;
	return 0;
}

static bool has_moment(const struct grafite_log_header *label, const struct gf_log *log)
{
	return le64_to_cpu(label->generation) == log->generation &&
	       le64_to_cpu(label->history) == log->history;
}

/* Unless @log is of the data's moment, this makes it an empty one that is, and gives -ENODATA. */
static int match_labels(struct gf_headers *headers, const struct grafite_log_header *labels,
			struct gf_log *log, bool has_header)
{
	u32 right = !headers->first_label;
	int err = 0;

	if (!has_header || (!has_moment(&labels[0], log) && !has_moment(&labels[1], log))) {
		if (le64_to_cpu(labels[!right].generation) > le64_to_cpu(labels[right].generation))
			right = !right;
		log->generation = le64_to_cpu(labels[right].generation);
		log->history = le64_to_cpu(labels[right].history);
		log->end = log->start;
		log->last_chain = log->first_chain;
		err = -ENODATA;
	}
	if (!has_moment(&labels[right], log))
		right = !right;
	headers->first_label = !right;
	return err;
}

int gf_headers_read(struct gf_headers *headers, struct gf_area *area,
		    const struct gf_data_place *data, struct gf_log *log)
{
	struct grafite_log_header labels[GRAFITE_LOG_COPIES];
	u32 nr_newest = 0;

	*log = (struct gf_log){ .start = GF_HEADERS_SIZE, .end = GF_HEADERS_SIZE };
	if (!read_labels(headers, labels, area, data))
		return -EMEDIUMTYPE;

	for (u32 i = 0; i < GRAFITE_LOG_COPIES; i++) {
		struct grafite_log_header header;
		const int err = read_header(headers, area, data, i, &header);

		if (err == -EMEDIUMTYPE)
			return err;
		if (err)
			continue;
		if (!nr_newest || le64_to_cpu(header.sequence) > headers->sequence) {
			*log = log_of(&header);
			headers->sequence = le64_to_cpu(header.sequence);
			headers->first = !i;
			nr_newest = 1;
		} else if (le64_to_cpu(header.sequence) == headers->sequence) {
			nr_newest++;
		}
	}
	headers->differ = nr_newest < GRAFITE_LOG_COPIES;

	/* A separate device may be the wrong one. The right one would then miss every mark. */
	if (!nr_newest && area->bdev != data->bdev)
		return -EMEDIUMTYPE;
	return match_labels(headers, labels, log, nr_newest);
}

/* Fills the buffer with a label, all but its checksum. */
static struct grafite_log_header *begin_block(u8 *block, const struct gf_headers *headers,
					      const struct gf_log *log)
{
	struct grafite_log_header *header = (struct grafite_log_header *)block;
	static const u8 mbr[] = GRAFITE_LOG_MBR;

	memset(block, 0, GRAFITE_LOG_BLOCK);
	memcpy(block + GRAFITE_LOG_MBR_OFFSET, mbr, sizeof(mbr));
	*header = headers->label;
	header->version = cpu_to_le32(GRAFITE_LOG_VERSION);
	header->generation = cpu_to_le64(log->generation);
	header->history = cpu_to_le64(log->history);
	return header;
}

static int write_label(const struct gf_headers *headers, struct gf_area *area,
		       struct block_device *backing, const struct gf_log *log, blk_opf_t flags)
{
	struct grafite_log_header *label = begin_block(area->buffer, headers, log);

	label->crc = checksum(area->buffer);
	return gf_area_io_on(area, backing, REQ_OP_WRITE | flags,
			     headers->first_label * GRAFITE_LOG_BLOCK, GRAFITE_LOG_BLOCK);
}

int gf_label_write(struct gf_headers *headers, struct gf_area *area, struct block_device *backing,
		   const struct gf_log *log)
{
	return write_label(headers, area, backing, log, 0);
}

/* The log is durable even if this fails. The label that lags is the next to be written. */
void gf_label_confirm(struct gf_headers *headers, struct gf_area *area,
		      struct block_device *backing, const struct gf_log *log)
{
	headers->first_label = !headers->first_label;
	write_label(headers, area, backing, log, REQ_FUA);
}

static void fill_block(u8 *block, const struct gf_headers *headers, u64 data_size,
		       const struct gf_log *log)
{
	struct grafite_log_header *header = begin_block(block, headers, log);

	header->role = cpu_to_le32(GRAFITE_LOG_ROLE_HEADER);
	if (log->incomplete)
		header->flags |= cpu_to_le32(GRAFITE_LOG_INCOMPLETE);
	header->data_size = cpu_to_le64(data_size);
	header->sequence = cpu_to_le64(headers->sequence);
	header->greatest_version = cpu_to_le64(log->greatest_version);
	header->log_start = cpu_to_le64(log->start);
	header->log_end = cpu_to_le64(log->end);
	header->first_chain = cpu_to_le32(log->first_chain);
	header->last_chain = cpu_to_le32(log->last_chain);
	header->crc = checksum(block);
}

int gf_headers_write(struct gf_headers *headers, struct gf_area *area, u64 data_size,
		     const struct gf_log *log)
{
	const u32 first = headers->first, second = !first;
	int err;

	if (blkdev_issue_flush(area->bdev))
		return -EIO;
	headers->sequence++;
	headers->differ = true;
	fill_block(area->buffer, headers, data_size, log);

	err = gf_area_io(area, REQ_OP_WRITE | REQ_FUA, first * GRAFITE_LOG_BLOCK,
			 GRAFITE_LOG_BLOCK);
	if (err)
		return err;
	headers->first = second;
	err = gf_area_io(area, REQ_OP_WRITE | REQ_FUA, second * GRAFITE_LOG_BLOCK,
			 GRAFITE_LOG_BLOCK);
	if (err)
		return err;
	headers->differ = false;
	return 0;
}
