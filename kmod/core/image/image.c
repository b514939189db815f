// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Checks and opens an image. */
#include "image.h"
#include "core/codes/load.h"

struct section {
	const u8 *bytes;
	u64 size;
};

static int refuse(const char **why, int err, const char *reason)
{
	*why = reason;
	return err;
}

int gf_image_checksum(const u8 *image, size_t size, u32 *crc)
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

	err = gf_image_checksum(image, size, &crc);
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

		if (type >= GF_SECTION_SHAPE && type < GF_NR_SECTION_TYPES) {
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

static bool counts_valid(const struct gf_shape *shape)
{
	if (max(shape->nr_keys, shape->nr_units) > GRAFITE_MAX_KEYS ||
	    !shape->nr_keys != !shape->nr_units)
		return false;
	/* Keys may share a unit. A byte key may have several entries, or none. */
	return shape->types.key == GRAFITE_KEY_BYTES || shape->nr_units <= shape->nr_keys;
}

static bool bounds_valid(const struct gf_shape *shape)
{
	const struct grafite_key first = shape->bounds.lo, last = shape->bounds.hi;

	if (gf_key_less(last, first) || shape->least > min(first.key, last.key) ||
	    shape->greatest < max(first.key, last.key))
		return false;
	if (shape->hashed)
		return true;
	/* Without the hash, byte keys have no codes, and others have one group. */
	if (shape->types.key == GRAFITE_KEY_BYTES)
		return !shape->nr_keys;
	return first.group == last.group;
}

static bool shape_valid(const struct gf_shape *shape)
{
	return gf_types_valid(shape->types, shape->bounds.hi) && shape->bits >= GRAFITE_MIN_BITS &&
	       shape->bits <= GRAFITE_MAX_BITS && min(shape->spacing, shape->resolution) == 1 &&
	       counts_valid(shape) && bounds_valid(shape);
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
		.spacing = le64_to_cpu(disk->spacing),
		.resolution = le64_to_cpu(disk->resolution),
		.seed = le64_to_cpu(disk->seed),
		.types = { disk->key_type, disk->group_type },
		.bits = disk->bits,
		.hashed = disk->hashed,
	};
	if (!shape_valid(shape))
		return false;
	gf_shape_set_units(shape, shape->spacing, shape->resolution);
	return true;
}

static bool load_fraction(struct gf_shape *shape, const struct section *section)
{
	if (!section->bytes)
		return true;
	if (section->size != sizeof(__le16))
		return false;
	shape->millibits = get_unaligned_le16(section->bytes);
	return gf_bits_valid(shape->bits, shape->millibits);
}

static int load_segments(struct gf_filter *filter, const struct section *section)
{
	const struct gf_shape *shape = &filter->shape;
	int err;

	if (!section->bytes)
		return 0;
	if (gf_filter_is_bytes(filter) || !shape->nr_keys || !shape->hashed ||
	    shape->spacing != shape->resolution)
		return -EBADMSG;
	err = gf_segments_load(&filter->segments, section->bytes, section->size, shape);
	filter->has_segments = !err;
	filter->tail = filter->segments.grid.tail;
	return err;
}

static bool load_bytes(struct gf_filter *filter, const struct section *section,
		       const struct section *scans)
{
	if (!gf_filter_is_bytes(filter))
		return !section->bytes && !scans->bytes;
	if (!gf_byte_part_load(filter, section->bytes, section->size))
		return false;
	if (scans->bytes) {
		if (scans->size != sizeof(u8) || (*scans->bytes & ~GF_SCANS_ONLY))
			return false;
		filter->cuts.scans_only = *scans->bytes;
	}
	return filter->cuts.scans_only || filter->shape.nr_units >= filter->shape.nr_keys;
}

/* Whether the codes lie where the shape's units can. */
static bool codes_fit(const struct gf_filter *filter)
{
	const struct gf_shape *shape = &filter->shape;
	const struct gf_node *root = &filter->codes.root;

	if (filter->has_segments)
		return root->last < gf_segments_nr_codes(&filter->segments);
	if (shape->hashed)
		return root->last < filter->hash.universe;
	return root->first == gf_unit(shape, shape->least) &&
	       root->last == gf_unit(shape, shape->greatest);
}

static int load_codes(struct gf_filter *filter, const struct section *section, bool trusted)
{
	const struct gf_shape *shape = &filter->shape;

	if (!shape->nr_keys)
		return section->bytes ? -EBADMSG : 0;
	if (!trusted) {
		int err = gf_codes_validate(section->bytes, section->size);

		if (err)
			return err;
	}
	gf_codes_open(&filter->codes, section->bytes, section->size);
	filter->has_entries = gf_filter_is_bytes(filter);
	filter->has_codes = !filter->has_entries;

	if (filter->has_segments) {
		gf_hash_init_tail(&filter->hash, filter->segments.grid.tail, shape->seed);
	} else if (filter->has_codes && shape->hashed) {
		gf_hash_init(&filter->hash, shape->nr_units,
			     gf_hash_universe(shape->nr_units, shape->bits, shape->millibits),
			     shape->seed);
		filter->direct = !shape->bounds.hi.group && shape->spacing == shape->resolution;
	}
	return codes_fit(filter) ? 0 : -EBADMSG;
}

static int load_fences(struct gf_filter *filter, const struct section *section)
{
	const struct gf_shape *shape = &filter->shape;
	const struct grafite_range *bounds = NULL;

	if (!section->bytes)
		return 0;
	/* Names have no order, and byte keys have separators instead. */
	if (filter->has_codes && shape->types.group != GRAFITE_GROUP_NAME)
		bounds = &shape->bounds;
	return gf_fences_load(&filter->fences, section->bytes, section->size, bounds);
}

static int load_separators(struct gf_filter *filter, const struct section *section)
{
	if (!section->bytes)
		return 0;
	if (!filter->has_entries || !filter->fences.disk)
		return -EBADMSG;
	return gf_fences_load_separators(&filter->fences, section->bytes, section->size,
					 filter->last);
}

/* Codes are @trusted only if they were encoded just now. */
static int open_image(struct gf_filter *filter, const u8 *image, size_t size, bool trusted,
		      const char **why)
{
	struct section sections[GF_NR_SECTION_TYPES] = { { NULL, 0 } };
	const struct section *note = &sections[GF_SECTION_NOTE];
	int err = find_sections(image, size, sections, why);

	if (err)
		return err;
	*filter =
		(struct gf_filter){ .image = image, .size = size, .bmi2 = gf_cpu_has_fast_bmi2() };
	if (!load_shape(&filter->shape, &sections[GF_SECTION_SHAPE]) ||
	    !load_fraction(&filter->shape, &sections[GF_SECTION_FRACTION]) ||
	    !load_bytes(filter, &sections[GF_SECTION_BYTES], &sections[GF_SECTION_SCANS]))
		return refuse(why, -EBADMSG, "the image's description of its keys is invalid");
	err = load_segments(filter, &sections[GF_SECTION_SEGMENTS]);
	if (err)
		return refuse(why, err, "the image's segments are invalid");
	err = load_codes(filter, &sections[GF_SECTION_CODES], trusted);
	if (err)
		return refuse(why, err, "the image's codes are invalid");
	err = load_fences(filter, &sections[GF_SECTION_FENCES]);
	if (!err)
		err = load_separators(filter, &sections[GF_SECTION_SEPARATORS]);
	if (err)
		return refuse(why, err, "the image's fences are invalid");
	if (note->size > GRAFITE_MAX_NOTE_SIZE)
		return refuse(why, -EBADMSG, "the image's note is too long");
	filter->note = gf_bytes_of(note->bytes, note->size);
	return 0;
}

int gf_image_load(struct gf_filter *filter, const u8 *image, size_t size, const char **why)
{
	int err = check_header(image, size, why);

	if (err)
		return err;
	return open_image(filter, image, size, false, why);
}

int gf_image_open_fresh(struct gf_filter *filter, const u8 *image, size_t size)
{
	const char *why;

	return open_image(filter, image, size, true, &why);
}
