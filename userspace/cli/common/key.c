// SPDX-License-Identifier: MIT
#include "key.h"

#include <arpa/inet.h>
#include <endian.h>
#include <inttypes.h>
#include <time.h>

#define NS_PER_SECOND 1000000000

const char *const key_type_names[] = { "u64", "i64", "time", "string", "bytes", "ip", NULL };
const char *const group_type_names[] = { "none", "u64", "name", NULL };

int key_compare(const struct key *a, const struct key *b, enum grafite_key_type type)
{
	if (is_text_type(type))
		return text_compare(a->bytes, b->bytes);
	return key_below(b->words, a->words) - key_below(a->words, b->words);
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

static struct label format_address(struct grafite_key key)
{
	const uint64_t halves[] = { htobe64(key.group), htobe64(key.key) };
	struct in6_addr address;
	struct label label;

	memcpy(&address, halves, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		inet_ntop(AF_INET, address.s6_addr + 12, label.text, sizeof(label.text));
	else
		inet_ntop(AF_INET6, &address, label.text, sizeof(label.text));
	return label;
}

struct label format_key(struct grafite_key key, struct key_types types)
{
	struct label part;

	if (is_text_type(types.key))
		return format_string(key);
	if (types.key == GRAFITE_KEY_IP)
		return format_address(key);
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

struct label show_key(const struct key *key, struct key_types types)
{
	return is_text_type(types.key) ? shown(key->bytes) : format_key(key->words, types);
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
	if (!why && !*distance)
		return "is not at least 1";
	return why;
}

struct label format_distance(uint64_t distance, enum grafite_key_type type)
{
	if (type == GRAFITE_KEY_TIME)
		return format_duration(distance);
	return format_label("%" PRIu64, distance);
}

uint64_t key_digest(const struct key *key)
{
	const uint64_t parts[] = { key->words.group, key->words.key,
				   grafite_encode_name(key->bytes.bytes ?: "", key->bytes.length) };

	return grafite_encode_name(parts, sizeof(parts));
}
