/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Keys and ranges. A range includes both ends, so hi + 1 may overflow and is never computed. */
#ifndef GF_KEY_H
#define GF_KEY_H

#include "core/basics/env.h"

#include <linux/dm-grafite.h>

struct gf_types {
	enum grafite_key_type key;
	enum grafite_group_type group;
};

/* A key in an image. */
struct gf_disk_key {
	__le64 group;
	__le64 key;
} __packed;

static inline bool gf_key_less(struct grafite_key a, struct grafite_key b)
{
	if (a.group != b.group)
		return a.group < b.group;
	return a.key < b.key;
}

static inline int gf_key_compare(struct grafite_key a, struct grafite_key b)
{
	return gf_key_less(b, a) - gf_key_less(a, b);
}

static inline bool gf_key_equal(struct grafite_key a, struct grafite_key b)
{
	return a.group == b.group && a.key == b.key;
}

static inline bool gf_ranges_meet(const struct grafite_range *a, const struct grafite_range *b)
{
	return !gf_key_less(a->hi, b->lo) && !gf_key_less(b->hi, a->lo);
}

/* The key part that stands for the value 0. */
static inline u64 gf_key_zero(enum grafite_key_type type)
{
	if (type == GRAFITE_KEY_I64 || type == GRAFITE_KEY_TIME)
		return BIT_ULL(63);
	return 0;
}

static inline u64 gf_key_distance(u64 a, u64 b)
{
	return max(a, b) - min(a, b);
}

static inline u64 gf_gcd(u64 a, u64 b)
{
	while (b) {
		div64_u64_rem(a, b, &a);
		swap(a, b);
	}
	return a;
}

/* Whether @types exist, and allow keys up to @last. */
static inline bool gf_types_valid(struct gf_types types, struct grafite_key last)
{
	if (types.key > GRAFITE_KEY_IP || types.group > GRAFITE_GROUP_NAME)
		return false;
	/* These fill both halves of a key. */
	if (types.key >= GRAFITE_KEY_STRING)
		return types.group == GRAFITE_GROUP_NONE;
	return types.group != GRAFITE_GROUP_NONE || !last.group;
}

static inline struct grafite_key gf_key_from_disk(const struct gf_disk_key *disk)
{
	return (struct grafite_key){ le64_to_cpu(disk->group), le64_to_cpu(disk->key) };
}

static inline struct gf_disk_key gf_key_to_disk(struct grafite_key key)
{
	return (struct gf_disk_key){ cpu_to_le64(key.group), cpu_to_le64(key.key) };
}

#endif
