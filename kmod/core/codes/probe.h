/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Searching a code set. gf_codes_any() answers for any interval. The inline steps
 * below answer the usual one, which lies in one short bucket, without a branch that
 * depends on the data, so that the CPU can overlap the cache misses of several probes.
 */
#ifndef GF_CODES_PROBE_H
#define GF_CODES_PROBE_H

#include "codes.h"

/*
 * A probe compares up to @count lows at once, and relies on order only in buckets with
 * more. It spreads the lows over a word, each in a lane of L + 1 bits. Adding 2^L - x to
 * a lane then carries into its highest bit exactly if the low is at least x.
 */
struct gf_lanes {
	u64 ones; /* the lowest bit of each lane */
	u64 carries; /* the highest */
	u64 fields; /* all but the highest */
	u64 count;
};

#define GF_MAX_LANES 4

/* By L. */
extern const struct gf_lanes gf_lanes[GF_MAX_LOW_BITS + 1];

struct gf_bucket {
	u64 index; /* of its first low */
	u64 count;
};

/**
 * gf_codes_any() - search a code set
 * @codes: the set
 * @lo: the least code of an interval
 * @hi: the greatest
 * @bmi2: the CPU has fast BMI2
 *
 * Return: whether a code lies in the interval.
 */
bool gf_codes_any(const struct gf_codes *codes, u64 lo, u64 hi, bool bmi2);

/* Whether every chunk that [lo, hi] meets is full, which the directory alone can tell. */
bool gf_codes_full(const struct gf_codes *codes, u64 lo, u64 hi);

/* Whether @chunk, which is no link, has the code at @distance from its node's first. */
bool gf_chunk_holds(const struct gf_chunk *chunk, u64 distance);

static __always_inline u64 gf_bucket_of(const struct gf_chunk *chunk, u64 distance)
{
	return (distance >> chunk->low_bits) & (GF_BUCKETS - 1);
}

static __always_inline void gf_node_prefetch(const struct gf_node *node, u64 code)
{
	__builtin_prefetch(node->fine + sizeof(__le16) * gf_chunk_of(node, code));
}

/*
 * Fetches the lines around where an even spread between two coarse ranks would put the
 * chunk, so that a lone probe waits for them and for the fine rank at the same time.
 * After the last coarse rank, the guess is wrong but harmless.
 */
static __always_inline void gf_node_prefetch_guess(const struct gf_node *node, u64 code)
{
	const u64 number = gf_chunk_of(node, code);
	const u8 *coarse = node->coarse + sizeof(__le32) * (number >> GF_COARSE_BITS);
	const u64 before = get_unaligned_le32(coarse);
	const u16 between = get_unaligned_le32(coarse + sizeof(__le32)) - before;
	const u64 rank = before + (between * (number & gf_mask(GF_COARSE_BITS)) >> GF_COARSE_BITS);
	const u8 *guess = node->stream + (gf_chunk_at(node, number, rank) >> 3);

	__builtin_prefetch(guess + 32);
	__builtin_prefetch(guess + 96);
	__builtin_prefetch(guess - 32);
	__builtin_prefetch(guess + 160);
	__builtin_prefetch(guess - 96);
	__builtin_prefetch(guess + 224);
}

/* Fetches the high bits, and the lows around where an even spread would put them. */
static __always_inline void gf_chunk_prefetch(const struct gf_chunk *chunk, u64 distance)
{
	const u64 guess = gf_bucket_of(chunk, distance) * chunk->count >> GF_BUCKET_BITS;
	const u8 *highs = chunk->stream + (chunk->at >> 3);
	const u8 *lows = chunk->stream + (gf_low_at(chunk, guess) >> 3);

	__builtin_prefetch(highs);
	__builtin_prefetch(lows + 16);
	__builtin_prefetch(lows - 8);
	__builtin_prefetch(highs + 23);
}

/* Where in the stream the 1 before @bucket is. The chunk @is_short, or may not be. */
static __always_inline u64 gf_bucket_mark(const struct gf_chunk *chunk, u64 bucket, bool is_short,
					  bool bmi2)
{
	u64 byte = chunk->at >> 3;
	u64 word = get_unaligned_le64(chunk->stream + byte);
	s64 rank = bucket + gf_popcount(word & gf_mask(chunk->at & 7), bmi2);
	s64 ones = gf_popcount(word, bmi2);

	if (is_short) {
		s64 more = gf_popcount(get_unaligned_le64(chunk->stream + byte + 8), bmi2);
		u64 second = rank - ones, third = second - more;

		/* A rank that went below zero is huge, so the least is the one that applies. */
		byte += 16 + 8 * (((s64)second >> 63) + ((s64)third >> 63));
		rank = min(min((u64)rank, second), third);
	} else {
		while (rank >= ones) {
			rank -= ones;
			byte += 8;
			ones = gf_popcount(get_unaligned_le64(chunk->stream + byte), bmi2);
		}
	}
	return 8 * byte + gf_select(get_unaligned_le64(chunk->stream + byte), rank, bmi2);
}

/* A count of GF_WINDOW stands for that many or more. */
static __always_inline struct gf_bucket gf_bucket_get(const struct gf_chunk *chunk, u64 number,
						      bool is_short, bool bmi2)
{
	u64 mark = gf_bucket_mark(chunk, number, is_short, bmi2);

	return (struct gf_bucket){
		.index = mark - (chunk->at + number),
		.count = gf_lowest_bit(gf_bits_at(chunk->stream, mark + 1) | BIT_ULL(GF_WINDOW)),
	};
}

/* Whether one of a lane's worth of lows, or fewer, lies in [lo, lo + extra]. */
static __always_inline bool gf_lanes_any(const struct gf_chunk *chunk, struct gf_bucket bucket,
					 u64 lo, u64 extra, bool bmi2)
{
	const struct gf_lanes *lanes = &gf_lanes[chunk->low_bits];
	/* Added to a lane, the first carries from lo on, and the second from past the end on. */
	const u64 from = lanes->carries - lo * lanes->ones;
	const u64 past = from - (extra + 1) * lanes->ones;
	u64 lows = gf_bits_at(chunk->stream, gf_low_at(chunk, bucket.index));

	lows = gf_spread(lows, lanes->fields, chunk->low_bits, bmi2);
	return ((lows + from) ^ (lows + past)) & lanes->carries &
	       gf_mask(bucket.count * (chunk->low_bits + 1));
}

/* Whether gf_chunk_try() can take @extra codes after the one at @distance from the first. */
static __always_inline bool gf_chunk_is_usual(const struct gf_chunk *chunk, u64 distance, u64 extra)
{
	/* With one code, it might be a link. */
	return chunk->count - 2 <= GF_SHORT_CHUNK - 2 &&
	       !((distance ^ (distance + extra)) >> chunk->low_bits);
}

/* Sets *@found, unless the bucket is too long. */
static __always_inline bool gf_chunk_try(const struct gf_chunk *chunk, u64 distance, u64 extra,
					 bool *found, bool bmi2)
{
	struct gf_bucket bucket = gf_bucket_get(chunk, gf_bucket_of(chunk, distance), true, bmi2);

	if (unlikely(bucket.count > gf_lanes[chunk->low_bits].count))
		return false;
	*found = gf_lanes_any(chunk, bucket, distance & gf_mask(chunk->low_bits), extra, bmi2);
	return true;
}

#endif
