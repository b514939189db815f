// SPDX-License-Identifier: MIT
#include "key.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <time.h>

#include "array.h"

#define NS_PER_SECOND 1000000000

const char *const key_type_names[] = { "u64", "i64", "time", "string", NULL };
const char *const group_type_names[] = { "none", "u64", "name", NULL };

static const char *parse_time(struct text text, struct grafite_key *key)
{
	uint64_t value;
	int error = grafite_encode_time(text.bytes, text.length, &value);

	if (!error) {
		key->key = value;
		return NULL;
	}
	if (error == -ERANGE)
		return "is outside the times that a key can hold, 1677-09-22 to 2262-04-11";
	if (!text.length)
		return "is empty, where a time must be";
	if (!parse_u64(text, &value))
		return "is a number, not a time such as 2026-04-03T12:00:00Z: for counts of seconds, build with --type u64";
	return "is not an ISO 8601 time: write the year first, as in 2026-04-03 or 2026-04-03T12:00:00Z";
}

static const char *parse_unsigned(struct text text, struct grafite_key *key)
{
	uint64_t value;
	const char *why = parse_u64(text, &value);
	int64_t signed_value;

	if (!why)
		key->key = value;
	else if (!parse_i64(text, &signed_value))
		why = "is negative: that needs a filter built with --type i64";
	else if (!grafite_encode_time(text.bytes, text.length, &value))
		why = "is a time: that needs a filter built with --type time";
	return why;
}

const char *parse_key(struct text text, enum grafite_key_type type, struct grafite_key *key)
{
	const char *why;
	int64_t value;

	switch (type) {
	case GRAFITE_KEY_I64:
		why = parse_i64(text, &value);
		if (!why)
			key->key = grafite_encode_i64(value);
		return why;
	case GRAFITE_KEY_TIME:
		return parse_time(text, key);
	case GRAFITE_KEY_STRING:
		*key = grafite_encode_string(text.bytes, text.length);
		return NULL;
	default:
		return parse_unsigned(text, key);
	}
}

const char *parse_group(struct text text, enum grafite_group_type type, struct grafite_key *key)
{
	uint64_t group = 0;
	const char *why = NULL;

	if (!text.length)
		why = "is empty";
	else if (type == GRAFITE_GROUP_NAME)
		group = grafite_encode_name(text.bytes, text.length);
	else
		why = parse_u64(text, &group);
	if (why && is_column_name(text))
		why = "is not a number: names need a filter built with --group-type name";
	key->group = group;
	return why;
}

bool is_column_name(struct text text)
{
	static const char *const missing[] = { "nan", "inf", "infinity", "null", "none",
					       "nil", "na",  "n/a",	 "nat" };
	unsigned char first = text.length ? text.bytes[0] : 0;

	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		if (text_is(text, missing[i]))
			return false;
	if (text.length > 1 && text_has_only(text, "0123456789abcdefABCDEF"))
		return false;
	/* Outside ASCII, what comes before digits may be a minus sign or a currency. */
	return isalpha(first) || first == '_' ||
	       (first >= 0x80 && !text_has_any(text, "0123456789"));
}

static struct label format_time(int64_t ns)
{
	int fraction = (int)(ns % NS_PER_SECOND);
	time_t seconds = ns / NS_PER_SECOND - (fraction < 0);
	struct label clock;
	struct tm parts;
	int digits = 9;

	strftime(clock.text, sizeof(clock.text), "%FT%T", gmtime_r(&seconds, &parts));
	if (!fraction)
		return format_label("%sZ", clock.text);
	if (fraction < 0)
		fraction += NS_PER_SECOND;
	for (; fraction % 1000 == 0; fraction /= 1000)
		digits -= 3;
	return format_label("%s.%0*dZ", clock.text, digits, fraction);
}

static struct label format_string(struct grafite_key key)
{
	uint64_t halves[] = { htobe64(key.group), htobe64(key.key) };

	return format_label("%.*s", (int)sizeof(halves), (const char *)halves);
}

struct label format_key(struct grafite_key key, struct key_types types)
{
	struct label part;

	if (types.key == GRAFITE_KEY_STRING)
		return format_string(key);
	if (types.key == GRAFITE_KEY_TIME)
		part = format_time(grafite_decode_i64(key.key));
	else if (types.key == GRAFITE_KEY_I64)
		part = format_label("%" PRId64, grafite_decode_i64(key.key));
	else
		part = format_label("%" PRIu64, (uint64_t)key.key);

	if (types.group == GRAFITE_GROUP_NAME)
		return format_label("hash(%016" PRIx64 "):%s", (uint64_t)key.group, part.text);
	if (types.group == GRAFITE_GROUP_U64)
		return format_label("%" PRIu64 ":%s", (uint64_t)key.group, part.text);
	return part;
}

const char *parse_distance(struct text text, enum grafite_key_type type, uint64_t *distance)
{
	const char *why;
	uint64_t unused;

	if (type == GRAFITE_KEY_TIME)
		why = parse_duration(text, distance);
	else if (parse_u64(text, &unused) && !parse_duration(text, &unused))
		why = "is a duration, which needs --type time";
	else
		why = parse_size(text, distance);
	return why || *distance ? why : "is not at least 1";
}

struct label format_distance(uint64_t distance, enum grafite_key_type type)
{
	if (type == GRAFITE_KEY_TIME)
		return format_duration(distance);
	return format_label("%" PRIu64, distance);
}
