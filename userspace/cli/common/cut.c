// SPDX-License-Identifier: MIT
#include "cut.h"

#include <ctype.h>

#include "encoding.h"

/* A cut answers ranges in its last bytes, as many as a key part has. */
#define MAX_BYTES_PAST_DELIMITER 8

#define COUNTED "counted"

static const char no_cut[] =
	"is not a cut: write a length such as 12, one delimiter such as / or 0x00, /+8, /@2, counted4+0, all or none";

/* Takes the @number after a @sign off the end of @text, if it has one. False if it is bad. */
static bool take_suffix(struct text *text, char sign, uint64_t *number)
{
	const char *at = text->length ? memchr(text->bytes + 1, sign, text->length - 1) : NULL;

	if (!at)
		return true;
	text->length = at - text->bytes;
	return !parse_u64(text_of(at + 1), number) && *number <= UINT16_MAX;
}

static const char *parse_delimiter(struct text text, struct grafite_cut *cut)
{
	char decoded[GRAFITE_MAX_KEY_LENGTH];
	uint64_t past = 0, nth = 0;

	if (!take_suffix(&text, '+', &past))
		return no_cut;
	if (past > MAX_BYTES_PAST_DELIMITER)
		return "goes more than 8 bytes past its delimiter, the limit";
	if (text.length > 1 && memchr(text.bytes + 1, '@', text.length - 1) &&
	    (!take_suffix(&text, '@', &nth) || !nth))
		return no_cut;
	/* Cuts are shown as 0x00, which no shell changes. */
	if (text.length > 1 &&
	    decode(&text, text_starts(text, "0x") ? GRAFITE_ENCODING_HEX : GRAFITE_ENCODING_ESCAPED,
		   decoded))
		return no_cut;
	if (text.length != 1)
		return no_cut;
	*cut = (struct grafite_cut){ nth ? GRAFITE_CUT_FIELD : GRAFITE_CUT_DELIMITER, text.bytes[0],
				     nth ?: past };
	return NULL;
}

static const char *parse_counted(struct text text, struct grafite_cut *cut)
{
	uint64_t offset, past = 0;

	if (!take_suffix(&text, '+', &past) || parse_u64(text, &offset) || offset > UINT8_MAX)
		return "is not countedN+M, for a count at an offset N up to 255, and M bytes more";
	*cut = (struct grafite_cut){ GRAFITE_CUT_COUNTED, offset, past };
	return NULL;
}

static const char *parse_cut(struct text text, struct grafite_cut *cut)
{
	uint64_t length;

	if (text_is(text, "all")) {
		*cut = (struct grafite_cut){ .kind = GRAFITE_CUT_ALL };
		return NULL;
	}
	if (!strncmp(text.bytes, COUNTED, strlen(COUNTED)))
		return parse_counted(text_of(text.bytes + strlen(COUNTED)), cut);
	if (!text.length || !text_has_only(text, "0123456789"))
		return parse_delimiter(text, cut);
	if (parse_u64(text, &length) || !length || length > GRAFITE_MAX_KEY_LENGTH)
		return "is not a length from 1 to 65535";
	*cut = (struct grafite_cut){ .kind = GRAFITE_CUT_FIXED, .length = length };
	return NULL;
}

const char *option_cut(const char *text, void *target)
{
	struct grafite_recipe *recipe = target;
	struct grafite_cut cut;
	const char *why;

	if (!strcmp(text, "none")) {
		recipe->flags |= CUT_NONE;
		return NULL;
	}
	why = parse_cut(text_of(text), &cut);
	if (why)
		return why;
	for (size_t i = 0; i < recipe->nr_cuts; i++)
		if (!memcmp(&recipe->cuts[i], &cut, sizeof(cut)))
			return NULL;
	if (recipe->nr_cuts == GRAFITE_MAX_CUTS)
		return "is one too many: the limit is 8 cuts";
	recipe->cuts[recipe->nr_cuts++] = cut;
	return NULL;
}

struct label format_cut(struct grafite_cut cut)
{
	const unsigned char byte = cut.delimiter;
	struct label delimiter = format_label("0x%02x", byte);

	if (cut.kind == GRAFITE_CUT_ALL)
		return format_label("all");
	if (cut.kind == GRAFITE_CUT_FIXED)
		return format_label("%u", cut.length);
	if (cut.kind == GRAFITE_CUT_COUNTED)
		return format_label(COUNTED "%u+%u", byte, cut.length);
	if (isalpha(byte) || (byte && strchr("/:.,_-@%=", byte)))
		delimiter = format_label("%c", byte);
	if (cut.kind == GRAFITE_CUT_FIELD)
		return format_label("%s@%u", delimiter.text, cut.length);
	if (cut.length)
		return format_label("%s+%u", delimiter.text, cut.length);
	return delimiter;
}

struct label format_cuts(const struct grafite_cut *cuts, size_t count)
{
	struct label list = { "" };

	for (size_t i = 0; i < count; i++)
		list = format_label("%s%s%s", list.text, i ? " " : "", format_cut(cuts[i]).text);
	return list;
}
