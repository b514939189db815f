// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "hashed.h"
#include "core/basics/bits.h"

/* Hashed codes are split into parts of about 2^PART_BITS, which sort in the cache. */
#define PART_BITS 15
#define MAX_SPLIT_BITS 11
#define CODES_PER_LINE 8

/*
 * A pass adds each code to its part, or only counts it if the part is full. Below a stored code
 * are @tag_bits of another hash of its key, so that different keys almost never look alike.
 */
struct pass {
	const struct gf_shape *shape;
	struct gf_keys keys;
	struct gf_hash hash;
	unsigned int shift;
	unsigned int tag_bits;
	struct gf_sort_part *parts;
	u64 *codes;
};

static __always_inline u64 tagged(u64 code, struct grafite_key key, unsigned int tag_bits)
{
	const u64 other = (key.key + key.group * 0xbf58476d1ce4e5b9ULL) * 0x9e3779b97f4a7c15ULL;

	return tag_bits ? code << tag_bits | other >> (64 - tag_bits) : code;
}

/* @direct keys have no group and are their own units. */
static __always_inline int hash_pass_as(struct pass pass, bool direct, unsigned int tag_bits)
{
	const struct gf_keys keys = { pass.keys.words, pass.keys.count,
				      !direct && pass.keys.grouped };

	for (size_t i = 0; i < keys.count; i++) {
		const struct grafite_key key = gf_keys_at(&keys, i);
		const u64 unit = direct ? key.key : gf_unit(pass.shape, key.key);
		const u64 code = gf_hash(&pass.hash, key.group, unit);
		struct gf_sort_part *part = &pass.parts[code >> pass.shift];
		const size_t index = part->end++;

		if (likely(index < part->limit)) {
			pass.codes[index] = tagged(code, key, tag_bits);
			__builtin_prefetch(pass.codes + index + CODES_PER_LINE, 1);
		}
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

static __always_inline int hash_pass(const struct pass *pass)
{
	if (pass->keys.grouped || pass->shape->spacing != pass->shape->resolution)
		return hash_pass_as(*pass, false, pass->tag_bits);
	if (pass->tag_bits)
		return hash_pass_as(*pass, true, pass->tag_bits);
	return hash_pass_as(*pass, true, 0);
}

static noinline GF_TARGET_BMI2 int hash_pass_bmi2(const struct pass *pass)
{
	return hash_pass(pass);
}

static noinline int hash_pass_portable(const struct pass *pass)
{
	return hash_pass(pass);
}

static int run_pass(const struct pass *pass)
{
	return gf_cpu_has_fast_bmi2() ? hash_pass_bmi2(pass) : hash_pass_portable(pass);
}

/* Gives each part the room that an even spread needs, and a little more. */
static void share_evenly(const struct pass *pass, u32 nr_parts)
{
	const u32 count = pass->keys.count, all = gf_hashed_room(count) - CODES_PER_LINE;
	/* The universe in 128ths of a part, since the last is seldom whole. */
	const u64 width = (pass->hash.universe << 7 >> pass->shift) + 1;
	const u64 room = div64_u64((u64)(count + count / GF_SLACK_SHARE) << 7, width);

	for (u32 i = 0; i < nr_parts; i++)
		pass->parts[i] = (struct gf_sort_part){ i * room,
							i + 1 < nr_parts ? (i + 1) * room : all };
}

/* Gives whether a part was too small. If so, each gets the room that it has asked for. */
static bool share_by_need(struct gf_sort_part *parts, u32 nr_parts)
{
	bool lacks_room = false;

	for (u32 i = 0; i < nr_parts; i++)
		lacks_room |= parts[i].end > parts[i].limit;
	for (u32 i = 0, start = 0, used = 0; lacks_room && i < nr_parts; i++) {
		const u32 count = parts[i].end - start;

		start = parts[i].limit;
		parts[i] = (struct gf_sort_part){ used, used + count };
		used += count;
	}
	return lacks_room;
}

/* Keys that cluster or repeat are hashed twice, which costs less than a second array would. */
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
	pass.parts = gf_alloc(nr_parts * sizeof(*pass.parts));
	if (!pass.parts)
		return -ENOMEM;

	share_evenly(&pass, nr_parts);
	err = run_pass(&pass);
	if (!err && share_by_need(pass.parts, nr_parts))
		err = run_pass(&pass);
	if (!err)
		err = gf_sort_parts(codes, pass.parts, nr_parts, pass.shift + tag_bits, nr_codes);
	gf_free(pass.parts);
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
