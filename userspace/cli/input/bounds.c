// SPDX-License-Identifier: MIT
#include "bounds.h"

/* @beyond is as in struct key_parser. */
struct bound {
	struct key key;
	int beyond;
};

enum status bounds_set_group(struct bounds *bounds, struct text group)
{
	struct key key;
	const char *why = parse_group(&bounds->parser, group, &key);

	if (why)
		return fail_at(&bounds->position, "group '%s' %s", shown(group).text, why);
	bounds->group = key.words.group;
	return STATUS_OK;
}

static enum status parse_bound(struct bounds *bounds, struct text text, struct bound *bound)
{
	const char *why;

	*bound = (struct bound){ .key.words.group = bounds->group };
	why = parse_key(&bounds->parser, text, &bound->key);
	bound->beyond = bounds->parser.beyond;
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

static void tell_midnight(struct bounds *bounds, struct text hi)
{
	if (bounds->told_midnight || !text_has_only(text_trim(hi), "0123456789-/"))
		return;
	bounds->told_midnight = true;
	note_at(&bounds->position,
		"HI '%s' is the midnight that starts that day; to take in the day, give the next one and --exclusive",
		shown(hi).text);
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
	if (lo.beyond > hi.beyond || key_compare(&lo.key, &hi.key, type) > 0)
		return fail_at(&bounds->position,
			       "LO '%s' is above HI '%s': the lower bound goes first",
			       shown(lo_text).text, shown(hi_text).text);
	if (type == GRAFITE_KEY_TIME && !exclusive && !hi.beyond)
		tell_midnight(bounds, hi_text);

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
