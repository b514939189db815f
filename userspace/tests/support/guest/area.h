/* SPDX-License-Identifier: MIT */
/*
 * Metadata areas, written and read by docs/metadata-format.md and with none of the product's code.
 */
#ifndef AREA_H
#define AREA_H

#include <linux/dm-grafite-log.h>

#include "store.h"

#define BLOCK GRAFITE_LOG_BLOCK
#define HEADERS (2 * BLOCK)

union header_block {
	struct grafite_log_header header;
	unsigned char bytes[BLOCK];
};

/* Where the parts are, in bytes. An area at offset 0 is a separate one. */
struct geometry {
	uint64_t data_offset;
	uint64_t data_size;
	uint64_t area_offset;
	uint64_t area_size;
};

/* Direct I/O of whole blocks, to and from any memory. */
void device_put(const char *path, uint64_t offset, const void *bytes, size_t size);
void device_get(const char *path, uint64_t offset, void *bytes, size_t size);

void seal_header(union header_block *block);

/* Writes labels and the headers of an empty log. @uuid is its first byte. */
void area_format(const char *backing, const char *metadata, struct geometry geometry, uint8_t uuid);

/* Erases the labels, so that the next test can map the disk with no area. */
void area_unformat(const char *backing);

/* Calls @visit for each record of the log in a copy of an area, and then mends the checksums. */
void area_rewrite(void *area, void (*visit)(struct grafite_log_record *record, void *context),
		  void *context);

#endif
