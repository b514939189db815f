// SPDX-License-Identifier: GPL-2.0
#include "core/basics/env.h"
#include "header.h"

#define CHECKED_FROM offsetofend(struct grafite_log_header, crc)

static __le32 checksum(const u8 *block)
{
	return cpu_to_le32(gf_crc32(0, block + CHECKED_FROM, GRAFITE_LOG_BLOCK - CHECKED_FROM));
}

/* Returns 0, -ENODATA if the block is no good, or -EMEDIUMTYPE if a later version wrote it. */
static int read_block(struct gf_area *area, struct block_device *bdev, u64 offset,
		      enum grafite_log_role role, struct grafite_log_header *header)
{
	if (gf_area_io_on(area, bdev, REQ_OP_READ, offset, GRAFITE_LOG_BLOCK))
		return -ENODATA;
	memcpy(header, area->buffer, sizeof(*header));
	if (memcmp(header->magic, GRAFITE_LOG_MAGIC, sizeof(header->magic)) ||
	    header->crc != checksum(area->buffer))
		return -ENODATA;
	if (le32_to_cpu(header->version) != GRAFITE_LOG_VERSION)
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

static bool read_label(struct grafite_log_header *label, struct gf_area *area,
		       const struct gf_data_place *data)
{
	int err = -ENODATA;

	for (u32 i = 0; i < GRAFITE_LOG_COPIES && err == -ENODATA; i++)
		err = read_block(area, data->bdev, i * GRAFITE_LOG_BLOCK, GRAFITE_LOG_ROLE_LABEL,
				 label);
	return !err && suits_table(label, area, data);
}

static struct gf_log log_of(const struct grafite_log_header *header)
{
	return (struct gf_log){
		.start = le64_to_cpu(header->log_start),
		.end = le64_to_cpu(header->log_end),
		.first_chain = le32_to_cpu(header->first_chain),
		.last_chain = le32_to_cpu(header->last_chain),
		.greatest_version = le64_to_cpu(header->greatest_version),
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

int gf_headers_read(struct gf_headers *headers, struct gf_area *area,
		    const struct gf_data_place *data, struct gf_log *log)
{
	u32 nr_newest = 0;

	*log = (struct gf_log){ .start = GF_HEADERS_SIZE, .end = GF_HEADERS_SIZE };
	if (!read_label(&headers->label, area, data))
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
	if (nr_newest)
		return 0;

	/* A separate device may be the wrong one. The right one would then miss every mark. */
	if (area->bdev != data->bdev)
		return -EMEDIUMTYPE;
	return -ENODATA;
}

static void fill_block(u8 *block, const struct gf_headers *headers, u64 data_size,
		       const struct gf_log *log)
{
	struct grafite_log_header *header = (struct grafite_log_header *)block;

	memset(block, 0, GRAFITE_LOG_BLOCK);
	*header = headers->label;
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
