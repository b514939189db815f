// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "image.h"

struct section {
	const u8 *bytes;
	u64 size;
};

static int refuse(const char **why, int err, const char *reason)
{
	*why = reason;
	return err;
}

static int checksum(const u8 *image, size_t size, u32 *crc)
{
	const size_t most = 1 << 20;

	*crc = 0;
	for (size_t at = offsetof(struct gf_disk_header, size); at < size; at += most) {
		*crc = gf_crc32(*crc, image + at, min(size - at, most));
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}

static int check_header(const u8 *image, size_t size, const char **why)
{
	const struct gf_disk_header *header = (const struct gf_disk_header *)image;
	u32 crc;
	int err;

	if (size < sizeof(header->magic) ||
	    memcmp(image, GF_IMAGE_MAGIC, sizeof(header->magic)) != 0)
		return refuse(why, -EBADMSG, "not a filter image");
	if (size < sizeof(*header))
		return refuse(why, -EBADMSG, "the image is cut short");
	if (le32_to_cpu(header->version) > GF_IMAGE_VERSION)
		return refuse(why, -EPROTONOSUPPORT, "the image is of a later format version");
	if (!header->version)
		return refuse(why, -EBADMSG, "the image has no format version");
	if (le64_to_cpu(header->size) > size)
		return refuse(why, -EBADMSG, "the image is cut short");
	if (le64_to_cpu(header->size) < size)
		return refuse(why, -EBADMSG, "other bytes follow the image");

	err = checksum(image, size, &crc);
	if (!err && crc != le32_to_cpu(header->crc))
		return refuse(why, -EBADMSG, "the image is damaged: its checksum is wrong");
	return err;
}

/* Fills @sections, which is indexed by type. */
static int find_sections(const u8 *image, size_t size, struct section *sections, const char **why)
{
	for (size_t at = sizeof(struct gf_disk_header), i = 0; at < size; i++) {
		const struct gf_disk_section *head = (const struct gf_disk_section *)(image + at);
		u32 type;

		if (size - at < sizeof(*head) ||
		    le64_to_cpu(head->size) > size - at - sizeof(*head))
			return refuse(why, -EBADMSG, "a section runs past the end of the image");
		at += sizeof(*head);
		type = le32_to_cpu(head->type);

		if (type >= GF_SECTION_SHAPE && type <= GF_SECTION_FENCES) {
			if (sections[type].bytes)
				return refuse(why, -EBADMSG, "the image has a section twice");
			sections[type] = (struct section){ image + at, le64_to_cpu(head->size) };
		} else if (le32_to_cpu(head->flags) & GF_SECTION_REQUIRED) {
			return refuse(why, -EPROTONOSUPPORT,
				      "the image needs a section of a later format version");
		}
		at += le64_to_cpu(head->size);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

static bool shape_valid(const struct gf_shape *shape)
{
	const struct gf_key first = shape->bounds.lo, last = shape->bounds.hi;

	return gf_types_valid(shape->types, last) && shape->bits >= GF_MIN_BITS &&
	       shape->bits <= GF_MAX_BITS && shape->nr_keys <= GF_MAX_KEYS &&
	       shape->nr_units <= shape->nr_keys && (shape->nr_units || !shape->nr_keys) &&
	       min(shape->stride, shape->resolution) == 1 && !gf_key_less(last, first) &&
	       (shape->hashed || first.group == last.group) &&
	       shape->least <= min(first.key, last.key) &&
	       shape->greatest >= max(first.key, last.key);
}

static bool load_shape(struct gf_shape *shape, const struct section *section)
{
	const struct gf_disk_shape *disk = (const struct gf_disk_shape *)section->bytes;

	if (section->size != sizeof(*disk) || disk->hashed > 1 || disk->reserved)
		return false;
	*shape = (struct gf_shape){
		.bounds = { gf_key_from_disk(&disk->first), gf_key_from_disk(&disk->last) },
		.least = le64_to_cpu(disk->least),
		.greatest = le64_to_cpu(disk->greatest),
		.nr_keys = le64_to_cpu(disk->nr_keys),
		.nr_units = le64_to_cpu(disk->nr_units),
		.stride = le64_to_cpu(disk->stride),
		.resolution = le64_to_cpu(disk->resolution),
		.seed = le64_to_cpu(disk->seed),
		.types = { disk->key_type, disk->group_type },
		.bits = disk->bits,
		.hashed = disk->hashed,
	};
	if (!shape_valid(shape))
		return false;
	gf_shape_set_units(shape, shape->stride, shape->resolution);
	return true;
}

static int load_codes(struct gf_filter *filter, const struct section *section, bool trusted)
{
	const struct gf_shape *shape = &filter->shape;
	const struct gf_node *root = &filter->codes.root;
	int err;

	if (!shape->nr_keys)
		return section->bytes ? -EBADMSG : 0;
	err = trusted ? 0 : gf_codes_validate(section->bytes, section->size);
	if (err)
		return err;
	gf_codes_open(&filter->codes, section->bytes, section->size);
	filter->has_codes = true;

	if (shape->hashed) {
		gf_hash_init(&filter->hash, shape->nr_units, shape->bits, shape->seed);
		filter->plain = !shape->bounds.hi.group && shape->stride == shape->resolution;
		return root->last < filter->hash.universe ? 0 : -EBADMSG;
	}
	if (root->first != gf_unit(shape, shape->least) ||
	    root->last != gf_unit(shape, shape->greatest))
		return -EBADMSG;
	return 0;
}

static int load_fences(struct gf_filter *filter, const struct section *section)
{
	const struct gf_shape *shape = &filter->shape;
	int err;

	if (!section->bytes)
		return 0;
	err = gf_fences_load(&filter->fences, section->bytes, section->size,
			     shape->nr_keys ? &shape->bounds : NULL);
	if (!err && filter->fences.count && shape->types.group == GF_GROUP_NAME)
		return -EBADMSG;
	return err;
}

/* Codes are @trusted only if they were encoded just now. */
static int open_image(struct gf_filter *filter, const u8 *image, size_t size, bool trusted,
		      const char **why)
{
	struct section sections[GF_SECTION_FENCES + 1] = { { NULL, 0 } };
	int err = find_sections(image, size, sections, why);

	if (err)
		return err;
	*filter =
		(struct gf_filter){ .image = image, .size = size, .bmi2 = gf_cpu_has_fast_bmi2() };
	if (!load_shape(&filter->shape, &sections[GF_SECTION_SHAPE]))
		return refuse(why, -EBADMSG, "the image's description of its keys is invalid");
	err = load_codes(filter, &sections[GF_SECTION_CODES], trusted);
	if (err)
		return refuse(why, err, "the image's codes are invalid");
	err = load_fences(filter, &sections[GF_SECTION_FENCES]);
	return err ? refuse(why, err, "the image's fences are invalid") : 0;
}

int gf_image_load(struct gf_filter *filter, const u8 *image, size_t size, const char **why)
{
	int err = check_header(image, size, why);

	return err ? err : open_image(filter, image, size, false, why);
}

u64 gf_image_size(u64 codes_size)
{
	return sizeof(struct gf_disk_header) + sizeof(struct gf_disk_section) +
	       sizeof(struct gf_disk_shape) +
	       (codes_size ? sizeof(struct gf_disk_section) + codes_size : 0);
}

/* Starts a section at *at, moves that past it, and returns where its bytes go. */
static u8 *add_section(u8 **at, enum gf_section_type type, u32 flags, u64 size)
{
	struct gf_disk_section *head = (struct gf_disk_section *)*at;

	head->type = cpu_to_le32(type);
	head->flags = cpu_to_le32(flags);
	head->size = cpu_to_le64(size);
	*at += sizeof(*head) + size;
	return (u8 *)(head + 1);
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
		.stride = cpu_to_le64(shape->stride),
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
	err = checksum(image, size, &crc);
	header->crc = cpu_to_le32(crc);
	return err;
}

int gf_image_create(struct gf_filter *filter, const struct gf_shape *shape,
		    const struct gf_codes_plan *plan, const struct gf_run *run)
{
	const u64 codes_size = shape->nr_keys ? plan->size : 0;
	const u64 run_size = run->nr_fences || run->data.has_crc ? gf_fences_size(run->nr_fences) :
								   0;
	const u64 size = gf_image_size(codes_size) +
			 (run_size ? sizeof(struct gf_disk_section) + run_size : 0);
	u8 *image = gf_alloc(size), *at;
	const char *why;
	int err = 0;

	if (!image)
		return -ENOMEM;
	at = image + sizeof(struct gf_disk_header);
	put_shape(shape, add_section(&at, GF_SECTION_SHAPE, GF_SECTION_REQUIRED,
				     sizeof(struct gf_disk_shape)));
	if (codes_size)
		err = gf_codes_encode(plan, add_section(&at, GF_SECTION_CODES, GF_SECTION_REQUIRED,
							codes_size));
	if (!err && run_size)
		err = gf_fences_encode(&run->data, run->fences, run->nr_fences,
				       add_section(&at, GF_SECTION_FENCES, 0, run_size));
	if (!err)
		err = seal(image, size);
	if (!err)
		err = open_image(filter, image, size, true, &why);
	if (err) {
		gf_free(image);
		filter->image = NULL;
	}
	return err == -EBADMSG ? -EINVAL : err;
}
