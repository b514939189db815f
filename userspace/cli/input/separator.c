// SPDX-License-Identifier: MIT
#include "separator.h"

#include "rows.h"

#define SAMPLE_BYTES (64 << 10)

static bool is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

/*
 * Takes one row from the text, and tells whether it has the candidate outside
 * quotes. A tab counts only between two fields, since elsewhere it is padding.
 */
static bool take_row(struct text *text, char candidate)
{
	bool quoted = false, comment = false, after_tab = false, found = false;
	char previous = '\0';
	size_t i;

	for (i = 0; i < text->length && (quoted || !is_line_end(text->bytes[i])); i++) {
		char c = text->bytes[i];

		/* A quote after the start of a field is a character, as in 5" disk. */
		if (c == '"' && !comment && (quoted || !previous || strchr("\t;,| \"", previous)))
			quoted = !quoted;
		comment |= c == '#' && !previous;
		if (candidate != '\t')
			found |= c == candidate && !quoted;
		else if (c == '\t' && !quoted)
			after_tab = previous && !strchr(";,", previous);
		else if (after_tab && c != ' ')
			found = true;
		if (previous || !is_blank(c))
			previous = c;
	}
	/* A row may start with '#', but a remark says nothing about the rows. */
	if (comment && (text_starts(text_trim(*text), "# ") || text_starts(*text, "##")))
		found = false;
	*text = text_from(*text, i + (i < text->length));
	return found;
}

static bool has_whole_row(struct text rest)
{
	while (rest.length) {
		struct text start = text_trim(rest);

		take_row(&rest, ',');
		if (rest.length && !strchr("#\r\n", start.bytes[0]))
			return true;
	}
	return false;
}

enum status separator_sample(struct input *input, struct text *sample)
{
	for (size_t size = SAMPLE_BYTES;; size *= 2) {
		enum status status = input_want(input, size);

		/* How much more has been read depends on whether the file is a pipe. */
		*sample = input->window;
		if (sample->length > size)
			sample->length = size;
		if (status || sample->length < size || size >= MAX_ROW_BYTES ||
		    has_whole_row(*sample))
			return status;
	}
}

char separator_of_sample(struct text sample, const char *candidates, char *rival)
{
	char best = NO_SEPARATOR;
	size_t best_rows = 0;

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
