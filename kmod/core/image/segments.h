/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fitted mode's map from keys to units, which never falls as keys rise.
 *
 * With a tail of k bits, 2^k neighbouring values of one group are a block. Blocks are
 * numbered in key order, group after group, and a block's number is its position. A
 * segment is a stretch of positions that are all scaled down by one slope:
 *
 *	unit = base + (position - start) * slope
 *
 * A segment's units end where those of the next begin. Positions that would pass that
 * end lie in a gap, which holds no key and takes no unit.
 *
 * A key's code is its unit, followed by k bits of its hash. The hash only rotates a
 * block, so the part of a range that lies in one block is an interval of codes, or two.
 */
#ifndef GF_SEGMENTS_H
#define GF_SEGMENTS_H

#include "core/basics/bits.h"
#include "core/keys/shape.h"
#include "core/basics/u128.h"

/*
 * A slope is stored as a scale of 16 bits. It halves with each GF_SCALE_STEPS, and falls
 * evenly in between. So a scale is about GF_SCALE_STEPS * log2(blocks to a unit).
 */
#define GF_SCALE_BITS 9
#define GF_SCALE_STEPS (1 << GF_SCALE_BITS)
#define GF_MAX_SCALE 0xffff
/* Up to this many halvings come after the multiplication, so that units are evenly wide. */
#define GF_LATE_HALVINGS 6U

/*
 * The records follow. Each has a base, a scale and a start, in the fewest bytes that
 * hold those of all. Then comes the number of units, where another base would be, with
 * zeros to make it GF_SEGMENTS_TRAILER bytes, so that word loads stay in bounds.
 */
struct gf_disk_segments {
	__le32 count;
	u8 tail;
	u8 base_size;
	u8 start_size;
	u8 reserved;
} __packed;

#define GF_SEGMENTS_TRAILER 16

/* How keys become positions. */
struct gf_grid {
	struct gf_u128 group_blocks;
	u64 first_group;
	u64 least_block;
	unsigned int tail;
};

struct gf_segments {
	const u8 *records;
	u32 count;
	u8 record_size;
	u8 base_size;
	bool lossless; /* no two blocks share a unit */
	u64 base_mask;
	struct gf_u128 start_mask;
	struct gf_grid grid;
};

struct gf_segment {
	struct gf_u128 start;
	u64 base;
	u64 end; /* the next one's base */
	u32 scale;
	u32 index;
};

/* Needs the shape's bounds, least and greatest. */
struct gf_grid gf_grid_of(const struct gf_shape *shape, unsigned int tail);

/* The position of a key that lies within the bounds, and between the least and greatest. */
static __always_inline struct gf_u128 gf_position(const struct gf_grid *grid,
						  struct grafite_key key)
{
	const struct gf_u128 block = gf_u128((key.key >> grid->tail) - grid->least_block);

	if (key.group == grid->first_group)
		return block;
	return gf_mul_add(block, grid->group_blocks, key.group - grid->first_group);
}

/* @distance times the slope of @scale, or U64_MAX if that is more than a segment can have. */
static __always_inline u64 gf_scale_down(struct gf_u128 distance, u32 scale)
{
	const unsigned int halvings = scale >> GF_SCALE_BITS;
	const unsigned int late = min(halvings, GF_LATE_HALVINGS);
	const u64 less = (u64)(scale % GF_SCALE_STEPS) << (63 - GF_SCALE_BITS);

	distance = gf_u128_shr(distance, halvings - late);
	if (unlikely(distance.high))
		return U64_MAX;
	return (distance.low - mul_u64_u64_shr(distance.low, less, 64)) >> late;
}

static __always_inline const u8 *gf_segment_record(const struct gf_segments *segments, u32 index)
{
	return segments->records + (size_t)index * segments->record_size;
}

/* At the count of segments, this is the number of units. */
static __always_inline u64 gf_segment_base(const struct gf_segments *segments, u32 index)
{
	return get_unaligned_le64(gf_segment_record(segments, index)) & segments->base_mask;
}

static __always_inline struct gf_u128 gf_segment_start_at(const struct gf_segments *segments,
							  const u8 *start)
{
	return (struct gf_u128){
		get_unaligned_le64(start) & segments->start_mask.low,
		get_unaligned_le64(start + sizeof(__le64)) & segments->start_mask.high,
	};
}

static __always_inline struct gf_u128 gf_segment_start(const struct gf_segments *segments,
						       u32 index)
{
	return gf_segment_start_at(segments, gf_segment_record(segments, index) +
						     segments->base_size + sizeof(__le16));
}

static __always_inline struct gf_segment gf_segment_get(const struct gf_segments *segments,
							u32 index)
{
	return (struct gf_segment){
		.start = gf_segment_start(segments, index),
		.base = gf_segment_base(segments, index),
		.end = gf_segment_base(segments, index + 1),
		.scale = get_unaligned_le16(gf_segment_record(segments, index) +
					    segments->base_size),
		.index = index,
	};
}

/* How many codes there could be. */
static inline u64 gf_segments_nr_codes(const struct gf_segments *segments)
{
	return gf_segment_base(segments, segments->count) << segments->grid.tail;
}

/* The unit of a position at or past the segment's start or, in the gap, the segment's end. */
static __always_inline u64 gf_segment_unit(const struct gf_segment *segment,
					   struct gf_u128 position)
{
	const u64 offset = gf_scale_down(gf_u128_sub(position, segment->start), segment->scale);

	return segment->base + min(offset, segment->end - segment->base);
}

/* The bytes of a table of @count segments whose fields have these sizes. */
static inline u64 gf_segments_size(u64 count, unsigned int base_size, unsigned int start_size)
{
	return sizeof(struct gf_disk_segments) + count * (base_size + sizeof(__le16) + start_size) +
	       GF_SEGMENTS_TRAILER;
}

/**
 * gf_segments_open() - use a table in place
 * @segments: gets it
 * @bytes: a table whose header is valid
 * @shape: the keys that it is for
 */
void gf_segments_open(struct gf_segments *segments, const u8 *bytes, const struct gf_shape *shape);

/**
 * gf_segments_load() - validate an untrusted table and use it in place
 * @segments: gets it
 * @bytes: the table
 * @size: its bytes
 * @shape: the valid shape of the keys that it is for
 *
 * Context: may sleep.
 * Return: 0, -EBADMSG or -EINTR.
 */
int gf_segments_load(struct gf_segments *segments, const u8 *bytes, u64 size,
		     const struct gf_shape *shape);

#endif
