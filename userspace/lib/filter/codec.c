// SPDX-License-Identifier: MIT
/* Times, strings and names as keys. */
#include <endian.h>
#include <errno.h>
#include <grafite.h>
#include <string.h>
#include <strings.h>

#define NS_PER_SECOND 1000000000
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

struct scanner {
	const char *at;
	const char *end;
};

static bool at_digit(const struct scanner *s)
{
	return s->at < s->end && *s->at >= '0' && *s->at <= '9';
}

static bool take(struct scanner *s, char c)
{
	if (s->at == s->end || *s->at != c)
		return false;
	s->at++;
	return true;
}

static bool take_word(struct scanner *s, const char *word)
{
	size_t length = strlen(word);

	if ((size_t)(s->end - s->at) < length || strncasecmp(s->at, word, length) != 0)
		return false;
	s->at += length;
	return true;
}

static bool take_number(struct scanner *s, int min_digits, int max_digits, int *value)
{
	int digits = 0;

	for (*value = 0; digits < max_digits && at_digit(s); digits++)
		*value = *value * 10 + *s->at++ - '0';
	return digits >= min_digits;
}

static int days_in_month(int year, int month)
{
	static const uint8_t days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month == 2 && leap);
}

/* Not timegm(), which ends in 2038 where time_t has 32 bits. */
static int64_t days_since_1970(int year, int month, int day)
{
	int64_t past = year - 1;
	int64_t days = past * 365 + past / 4 - past / 100 + past / 400 + day - 1;

	while (--month)
		days += days_in_month(year, month);
	return days - 719162;
}

static bool take_date(struct scanner *s, int64_t *seconds)
{
	int year, month, day;
	bool found;

	if (!take_number(s, 4, 4, &year))
		return false;
	if (take(s, '-') || take(s, '/')) {
		char separator = s->at[-1];

		found = take_number(s, 1, 2, &month) && take(s, separator) &&
			take_number(s, 1, 2, &day);
	} else {
		/* With no time after them, eight digits could as well be a count of seconds. */
		found = take_number(s, 2, 2, &month) && take_number(s, 2, 2, &day) &&
			s->at < s->end;
	}
	if (!found || month < 1 || month > 12 || day < 1 || day > days_in_month(year, month))
		return false;
	*seconds = days_since_1970(year, month, day) * 86400;
	return true;
}

/* Digits past the ninth are cut, which keeps the order. */
static bool take_fraction(struct scanner *s, int64_t *ns)
{
	if (!take(s, '.') && !take(s, ','))
		return true;
	if (!at_digit(s))
		return false;
	for (int weight = NS_PER_SECOND / 10; at_digit(s); weight /= 10)
		*ns += (int64_t)(*s->at++ - '0') * weight;
	return true;
}

static bool take_clock(struct scanner *s, int64_t *seconds, int64_t *ns)
{
	int hour, minute, second = 0;
	bool colons;

	if (!take_number(s, 1, 2, &hour))
		return false;
	colons = take(s, ':');
	if (!take_number(s, 2, 2, &minute))
		return false;
	if ((colons ? take(s, ':') : at_digit(s)) &&
	    !(take_number(s, 2, 2, &second) && take_fraction(s, ns)))
		return false;
	if (hour > 24 || minute > 59 || second > 60 || (hour == 24 && (minute || second || *ns)))
		return false;
	/* A leap second must not sort after the start of the next minute. */
	if (second == 60) {
		second = 59;
		*ns = NS_PER_SECOND - 1;
	}
	*seconds += hour * 3600 + minute * 60 + second;
	return true;
}

static size_t take_any_of(struct scanner *s, const char *characters)
{
	const char *start = s->at;

	while (s->at < s->end && *s->at && strchr(characters, *s->at))
		s->at++;
	return s->at - start;
}

/*
 * What may follow an offset, and changes nothing: Java's "[Europe/Paris]", or Go's name of the
 * zone and its monotonic clock, as in " CEST m=+0.25".
 */
static bool take_zone_name(struct scanner *s)
{
	if (take(s, '[')) {
		const char *close = memchr(s->at, ']', s->end - s->at);

		s->at = close ? close + 1 : s->end;
		return close;
	}
	/* Three letters at least, since PM would change the time. */
	if (take(s, ' ') && take_any_of(s, LETTERS "+-0123456789") < 3)
		return false;
	return !take_word(s, " m=") || take_any_of(s, "+-.0123456789");
}

static bool take_zone(struct scanner *s, int64_t *seconds)
{
	int hours, minutes = 0, sign = 1;

	if (s->at == s->end)
		return true;
	take(s, ' ');
	if (take_word(s, "Z") || take_word(s, "UTC") || take_word(s, "GMT"))
		return s->at == s->end || (*s->at == '[' && take_zone_name(s));
	if (take(s, '-'))
		sign = -1;
	else if (!take(s, '+'))
		return false;
	if (!take_number(s, 2, 2, &hours))
		return false;
	if ((take(s, ':') || at_digit(s)) && !take_number(s, 2, 2, &minutes))
		return false;
	*seconds -= sign * (hours * 3600 + minutes * 60);
	return hours < 24 && minutes < 60 && take_zone_name(s);
}

int grafite_encode_time(const char *text, size_t length, uint64_t *key)
{
	struct scanner s = { text, text + length };
	int64_t seconds, ns = 0, total;

	if (!take_date(&s, &seconds))
		return -EINVAL;
	if ((take(&s, 'T') || take(&s, 't') || take(&s, ' ')) &&
	    !(take_clock(&s, &seconds, &ns) && take_zone(&s, &seconds)))
		return -EINVAL;
	if (s.at != s.end)
		return -EINVAL;

	/* The earliest times fit, although their whole seconds alone do not. */
	if (seconds < 0) {
		seconds++;
		ns -= NS_PER_SECOND;
	}
	if (__builtin_mul_overflow(seconds, NS_PER_SECOND, &total) ||
	    __builtin_add_overflow(total, ns, &total))
		return -ERANGE;
	*key = grafite_encode_i64(total);
	return 0;
}

struct grafite_key grafite_encode_string(const void *bytes, size_t length)
{
	uint64_t halves[2] = { 0, 0 };

	if (length)
		memcpy(halves, bytes, length < sizeof(halves) ? length : sizeof(halves));
	return (struct grafite_key){ be64toh(halves[0]), be64toh(halves[1]) };
}

/* 64-bit FNV-1a. Names that collide share a group, which can only add to "maybe". */
uint64_t grafite_encode_name(const void *bytes, size_t length)
{
	const uint8_t *name = bytes;
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ name[i]) * UINT64_C(0x100000001b3);
	return hash;
}
