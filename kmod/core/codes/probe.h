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
 * A probe compares up to @count lows at once, and halves a bucket that has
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

/* Where the lows of the bucket at @distance would be, if each bucket had one code. */
static __always_inline const u8 *gf_lows_guess(const struct gf_chunk *chunk, u64 distance)
{
	const u64 before = gf_bucket_of(chunk, distance) * chunk->low_bits;

	return chunk->stream + (chunk->at >> 3) + 2 * GF_BUCKETS / 8 + (before >> 3);
}

/* Fetches the high bits, and the lows around that guess. */
static __always_inline void gf_chunk_prefetch(const struct gf_chunk *chunk, u64 distance)
{
	const u8 *highs = chunk->stream + (chunk->at >> 3);
	const u8 *lows = gf_lows_guess(chunk, distance);

	__builtin_prefetch(highs);
	__builtin_prefetch(highs + 21);
	__builtin_prefetch(lows - 8);
	__builtin_prefetch(lows + 16);
}

/*
 * Finds a bucket of a short chunk, and has no branch on the way. It takes three words that start
 * 7 bytes apart, so that the one with the bucket's first mark nearly always has its last too.
 * Gives false if not.
 */
static __always_inline bool gf_bucket_find(const struct gf_chunk *chunk, u64 number,
					   struct gf_bucket *bucket, bool bmi2)
{
	const u8 *bytes = chunk->stream + (chunk->at >> 3);
	const u64 skipped = chunk->at & 7, word = get_unaligned_le64(bytes);
	/* The first mark's rank in each word. One that went below zero is huge. */
	const u64 first = number + gf_popcount(word & gf_mask(skipped), bmi2);
	const u64 second = first - gf_popcount(word << 8, bmi2);
	const u64 third = second - gf_popcount(get_unaligned_le64(bytes + 7) << 8, bmi2);
	const u64 byte = 7 * (2 + ((s64)second >> 63) + ((s64)third >> 63));
	const u64 marks = gf_select_from(get_unaligned_le64(bytes + byte),
					 min(min(first, second), third), bmi2);
	const u64 later = marks & (marks - 1);

	if (unlikely(!later))
		return false;
	bucket->index = 8 * byte + gf_lowest_bit(marks) - skipped - number;
	bucket->count = gf_lowest_bit(later) - gf_lowest_bit(marks) - 1;
	return true;
}

/* Whether one of a lane's worth of lows, or fewer, lies in [lo, lo + extra]. */
static __always_inline bool gf_lanes_any(const struct gf_chunk *chunk, struct gf_bucket bucket,
					 u64 lo, u64 extra, bool bmi2)
{
	const struct gf_lanes *lanes = &gf_lanes[chunk->low_bits];
	const u64 lows = gf_bits_at(chunk->stream, gf_low_at(chunk, bucket.index));
	/* The first carries in the lanes from lo on, and the second in those past the end. */
	const u64 from = gf_spread(lows, lanes->fields, chunk->low_bits, bmi2) +
			 (lanes->carries - lo * lanes->ones);
	const u64 past = from - (extra + 1) * lanes->ones;

	return (from ^ past) & lanes->carries & gf_mask(bucket.count * (chunk->low_bits + 1));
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
	struct gf_bucket bucket;

	if (!gf_bucket_find(chunk, gf_bucket_of(chunk, distance), &bucket, bmi2) ||
	    unlikely(bucket.count > gf_lanes[chunk->low_bits].count))
		return false;
	*found = gf_lanes_any(chunk, bucket, distance & gf_mask(chunk->low_bits), extra, bmi2);
	return true;
}

#endif
