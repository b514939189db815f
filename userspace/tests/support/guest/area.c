// SPDX-License-Identifier: MIT
#include "area.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void transfer(const char *path, int flags, uint64_t offset, void *bytes, size_t size)
{
	const int fd = open(path, flags | O_DIRECT);
	void *aligned = aligned_alloc(BLOCK, size);

	CHECK(fd >= 0 && aligned);
	if (flags == O_WRONLY) {
		memcpy(aligned, bytes, size);
		CHECK_EQ(pwrite(fd, aligned, size, offset), size);
	} else {
		CHECK_EQ(pread(fd, aligned, size, offset), size);
		memcpy(bytes, aligned, size);
	}
	free(aligned);
	close(fd);
}

void device_put(const char *path, uint64_t offset, const void *bytes, size_t size)
{
	transfer(path, O_WRONLY, offset, (void *)bytes, size);
}

void device_get(const char *path, uint64_t offset, void *bytes, size_t size)
{
	transfer(path, O_RDONLY, offset, bytes, size);
}

void seal_header(union header_block *block)
{
	block->header.crc = crc32(0, block->bytes + 12, BLOCK - 12);
}

void area_format(const char *backing, const char *metadata, struct geometry geometry, uint8_t uuid)
{
	union header_block copies[2] = { { .bytes = {} } };

	copies[0].header = (struct grafite_log_header){
		.magic = GRAFITE_LOG_MAGIC,
		.version = 1,
		.role = GRAFITE_LOG_ROLE_LABEL,
		.flags = geometry.area_offset ? 0 : GRAFITE_LOG_SEPARATE,
		.uuid = { uuid },
		.data_offset = geometry.data_offset,
		.data_size = geometry.data_size,
		.area_offset = geometry.area_offset,
		.area_size = geometry.area_size,
	};
	seal_header(&copies[0]);
	copies[1] = copies[0];
	device_put(backing, 0, copies, sizeof(copies));

	copies[0].header.role = GRAFITE_LOG_ROLE_HEADER;
	copies[0].header.log_start = HEADERS;
	copies[0].header.log_end = HEADERS;
	seal_header(&copies[0]);
	copies[1] = copies[0];
	device_put(metadata, geometry.area_offset, copies, sizeof(copies));
}

void area_unformat(const char *backing)
{
	static const char zeros[2 * HEADERS];

	device_put(backing, 0, zeros, sizeof(zeros));
}

void area_rewrite(void *area, void (*visit)(struct grafite_log_record *record, void *context),
		  void *context)
{
	union header_block *copies = area;
	struct grafite_log_header *header = &copies[0].header;
	uint32_t chain = header->first_chain;

	for (uint64_t at = header->log_start; at < header->log_end;) {
		struct grafite_log_record record;
		uint64_t next;

		memcpy(&record, (char *)area + at, sizeof(record));
		next = at + sizeof(record) + record.body_size;
		if (record.type == GRAFITE_RECORD_END)
			next = (next + BLOCK - 1) / BLOCK * BLOCK;
		visit(&record, context);
		chain = crc32(chain, (const Bytef *)&record, sizeof(record) - sizeof(record.crc));
		record.crc = chain;
		memcpy((char *)area + at, &record, sizeof(record));
		at = next;
	}
	header->last_chain = chain;
	seal_header(&copies[0]);
	copies[1] = copies[0];
}
