/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Fences: where in a sorted run each block starts, and with which key. */
#ifndef GF_FENCES_H
#define GF_FENCES_H

#include "key.h"

#define GF_MAX_FENCES (1U << 26)

struct gf_fence {
	struct gf_key first;
	u64 offset;
};

/* The bytes of the run that the keys came from. */
struct gf_data {
	u64 length;
	u32 crc;
	bool has_crc;
};

struct gf_disk_fence {
	struct gf_disk_key first;
	__le64 offset;
} __packed;

struct gf_disk_fences {
	__le64 data_length;
	__le32 data_crc;
	__le32 has_crc;
	struct gf_disk_fence fences[];
} __packed;

struct gf_fences {
	const struct gf_disk_fences *disk; /* NULL if the image has no such section */
	struct gf_data data;
	u32 count;
};

enum gf_cut { GF_CUT_NONE, GF_CUT_FIRST, GF_CUT_LAST };

/* Bytes of a run. */
struct gf_hit {
	u64 offset;
	u64 length;
};

static inline u64 gf_fences_size(u64 count)
{
	return sizeof(struct gf_disk_fences) + count * sizeof(struct gf_disk_fence);
}

/* These two may sleep, and fail with -EINTR. */
int gf_fences_encode(const struct gf_data *data, const struct gf_fence *fences, u32 count, u8 *out);

/* -EBADMSG unless the fences are in order and fit @bounds, which is NULL for no keys. */
int gf_fences_load(struct gf_fences *fences, const u8 *bytes, u64 size,
		   const struct gf_range *bounds);

/* The blocks that can hold keys of @range. There must be a fence at or below its hi. */
struct gf_hit gf_fences_hit(const struct gf_fences *fences, const struct gf_range *range,
			    enum gf_cut cut);

#endif
