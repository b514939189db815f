/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How a byte key becomes entries of a hashed filter.
 *
 * An entry is a prefix of the key, in two parts. The "stem" is hashed, together with the
 * cut, and serves as a group. The next few bytes, padded with zeros, are read as a number x,
 * which serves as the key part. So entries with one stem keep their order in the codes.
 * If x has no bytes, the hash is the key part instead, in group 0, and so takes one word.
 *
 *	cut		stems				bytes of x
 *	(whole key)	the key				0
 *	fixed, N	the first N - 8 bytes, or none	8, or N if that is less
 *	delimiter, N	up to each delimiter		N
 *	all		each prefix but the key itself	1
 *	field, N	up to the Nth delimiter		0
 *	counted, N	N bytes past a counted string	0
 *
 * Whether a prefix is a stem never depends on the bytes after it. A key that is shorter than
 * a stem has no entry there. Each key has one entry of its "own", which a lookup asks. That
 * is the whole key's, unless the key ends just where the x of a fixed or delimiter cut does:
 * then that entry serves. A filter for scans only has no entries of whole keys.
 */
#ifndef GF_CUTS_H
#define GF_CUTS_H

#include "bytes.h"

#define GF_MAX_X_BYTES 8U

/* The kind of "cut" that gives a whole key's entry. It cannot be asked for. */
#define GF_CUT_WHOLE 0

/* Longer than any key. */
#define GF_NO_STEM (GRAFITE_MAX_KEY_LENGTH + 1)

/* The cuts of one filter, in ascending order of their tags, and the secrets of its hash. */
struct gf_cuts {
	u64 secret[3];
	u32 count;
	bool scans_only;
	struct grafite_cut list[GRAFITE_MAX_CUTS];
};

/* The hash of a key's first @at bytes, a multiple of 16, from which longer stems go on. */
struct gf_stem_hash {
	u64 state;
	size_t at;
};

/**
 * gf_cuts_init() - check and order a filter's cuts
 * @cuts: gets them
 * @list: the cuts, in any order. Repeats count once.
 * @count: how many
 * @seed: the filter's seed
 *
 * Return: 0, -E2BIG or -EINVAL.
 */
int gf_cuts_init(struct gf_cuts *cuts, const struct grafite_cut *list, size_t count, u64 seed);

/* A number that stands for the cut. */
static __always_inline u32 gf_cut_tag(struct grafite_cut cut)
{
	return cut.kind | cut.delimiter << 8 | (u32)cut.length << 16;
}

static inline bool gf_secrets_equal(const struct gf_cuts *a, const struct gf_cuts *b)
{
	return a->secret[0] == b->secret[0] && a->secret[1] == b->secret[1] &&
	       a->secret[2] == b->secret[2];
}

static inline bool gf_cuts_equal(const struct gf_cuts *a, const struct gf_cuts *b)
{
	/* The unused end of a list is zeros. */
	return gf_secrets_equal(a, b) && a->scans_only == b->scans_only &&
	       !memcmp(a->list, b->list, sizeof(a->list));
}

static __always_inline unsigned int gf_cut_x_bytes(struct grafite_cut cut)
{
	if (cut.kind == GRAFITE_CUT_ALL)
		return 1;
	if (cut.kind > GRAFITE_CUT_ALL)
		return 0;
	if (cut.length > GF_MAX_X_BYTES)
		return GF_MAX_X_BYTES;
	return cut.length;
}

static __always_inline bool gf_cut_has_one_stem(struct grafite_cut cut)
{
	return cut.kind != GRAFITE_CUT_DELIMITER && cut.kind != GRAFITE_CUT_ALL;
}

/* Where the @nth @delimiter of @key ends, or GF_NO_STEM. */
size_t gf_field_end(struct grafite_bytes key, u8 delimiter, unsigned int nth);

/* The length of that one stem. If it is above that of @key, the key has no entry. */
static __always_inline size_t gf_cut_stem(struct grafite_cut cut, struct grafite_bytes key)
{
	const size_t count_at = cut.delimiter;

	if (cut.kind == GRAFITE_CUT_FIXED)
		return cut.length - gf_cut_x_bytes(cut);
	if (cut.kind == GRAFITE_CUT_FIELD)
		return gf_field_end(key, cut.delimiter, cut.length);
	if (count_at >= key.length)
		return GF_NO_STEM;
	return count_at + 1 + gf_bytes_data(key)[count_at] + cut.length;
}

/* Whether @key has an entry of @cut whose stem is its first @stem bytes, at most all. */
static __always_inline bool gf_cut_has_stem(struct grafite_cut cut, struct grafite_bytes key,
					    size_t stem)
{
	if (gf_cut_has_one_stem(cut))
		return stem == gf_cut_stem(cut, key);
	if (cut.kind == GRAFITE_CUT_DELIMITER)
		return stem && gf_bytes_data(key)[stem - 1] == cut.delimiter;
	return stem < key.length;
}

/*
 * The stems from *@stem to *@end are those at which @key may have an entry of @cut that
 * the key before lacks. The two share @shared bytes, and so any entry that ends in those.
 */
static inline void gf_cut_new_stems(struct grafite_cut cut, struct grafite_bytes key, size_t shared,
				    size_t *stem, size_t *end)
{
	const unsigned int x_bytes = gf_cut_x_bytes(cut);

	*stem = shared < x_bytes ? 0 : shared - x_bytes + 1;
	*end = key.length;
	if (gf_cut_has_one_stem(cut)) {
		const size_t only = gf_cut_stem(cut, key);

		*stem = max(*stem, only);
		*end = min(*end, only);
	}
}

/* At most how many such entries it has. */
u32 gf_cut_count_new(struct grafite_cut cut, struct grafite_bytes key, size_t shared);

/* The cut of @key's own entry. Its stem is all of the key but gf_cut_x_bytes(). */
static __always_inline struct grafite_cut gf_own_cut(const struct gf_cuts *cuts,
						     struct grafite_bytes key)
{
	for (u32 i = 0; i < cuts->count; i++) {
		const struct grafite_cut cut = cuts->list[i];
		const unsigned int x_bytes = gf_cut_x_bytes(cut);

		if (cut.kind != GRAFITE_CUT_ALL && x_bytes && key.length >= x_bytes &&
		    gf_cut_has_stem(cut, key, key.length - x_bytes))
			return cut;
	}
	return (struct grafite_cut){ GF_CUT_WHOLE, 0, 0 };
}

/* The two halves of a 128-bit product, xored. */
static __always_inline u64 gf_fold(u64 a, u64 b)
{
#ifdef __SIZEOF_INT128__
	const __uint128_t product = (__uint128_t)a * b;

	return (u64)product ^ (u64)(product >> 64);
#else
	return (a * b) ^ mul_u64_u64_shr(a, b, 64);
#endif
}

static __always_inline struct gf_stem_hash gf_stem_hash_start(const struct gf_cuts *cuts)
{
	return (struct gf_stem_hash){ cuts->secret[0], 0 };
}

/* Bytes @at to @end of @data, fewer than 8, as a little-endian number. */
static __always_inline u64 gf_short_word(const u8 *data, size_t at, size_t end)
{
	u64 word = 0;

	if (at == end)
		return 0;
	if (end >= sizeof(u64))
		return get_unaligned_le64(data + end - sizeof(u64)) >> (64 - 8 * (end - at));
	while (end > at)
		word = word << 8 | data[--end];
	return word;
}

/*
 * The entry of @key for @cut, at the first @stem bytes. The hash takes one multiplication
 * for 16 bytes, and @hash keeps its state, so that all the stems of a key, from short to
 * long, cost little more than the longest.
 */
static __always_inline struct grafite_key gf_entry(const struct gf_cuts *cuts,
						   struct gf_stem_hash *hash,
						   struct grafite_cut cut, struct grafite_bytes key,
						   size_t stem)
{
	const u8 *data = gf_bytes_data(key);
	u64 low, high = 0, state;

	for (; stem - hash->at >= 16; hash->at += 16)
		hash->state = gf_fold(get_unaligned_le64(data + hash->at) ^ cuts->secret[1],
				      get_unaligned_le64(data + hash->at + 8) ^ hash->state);

	if (stem - hash->at >= 8) {
		low = get_unaligned_le64(data + hash->at);
		high = gf_short_word(data, hash->at + 8, stem);
	} else {
		low = gf_short_word(data, hash->at, stem);
	}
	state = gf_fold(low ^ cuts->secret[1], high ^ hash->state);
	state += ((u64)gf_cut_tag(cut) << 16 | stem) * cuts->secret[2];

	if (!gf_cut_x_bytes(cut))
		return (struct grafite_key){ 0, state };
	return (struct grafite_key){ state, gf_bytes_number(key, stem, gf_cut_x_bytes(cut)) };
}

/* The entry that a lookup of @key asks. */
static __always_inline struct grafite_key gf_own_entry(const struct gf_cuts *cuts,
						       struct grafite_bytes key)
{
	const struct grafite_cut cut = gf_own_cut(cuts, key);
	struct gf_stem_hash hash = gf_stem_hash_start(cuts);

	if (cut.kind == GF_CUT_WHOLE)
		return gf_entry(cuts, &hash, (struct grafite_cut){ GF_CUT_WHOLE, 0, 0 }, key,
				key.length);
	return gf_entry(cuts, &hash, cut, key, key.length - gf_cut_x_bytes(cut));
}

#endif
