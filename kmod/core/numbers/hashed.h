/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* From keys to sorted, hashed codes. */
#ifndef GF_HASHED_H
#define GF_HASHED_H

#include "core/keys/hash.h"
#include "core/keys/shape.h"
#include "core/keys/sort.h"

#define GF_SLACK_SHARE 32

/* The codes that there must be room for, to hash @count keys. */
static inline u64 gf_hashed_room(u32 count)
{
	return count + count / GF_SLACK_SHARE + 512;
}

/**
 * gf_list_hashed() - hash the units of some keys, and sort the codes
 * @hash: the hash
 * @shape: tells the units
 * @keys: in any order, repeats allowed; at least one
 * @codes: see gf_hashed_room()
 * @nr_codes: gets how many distinct codes there are
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -EINTR.
 */
int gf_list_hashed(const struct gf_hash *hash, const struct gf_shape *shape,
		   const struct gf_keys *keys, u64 *codes, u32 *nr_codes);

/**
 * gf_list_hashed_if_distinct() - the same for keys that are only thought not to repeat
 * @hash: the hash, which depends on that
 * @shape: tells the units, at a resolution of 1
 * @keys: in any order; at least one
 * @codes: as above
 * @nr_codes: as above
 *
 * This saves sorting the keys, just to count them.
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM, -EINTR, or -EAGAIN if some key may repeat.
 */
int gf_list_hashed_if_distinct(const struct gf_hash *hash, const struct gf_shape *shape,
			       const struct gf_keys *keys, u64 *codes, u32 *nr_codes);

#endif
