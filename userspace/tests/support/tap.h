/* SPDX-License-Identifier: MIT */
/* Test cases that report in TAP. Each runs in a process of its own. */
#ifndef TAP_H
#define TAP_H

#include <stddef.h>

struct tap_case {
	const char *name;
	void (*run)(void);
};

#define TAP_CASE(function)          \
	{                           \
#function, function \
	}

/* Runs the cases that argv names, or all, and after each the cleanup unless it is NULL. */
int tap_main(int argc, char **argv, const struct tap_case *cases, size_t count,
	     void (*cleanup)(void));

#define TAP_MAIN(cases, cleanup)                                                               \
	int main(int argc, char **argv)                                                        \
	{                                                                                      \
		return tap_main(argc, argv, cases, sizeof(cases) / sizeof(*(cases)), cleanup); \
	}

void tap_skip(const char *why) __attribute__((noreturn));
void tap_fail(const char *text, const char *file, int line) __attribute__((noreturn));
void tap_check_equal(long long got, long long want, const char *text, const char *file, int line);

static inline void tap_check(int holds, const char *text, const char *file, int line)
{
	if (!holds)
		tap_fail(text, file, line);
}

/* A failed check ends its case. */
#define CHECK(condition) tap_check(!!(condition), #condition, __FILE__, __LINE__)
#define CHECK_EQ(got, want) tap_check_equal(got, want, #got, __FILE__, __LINE__)

#endif
