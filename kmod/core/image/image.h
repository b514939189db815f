/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A filter as bytes. docs/format.md describes them. image.c loads an image, and
 * image-create.c writes one. These functions may sleep.
 */
#ifndef GF_IMAGE_H
#define GF_IMAGE_H

#include "byte-sections.h"
#include "core/codes/encode.h"

#define GF_IMAGE_MAGIC "GRAFITE\x1a"

struct gf_disk_header {
	u8 magic[8];
	__le32 version;
	__le32 crc; /* of all that follows it */
	__le64 size;
} __packed;

enum gf_section_type {
	GF_SECTION_SHAPE = 1,
	GF_SECTION_CODES,
	GF_SECTION_FENCES,
	GF_SECTION_BYTES,
	GF_SECTION_SEPARATORS,
	GF_SECTION_NOTE,
	GF_SECTION_SEGMENTS,
	GF_SECTION_FRACTION,
	GF_SECTION_SCANS,
	GF_NR_SECTION_TYPES
};

/* A reader that does not know the type must refuse the image. */
#define GF_SECTION_REQUIRED 1U

struct gf_disk_section {
	__le32 type;
	__le32 flags;
	__le64 size; /* of what follows */
} __packed;

struct gf_disk_shape {
	u8 key_type;
	u8 group_type;
	u8 hashed;
	u8 bits;
	__le32 reserved;
	__le64 nr_keys;
	__le64 nr_units;
	__le64 spacing;
	__le64 resolution;
	__le64 seed;
	__le64 least;
	__le64 greatest;
	struct gf_disk_key first;
	struct gf_disk_key last;
} __packed;

/**
 * struct gf_contents - what goes into an image
 * @shape: what it holds
 * @plan: its codes, unless it has no keys
 * @run: the run's data and, unless the keys are bytes, its fences
 * @note: its note, which may be empty
 * @bytes: for byte keys, their section; otherwise NULL
 * @separators: for byte keys, their fences; or NULL
 * @segments: its table of segments, which may be empty
 */
struct gf_contents {
	const struct gf_shape *shape;
	const struct gf_codes_plan *plan;
	struct gf_run run;
	struct grafite_bytes note;
	const struct gf_byte_part *bytes;
	const struct gf_separators *separators;
	struct grafite_bytes segments;
};

/* The bytes of an image that has only @shape and codes, less those of the code set itself. */
u64 gf_image_overhead(const struct gf_shape *shape);

/**
 * gf_image_create() - write an image and open it
 * @filter: gets the filter. The caller frees its image with gf_free().
 * @contents: what goes into it
 *
 * Return: 0, -ENOMEM, -EINTR, -E2BIG for too long a note, or -EINVAL if the
 * fences or the bounds do not fit the keys.
 */
int gf_image_create(struct gf_filter *filter, const struct gf_contents *contents);

/* Computes the checksum that an image's header should have. 0 or -EINTR. */
int gf_image_checksum(const u8 *image, size_t size, u32 *crc);

/* gf_image_load() for an image that was written just now: it trusts the header and the codes. */
int gf_image_open_fresh(struct gf_filter *filter, const u8 *image, size_t size);

#endif
