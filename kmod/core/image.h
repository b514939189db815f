/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A filter as bytes. docs/format.md describes them. These functions may sleep. */
#ifndef GF_IMAGE_H
#define GF_IMAGE_H

#include "filter.h"

#define GF_IMAGE_VERSION 1
#define GF_IMAGE_MAGIC "GRAFITE\x1a"

struct gf_disk_header {
	u8 magic[8];
	__le32 version;
	__le32 crc; /* of all that follows it */
	__le64 size;
} __packed;

enum gf_section_type { GF_SECTION_SHAPE = 1, GF_SECTION_CODES, GF_SECTION_FENCES };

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
	__le64 stride;
	__le64 resolution;
	__le64 seed;
	__le64 least;
	__le64 greatest;
	struct gf_disk_key first;
	struct gf_disk_key last;
} __packed;

/* What is known of the run that the keys came from. */
struct gf_run {
	struct gf_data data;
	const struct gf_fence *fences;
	u32 nr_fences;
};

/* The bytes of an image without fences, whose code set takes @codes_size. */
u64 gf_image_size(u64 codes_size);

/**
 * gf_image_create() - write an image and open it
 * @filter: gets the filter. The caller frees its image with gf_free().
 * @shape: what it holds
 * @plan: its codes, unless it has no keys
 * @run: its fences and data
 *
 * Return: 0, -ENOMEM, -EINTR, or -EINVAL if the fences do not fit the keys.
 */
int gf_image_create(struct gf_filter *filter, const struct gf_shape *shape,
		    const struct gf_codes_plan *plan, const struct gf_run *run);

/**
 * gf_image_load() - validate an untrusted image and use it in place
 * @filter: gets the filter
 * @image: the bytes, at any alignment. They must not change afterwards.
 * @size: how many
 * @why: gets the reason for a refusal
 *
 * Return: 0, -EBADMSG, -EPROTONOSUPPORT or -EINTR.
 */
int gf_image_load(struct gf_filter *filter, const u8 *image, size_t size, const char **why);

#endif
