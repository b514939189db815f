/* SPDX-License-Identifier: MIT */
/* Keys and ranges, and how numbers, times and text become keys. */
#ifndef GRAFITE_KEYS_H
#define GRAFITE_KEYS_H

#include <linux/dm-grafite.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library also exports each inline function, for other languages to bind to. */
#ifndef GRAFITE_INLINE
#define GRAFITE_INLINE static inline
#endif

/* The range [lo, hi] within one group; group 0 for keys that have none. */
GRAFITE_INLINE struct grafite_range grafite_range_of(uint64_t group, uint64_t lo, uint64_t hi)
{
	struct grafite_range range = { { group, lo }, { group, hi } };

	return range;
}

/* A signed integer, or a time in nanoseconds since 1970, as a key of the same order. */
GRAFITE_INLINE uint64_t grafite_encode_i64(int64_t value)
{
	return (uint64_t)value ^ (UINT64_C(1) << 63);
}

GRAFITE_INLINE int64_t grafite_decode_i64(uint64_t key)
{
	return (int64_t)(key ^ (UINT64_C(1) << 63));
}

/* Below, equal to or above zero as a is below, equal to or above b. Suits qsort(). */
int grafite_compare_keys(const struct grafite_key *a, const struct grafite_key *b);

/*
 * An ISO 8601 time as a key; UTC unless it has an offset. -EINVAL if the text is
 * no such time, -ERANGE if 64 bits of nanoseconds cannot hold it.
 */
int grafite_encode_time(const char *text, size_t length, uint64_t *key);

/*
 * The first 16 bytes of a string as a key. Encode bounds the same way: cutting
 * keeps the order, so a range can only gain keys by it.
 */
struct grafite_key grafite_encode_string(const void *bytes, size_t length);

/*
 * The group that stands for a name. The function is the same in every release. Names
 * lose their order: keep a range within one, and take bounds from encoded keys.
 */
uint64_t grafite_encode_name(const void *bytes, size_t length);

/* Byte keys. These structs point to the caller's bytes, and copy nothing. */

GRAFITE_INLINE struct grafite_bytes grafite_bytes_of(const void *data, size_t length)
{
	struct grafite_bytes bytes = { (uintptr_t)data, length };

	return bytes;
}

GRAFITE_INLINE const void *grafite_bytes_data(struct grafite_bytes bytes)
{
	return (const void *)(uintptr_t)bytes.data; /* NOLINT(performance-no-int-to-ptr) */
}

/* With a key as both bounds, this is a lookup or, with GRAFITE_UPPER_PREFIX, a prefix scan. */
GRAFITE_INLINE struct grafite_byte_range grafite_byte_range_of(struct grafite_bytes lo,
							       struct grafite_bytes hi,
							       enum grafite_upper upper)
{
	struct grafite_byte_range range = { lo, hi, (uint32_t)upper, 0 };

	return range;
}

/* As grafite_compare_keys(). */
int grafite_compare_bytes(const struct grafite_bytes *a, const struct grafite_bytes *b);

/* Below zero if the key is below the range, zero if it is within, above zero if it is past it. */
int grafite_compare_to_range(const struct grafite_bytes *key,
			     const struct grafite_byte_range *range);

#ifdef __cplusplus
}
#endif

#endif
