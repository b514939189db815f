/* SPDX-License-Identifier: MIT */
/* The fields that layouts are made of. Numbers are big-endian. */
#ifndef BENCH_SPELLING_H
#define BENCH_SPELLING_H

#include <stdarg.h>
#include <stdio.h>

#include "bench/workload.h"
#include "layouts.h"

#define YEAR_START 1767225600000000ULL
#define YEAR_LENGTH (365 * 86400 * 1000000ULL)

static inline uint64_t hash(uint64_t a, uint64_t b)
{
	a = workload_random(&a) + b;
	return workload_random(&a);
}

static inline uint64_t prefix_hash(const struct draft *draft)
{
	return hash(draft->outer, draft->inner);
}

static inline uint64_t row_hash(const struct draft *draft)
{
	return hash(prefix_hash(draft), draft->row);
}

static inline uint64_t some_time(uint64_t hash)
{
	return YEAR_START + hash % YEAR_LENGTH;
}

/* Distinct, and ever sparser. */
static inline uint64_t skewed_id(uint64_t index)
{
	return index + index * index / 4096;
}

static inline void number(struct draft *draft, uint64_t value, unsigned int width)
{
	while (width--)
		draft->bytes[draft->length++] = value >> 8 * width;
}

static inline __attribute__((format(printf, 2, 3))) void text(struct draft *draft,
							      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	draft->length += vsnprintf((char *)draft->bytes + draft->length,
				   sizeof(draft->bytes) - draft->length, format, arguments);
	va_end(arguments);
}

static inline void word(struct draft *draft, uint64_t name, unsigned int shortest,
			unsigned int longest)
{
	for (uint64_t left = shortest + workload_below(&name, longest - shortest + 1); left; left--)
		number(draft, 'a' + workload_below(&name, 26), 1);
}

static inline void uuid(struct draft *draft, uint64_t name)
{
	const unsigned long long high = hash(name, 1), low = hash(name, 2);

	text(draft, "%08llx-%04llx-4%03llx-%04llx-%012llx", high >> 32, high >> 16 & 0xffff,
	     high & 0xfff, 0x8000 | low >> 50, low & 0xffffffffffff);
}

static inline void end_outer(struct draft *draft)
{
	draft->outer_end = draft->length;
}

static inline void end_inner(struct draft *draft)
{
	draft->inner_end = draft->length;
}

#endif
