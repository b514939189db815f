// SPDX-License-Identifier: MIT
#include "number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>

#include "lib/array.h"
#include "encoding.h"

const char *const number_too_large = "is past the greatest number, 18446744073709551615";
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

/* False unless the text is all digits. Inlined, so that the base is a constant. */
static inline bool read_digits(struct text text, unsigned int base, struct integer *number)
{
	bool overflows = false;
	uint64_t sum = 0;

	for (size_t i = 0; i < text.length; i++) {
		unsigned int digit = digit_value(text.bytes[i]);

		if (digit >= base)
			return false;
		/* Below 2^60, one more digit in any base up to 16 is safe. */
		if (sum >> 60 && sum > (UINT64_MAX - digit) / base)
			overflows = true;
		sum = sum * base + digit;
	}
	number->magnitude = sum;
	number->overflows = overflows;
	return text.length;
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
		return "is not a decimal number: hexadecimal needs 0x in front or, if all keys and groups are, --encoding hex";
	if (text_has_only(text, "0123456789+-.,'_ \xc2\xa0\xe2\x80\xaf") &&
	    !text_has_any(text_from(text, 1), "+-"))
		return "is not a whole number: write digits alone, with no fraction or thousands separator";
	return "is not a number: write one such as 1000 or 0x3e8";
}

const char *parse_integer(struct text text, bool hex, struct integer *number)
{
	struct text digits = text;
	bool valid;

	*number = (struct integer){ .negative = text.length && text.bytes[0] == '-' };
	if (number->negative || (text.length && text.bytes[0] == '+'))
		digits = text_from(text, 1);
	if (hex) {
		valid = read_digits(skip_hex_prefix(digits), 16, number);
		return valid ? NULL : "is not a hexadecimal number such as 3e8";
	}
	if (digits.length > 2 && digits.bytes[0] == '0' && (digits.bytes[1] | 0x20) == 'x')
		valid = read_digits(text_from(digits, 2), 16, number);
	else
		valid = read_digits(digits, 10, number);
	return valid ? NULL : why_no_number(text);
}

const char *parse_u64(struct text text, uint64_t *value)
{
	struct integer number;
	const char *why = parse_integer(text, false, &number);

	if (why)
		return why;
	if (number.negative)
		return "is negative";
	*value = number.magnitude;
	return number.overflows ? number_too_large : NULL;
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
		return why == number_too_large ? why : no_size;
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
		return number_too_large;
	return NULL;
}

const char *parse_duration(struct text text, uint64_t *ns)
{
	struct text unit;
	uint64_t count;
	const bool valid = !parse_quantity(text, &count, &unit);

	for (size_t i = 0; valid && i < ARRAY_SIZE(time_units); i++) {
		/* Case matters: 1M could be minutes, months or a million. */
		if (text_compare(unit, text_of(time_units[i].name)))
			continue;
		if (__builtin_mul_overflow(count, time_units[i].ns, ns))
			return "is more than 584 years";
		return NULL;
	}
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
