/* SPDX-License-Identifier: MIT */
/* Times in a recipe's format: "" for ISO 8601, a unit such as "ms", or a pattern for strptime(). */
#ifndef TIME_FORMAT_H
#define TIME_FORMAT_H

#include "number.h"

/* For fnmatch(): the names that tzdata has for zones, but for UTC and GMT. */
#define ZONE_NAME \
	"@([CEMW]E?(S)T|[ACEHIMNP][SD]T|[BJKS]ST|@(A[CEKW]|NZ|SA|Ch)[SD]T|[CEW]AT|[HP]KT|MSK|WI@(B|T|TA))"

const char *option_time_format(const char *text, void *target); /* a recipe's time_format */

/* The nanoseconds in one count since 1970, or 0 if the format is no unit. */
int64_t time_unit(const char *format);

/* As grafite_encode_time(). With -ERANGE the key is the nearest one. */
int encode_time(const char *format, struct text text, uint64_t *key);

enum time_detail {
	TIME_DATE,
	TIME_CLOCK, /* a date and a time of day */
	TIME_WHOLE, /* with an offset too, or a count since 1970 */
};

/* How much a time says, which encode_time() has taken. */
enum time_detail time_detail(const char *format, struct text text);

/* The nanoseconds of the last unit that such a time has: 1 for a count, or with a fraction. */
uint64_t time_span(const char *format, struct text text);

#endif
