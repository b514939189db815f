// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "byte-sections.h"

u64 gf_byte_part_size(const struct gf_byte_part *part)
{
	return sizeof(struct gf_disk_bytes) + part->cuts->count * sizeof(__le32) +
	       part->first.length + part->last.length;
}

void gf_byte_part_encode(const struct gf_byte_part *part, u8 *out)
{
	*(struct gf_disk_bytes *)out = (struct gf_disk_bytes){
		.universe = cpu_to_le64(part->universe),
		.first_length = cpu_to_le16(part->first.length),
		.last_length = cpu_to_le16(part->last.length),
		.nr_cuts = cpu_to_le32(part->cuts->count),
	};
	out += sizeof(struct gf_disk_bytes);
	for (u32 i = 0; i < part->cuts->count; i++, out += sizeof(__le32))
		put_unaligned_le32(gf_cut_tag(part->cuts->list[i]), out);
	gf_bytes_put(part->first, out);
	gf_bytes_put(part->last, out + part->first.length);
}

static bool load_cuts(struct gf_filter *filter, const u8 *tags, u32 count)
{
	struct grafite_cut list[GRAFITE_MAX_CUTS];

	for (u32 i = 0; i < count; i++, tags += sizeof(__le32))
		list[i] = (struct grafite_cut){ tags[0], tags[1], get_unaligned_le16(tags + 2) };
	return !gf_cuts_init(&filter->cuts, list, count, filter->shape.seed);
}

/* The catalog orders filters by their heads first, so those must not lie about the keys. */
static bool shape_agrees(const struct gf_filter *filter)
{
	const struct gf_shape *shape = &filter->shape;

	return gf_bytes_compare(filter->first, filter->last) <= 0 &&
	       gf_key_equal(shape->bounds.lo, gf_bytes_head(filter->first)) &&
	       gf_key_equal(shape->bounds.hi, gf_bytes_head(filter->last)) && !shape->least &&
	       shape->greatest == U64_MAX && shape->spacing == 1 && shape->resolution == 1;
}

bool gf_byte_part_load(struct gf_filter *filter, const u8 *bytes, u64 size)
{
	const struct gf_disk_bytes *disk = (const struct gf_disk_bytes *)bytes;
	const struct gf_shape *shape = &filter->shape;
	u32 first_length, last_length, nr_cuts;
	const u8 *keys;
	u64 universe;

	if (size < sizeof(*disk))
		return false;
	universe = le64_to_cpu(disk->universe);
	first_length = le16_to_cpu(disk->first_length);
	last_length = le16_to_cpu(disk->last_length);
	nr_cuts = le32_to_cpu(disk->nr_cuts);
	if (nr_cuts > GRAFITE_MAX_CUTS ||
	    size != sizeof(*disk) + nr_cuts * sizeof(__le32) + first_length + last_length)
		return false;

	keys = bytes + sizeof(*disk) + nr_cuts * sizeof(__le32);
	filter->first = gf_bytes_of(keys, first_length);
	filter->last = gf_bytes_of(keys + first_length, last_length);
	if (!load_cuts(filter, bytes + sizeof(*disk), nr_cuts) || !shape_agrees(filter))
		return false;
	if (!shape->nr_keys)
		return !universe;
	if (universe < shape->nr_units || universe > GF_MAX_UNIVERSE)
		return false;
	gf_hash_init(&filter->hash, shape->nr_units, universe, shape->seed);
	return true;
}
