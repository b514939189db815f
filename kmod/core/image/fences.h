/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Fences: where in a sorted run each block starts, and with which key. */
#ifndef GF_FENCES_H
#define GF_FENCES_H

#include "separators.h"

/* The bytes of the run that the keys came from. */
struct gf_data {
	u64 length;
	u32 crc;
	bool has_crc;
};

/* What a builder is told about that run. Byte keys have @byte_fences, and others @fences. */
struct gf_run {
	struct gf_data data;
	const struct grafite_fence *fences;
	u32 nr_fences;
	const struct grafite_byte_fence *byte_fences;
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
	const struct gf_disk_block *blocks; /* for byte keys, in place of disk->fences */
};

/* Of the blocks that can hold keys of a range: all, or those with its least or greatest. */
enum gf_part { GF_PART_ALL, GF_PART_FIRST, GF_PART_LAST };

/* Bytes of a run. */
struct gf_hit {
	u64 offset;
	u64 length;
};

static inline u64 gf_fences_size(u64 count)
{
	return sizeof(struct gf_disk_fences) + count * sizeof(struct gf_disk_fence);
}

/**
 * gf_fences_encode() - write the section of the fences
 * @run: the run
 * @out: room for gf_fences_size()
 *
 * Context: may sleep.
 * Return: 0 or -EINTR.
 */
int gf_fences_encode(const struct gf_run *run, u8 *out);

/**
 * gf_fences_load() - check that section, and use it in place
 * @fences: gets the fences
 * @bytes: the section
 * @size: its bytes
 * @bounds: the filter's, or NULL if it may have no fence
 *
 * Context: may sleep.
 * Return: 0, -EINTR, or -EBADMSG unless the fences are in order and fit @bounds.
 */
int gf_fences_load(struct gf_fences *fences, const u8 *bytes, u64 size,
		   const struct grafite_range *bounds);

/**
 * gf_fences_load_separators() - the same for the section of the separators
 * @fences: has the run's data, and gets the fences
 * @bytes: the section
 * @size: its bytes
 * @last: the filter's last key
 *
 * Context: may sleep.
 * Return: 0, -EINTR or -EBADMSG.
 */
int gf_fences_load_separators(struct gf_fences *fences, const u8 *bytes, u64 size,
			      struct grafite_bytes last);

/* The bytes that the fences take in their image, with the run's length and checksum. */
u64 gf_fences_bytes(const struct gf_fences *fences);

/**
 * gf_fences_hit() - find the blocks that can hold keys of a range
 * @fences: at least one, and the first is not above the range
 * @range: the range, unless the keys are bytes
 * @bytes: the range if they are
 * @part: which of those blocks
 *
 * Return: their bytes in the run.
 */
struct gf_hit gf_fences_hit(const struct gf_fences *fences, const struct grafite_range *range,
			    const struct grafite_byte_range *bytes, enum gf_part part);

#endif
