/* SPDX-License-Identifier: MIT */
/*
 * Numbers, sizes and durations as text. A parser returns NULL, or what is wrong
 * in words that follow the value: "'1.5' is not a whole number".
 */
#ifndef NUMBER_H
#define NUMBER_H

#include <stdint.h>

#include "text.h"

/* A whole number as it was written. If it @overflows 64 bits, @magnitude says nothing. */
struct integer {
	uint64_t magnitude;
	bool negative;
	bool overflows;
};

/* What is wrong with a number that overflows. */
extern const char *const number_too_large;

/* Decimal, or hexadecimal after 0x or if @hex. */
const char *parse_integer(struct text text, bool hex, struct integer *number);
const char *parse_u64(struct text text, uint64_t *value);

/* Such as 4096, 4K or 1GiB. */
const char *parse_size(struct text text, uint64_t *bytes);

/* Such as 250ms or 1h. A bare number is nanoseconds. */
const char *parse_duration(struct text text, uint64_t *ns);

struct label format_label(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Rounded, for people. */
struct label format_size(uint64_t bytes);

/* Exact, as parse_duration() takes it. */
struct label format_duration(uint64_t ns);

#endif
