// SPDX-License-Identifier: MIT
#include "tap.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

static const char *current;

void tap_skip(const char *why)
{
	printf("ok - %s # SKIP %s\n", current, why);
	_exit(EXIT_SKIPPED);
}

void tap_fail(const char *text, const char *file, int line)
{
	printf("# %s:%d: %s does not hold (errno: %m)\n", file, line, text);
	fflush(stdout);
	_exit(EXIT_FAILURE);
}

void tap_check_equal(long long got, long long want, const char *text, const char *file, int line)
{
	if (got == want)
		return;
	printf("# %s:%d: %s is %lld, not %lld\n", file, line, text, got, want);
	fflush(stdout);
	_exit(EXIT_FAILURE);
}

static bool chosen(int argc, char **argv, const char *name)
{
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], name))
			return true;
	return argc < 2;
}

static bool run_case(const struct tap_case *test)
{
	int status = -1;
	pid_t child;

	current = test->name;
	child = fork();
	if (!child) {
		test->run();
		exit(EXIT_SUCCESS);
	}
	if (child > 0)
		waitpid(child, &status, 0);
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED)
		return true;
	if (WIFSIGNALED(status))
		printf("# ended by signal %d\n", WTERMSIG(status));
	printf("%s - %s\n", status ? "not ok" : "ok", test->name);
	return !status;
}

int tap_main(int argc, char **argv, const struct tap_case *cases, size_t count,
	     void (*cleanup)(void))
{
	bool passed = true;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; i < count; i++) {
		if (!chosen(argc, argv, cases[i].name))
			continue;
		passed &= run_case(&cases[i]);
		if (cleanup)
			cleanup();
	}
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
