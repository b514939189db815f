/* SPDX-License-Identifier: MIT */
/* Keys and groups: their types, their order, and how they are shown. */
#ifndef KEY_H
#define KEY_H

#include <grafite.h>

#include "message.h"
#include "number.h"

struct key_types {
	enum grafite_key_type key;
	enum grafite_group_type group;
};

/* Indexed by their enums, and ended by NULL. */
extern const char *const key_type_names[];
extern const char *const group_type_names[];

/**
 * struct key - a key of any type
 * @words: its group and key part. For text, its first 16 bytes.
 * @bytes: for text: all of it, decoded
 */
struct key {
	struct grafite_key words;
	struct text bytes;
};

/* Whether any text is a key of this type. */
static inline bool is_text_type(enum grafite_key_type type)
{
	return type == GRAFITE_KEY_STRING || type == GRAFITE_KEY_BYTES;
}

/* Whether a key of this type fills the group too, and so can have none. */
static inline bool is_wide_type(enum grafite_key_type type)
{
	return is_text_type(type) || type == GRAFITE_KEY_IP;
}

static inline bool key_below(struct grafite_key a, struct grafite_key b)
{
	return a.group != b.group ? a.group < b.group : a.key < b.key;
}

/* As memcmp(). Strings are compared whole, and named groups by their hashes. */
int key_compare(const struct key *a, const struct key *b, enum grafite_key_type type);

/* A hash, whose sum over some rows does not depend on their order. */
uint64_t key_digest(const struct key *key);

static inline struct grafite_bytes bytes_of_text(struct text text)
{
	return grafite_bytes_of(text.bytes, text.length);
}

static inline struct text text_of_bytes(struct grafite_bytes bytes)
{
	return (struct text){ bytes.length ? grafite_bytes_data(bytes) : "", bytes.length };
}

/* The key in its own type, after "GROUP:" if it has one. Text ends at its first NUL. */
struct label format_key(struct grafite_key key, struct key_types types);

/* For messages: the same, but as much of a text as there is room for. */
struct label show_key(const struct key *key, struct key_types types);

/* A distance between keys: a duration for times, and otherwise a number. */
const char *parse_distance(struct text text, enum grafite_key_type type, uint64_t *distance);
struct label format_distance(uint64_t distance, enum grafite_key_type type);

#endif
