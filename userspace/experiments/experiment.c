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

static int compare_keys(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void make_distinct(struct key_set *set)
{
	size_t count = 0;

	qsort(set->keys, set->count, sizeof(*set->keys), compare_keys);
	for (size_t i = 0; i < set->count; i++)
		if (!count || set->keys[i] != set->keys[count - 1])
			set->keys[count++] = set->keys[i];
	set->count = count;
}
