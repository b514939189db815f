/* SPDX-License-Identifier: MIT */
/* Keys and groups as text. */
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

/* As in number.h. Only a string sets the key's group. */
const char *parse_key(struct text text, enum grafite_key_type type, struct grafite_key *key);
const char *parse_group(struct text text, enum grafite_group_type type, struct grafite_key *key);

/* Whether a field that is no number or time reads as the name of a column. */
bool is_column_name(struct text text);

/* The key in its own type, after "GROUP:" if it has one. */
struct label format_key(struct grafite_key key, struct key_types types);

/* A distance between keys: a duration for times, and otherwise a number. */
const char *parse_distance(struct text text, enum grafite_key_type type, uint64_t *distance);
struct label format_distance(uint64_t distance, enum grafite_key_type type);

static inline bool key_below(struct grafite_key a, struct grafite_key b)
{
	return a.group != b.group ? a.group < b.group : a.key < b.key;
}

#endif
