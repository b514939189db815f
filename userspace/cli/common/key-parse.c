// SPDX-License-Identifier: MIT
#include "key-parse.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>

#include "lib/array.h"

#define ADDRESS_BITS 128

const char *const time_out_of_reach =
	"is outside the times that a key can hold, 1677-09-22 to 2262-04-11";

/* Returns the bits of the address as it was written: 32, 128, or 0 if it is none. */
static unsigned int parse_address(struct text text, struct grafite_key *key)
{
	/* An IPv4 address is the IPv6 address ::ffff:a.b.c.d. */
	uint8_t address[16] = { [10] = 0xff, [11] = 0xff };
	const struct label string = shown(text);
	unsigned int bits;

	if (inet_pton(AF_INET, string.text, address + 12) == 1)
		bits = 32;
	else if (inet_pton(AF_INET6, string.text, address) == 1)
		bits = ADDRESS_BITS;
	else
		return 0;
	*key = grafite_encode_string(address, sizeof(address));
	return bits;
}

static uint64_t low_bits(uint64_t count)
{
	return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

const char *parse_network(struct text text, struct grafite_range *range)
{
	struct text address = text_trim(text);
	const char *slash = memchr(address.bytes, '/', address.length);
	struct grafite_key key, hosts = { 0, 0 };
	struct text suffix = { "", 0 };
	uint64_t bits, fixed;

	if (slash) {
		suffix = text_from(address, slash + 1 - address.bytes);
		address.length = slash - address.bytes;
	}
	bits = parse_address(address, &key);
	fixed = bits;
	if (!bits || (slash && parse_u64(suffix, &fixed)) || fixed > bits)
		return "is not a network such as 10.0.0.0/24 or 2001:db8::/64";
	hosts.key = low_bits(bits - fixed);
	if (bits - fixed > 64)
		hosts.group = low_bits(bits - fixed - 64);
	range->lo = (struct grafite_key){ key.group & ~hosts.group, key.key & ~hosts.key };
	range->hi = (struct grafite_key){ key.group | hosts.group, key.key | hosts.key };
	return NULL;
}

static void set_beyond(struct key_parser *parser, bool below, struct key *key)
{
	parser->beyond = below ? -1 : 1;
	key->words.key = below ? 0 : UINT64_MAX;
}

static bool is_count(struct text text)
{
	uint64_t unused;

	return encode_time("ns", text, &unused) != -EINVAL;
}

static int recall_or_encode_time(struct key_parser *parser, const char *format, struct text text,
				 uint64_t *key)
{
	typeof(parser->last_time) *last = &parser->last_time;
	int error;

	if (last->format == format && last->length == text.length &&
	    !memcmp(last->text, text.bytes, text.length)) {
		*key = last->key;
		return 0;
	}
	error = encode_time(format, text, key);
	if (!error && text.length <= sizeof(last->text)) {
		last->format = format;
		last->length = text.length;
		last->key = *key;
		memcpy(last->text, text.bytes, text.length);
	}
	return error;
}

static const char *parse_time(struct key_parser *parser, struct text text, struct key *key)
{
	const char *format = parser->time_format ?: "";
	uint64_t value;
	int error = recall_or_encode_time(parser, format, text, &value);

	if (!error) {
		key->words.key = value;
		return NULL;
	}
	if (error == -ERANGE) {
		set_beyond(parser, !value, key);
		return time_out_of_reach;
	}
	if (!text.length)
		return "is empty, where a time must be";
	if (*format)
		return "is no time in the --time-format";
	if (is_count(text))
		return "is a number: say what it counts since 1970, with --time-format s, ms, us or ns";
	if (text.bytes[0] == '[' && text_has_any(text, "/"))
		return "is not an ISO 8601 time: for a web server's, give --time-format '[%d/%b/%Y:%H:%M:%S %z]'";
	return "is not an ISO 8601 time such as 2026-04-03T12:00:00Z: for others give a pattern, as in --time-format %d.%m.%Y";
}

/* Text that is no number may plainly be a key of another type. */
static const char *name_other_type(struct text text, const char *why)
{
	struct grafite_key address;
	uint64_t time;

	if (grafite_encode_time(text.bytes, text.length, &time) != -EINVAL)
		return "is a time: that needs a filter built with --type time";
	if (text.length > 11 && text.bytes[10] == '.' && is_count(text))
		return "is not a whole number: seconds since 1970 need a filter built with --time-format s";
	if (parse_address(text, &address))
		return "is an IP address: that needs a filter built with --type ip";
	return why;
}

static const char *parse_number(struct key_parser *parser, struct text text, struct key *key)
{
	const bool is_signed = parser->types.key == GRAFITE_KEY_I64;
	struct integer number;
	const char *why = parse_integer(text, parser->encoding == GRAFITE_ENCODING_HEX, &number);
	uint64_t limit;

	if (why)
		return name_other_type(text, why);
	if (is_signed)
		limit = (uint64_t)INT64_MAX + number.negative;
	else
		limit = number.negative ? 0 : UINT64_MAX;

	if (number.overflows || number.magnitude > limit) {
		set_beyond(parser, number.negative, key);
		if (is_signed)
			return "is outside the signed numbers, -9223372036854775808 to 9223372036854775807";
		if (number.negative)
			return "is negative: that needs a filter built with --type i64";
		return number_too_large;
	}
	key->words.key = number.negative ? -number.magnitude : number.magnitude;
	if (is_signed)
		key->words.key = grafite_encode_i64((int64_t)key->words.key);
	return NULL;
}

static const char *parse_text(struct key_parser *parser, struct text text, struct key *key)
{
	const char *why = decode(&text, parser->encoding, parser->decoded);

	if (why)
		return why;
	if (parser->types.key == GRAFITE_KEY_BYTES && text.length > GRAFITE_MAX_KEY_LENGTH)
		return KEY_TOO_LONG;
	*key = (struct key){ grafite_encode_string(text.bytes, text.length), text };
	return NULL;
}

const char *parse_key(struct key_parser *parser, struct text text, struct key *key)
{
	parser->beyond = 0;
	switch (parser->types.key) {
	case GRAFITE_KEY_STRING:
	case GRAFITE_KEY_BYTES:
		return parse_text(parser, text, key);
	case GRAFITE_KEY_TIME:
		return parse_time(parser, text_trim(text), key);
	case GRAFITE_KEY_IP:
		if (parse_address(text_trim(text), &key->words))
			return NULL;
		return "is not an IP address such as 10.0.0.9 or 2001:db8::1";
	default:
		return parse_number(parser, text_trim(text), key);
	}
}

const char *parse_group(struct key_parser *parser, struct text text, struct key *key)
{
	struct integer number;
	const char *why;

	if (!text.length)
		return "is empty";
	if (parser->types.group == GRAFITE_GROUP_NAME) {
		why = decode(&text, parser->encoding, parser->decoded);
		key->words.group = grafite_encode_name(text.bytes, text.length);
		return why;
	}
	why = parse_integer(text_trim(text), parser->encoding == GRAFITE_ENCODING_HEX, &number);
	if (why && is_column_name(text))
		return "is not a number: names need a filter built with --group-type name";
	if (why)
		return why;
	if (number.negative)
		return "is negative";
	key->words.group = number.magnitude;
	return number.overflows ? number_too_large : NULL;
}

/* A hash, a UUID or an IPv6 address may start with a letter too. */
static bool is_hexadecimal_id(struct text text)
{
	if (text.length > 1 && text_has_only(text, "0123456789abcdefABCDEF"))
		return true;
	if (text_has_any(text, "0123456789") && text_has_only(text, "0123456789abcdefABCDEF-:"))
		return text.length > 4;
	return memmem(text.bytes, text.length, "::", 2) != NULL;
}

bool is_column_name(struct text text)
{
	static const char *const missing[] = { "nan", "inf", "infinity", "null", "none",
					       "nil", "na",  "n/a",	 "nat" };
	unsigned char first = text.length ? text.bytes[0] : 0;

	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		if (text_is(text, missing[i]))
			return false;
	if (is_hexadecimal_id(text))
		return false;
	/* Outside ASCII, what comes before digits may be a minus sign or a currency. */
	if (first >= 0x80)
		return !text_has_any(text, "0123456789");
	return isalpha(first) || first == '_';
}
