// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Opens and checks a table of segments. */
#include "segments.h"

struct gf_grid gf_grid_of(const struct gf_shape *shape, unsigned int tail)
{
	const u64 least_block = shape->least >> tail;

	return (struct gf_grid){
		.group_blocks = gf_u128_add(gf_u128((shape->greatest >> tail) - least_block), 1),
		.first_group = shape->bounds.lo.group,
		.least_block = least_block,
		.tail = tail,
	};
}

/* The lowest @size bytes of a word. */
static u64 byte_mask(int size)
{
	if (size >= (int)sizeof(u64))
		return U64_MAX;
	return gf_mask(8 * max(size, 0));
}

void gf_segments_open(struct gf_segments *segments, const u8 *bytes, const struct gf_shape *shape)
{
	const struct gf_disk_segments *disk = (const struct gf_disk_segments *)bytes;

	*segments = (struct gf_segments){
		.records = bytes + sizeof(*disk),
		.count = le32_to_cpu(disk->count),
		.record_size = disk->base_size + sizeof(__le16) + disk->start_size,
		.base_size = disk->base_size,
		.base_mask = byte_mask(disk->base_size),
		.start_mask = { byte_mask(disk->start_size), byte_mask(disk->start_size - 8) },
		.grid = gf_grid_of(shape, disk->tail),
	};
}

static bool header_valid(const struct gf_disk_segments *disk, u64 size)
{
	if (size < sizeof(*disk) || !disk->count || disk->tail > GRAFITE_MAX_TAIL || disk->reserved)
		return false;
	if (disk->base_size > sizeof(u64) || disk->start_size > sizeof(struct gf_u128))
		return false;
	return size ==
	       gf_segments_size(le32_to_cpu(disk->count), disk->base_size, disk->start_size);
}

int gf_segments_load(struct gf_segments *segments, const u8 *bytes, u64 size,
		     const struct gf_shape *shape)
{
	struct gf_segment segment;

	if (!header_valid((const struct gf_disk_segments *)bytes, size))
		return -EBADMSG;
	gf_segments_open(segments, bytes, shape);

	/* Each position within the bounds must have a segment at or before it. */
	segment = gf_segment_get(segments, 0);
	if (segment.base ||
	    !gf_u128_equal(segment.start, gf_position(&segments->grid, shape->bounds.lo)))
		return -EBADMSG;

	segments->lossless = true;
	for (u32 i = 0; i < segments->count; i++) {
		const struct gf_u128 earlier = segment.start;

		segment = gf_segment_get(segments, i);
		if (segment.end <= segment.base || (i && !gf_u128_less(earlier, segment.start)))
			return -EBADMSG;
		if (segment.scale)
			segments->lossless = false;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	/* A unit and its tail must fit a code. */
	return segment.end <= U64_MAX >> segments->grid.tail ? 0 : -EBADMSG;
}
