// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The search for any interval in a code set. */
#include "probe.h"

/*
 * The rows of gf_lanes, for lows of @bits bits. COUNT is how many lows one load gives, and
 * ONES has the lowest bit of that many lanes. The "& 63" only keeps the compiler from
 * warning about the shift for a lane that is not used.
 */
#define NARROW (GF_WINDOW / GF_MAX_LANES)
#define COUNT(bits) (GF_WINDOW / ((bits) > NARROW ? (bits) : NARROW))
#define ONE(bits, lane) ((u64)((lane) < COUNT(bits)) << ((lane) * ((bits) + 1) & 63))
#define ONES(bits) (ONE(bits, 0) | ONE(bits, 1) | ONE(bits, 2) | ONE(bits, 3))
#define CARRIES(bits) (ONES(bits) << (bits))
#define ROW(bits)                                                                  \
	{                                                                          \
		ONES(bits), CARRIES(bits), CARRIES(bits) - ONES(bits), COUNT(bits) \
	}

const struct gf_lanes gf_lanes[GF_MAX_LOW_BITS + 1] = {
	ROW(0),	 ROW(1),  ROW(2),  ROW(3),  ROW(4),  ROW(5),  ROW(6),  ROW(7),	ROW(8),	 ROW(9),
	ROW(10), ROW(11), ROW(12), ROW(13), ROW(14), ROW(15), ROW(16), ROW(17), ROW(18), ROW(19),
	ROW(20), ROW(21), ROW(22), ROW(23), ROW(24), ROW(25), ROW(26), ROW(27), ROW(28), ROW(29),
	ROW(30), ROW(31), ROW(32), ROW(33), ROW(34), ROW(35), ROW(36), ROW(37), ROW(38), ROW(39),
	ROW(40), ROW(41), ROW(42), ROW(43), ROW(44), ROW(45), ROW(46), ROW(47), ROW(48), ROW(49),
	ROW(50), ROW(51), ROW(52), ROW(53), ROW(54), ROW(55), ROW(56),
};

/* How many lows are in front of bucket @number, in a chunk of any length. */
static __always_inline u64 lows_before(const struct gf_chunk *chunk, u64 number, bool bmi2)
{
	u64 byte = chunk->at >> 3;
	u64 word = get_unaligned_le64(chunk->stream + byte);
	u64 rank = number + gf_popcount(word & gf_mask(chunk->at & 7), bmi2);

	while (rank >= gf_popcount(word, bmi2)) {
		rank -= gf_popcount(word, bmi2);
		byte += 8;
		word = get_unaligned_le64(chunk->stream + byte);
	}
	return 8 * byte + gf_lowest_bit(gf_select_from(word, rank, bmi2)) - (chunk->at + number);
}

static __always_inline struct gf_bucket bucket_at(const struct gf_chunk *chunk, u64 distance,
						  bool bmi2)
{
	const u64 number = gf_bucket_of(chunk, distance);
	struct gf_bucket bucket;

	if (chunk->count <= GF_SHORT_CHUNK && gf_bucket_find(chunk, number, &bucket, bmi2))
		return bucket;
	bucket.index = lows_before(chunk, number, bmi2);
	bucket.count = lows_before(chunk, number + 1, bmi2) - bucket.index;
	return bucket;
}

static __always_inline bool bucket_any(const struct gf_chunk *chunk, struct gf_bucket bucket,
				       u64 lo, u64 hi, bool bmi2)
{
	/* Close in on the greatest low that is at most hi. */
	while (bucket.count > gf_lanes[chunk->low_bits].count) {
		u64 half = bucket.count >> 1;

		bucket.index += half & -(u64)(gf_low(chunk, bucket.index + half) <= hi);
		bucket.count -= half;
	}
	return gf_lanes_any(chunk, bucket, lo, hi - lo, bmi2);
}

/* How many marks stand in a row from bit @at on, up to a chunk's worth. */
static __always_inline u64 marks_at(const struct gf_chunk *chunk, u64 at)
{
	const u64 count = gf_lowest_bit(~gf_bits_at(chunk->stream, at) | BIT_ULL(GF_WINDOW));

	if (likely(count < GF_WINDOW))
		return count;
	return count + gf_lowest_bit(~gf_bits_at(chunk->stream, at + count) |
				     BIT_ULL(GF_MARKS - GF_WINDOW));
}

/*
 * @lo and @hi are distances that lie in @chunk, which is no link. Past the bucket of @lo, only
 * the next code counts. No branch depends on where that is, since none could be predicted.
 */
static __always_inline bool chunk_any(const struct gf_chunk *chunk, u64 lo, u64 hi, bool bmi2)
{
	const u64 mask = gf_mask(chunk->low_bits);
	struct gf_bucket bucket;
	u64 later, buckets_on, next;

	__builtin_prefetch(gf_lows_guess(chunk, lo));
	bucket = bucket_at(chunk, lo, bmi2);
	later = bucket.index + bucket.count;
	buckets_on = marks_at(chunk, chunk->at + later + gf_bucket_of(chunk, lo) + 1);
	next = (lo & ~mask) + (buckets_on << chunk->low_bits) + gf_low(chunk, later);
	return bucket_any(chunk, bucket, lo & mask, min(hi, lo | mask) & mask, bmi2) |
	       ((later < chunk->count) & (next <= hi));
}

bool gf_chunk_holds(const struct gf_chunk *chunk, u64 distance)
{
	return chunk_any(chunk, distance, distance, false);
}

/* For an interval that lies within @node, but not within one chunk. */
static noinline bool chunks_any(const struct gf_codes *codes, const struct gf_node *node, u64 lo,
				u64 hi)
{
	const struct gf_chunk left = gf_chunk_get(node, gf_chunk_of(node, lo));
	const struct gf_chunk right = gf_chunk_get(node, gf_chunk_of(node, hi));
	const u64 within = gf_mask(node->low_bits + GF_BUCKET_BITS);
	u64 child;

	/* Any code in the chunks between the two ends will do. */
	if (right.rank > left.rank + left.count)
		return true;

	child = gf_chunk_child(&left);
	if (child && lo <= gf_node_get(codes->bytes + child).last)
		return true;
	if (!child && chunk_any(&left, (lo - node->first) & within, within, false))
		return true;

	child = gf_chunk_child(&right);
	if (child)
		return hi >= gf_node_get(codes->bytes + child).first;
	return chunk_any(&right, 0, (hi - node->first) & within, false);
}

static __always_inline bool any(const struct gf_codes *codes, u64 lo, u64 hi, bool bmi2)
{
	const struct gf_node *node = &codes->root;
	struct gf_node below;

	/* A node's first and last are codes themselves. */
	while (lo > node->first && hi < node->last) {
		struct gf_chunk chunk;
		u64 child;

		if (gf_chunk_of(node, lo) != gf_chunk_of(node, hi))
			return chunks_any(codes, node, lo, hi);
		chunk = gf_chunk_get(node, gf_chunk_of(node, lo));
		child = gf_chunk_child(&chunk);
		if (!child)
			return chunk_any(&chunk, lo - node->first, hi - node->first, bmi2);
		below = gf_node_get(codes->bytes + child);
		node = &below;
	}
	return hi >= node->first && lo <= node->last;
}

static GF_TARGET_BMI2 bool any_bmi2(const struct gf_codes *codes, u64 lo, u64 hi)
{
	return any(codes, lo, hi, true);
}

static noinline bool any_portable(const struct gf_codes *codes, u64 lo, u64 hi)
{
	return any(codes, lo, hi, false);
}

bool gf_codes_any(const struct gf_codes *codes, u64 lo, u64 hi, bool bmi2)
{
	if (GF_BMI2 && bmi2)
		return any_bmi2(codes, lo, hi);
	return any_portable(codes, lo, hi);
}

bool gf_codes_full(const struct gf_codes *codes, u64 lo, u64 hi)
{
	const struct gf_node *node = &codes->root;
	struct gf_node below;

	while (lo >= node->first && hi <= node->last) {
		const u64 first = gf_chunk_of(node, lo), last = gf_chunk_of(node, hi);
		const struct gf_chunk left = gf_chunk_get(node, first);
		const u64 child = gf_chunk_child(&left);

		if (!child) {
			const struct gf_chunk right = gf_chunk_get(node, last);
			const u64 count = right.rank + right.count - left.rank;

			return count >> (node->low_bits + GF_BUCKET_BITS) > last - first;
		}
		below = gf_node_get(codes->bytes + child);
		node = &below;
	}
	return false;
}
