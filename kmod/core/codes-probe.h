/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The steps of a search in a code set. Each starts the loads that the next needs,
 * so a batch can interleave them. On evenly spread codes no branch depends on the
 * data, which lets the CPU overlap single probes too.
 */
#ifndef GF_CODES_PROBE_H
#define GF_CODES_PROBE_H

#include "codes.h"

/* The high bits of a chunk with up to this many codes lie within three words. */
#define GF_SHORT_CHUNK (3 * 64 - 7 - GF_BUCKETS)

enum gf_found { GF_FOUND_NONE, GF_FOUND_SOME, GF_FOUND_CHUNK };

/* An interval of codes. Once its chunk is found, they count from the node's first. */
struct gf_interval {
	u64 lo;
	u64 hi;
	struct gf_chunk chunk;
};

struct gf_bucket {
	u32 index; /* of its first low */
	u32 count;
};

bool gf_codes_across(const struct gf_codes *codes, u32 number, u64 lo, u64 hi);

static __always_inline void gf_codes_prefetch(const struct gf_codes *codes, u64 code)
{
	const struct gf_node *root = &codes->root;

	if (likely(code - root->first <= root->last - root->first))
		__builtin_prefetch(root->fine + sizeof(__le16) * gf_chunk_of(root, code));
}

static __always_inline u32 gf_bucket_of(const struct gf_chunk *chunk, u64 code)
{
	return (code >> chunk->low_bits) & (GF_BUCKETS - 1);
}

/* Fetches the high bits, and the lows from where an even spread would put them. */
static __always_inline void gf_chunk_prefetch(const struct gf_chunk *chunk, u64 code)
{
	u32 guess = gf_bucket_of(chunk, code) * chunk->count >> GF_BUCKET_BITS;
	const u8 *highs = chunk->stream + (chunk->at >> 3);

	__builtin_prefetch(highs);
	__builtin_prefetch(highs + 16);
	__builtin_prefetch(chunk->stream + (gf_low_at(chunk, guess) >> 3) + 4);
}

/* Returns GF_FOUND_CHUNK with any chunk, even a link, that holds the whole interval. */
static __always_inline enum gf_found gf_node_locate(const struct gf_codes *codes,
						    const struct gf_node *node, u32 number,
						    struct gf_interval *in)
{
	u64 chunk = gf_chunk_of(node, in->lo);

	if (unlikely(in->lo <= node->first || in->hi >= node->last))
		return in->hi >= node->first && in->lo <= node->last ? GF_FOUND_SOME :
								       GF_FOUND_NONE;
	if (unlikely(chunk != gf_chunk_of(node, in->hi)))
		return gf_codes_across(codes, number, in->lo, in->hi) ? GF_FOUND_SOME :
									GF_FOUND_NONE;
	in->chunk = gf_chunk_get(node, chunk);
	return likely(in->chunk.count) ? GF_FOUND_CHUNK : GF_FOUND_NONE;
}

/* Answers from the directory, or finds the one chunk to search. */
static __always_inline enum gf_found gf_codes_locate(const struct gf_codes *codes,
						     struct gf_interval *in)
{
	enum gf_found found = gf_node_locate(codes, &codes->root, 0, in);
	u64 first = codes->root.first;

	while (likely(found == GF_FOUND_CHUNK)) {
		u32 child = gf_chunk_child(&in->chunk);
		struct gf_node node;

		if (likely(!child)) {
			in->lo -= first;
			in->hi -= first;
			gf_chunk_prefetch(&in->chunk, in->lo);
			break;
		}
		node = gf_node_get(codes->disk, child);
		first = node.first;
		found = gf_node_locate(codes, &node, child, in);
	}
	return found;
}

/* How many of the chunk's codes come before @bucket. */
static __always_inline u32 gf_bucket_index(const struct gf_chunk *chunk, u32 bucket, bool bmi2)
{
	const u8 *words = chunk->stream + (chunk->at >> 3);
	u64 word = get_unaligned_le64(words);
	u32 before = chunk->at & 7;
	u32 rank = bucket + gf_popcount(word & gf_mask(before), bmi2);
	u32 ones = gf_popcount(word, bmi2);
	size_t skip = 0;

	if (likely(chunk->count <= GF_SHORT_CHUNK)) {
		u32 more = gf_popcount(get_unaligned_le64(words + 8), bmi2);
		u32 past_one = -(u32)(rank >= ones);
		u32 past_two = -(u32)(rank >= ones + more);

		skip = -(past_one + past_two);
		rank -= (ones & past_one) + (more & past_two);
	} else {
		while (rank >= ones) {
			rank -= ones;
			ones = gf_popcount(get_unaligned_le64(words + 8 * ++skip), bmi2);
		}
	}
	word = get_unaligned_le64(words + 8 * skip);
	return 64 * (u32)skip + gf_select(word, rank, bmi2) - before - bucket;
}

static __always_inline struct gf_bucket gf_bucket_get(const struct gf_chunk *chunk, u32 number,
						      bool bmi2)
{
	u32 index = gf_bucket_index(chunk, number, bmi2);
	u64 after = gf_bits_at(chunk->stream, chunk->at + (number + index + 1));
	u32 zeros = __ffs64(after | BIT_ULL(GF_WINDOW));

	if (unlikely(zeros == GF_WINDOW))
		zeros = number == GF_BUCKETS - 1 ? chunk->count :
						   gf_bucket_index(chunk, number + 1, bmi2) - index;
	/* No 1 ends the last bucket. */
	return (struct gf_bucket){ index, min(zeros, chunk->count - index) };
}

/* Sets the top bit of each lane where a >= b. @tops has all the top bits. */
static __always_inline u64 gf_lanes_ge(u64 a, u64 b, u64 tops)
{
	return (a & ~b) | (~(a ^ b) & ((a | tops) - (b & ~tops)));
}

/* Whether a low of @bucket lies in [lo, hi]. */
static __always_inline bool gf_bucket_any(const struct gf_chunk *chunk, struct gf_bucket bucket,
					  u64 lo, u64 hi)
{
	const struct gf_lanes *lanes = &gf_lanes[chunk->low_bits];
	u64 lows, tops;

	if (unlikely(!chunk->low_bits))
		return bucket.count;

	/* Close in on the greatest low that is at most hi. */
	while (unlikely(bucket.count > lanes->count)) {
		u32 half = bucket.count >> 1;

		bucket.index += half & -(u32)(gf_low(chunk, bucket.index + half) <= hi);
		bucket.count -= half;
	}

	lows = gf_bits_at(chunk->stream, gf_low_at(chunk, bucket.index));
	tops = lanes->ones << (chunk->low_bits - 1);
	return gf_lanes_ge(lows, lo * lanes->ones, tops) &
	       gf_lanes_ge(hi * lanes->ones, lows, tops) & tops &
	       gf_mask(bucket.count * chunk->low_bits);
}

/* Whether a code of @chunk, which is no link, lies in [lo, hi]. Ignores their chunk bits. */
static __always_inline bool gf_chunk_any(const struct gf_chunk *chunk, u64 lo, u64 hi, bool bmi2)
{
	struct gf_bucket first = gf_bucket_get(chunk, gf_bucket_of(chunk, lo), bmi2);
	u64 mask = gf_mask(chunk->low_bits);
	struct gf_bucket last;

	if (likely((lo ^ hi) <= mask))
		return gf_bucket_any(chunk, first, lo & mask, hi & mask);

	last = gf_bucket_get(chunk, gf_bucket_of(chunk, hi), bmi2);
	return last.index > first.index + first.count ||
	       gf_bucket_any(chunk, first, lo & mask, mask) ||
	       gf_bucket_any(chunk, last, 0, hi & mask);
}

#endif
