/* SPDX-License-Identifier: MIT */
/* Users' text: any bytes, with a length. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text {
	const char *bytes;
	size_t length;
};

/* A short string that is returned by value: shown(text).text lasts for its statement. */
struct label {
	char text[128];
};

/* Likewise, with room for a list. */
struct sentence {
	char text[1024];
};

void sentence_add(struct sentence *sentence, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* As much of a text as a message has room for. */
struct label shown(struct text text);

static inline struct text text_of(const char *string)
{
	return (struct text){ string, strlen(string) };
}

static inline struct text text_from(struct text text, size_t start)
{
	return (struct text){ text.bytes + start, text.length - start };
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* The value of a digit, up to 15 for f or F; or 16 if it is none. */
static inline unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

static inline struct text text_trim(struct text text)
{
	while (text.length && is_blank(text.bytes[0]))
		text = text_from(text, 1);
	while (text.length && is_blank(text.bytes[text.length - 1]))
		text.length--;
	return text;
}

static inline bool is_padded(struct text text)
{
	return text_trim(text).length != text.length;
}

/* As memcmp(), and then by length. */
int text_compare(struct text a, struct text b);

bool text_starts(struct text text, const char *prefix);
bool text_has_any(struct text text, const char *bytes);
bool text_has_only(struct text text, const char *bytes);

/* Equality, but for the case of ASCII letters. */
bool text_is(struct text text, const char *word);

/* Writes \xNN for each byte that is not visible UTF-8, and for those in @also. */
void text_escape(FILE *stream, struct text text, const char *also);

#endif
