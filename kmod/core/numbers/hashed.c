// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "hashed.h"
#include "core/basics/bits.h"

/* Hashed codes are split into parts of about 2^PART_BITS, which sort in the cache. */
#define PART_BITS 15
#define MAX_SPLIT_BITS 11

/*
 * A pass counts each part's codes in @next or stores each where @next says. Below a stored code
 * are @tag_bits of another hash of its key, so that different keys almost never look alike.
 */
struct pass {
	const struct gf_shape *shape;
	struct gf_keys keys;
	struct gf_hash hash;
	unsigned int shift;
	unsigned int tag_bits;
	u32 *next;
	u64 *codes;
};

static __always_inline u64 tagged(u64 code, struct grafite_key key, unsigned int tag_bits)
{
	const u64 other = (key.key + key.group * 0xbf58476d1ce4e5b9ULL) * 0x9e3779b97f4a7c15ULL;

	return code << tag_bits | other >> 1 >> (63 - tag_bits);
}

/* @direct keys have no group and are their own units. */
static __always_inline int hash_pass_as(const struct pass *pass, bool place, bool direct)
{
	const struct gf_keys keys = { pass->keys.words, pass->keys.count,
				      !direct && pass->keys.grouped };

#pragma GCC unroll 2
	for (size_t i = 0; i < keys.count; i++) {
		const struct grafite_key key = gf_keys_at(&keys, i);
		const u64 unit = direct ? key.key : gf_unit(pass->shape, key.key);
		const u64 code = gf_hash(&pass->hash, key.group, unit);
		size_t index = pass->next[code >> pass->shift]++;

		if (place) {
			pass->codes[index] = tagged(code, key, pass->tag_bits);
			__builtin_prefetch(pass->codes + index + GF_SPARE_CODES, 1);
		}
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

static __always_inline int hash_pass(const struct pass *pass, bool place)
{
	if (!pass->keys.grouped && pass->shape->spacing == pass->shape->resolution)
		return hash_pass_as(pass, place, true);
	return hash_pass_as(pass, place, false);
}

/* Hashing twice costs less than a second array of codes would. */
static __always_inline int hash_into_parts(struct pass pass, u32 nr_parts)
{
	int err;

	memset(pass.next, 0, nr_parts * sizeof(*pass.next));
	err = hash_pass(&pass, false);
	if (err)
		return err;
	gf_sort_counts_to_places(pass.next, nr_parts);
	return hash_pass(&pass, true);
}

static GF_TARGET_BMI2 int hash_into_parts_bmi2(const struct pass *pass, u32 nr_parts)
{
	return hash_into_parts(*pass, nr_parts);
}

static int list_tagged(const struct gf_hash *hash, const struct gf_shape *shape,
		       const struct gf_keys *keys, unsigned int tag_bits, u64 *codes, u32 *nr_codes)
{
	int split = min(max(fls64(shape->nr_units) - PART_BITS, 0), MAX_SPLIT_BITS);
	struct pass pass = { .shape = shape, .keys = *keys, .hash = *hash, .codes = codes };
	u32 nr_parts;
	int err;

	pass.tag_bits = tag_bits;
	pass.shift = fls64((hash->universe - 1) >> split);
	nr_parts = ((hash->universe - 1) >> pass.shift) + 1;
	pass.next = gf_alloc(nr_parts * sizeof(*pass.next));
	if (!pass.next)
		return -ENOMEM;

	if (gf_cpu_has_fast_bmi2())
		err = hash_into_parts_bmi2(&pass, nr_parts);
	else
		err = hash_into_parts(pass, nr_parts);
	if (!err)
		err = gf_sort_parts(codes, pass.next, nr_parts, pass.shift + tag_bits, nr_codes);
	gf_free(pass.next);
	return err;
}

int gf_list_hashed(const struct gf_hash *hash, const struct gf_shape *shape,
		   const struct gf_keys *keys, u64 *codes, u32 *nr_codes)
{
	return list_tagged(hash, shape, keys, 0, codes, nr_codes);
}

int gf_list_hashed_if_distinct(const struct gf_hash *hash, const struct gf_shape *shape,
			       const struct gf_keys *keys, u64 *codes, u32 *nr_codes)
{
	const unsigned int tag_bits = 64 - fls64(hash->universe);
	u64 last = U64_MAX;
	size_t kept = 0;
	u32 count;
	int err;

	err = list_tagged(hash, shape, keys, tag_bits, codes, &count);
	if (err)
		return err;
	/* A key that repeats has the same tagged code each time, and the sort keeps only one. */
	if (count != keys->count)
		return -EAGAIN;

	for (size_t i = 0; i < count; i++) {
		const u64 code = codes[i] >> tag_bits;

		codes[kept] = code;
		kept += code != last;
		last = code;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	*nr_codes = kept;
	return 0;
}
