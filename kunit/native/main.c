// SPDX-License-Identifier: GPL-2.0
/* Runs the cases of every suite that is linked in, or those that the arguments name. */
#include <kunit/test.h>
#include <stdlib.h>

#define MAX_CASES 128

static struct tap_case cases[MAX_CASES];
static void (*functions[MAX_CASES])(struct kunit *);
static size_t nr_cases, current;

static void run_current(void)
{
	functions[current](NULL);
}

void kunit_register(const struct kunit_suite *suite)
{
	for (const struct kunit_case *test = suite->test_cases; test->run; test++) {
		if (nr_cases == MAX_CASES)
			abort();
		cases[nr_cases] = (struct tap_case){ test->name, run_current };
		functions[nr_cases++] = test->run;
	}
}

int main(int argc, char **argv)
{
	int status = 0;

	for (current = 0; current < nr_cases; current++)
		status |= tap_main(argc, argv, &cases[current], 1, NULL);
	return status;
}
