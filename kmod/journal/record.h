/* SPDX-License-Identifier: GPL-2.0 */
/* What the writer and the reader of records share. */
#ifndef GF_RECORD_H
#define GF_RECORD_H

#include <linux/dm-grafite-log.h>

#include "catalog/extent.h"

/* The body of GRAFITE_RECORD_BOUNDS. */
struct gf_disk_bounds {
	struct gf_disk_key lo;
	struct gf_disk_key hi;
};

static_assert(sizeof(struct gf_disk_bounds) == GRAFITE_LOG_CHECKED_BODY);

static inline u32 gf_record_checksum(const struct grafite_log_record *record, u32 chain)
{
	return gf_crc32(chain, (const u8 *)record, offsetof(struct grafite_log_record, crc));
}

static inline __le32 gf_body_checksum(const void *body)
{
	return cpu_to_le32(gf_crc32(0, body, GRAFITE_LOG_CHECKED_BODY));
}

static inline u32 gf_body_size(const struct gf_extent *extent)
{
	if (extent->filter.image)
		return extent->filter.size;
	return sizeof(struct gf_disk_bounds);
}

#endif
