// SPDX-License-Identifier: MIT
#include "spelling.h"

const char *option_encoding(const char *text, void *target)
{
	struct choice choice = { .names = encoding_names };
	const char *why = option_choice(text, &choice);

	*(enum encoding *)target = choice.value;
	return why;
}

enum status spelling_check(const struct spelling *spelling)
{
	if (spelling->quotes && spelling->no_quotes)
		return fail(STATUS_INPUT, "give only one of --quotes and --no-quotes");
	if (spelling->comments && spelling->no_comments)
		return fail(STATUS_INPUT, "give only one of --comments and --no-comments");
	return STATUS_OK;
}

void spelling_apply(const struct spelling *spelling, enum grafite_key_type type, struct rows *rows)
{
	const char separator = rows->dialect.separator;
	/* A dump that escapes with backslashes quotes nothing. */
	const bool is_dump = spelling->encoding == ENCODING_ESCAPED &&
			     (separator == '\t' || separator == NO_SEPARATOR);

	rows->dialect.quotes = spelling->quotes || !(spelling->no_quotes || is_dump);
	rows->dialect.verbatim = type == GRAFITE_KEY_BYTES && spelling->encoding != ENCODING_HEX;
	rows->no_comments = spelling->no_comments;
}
