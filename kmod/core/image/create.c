// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Writes an image. */
#include "image.h"

u64 gf_image_overhead(const struct gf_shape *shape)
{
	u64 size = sizeof(struct gf_disk_header) + 2 * sizeof(struct gf_disk_section) +
		   sizeof(struct gf_disk_shape);

	if (shape->millibits)
		size += sizeof(struct gf_disk_section) + sizeof(__le16);
	return size;
}

static void put_shape(const struct gf_shape *shape, u8 *out)
{
	*(struct gf_disk_shape *)out = (struct gf_disk_shape){
		.key_type = shape->types.key,
		.group_type = shape->types.group,
		.hashed = shape->hashed,
		.bits = shape->bits,
		.nr_keys = cpu_to_le64(shape->nr_keys),
		.nr_units = cpu_to_le64(shape->nr_units),
		.spacing = cpu_to_le64(shape->spacing),
		.resolution = cpu_to_le64(shape->resolution),
		.seed = cpu_to_le64(shape->hashed ? shape->seed : 0),
		.least = cpu_to_le64(shape->least),
		.greatest = cpu_to_le64(shape->greatest),
		.first = gf_key_to_disk(shape->bounds.lo),
		.last = gf_key_to_disk(shape->bounds.hi),
	};
}

static int seal(u8 *image, size_t size)
{
	struct gf_disk_header *header = (struct gf_disk_header *)image;
	u32 crc;
	int err;

	memcpy(header->magic, GF_IMAGE_MAGIC, sizeof(header->magic));
	header->version = cpu_to_le32(GF_IMAGE_VERSION);
	header->size = cpu_to_le64(size);
	err = gf_image_checksum(image, size, &crc);
	header->crc = cpu_to_le32(crc);
	return err;
}

/* Fills @sizes, which is indexed by type. A section of no bytes is left out. */
static void measure(const struct gf_contents *contents, u64 *sizes)
{
	const struct gf_run *run = &contents->run;

	sizes[GF_SECTION_SHAPE] = sizeof(struct gf_disk_shape);
	if (contents->shape->nr_keys)
		sizes[GF_SECTION_CODES] = contents->plan->size;
	if (contents->bytes)
		sizes[GF_SECTION_BYTES] = gf_byte_part_size(contents->bytes);
	if (contents->bytes && gf_cuts_need_section(contents->bytes->cuts))
		sizes[GF_SECTION_SCANS] = sizeof(u8);
	if (contents->separators && contents->separators->count)
		sizes[GF_SECTION_SEPARATORS] = gf_separators_size(contents->separators);
	if (run->nr_fences || run->data.has_crc || sizes[GF_SECTION_SEPARATORS])
		sizes[GF_SECTION_FENCES] = gf_fences_size(run->nr_fences);
	sizes[GF_SECTION_NOTE] = contents->note.length;
	sizes[GF_SECTION_SEGMENTS] = contents->segments.length;
	if (contents->shape->millibits)
		sizes[GF_SECTION_FRACTION] = sizeof(__le16);
}

/* Whether a reader would give wrong answers if it skipped the section. */
static bool is_required(const struct gf_contents *contents, u32 type)
{
	/* Without the hash, the bits are only a label. */
	if (type == GF_SECTION_FRACTION)
		return contents->shape->hashed;
	return type != GF_SECTION_FENCES && type != GF_SECTION_SEPARATORS &&
	       type != GF_SECTION_NOTE;
}

static int put_section(const struct gf_contents *contents, u32 type, u64 size, u8 *out)
{
	*(struct gf_disk_section *)out = (struct gf_disk_section){
		.type = cpu_to_le32(type),
		.flags = cpu_to_le32(is_required(contents, type) ? GF_SECTION_REQUIRED : 0),
		.size = cpu_to_le64(size),
	};
	out += sizeof(struct gf_disk_section);

	switch (type) {
	case GF_SECTION_SHAPE:
		put_shape(contents->shape, out);
		break;
	case GF_SECTION_CODES:
		return gf_codes_encode(contents->plan, out);
	case GF_SECTION_FENCES:
		return gf_fences_encode(&contents->run, out);
	case GF_SECTION_BYTES:
		gf_byte_part_encode(contents->bytes, out);
		break;
	case GF_SECTION_SEPARATORS:
		gf_separators_encode(contents->separators, out);
		break;
	case GF_SECTION_NOTE:
		gf_bytes_put(contents->note, out);
		break;
	case GF_SECTION_SEGMENTS:
		gf_bytes_put(contents->segments, out);
		break;
	case GF_SECTION_FRACTION:
		put_unaligned_le16(contents->shape->millibits, out);
		break;
	case GF_SECTION_SCANS:
		*out = contents->bytes->cuts->scans_only ? GF_SCANS_ONLY : 0;
		break;
	}
	return 0;
}

int gf_image_create(struct gf_filter *filter, const struct gf_contents *contents)
{
	u64 sizes[GF_NR_SECTION_TYPES] = { 0 };
	u64 size = sizeof(struct gf_disk_header);
	u8 *image, *at;
	int err = 0;

	if (contents->note.length > GRAFITE_MAX_NOTE_SIZE)
		return -E2BIG;
	measure(contents, sizes);
	for (u32 type = 0; type < GF_NR_SECTION_TYPES; type++)
		if (sizes[type])
			size += sizeof(struct gf_disk_section) + sizes[type];
	image = gf_alloc(size);
	if (!image)
		return -ENOMEM;

	at = image + sizeof(struct gf_disk_header);
	for (u32 type = 0; type < GF_NR_SECTION_TYPES && !err; type++) {
		if (!sizes[type])
			continue;
		err = put_section(contents, type, sizes[type], at);
		at += sizeof(struct gf_disk_section) + sizes[type];
	}
	if (!err)
		err = seal(image, size);
	if (!err)
		err = gf_image_open_fresh(filter, image, size);
	if (err) {
		gf_free(image);
		filter->image = NULL;
	}
	return err == -EBADMSG ? -EINVAL : err;
}
