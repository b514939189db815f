// SPDX-License-Identifier: MIT
#include "encoding.h"

#include <ctype.h>

const char *const unknown_escape =
	"has an unknown escape: write a backslash as \\\\, and any byte as \\xNN";

struct text skip_hex_prefix(struct text text)
{
	if (text_starts(text, "0x") || text_starts(text, "0X") || text_starts(text, "\\x"))
		return text_from(text, 2);
	return text;
}

/* Takes one byte that is written as so many digits, if it is there. */
static bool take_code(struct text *text, size_t digits, unsigned int base, char *byte)
{
	unsigned int value = 0;

	if (text->length < digits)
		return false;
	for (size_t i = 0; i < digits; i++) {
		unsigned int digit = digit_value(text->bytes[i]);

		if (digit >= base)
			return false;
		value = value * base + digit;
	}
	if (value > UINT8_MAX)
		return false;
	*byte = (char)value;
	*text = text_from(*text, digits);
	return true;
}

static const char *take_hex(struct text *text, char *byte)
{
	if (take_code(text, 2, 16, byte))
		return NULL;
	return "is not hexadecimal: write two digits for each byte, as in 00ff";
}

/* The escapes of ClickHouse, MySQL and PostgreSQL, which agree where they overlap. */
static const char *take_escape(struct text *text, char *byte)
{
	static const char letters[] = "0abfnrtvZ";
	static const char meanings[] = "\0\a\b\f\n\r\t\v\x1a";
	const char *letter;
	char first;

	if (!text->length)
		return "ends in a backslash: write one as \\\\";
	first = text->bytes[0];
	if (take_code(text, 3, 8, byte)) {
		if (first == '0')
			return "has \\0 before digits, which could be octal or a NUL: write \\xNN";
		return NULL;
	}
	*text = text_from(*text, 1);
	if (first == 'x')
		return take_code(text, 2, 16, byte) ? NULL : "lacks two digits after \\x";
	if (first == 'N')
		return "is a dump's NULL, where a value must be";
	letter = first ? strchr(letters, first) : NULL;
	if (!letter && isalnum((unsigned char)first))
		return unknown_escape;
	*byte = letter ? meanings[letter - letters] : first;
	return NULL;
}

static const char *take_escaped(struct text *text, char *byte)
{
	*byte = text->bytes[0];
	*text = text_from(*text, 1);
	return *byte == '\\' ? take_escape(text, byte) : NULL;
}

const char *decode(struct text *text, enum grafite_encoding encoding,
		   char buffer[GRAFITE_MAX_KEY_LENGTH])
{
	struct text rest = *text;
	size_t length = 0;

	if (encoding <= GRAFITE_ENCODING_RAW)
		return NULL;
	if (encoding == GRAFITE_ENCODING_HEX)
		rest = skip_hex_prefix(text_trim(rest));
	while (rest.length) {
		const char *why;

		if (length == GRAFITE_MAX_KEY_LENGTH)
			return KEY_TOO_LONG;
		if (encoding == GRAFITE_ENCODING_HEX)
			why = take_hex(&rest, &buffer[length++]);
		else
			why = take_escaped(&rest, &buffer[length++]);
		if (why)
			return why;
	}
	*text = (struct text){ buffer, length };
	return NULL;
}
