/* SPDX-License-Identifier: GPL-2.0 */
/* As much of KUnit as the core's suites use, so that they also run as a program. */
#ifndef NATIVE_KUNIT_TEST_H
#define NATIVE_KUNIT_TEST_H

#include <stdio.h>

#include "tap.h"

struct kunit;

struct kunit_case {
	const char *name;
	void (*run)(struct kunit *test);
};

struct kunit_suite {
	const char *name;
	const struct kunit_case *test_cases;
};

void kunit_register(const struct kunit_suite *suite);

#define KUNIT_CASE(function)        \
	{                           \
#function, function \
	}
#define KUNIT_CASE_SLOW KUNIT_CASE

#define kunit_test_suite(suite)                                         \
	static __attribute__((constructor)) void register_##suite(void) \
	{                                                               \
		kunit_register(&(suite));                               \
	}                                                               \
	_Static_assert(1, "")

#define kunit_info(test, ...) ((void)(test), printf("# " __VA_ARGS__))

#define KUNIT_ASSERT_TRUE(test, condition) ((void)(test), CHECK(condition))
#define KUNIT_ASSERT_FALSE(test, condition) KUNIT_ASSERT_TRUE(test, !(condition))
#define KUNIT_ASSERT_LE(test, left, right) KUNIT_ASSERT_TRUE(test, (left) <= (right))
#define KUNIT_ASSERT_EQ(test, left, right) ((void)(test), CHECK_EQ(left, right))

#endif
