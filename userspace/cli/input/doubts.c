// SPDX-License-Identifier: MIT
#include "doubts.h"

#include <fnmatch.h>

enum status doubt_spelling(const struct grafite_recipe *recipe, struct key_parser *parser,
			   const struct row *row, struct text field)
{
	const bool is_exact = parser->types.key == GRAFITE_KEY_BYTES &&
			      recipe->encoding != GRAFITE_ENCODING_HEX;
	const bool quoted = field_is_quoted(row, field);
	struct text decoded = field;

	if (!recipe->encoding && memchr(field.bytes, '\\', field.length) &&
	    decode(&decoded, GRAFITE_ENCODING_ESCAPED, parser->decoded) != unknown_escape)
		return fail_at(
			&row->position,
			"the backslash in '%s' could start an escape, as in a database's dump: give --encoding escaped or --encoding raw",
			shown(field).text);
	if (is_exact && !quoted && is_padded(field) &&
	    !(recipe->reading & (GRAFITE_READ_TRIM | GRAFITE_READ_NO_TRIM)))
		return fail_at(&row->position,
			       "the blanks around '%s' could be padding: give --trim or --no-trim",
			       shown(field).text);
	/* In a table quotes are the rule, but a plain list has no need of them. */
	if (is_exact && quoted && field.length && row->count == 1 &&
	    !(recipe->reading & (GRAFITE_READ_QUOTES | GRAFITE_READ_HEADER)))
		return fail_at(
			&row->position,
			"the quotes of %s could belong to the key: give --quotes or --no-quotes",
			shown(row->text).text);
	return STATUS_OK;
}

enum status refuse_comment(const struct position *position)
{
	return fail_at(position,
		       "its # could start a comment or a row: give --comments or --no-comments");
}

static bool looks_like(struct text field, const char *pattern)
{
	return !fnmatch(pattern, shown(field).text, FNM_EXTMATCH);
}

bool goes_on_in(enum time_detail detail, struct text next, bool is_first_row)
{
	if (detail == TIME_DATE)
		return next.length > 3 && (next.bytes[1] == ':' || next.bytes[2] == ':') &&
		       looks_like(next, "?([0-9])[0-9]:[0-5][0-9]*");
	if (detail == TIME_WHOLE || next.length < 2 || next.length > 7)
		return false;
	if (text_is(next, "AM") || text_is(next, "PM"))
		return true;
	/* Among many amounts some are -1200, and among many words some are like CEST. */
	if (is_first_row)
		return looks_like(next, "@([-+][01][0-9]?(:)@(00|30|45)?(])|[-+]0[0-9]|"
					"[CEW]E?(S)T|[ECMP][SD]T|[BIJK]ST|AE[SD]T|MSK)");
	return (next.bytes[0] == '+' || next.bytes[0] == '-') &&
	       looks_like(next, "[-+]@(0[0-9]?(:)|1[0-4]:)@(00|30|45)?(])");
}
