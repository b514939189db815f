/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Byte keys and their ranges. The structs point to bytes that someone else owns. */
#ifndef GF_BYTES_H
#define GF_BYTES_H

#include "key.h"

static __always_inline struct grafite_bytes gf_bytes_of(const void *data, size_t length)
{
	return (struct grafite_bytes){ (unsigned long)data, length };
}

static __always_inline const u8 *gf_bytes_data(struct grafite_bytes bytes)
{
	return (const u8 *)(unsigned long)bytes.data; /* NOLINT(performance-no-int-to-ptr) */
}

/* Unlike memcpy(), this allows a key of no bytes to have no address. */
static inline void gf_bytes_put(struct grafite_bytes key, u8 *out)
{
	if (key.length)
		memcpy(out, gf_bytes_data(key), key.length);
}

/* For a loop that is at key @i of @count. Sorted keys often lie all over memory. */
static __always_inline void gf_bytes_prefetch(const struct grafite_bytes *keys, size_t i,
					      size_t count)
{
	if (i + 16 < count)
		__builtin_prefetch(gf_bytes_data(keys[i + 16]));
}

/* How many leading bytes @a and @b share. */
static __always_inline size_t gf_bytes_shared(struct grafite_bytes a, struct grafite_bytes b)
{
	const size_t most = min(a.length, b.length);
	size_t at = 0;

	if (most < sizeof(u64)) {
		while (at < most && gf_bytes_data(a)[at] == gf_bytes_data(b)[at])
			at++;
		return at;
	}
	/* The last word overlaps the one before. */
	for (const size_t last = most - sizeof(u64);; at = min(at + sizeof(u64), last)) {
		const u64 differ = get_unaligned_le64(gf_bytes_data(a) + at) ^
				   get_unaligned_le64(gf_bytes_data(b) + at);

		if (differ)
			return at + __ffs64(differ) / 8;
		if (at == last)
			return most;
	}
}

/* gf_bytes_compare() for keys that are known to share exactly @shared bytes. */
static __always_inline int gf_bytes_order(struct grafite_bytes a, struct grafite_bytes b,
					  size_t shared)
{
	if (shared < a.length && shared < b.length)
		return gf_bytes_data(a)[shared] - gf_bytes_data(b)[shared];
	return (a.length > b.length) - (a.length < b.length);
}

/* The @width bytes from @at on, at most 8, as a big-endian number. Zeros follow the key. */
static __always_inline u64 gf_bytes_number(struct grafite_bytes key, size_t at, unsigned int width)
{
	u64 number = 0;

	if (!width || at >= key.length)
		return 0;
	if (key.length >= sizeof(u64)) {
		const size_t from = min_t(size_t, at, key.length - sizeof(u64));

		number = get_unaligned_be64(gf_bytes_data(key) + from) << 8 * (at - from);
	} else {
		for (size_t i = at; i < key.length; i++)
			number |= (u64)gf_bytes_data(key)[i] << 8 * (sizeof(u64) - 1 - (i - at));
	}
	return number >> 8 * (sizeof(u64) - width);
}

/**
 * gf_bytes_compare() - order two keys by memcmp(), and then by length
 * @a: one
 * @b: the other
 *
 * Return: below, equal to or above zero as @a is below, equal to or above @b.
 */
int gf_bytes_compare(struct grafite_bytes a, struct grafite_bytes b);

/**
 * gf_bytes_head() - a key's first 16 bytes, padded with zeros
 * @key: the key
 *
 * Return: its head. Of two keys with different heads, the lesser has the lesser head.
 */
struct grafite_key gf_bytes_head(struct grafite_bytes key);

/**
 * gf_byte_range_check() - check a range that came from outside
 * @range: the range. Its bytes are read only if their lengths are allowed.
 *
 * Return: 0, -E2BIG if a bound is too long, or -EINVAL.
 */
int gf_byte_range_check(const struct grafite_byte_range *range);

/**
 * gf_byte_range_ends_before() - whether a key lies past a range's upper bound
 * @range: the range
 * @key: the key
 *
 * Return: true if it does.
 */
bool gf_byte_range_ends_before(const struct grafite_byte_range *range, struct grafite_bytes key);

/* Whether a checked range can hold no key at all. */
static inline bool gf_byte_range_is_empty(const struct grafite_byte_range *range)
{
	return range->upper == GRAFITE_UPPER_EXCLUDED && !gf_bytes_compare(range->lo, range->hi);
}

/**
 * gf_byte_range_heads() - the heads that the keys of a range can have
 * @range: a checked range
 *
 * Return: a range that has them all, and whose lo is not above its hi.
 */
struct grafite_range gf_byte_range_heads(const struct grafite_byte_range *range);

#endif
