// SPDX-License-Identifier: MIT
#include "experiment.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool missed;

void expect(bool holds, const char *format, ...)
{
	va_list arguments;

	printf("# %s: ", holds ? "ok" : "MISSED");
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	missed |= !holds;
}

bool anything_missed(void)
{
	return missed;
}

void require(int error, const char *what)
{
	if (error < 0)
		errx(EXIT_FAILURE, "%s: %s", what, grafite_strerror(error));
}

struct grafite_filter *build_filter(const struct key_set *set, struct grafite_options options)
{
	struct grafite_filter *filter;

	options.size = sizeof(options);
	options.flags |= GRAFITE_BUILD_SEED;
	require(grafite_build(set->keys, set->count, &options, &filter), "build");
	return filter;
}

struct grafite_filter_info describe_filter(const struct grafite_filter *filter)
{
	struct grafite_filter_info info = { .size = sizeof(info) };

	require(grafite_filter_describe(filter, &info), "describe");
	return info;
}
