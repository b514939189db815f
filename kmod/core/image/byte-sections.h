/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The section of an image that only filters of byte keys have. */
#ifndef GF_BYTES_IMAGE_H
#define GF_BYTES_IMAGE_H

#include "filter.h"

/* The cuts follow, as their tags, then the first key, then the last. */
struct gf_disk_bytes {
	__le64 universe;
	__le16 first_length;
	__le16 last_length;
	__le32 nr_cuts;
} __packed;

/* What goes into the section. Without keys, the universe is zero. */
struct gf_byte_part {
	struct grafite_bytes first;
	struct grafite_bytes last;
	const struct gf_cuts *cuts;
	u64 universe;
};

/* The one byte of the section "scans". */
enum gf_scans_flags { GF_SCANS_ONLY = 1 << 0 };

/* Whether a reader that does not know that section must refuse a filter with @cuts. */
static inline bool gf_cuts_need_section(const struct gf_cuts *cuts)
{
	for (u32 i = 0; i < cuts->count; i++)
		if (cuts->list[i].kind > GRAFITE_CUT_ALL)
			return true;
	return cuts->scans_only;
}

u64 gf_byte_part_size(const struct gf_byte_part *part);
void gf_byte_part_encode(const struct gf_byte_part *part, u8 *out);

/**
 * gf_byte_part_load() - check the section, and use it in place
 * @filter: a filter that has its shape. It gets its bounds, cuts and hash.
 * @bytes: the section
 * @size: its bytes
 *
 * Return: whether it is valid, and agrees with the shape.
 */
bool gf_byte_part_load(struct gf_filter *filter, const u8 *bytes, u64 size);

#endif
