/* SPDX-License-Identifier: MIT */
/* Keys, bounds and groups from text. A parser returns NULL or what is wrong, as in number.h. */
#ifndef KEY_PARSE_H
#define KEY_PARSE_H

#include "encoding.h"
#include "key.h"
#include "time-format.h"

/**
 * struct key_parser - how to read keys. Start with zeros, and set the first three members.
 * @types: their types
 * @encoding: how they are spelled. It has no say in times and addresses.
 * @time_format: as in a recipe; NULL is ISO 8601 too
 * @beyond: after a refusal: -1 or 1 if the text was a value below or above all keys of the type,
 *      and the key is the nearest one; otherwise 0
 * @last_time: the time that was read last. The rows of a log repeat theirs, and strptime() is slow.
 * @decoded: holds the bytes of the last key
 */
struct key_parser {
	struct key_types types;
	enum grafite_encoding encoding;
	const char *time_format;
	int beyond;
	struct {
		const char *format;
		char text[48];
		size_t length;
		uint64_t key;
	} last_time;
	char decoded[GRAFITE_MAX_KEY_LENGTH];
};

extern const char *const time_out_of_reach;

/* Leaves the group alone, unless the type fills it. */
const char *parse_key(struct key_parser *parser, struct text text, struct key *key);
const char *parse_group(struct key_parser *parser, struct text text, struct key *key);

/* The addresses of a network such as 10.0.0.0/24, or one address. */
const char *parse_network(struct text text, struct grafite_range *range);

/* Whether a field that is no key reads as the name of a column. */
bool is_column_name(struct text text);

#endif
