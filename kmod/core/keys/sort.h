/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Radix sorts for keys and codes. They may sleep, and fail with -ENOMEM or -EINTR. */
#ifndef GF_SORT_H
#define GF_SORT_H

#include "bytes.h"

/* An array of struct grafite_key if @grouped, and otherwise of u64 keys of group 0. */
struct gf_keys {
	const u64 *words;
	u32 count;
	bool grouped;
};

static __always_inline struct grafite_key gf_keys_at(const struct gf_keys *keys, size_t index)
{
	if (keys->grouped)
		return (struct grafite_key){ keys->words[2 * index], keys->words[2 * index + 1] };
	return (struct grafite_key){ 0, keys->words[index] };
}

/* A stretch of an array of codes. It starts at the limit of the one before. */
struct gf_sort_part {
	u64 end; /* of its codes, or where they would end if it had room for all */
	u32 limit; /* of its room */
};

/**
 * gf_sort_keys() - make a sorted copy of some keys
 * @keys: the keys
 * @sorted: gets the copy, for the caller to free
 *
 * Return: 0 or a negative errno.
 */
int gf_sort_keys(const struct gf_keys *keys, u64 **sorted);

/* The same for byte keys, of which there is at least one. Their bytes are not copied. */
int gf_sort_bytes(const struct grafite_bytes *keys, u32 count, struct grafite_bytes **sorted);

/**
 * gf_sort_parts() - finish sorting codes that are split by their leading bits
 * @codes: the codes
 * @parts: where they are, in order
 * @nr_parts: how many
 * @bits: the codes of a part differ only in this many low bits
 * @count: gets how many distinct codes there are, sorted, at the start of @codes
 *
 * Return: 0 or a negative errno.
 */
int gf_sort_parts(u64 *codes, const struct gf_sort_part *parts, u32 nr_parts, unsigned int bits,
		  u32 *count);

#endif
