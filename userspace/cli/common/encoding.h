/* SPDX-License-Identifier: MIT */
/* Bytes that are spelled in hexadecimal, or with backslash escapes. */
#ifndef ENCODING_H
#define ENCODING_H

#include <grafite/recipe.h>

#include "text.h"

/* What is wrong with a key of more than GRAFITE_MAX_KEY_LENGTH bytes. */
#define KEY_TOO_LONG "has more than 65535 bytes, the limit of a key"

/* What is wrong with a backslash before a letter that no dump escapes. */
extern const char *const unknown_escape;

/* The text less a "0x" or "\x" in front. */
struct text skip_hex_prefix(struct text text);

/*
 * Replaces the text by the bytes that it spells, which go to the buffer unless the encoding is
 * raw. Returns NULL, or what is wrong, as in number.h.
 */
const char *decode(struct text *text, enum grafite_encoding encoding,
		   char buffer[GRAFITE_MAX_KEY_LENGTH]);

#endif
