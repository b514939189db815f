// SPDX-License-Identifier: MIT
#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "number.h"

#define INTERVAL_MS 200

static bool visible;

static bool is_due(void)
{
	static int64_t next;
	struct timespec clock;
	int64_t now;
	bool first = !next;

	clock_gettime(CLOCK_MONOTONIC, &clock);
	now = (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
	if (now < next)
		return false;
	next = now + INTERVAL_MS;
	return !first;
}

void progress_step(const char *task)
{
	if (!isatty(STDERR_FILENO))
		return;
	fprintf(stderr, "\r\033[K%s", task);
	fflush(stderr);
	visible = true;
}

void progress_update(const char *task, uint64_t done, uint64_t total)
{
	char line[256];

	if (!is_due())
		return;
	if (total)
		snprintf(line, sizeof(line), "%s: %.0f%% of %s", task,
			 100.0 * (double)done / (double)total, format_size(total).text);
	else
		snprintf(line, sizeof(line), "%s: %s", task, format_size(done).text);
	progress_step(line);
}

void progress_clear(void)
{
	if (!visible)
		return;
	fputs("\r\033[K", stderr);
	fflush(stderr);
	visible = false;
}
