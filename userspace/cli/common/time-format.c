// SPDX-License-Identifier: MIT
#include "time-format.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <grafite/recipe.h>
#include <stdlib.h>
#include <time.h>

#define DIGITS "0123456789"
#define MAX_TIME_LENGTH 127

#define SECOND UINT64_C(1000000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

int64_t time_unit(const char *format)
{
	if (format[0] == 's')
		return format[1] ? 0 : 1000000000;
	if (!format[0] || format[1] != 's' || format[2])
		return 0;
	return format[0] == 'm' ? 1000000 : format[0] == 'u' ? 1000 : format[0] == 'n';
}

/* What follows the first directive that has one of these letters, or NULL. */
static const char *after_directive(const char *pattern, const char *letters)
{
	while ((pattern = strchr(pattern, '%'))) {
		pattern += 1 + strspn(pattern + 1, "_-0^#EO");
		if (!*pattern)
			break;
		if (strchr(letters, *pattern++))
			return pattern;
	}
	return NULL;
}

/* In whole numbers, since a double has too few digits. Those past a nanosecond are cut. */
static int encode_count(int64_t unit, struct text text, uint64_t *key)
{
	const char *point = memchr(text.bytes, '.', text.length);
	const struct text whole = { text.bytes,
				    point ? (size_t)(point - text.bytes) : text.length };
	int64_t fraction = 0, weight = unit, ns;
	struct integer count;

	if (parse_integer(whole, false, &count) || text.length == whole.length + 1)
		return -EINVAL;
	for (size_t i = whole.length + 1; i < text.length; i++) {
		if (digit_value(text.bytes[i]) > 9)
			return -EINVAL;
		weight /= 10;
		fraction += weight * (text.bytes[i] - '0');
	}
	*key = count.negative ? 0 : UINT64_MAX;
	if (count.overflows ||
	    __builtin_mul_overflow(count.magnitude, count.negative ? -unit : unit, &ns) ||
	    __builtin_add_overflow(ns, count.negative ? -fraction : fraction, &ns))
		return -ERANGE;
	*key = grafite_encode_i64(ns);
	return 0;
}

static int encode_iso(struct text text, uint64_t *key)
{
	int error = grafite_encode_time(text.bytes, text.length, key);

	/* The year comes first, and has four digits. */
	if (error == -ERANGE)
		*key = text.bytes[0] < '2' ? 0 : UINT64_MAX;
	return error;
}

static bool matches(const char *string, const char *pattern, struct tm *parts)
{
	*parts = (struct tm){ .tm_year = -1900 };
	string = strptime(string, pattern, parts);
	return string && !*string;
}

/* strptime() knows no fractions, so one that follows the seconds moves out of the string. */
static void move_fraction(char *string, const char *pattern, char *fraction)
{
	const char *after = after_directive(pattern, "ST");
	char head[GRAFITE_TIME_FORMAT_SIZE] = "";
	struct tm unused = {};
	size_t length;

	if (!after)
		return;
	memcpy(head, pattern, after - pattern);
	string = strptime(string, head, &unused);
	if (!string || (*string != '.' && *string != ','))
		return;
	length = 1 + strspn(string + 1, DIGITS);
	*(char *)mempcpy(fraction, string, length) = '\0';
	memmove(string, string + length, strlen(string + length) + 1);
}

static char *put_digits(char *at, long value, int count)
{
	for (int i = count; i--; value /= 10)
		at[i] = (char)('0' + value % 10);
	return at + count;
}

/* By way of ISO 8601, whose reader knows the calendar, leap seconds and the limits of a key. */
static int encode_pattern(const char *pattern, struct text text, uint64_t *key)
{
	char string[MAX_TIME_LENGTH + 1], fraction[sizeof(string)], iso[sizeof(string) + 32], *end;
	struct tm parts;
	long offset;

	if (text.length > MAX_TIME_LENGTH)
		return -EINVAL;
	*(char *)mempcpy(string, text.bytes, text.length) = *fraction = '\0';
	if (!matches(string, pattern, &parts)) {
		move_fraction(string, pattern, fraction);
		if (!*fraction || !matches(string, pattern, &parts))
			return -EINVAL;
	}
	/* %Y would take the 26 that stands for 2026. */
	if (parts.tm_year + 1900 < 1000)
		return -EINVAL;
	offset = labs(parts.tm_gmtoff) / 60;
	end = put_digits(
		iso, (parts.tm_year + 1900L) * 10000 + (parts.tm_mon + 1L) * 100 + parts.tm_mday,
		8);
	*end++ = 'T';
	end = put_digits(end, parts.tm_hour * 10000L + parts.tm_min * 100L + parts.tm_sec, 6);
	end = stpcpy(end, fraction);
	*end++ = parts.tm_gmtoff < 0 ? '-' : '+';
	end = put_digits(end, offset / 60 * 100 + offset % 60, 4);
	return encode_iso((struct text){ iso, end - iso }, key);
}

int encode_time(const char *format, struct text text, uint64_t *key)
{
	const int64_t unit = time_unit(format);

	if (unit)
		return encode_count(unit, text, key);
	return *format ? encode_pattern(format, text, key) : encode_iso(text, key);
}

/* What follows the date in ISO 8601. */
static struct text clock_of(struct text text)
{
	for (size_t i = 0; i < text.length; i++)
		if (strchr("Tt ", text.bytes[i]))
			return text_from(text, i + 1);
	return text_from(text, text.length);
}

enum time_detail time_detail(const char *format, struct text text)
{
	if (time_unit(format) || after_directive(format, "z"))
		return TIME_WHOLE;
	if (*format)
		return after_directive(format, "HIklrRTXc") ? TIME_CLOCK : TIME_DATE;
	if (!clock_of(text).length)
		return TIME_DATE;
	return text_has_only(clock_of(text), DIGITS ":.,") ? TIME_CLOCK : TIME_WHOLE;
}

static uint64_t pattern_span(const char *pattern, struct text text)
{
	char string[MAX_TIME_LENGTH + 1];
	struct tm unused;

	*(char *)mempcpy(string, text.bytes, text.length) = '\0';
	/* It has been read, so only a fraction can keep it from matching. */
	if (!matches(string, pattern, &unused))
		return 1;
	if (after_directive(pattern, "STrXc"))
		return SECOND;
	if (after_directive(pattern, "MR"))
		return MINUTE;
	return after_directive(pattern, "HIkl") ? HOUR : DAY;
}

uint64_t time_span(const char *format, struct text text)
{
	static const uint64_t by_fields[] = { DAY, HOUR, MINUTE, SECOND };
	const struct text clock = clock_of(text);
	size_t nr_digits = 0;

	if (time_unit(format))
		return 1;
	if (*format)
		return pattern_span(format, text);
	if (text_has_any(clock, ".,"))
		return 1;
	for (size_t i = 0; i < clock.length && strchr(DIGITS ":", clock.bytes[i]); i++)
		nr_digits += clock.bytes[i] != ':';
	/* An hour may have one digit. */
	return by_fields[(nr_digits + 1) / 2 % 4];
}

/* A pattern must read back what it prints. One that lacks the year, or %p beside %I, does not. */
static const char *check_pattern(const char *pattern)
{
	const time_t example = 1776879000; /* 2026-04-22T17:30:00Z */
	char printed[MAX_TIME_LENGTH + 1] = "";
	struct tm wanted, got;

	if (after_directive(pattern, "s"))
		return "has %s: for seconds since 1970, give --time-format s";
	if (after_directive(pattern, "Z") || !fnmatch("* " ZONE_NAME "*", pattern, FNM_EXTMATCH))
		return "has a zone's name, which does not tell its offset: write %z, or UTC as it stands, or leave it out of the key";
	if (after_directive(pattern, "fNL"))
		return "has a directive for the fraction: leave it out with its point, as any may follow %S";
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	strftime(printed, sizeof(printed), pattern, gmtime_r(&example, &wanted));
	if (!matches(printed, pattern, &got) || got.tm_year != wanted.tm_year ||
	    got.tm_mon != wanted.tm_mon || got.tm_mday != wanted.tm_mday)
		return "is not s, ms, us, ns, or a pattern of strptime(3) with a year, a month and a day, such as %d.%m.%Y";
	if (got.tm_hour != wanted.tm_hour && after_directive(pattern, "IlMS"))
		return "does not tell the hour: write %H, or %I and %p";
	return NULL;
}

const char *option_time_format(const char *text, void *target)
{
	if (strlen(text) >= GRAFITE_TIME_FORMAT_SIZE)
		return "has more than 63 bytes, the limit";
	stpcpy(target, text);
	return time_unit(text) ? NULL : check_pattern(text);
}
