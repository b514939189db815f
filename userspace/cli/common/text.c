// SPDX-License-Identifier: MIT
#include "text.h"

#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#define SHOWN_BYTES 80

struct label shown(struct text text)
{
	bool cut = text.length > SHOWN_BYTES;
	struct label label;

	snprintf(label.text, sizeof(label.text), "%.*s%s", cut ? SHOWN_BYTES : (int)text.length,
		 text.bytes, cut ? "..." : "");
	return label;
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
