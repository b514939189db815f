// SPDX-License-Identifier: MIT
#include "bounds.h"

#include <sys/param.h>

/* @beyond is as in struct key_parser. A time such as 10:07 stands for @rest more keys. */
struct bound {
	struct key key;
	int beyond;
	uint64_t rest;
};

/* CORP\ann is more likely a name than a bell, and as a bell it would find nothing. */
static enum status check_escapes(const struct bounds *bounds, struct text text)
{
	for (size_t i = 0; bounds->guards_escapes && i + 1 < text.length; i++)
		if (text.bytes[i] == '\\' && !strchr("\\x", text.bytes[++i]))
			return fail_at(
				&bounds->position,
				"the keys were read with escapes, and '%s' may have one or not: give --encoding escaped or --encoding raw",
				shown(text).text);
	return STATUS_OK;
}

enum status bounds_set_group(struct bounds *bounds, struct text group)
{
	struct key key;
	const char *why = parse_group(&bounds->parser, group, &key);

	if (check_escapes(bounds, group))
		return STATUS_INPUT;
	if (why)
		return fail_at(&bounds->position, "group '%s' %s", shown(group).text, why);
	bounds->group = key.words.group;
	return STATUS_OK;
}

static enum status parse_bound(struct bounds *bounds, struct text text, struct bound *bound)
{
	struct key_parser *parser = &bounds->parser;
	const char *format = parser->time_format;
	const char *why;

	*bound = (struct bound){ .key.words.group = bounds->group };
	if (check_escapes(bounds, text))
		return STATUS_INPUT;
	why = parse_key(parser, text, &bound->key);
	/* However the keys are written, a bound may be in ISO 8601. */
	if (why && !parser->beyond && *format) {
		parser->time_format = "";
		if (!parse_key(parser, text, &bound->key))
			why = NULL;
	}
	bound->beyond = parser->beyond;
	if (parser->types.key == GRAFITE_KEY_TIME && !why)
		bound->rest = time_span(parser->time_format, text_trim(text)) - 1;
	parser->time_format = format;
	if (why && !bound->beyond)
		return fail_at(&bounds->position, "bound '%s' %s", shown(text).text, why);
	if (is_text_type(bounds->parser.types.key) &&
	    !text_store_keep(&bounds->batch.store, &bound->key.bytes))
		return fail_memory();
	return STATUS_OK;
}

/*
 * A key file drops the blanks around a string unless it is quoted, so the key 'bob ' may be
 * stored either way. A bound therefore moves outwards to its trimmed form, in this direction.
 */
static void allow_for_trimming(const struct bounds *bounds, struct key *key, int direction)
{
	const struct text trimmed = text_trim(key->bytes);

	if (bounds->parser.types.key != GRAFITE_KEY_STRING ||
	    bounds->parser.encoding == GRAFITE_ENCODING_HEX)
		return;
	if (text_compare(trimmed, key->bytes) * direction > 0)
		*key = (struct key){ grafite_encode_string(trimmed.bytes, trimmed.length),
				     trimmed };
}

enum status bounds_add_range(struct bounds *bounds, struct text lo_text, struct text hi_text,
			     bool exclusive)
{
	const enum grafite_key_type type = bounds->parser.types.key;
	struct bound lo, hi;
	enum status status = parse_bound(bounds, lo_text, &lo);

	if (!status)
		status = parse_bound(bounds, hi_text, &hi);
	if (status)
		return status;
	if (!exclusive)
		hi.key.words.key += MIN(hi.rest, UINT64_MAX - hi.key.words.key);
	if (lo.beyond > hi.beyond || key_compare(&lo.key, &hi.key, type) > 0)
		return fail_at(&bounds->position,
			       "LO '%s' is above HI '%s': the lower bound goes first",
			       shown(lo_text).text, shown(hi_text).text);

	/* A bound beyond the type's reach stands at its last key, which the range then includes. */
	if (hi.beyond > 0)
		exclusive = false;
	/* A range that is wholly beyond has equal bounds, so this leaves nothing in it. */
	if (lo.beyond > 0 || hi.beyond < 0)
		exclusive = true;
	if (is_text_type(type) && !(exclusive && !key_compare(&lo.key, &hi.key, type))) {
		allow_for_trimming(bounds, &lo.key, -1);
		allow_for_trimming(bounds, &hi.key, 1);
	}
	range_batch_add(&bounds->batch, &lo.key, &hi.key,
			exclusive ? GRAFITE_UPPER_EXCLUDED : GRAFITE_UPPER_INCLUDED);
	return STATUS_OK;
}

static enum status add_network(struct bounds *bounds, struct text network)
{
	struct grafite_range range;
	const char *why = parse_network(network, &range);

	if (why)
		return fail_at(&bounds->position, "prefix '%s' %s", shown(network).text, why);
	range_batch_add(&bounds->batch, &(struct key){ .words = range.lo },
			&(struct key){ .words = range.hi }, GRAFITE_UPPER_INCLUDED);
	return STATUS_OK;
}

enum status bounds_add_prefix(struct bounds *bounds, struct text prefix)
{
	struct bound lo, hi;
	enum status status;

	if (bounds->parser.types.key == GRAFITE_KEY_IP)
		return add_network(bounds, prefix);
	status = parse_bound(bounds, prefix, &lo);
	if (status)
		return status;
	hi = lo;
	allow_for_trimming(bounds, &lo.key, -1);
	allow_for_trimming(bounds, &hi.key, 1);
	range_batch_add(&bounds->batch, &lo.key, &hi.key, GRAFITE_UPPER_PREFIX);
	return STATUS_OK;
}
