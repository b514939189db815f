// SPDX-License-Identifier: MIT
#include "text.h"

#include <stdarg.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#define SHOWN_BYTES 80

void sentence_add(struct sentence *sentence, const char *format, ...)
{
	const size_t used = strlen(sentence->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence->text + used, sizeof(sentence->text) - used, format, arguments);
	va_end(arguments);
}

struct label shown(struct text text)
{
	struct label label;
	char *end = label.text;
	size_t i;

	/* Whoever prints the label escapes the other bytes. */
	for (i = 0; i < text.length && end < label.text + SHOWN_BYTES; i++) {
		if (text.bytes[i])
			*end++ = text.bytes[i];
		else
			end = stpcpy(end, "\\x00");
	}
	stpcpy(end, i < text.length ? "..." : "");
	return label;
}

int text_compare(struct text a, struct text b)
{
	int order = memcmp(a.bytes, b.bytes, a.length < b.length ? a.length : b.length);

	if (order)
		return order;
	return (a.length > b.length) - (a.length < b.length);
}

bool text_starts(struct text text, const char *prefix)
{
	return text.length >= strlen(prefix) && !memcmp(text.bytes, prefix, strlen(prefix));
}

bool text_has_any(struct text text, const char *bytes)
{
	for (; *bytes; bytes++)
		if (memchr(text.bytes, *bytes, text.length))
			return true;
	return false;
}

bool text_has_only(struct text text, const char *bytes)
{
	for (size_t i = 0; i < text.length; i++)
		if (!text.bytes[i] || !strchr(bytes, text.bytes[i]))
			return false;
	return true;
}

bool text_is(struct text text, const char *word)
{
	return text.length == strlen(word) && !strncasecmp(text.bytes, word, text.length);
}

/* No-break and zero-width spaces count as printable, and would hide why a key is refused. */
static bool is_visible(wchar_t c)
{
	return iswprint(c) && c != 0xa0 && c != 0x200b && c != 0x202f && c != 0xfeff;
}

void text_escape(FILE *stream, struct text text, const char *also)
{
	while (text.length) {
		mbstate_t state = { 0 };
		wchar_t c = 0;
		size_t used = mbrtowc(&c, text.bytes, text.length, &state);

		if (used && used <= text.length && is_visible(c) && !strchr(also, text.bytes[0])) {
			fwrite(text.bytes, 1, used, stream);
		} else {
			fprintf(stream, "\\x%02x", (unsigned char)text.bytes[0]);
			used = 1;
		}
		text = text_from(text, used);
	}
}
