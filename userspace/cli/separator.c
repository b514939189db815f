// SPDX-License-Identifier: MIT
#include "separator.h"

#include "rows.h"

static bool is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

/* Takes one row from the text, and tells whether the candidate follows a field in it. */
static bool take_row(struct text *text, char candidate)
{
	bool quoted = false, comment = false, found = false;
	char previous = '\0';
	size_t i;

	for (i = 0; i < text->length && (quoted || !is_line_end(text->bytes[i])); i++) {
		char c = text->bytes[i];

		/* A quote after the start of a field is a character, as in 5" disk. */
		if (c == '"' && !comment && (quoted || !previous || strchr("\t;,| \"", previous)))
			quoted = !quoted;
		comment |= c == '#' && !previous;
		found |= c == candidate && !quoted && previous &&
			 !(c == '\t' && strchr(";,", previous));
		if (previous || !is_blank(c))
			previous = c;
	}
	/* A row may start with '#', but a remark says nothing about the rows. */
	if (comment && (text_starts(text_trim(*text), "# ") || text_starts(*text, "##")))
		found = false;
	*text = text_from(*text, i + (i < text->length));
	return found;
}

char separator_of_sample(struct text sample, const char *candidates, char *rival)
{
	char best = NO_SEPARATOR;
	size_t best_rows = 0;

	/* How much more has been read depends on whether the file is a pipe. */
	if (sample.length > SEPARATOR_SAMPLE)
		sample.length = SEPARATOR_SAMPLE;
	*rival = NO_SEPARATOR;
	for (; *candidates; candidates++) {
		size_t rows = 0;

		for (struct text rest = sample; rest.length;)
			rows += take_row(&rest, *candidates);
		if (rows > best_rows) {
			best = *candidates;
			best_rows = rows;
			*rival = NO_SEPARATOR;
		} else if (rows && rows == best_rows) {
			*rival = *candidates;
		}
	}
	return best;
}

char separator_of_line(struct text line, const char *candidates)
{
	for (; *candidates; candidates++) {
		struct text rest = line;

		if (memchr(line.bytes, *candidates, line.length) && take_row(&rest, *candidates))
			return *candidates;
	}
	return ' ';
}
