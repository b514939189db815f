// SPDX-License-Identifier: MIT
#include "number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>

#include "array.h"

static const char too_large[] = "is past the greatest number, 18446744073709551615";
static const char size_prefixes[] = "KMGTPE";

static const struct {
	const char *name;
	uint64_t ns;
} time_units[] = {
	{ "d", 86400000000000 },
	{ "h", 3600000000000 },
	{ "min", 60000000000 },
	{ "m", 60000000000 },
	{ "s", 1000000000 },
	{ "ms", 1000000 },
	{ "us", 1000 },
	{ "ns", 1 },
	{ "", 1 },
};

/* Takes the digits at the start of the text. False if they pass 64 bits. */
static inline bool take_digits(struct text *text, unsigned int base, uint64_t *value)
{
	uint64_t sum = 0;
	size_t i;

	for (i = 0; i < text->length; i++) {
		unsigned char c = text->bytes[i];
		unsigned int digit = c - '0';

		if (digit > 9) {
			if (base != 16 || !isxdigit(c))
				break;
			digit = tolower(c) - 'a' + 10;
		}
		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	*text = text_from(*text, i);
	*value = sum;
	return true;
}

static const char *why_no_number(struct text text)
{
	if (!text.length)
		return "is empty, where a number must be";
	if (!text_has_any(text, "0123456789") && !text_has_only(text, "abcdefABCDEF"))
		return "is not a number: write one such as 1000 or 0x3e8";
	if (text_has_any(text, "eE") && text_has_only(text, "0123456789+-.,eE"))
		return "has an exponent, which may have cost it digits: write them all out";
	if (text_has_only(text, "0123456789abcdefABCDEF"))
		return "is not a decimal number: hexadecimal needs 0x in front";
	if (text_has_only(text, "0123456789+-.,'_ \xc2\xa0\xe2\x80\xaf") &&
	    !text_has_any(text_from(text, 1), "+-"))
		return "is not a whole number: write digits alone, with no fraction or thousands separator";
	return "is not a number: write one such as 1000 or 0x3e8";
}

static const char *parse_magnitude(struct text text, bool *negative, uint64_t *value)
{
	struct text rest = text;
	size_t digits;
	bool fits, hex;

	*negative = rest.length && rest.bytes[0] == '-';
	if (*negative || (rest.length && rest.bytes[0] == '+'))
		rest = text_from(rest, 1);
	hex = rest.length > 2 && rest.bytes[0] == '0' && (rest.bytes[1] | 0x20) == 'x';
	if (hex)
		rest = text_from(rest, 2);
	digits = rest.length;
	fits = hex ? take_digits(&rest, 16, value) : take_digits(&rest, 10, value);
	if (!fits)
		return too_large;
	return digits && !rest.length ? NULL : why_no_number(text);
}

const char *parse_u64(struct text text, uint64_t *value)
{
	bool negative;
	const char *why = parse_magnitude(text, &negative, value);

	return negative && (!why || why == too_large) ? "is negative" : why;
}

const char *parse_i64(struct text text, int64_t *value)
{
	uint64_t magnitude;
	bool negative;
	const char *why = parse_magnitude(text, &negative, &magnitude);

	if (why && why != too_large)
		return why;
	if (why || magnitude > (uint64_t)INT64_MAX + negative)
		return "is outside the signed numbers, -9223372036854775808 to 9223372036854775807";
	*value = (int64_t)(negative ? -magnitude : magnitude);
	return NULL;
}

/* Splits a number from the unit after it. */
static const char *parse_quantity(struct text text, uint64_t *count, struct text *unit)
{
	struct text digits = text;

	if (!text_starts(text, "0x") && !text_starts(text, "0X"))
		while (digits.length && isalpha((unsigned char)digits.bytes[digits.length - 1]))
			digits.length--;
	*unit = text_from(text, digits.length);
	return parse_u64(text_trim(digits), count);
}

const char *parse_size(struct text text, uint64_t *bytes)
{
	static const char no_size[] = "is not a size: write one such as 4096, 4K or 1GiB";
	const char *prefix, *why;
	struct text unit;
	uint64_t count;

	why = parse_quantity(text, &count, &unit);
	if (why)
		return why == too_large ? why : no_size;
	*bytes = count;
	if (!unit.length || text_is(unit, "B"))
		return NULL;
	prefix = strchr(size_prefixes, toupper((unsigned char)unit.bytes[0]));
	unit = text_from(unit, 1);
	if (prefix && text_is(unit, "B"))
		return "could count in 1000s or in 1024s: write the bytes, or a size such as 4K or 1GiB";
	if (!prefix || (unit.length && !text_is(unit, "iB")))
		return no_size;
	if (__builtin_mul_overflow(count, UINT64_C(1024) << 10 * (prefix - size_prefixes), bytes))
		return too_large;
	return NULL;
}

const char *parse_duration(struct text text, uint64_t *ns)
{
	struct text unit;
	uint64_t count;

	/* Case matters: 1M could be minutes, months or a million. */
	if (!parse_quantity(text, &count, &unit))
		for (size_t i = 0; i < ARRAY_SIZE(time_units); i++)
			if (unit.length == strlen(time_units[i].name) &&
			    text_starts(unit, time_units[i].name))
				return __builtin_mul_overflow(count, time_units[i].ns, ns) ?
					       "is more than 584 years" :
					       NULL;
	return "is not a duration: write a whole number and ns, us, ms, s, min, h or d";
}

struct label format_label(const char *format, ...)
{
	struct label label;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(label.text, sizeof(label.text), format, arguments);
	va_end(arguments);
	return label;
}

struct label format_size(uint64_t bytes)
{
	const char *prefix = size_prefixes;
	double scaled = (double)bytes / 1024;

	if (bytes < 1024)
		return format_label("%" PRIu64 " B", bytes);
	for (; scaled >= 1024; prefix++)
		scaled /= 1024;
	return format_label("%.1f %ciB", scaled, *prefix);
}

struct label format_duration(uint64_t ns)
{
	size_t i = 0;

	while (ns % time_units[i].ns)
		i++;
	return format_label("%" PRIu64 "%s", ns / time_units[i].ns, time_units[i].name);
}
