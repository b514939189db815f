// SPDX-License-Identifier: MIT
/*
 * Fills an empty eventd, then asks the same windows with filters and with bounds
 * and fences alone. Checks every reply against the rows that it sent.
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#define NR_SERIES 100
#define NR_RUNS 20
#define LATE_PERCENT 10
#define START_MS INT64_C(1700000000000)
#define MS_PER_ROW 100
#define WINDOW_MS 1000
/* Few enough that their replies fit the socket's buffer. */
#define BATCH_ROWS 5000

/* Its value is its index, so the newest of a key is the greatest. */
struct event {
	int64_t time;
	uint32_t series;
	uint32_t value;
};

struct window {
	struct event from;
	char *reply;
};

struct cost {
	uint64_t reads;
	double seconds;
};

static FILE *requests, *replies;
static const char *stat_path;
static struct event *events;
static size_t nr_events;

static void connect_to(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "%s", path);
	requests = fdopen(fd, "w");
	replies = fdopen(fd, "r");
	if (!requests || !replies)
		err(EXIT_FAILURE, "%s", path);
}

static const char *next_line(void)
{
	static char line[512];

	if (fflush(requests) || !fgets(line, sizeof(line), replies))
		errx(EXIT_FAILURE, "the daemon has gone");
	return line;
}

static void expect(const char *reply)
{
	while (*reply) {
		const char *line = next_line();

		if (strncmp(line, reply, strlen(line)) != 0)
			errx(EXIT_FAILURE, "wrong reply: got\n%sand not\n%s", line, reply);
		reply += strlen(line);
	}
}

static uint64_t random_below(uint64_t limit)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return (uint64_t)(erand48(state) * (double)limit);
}

static int by_key(const void *a, const void *b)
{
	const struct event *x = a, *y = b;

	if (x->series != y->series)
		return x->series < y->series ? -1 : 1;
	if (x->time != y->time)
		return x->time < y->time ? -1 : 1;
	return (x->value > y->value) - (x->value < y->value);
}

/* A late row belongs anywhere in the past, so each run overlaps all before it. */
static void fill(void)
{
	size_t unanswered = 0;

	for (size_t i = 0; i < nr_events; i++) {
		uint64_t slot = random_below(100) < LATE_PERCENT ? random_below(i) : i;
		struct event *event = &events[i];

		event->series = random_below(NR_SERIES);
		event->time = START_MS + slot * MS_PER_ROW + random_below(MS_PER_ROW);
		event->value = i;
		fprintf(requests, "%u,%" PRId64 ",%u\n", event->series, event->time, event->value);
		unanswered++;
		if ((i + 1) * NR_RUNS / nr_events != i * NR_RUNS / nr_events) {
			fputs("flush\n", requests);
			unanswered++;
		}
		if (unanswered >= BATCH_ROWS || i + 1 == nr_events)
			for (; unanswered; unanswered--)
				expect("ok\n");
	}
	qsort(events, nr_events, sizeof(*events), by_key);
}

static char *right_reply(const struct event *from)
{
	const struct event *event = events, *end = events + nr_events;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	for (const struct event *above = end; event < above;) {
		const struct event *middle = event + (above - event) / 2;

		if (by_key(middle, from) < 0)
			event = middle + 1;
		else
			above = middle;
	}
	for (; event < end && event->series == from->series; event++) {
		if (event->time >= from->time + WINDOW_MS)
			break;
		if (event + 1 == end || event[1].series != event->series ||
		    event[1].time != event->time)
			fprintf(out, "%u,%" PRId64 ",%u\n", event->series, event->time,
				event->value);
	}
	fputs("ok\n", out);
	fclose(out);
	return text;
}

static struct event after_an_event(void)
{
	const struct event *event = &events[random_below(nr_events)];

	return (struct event){ .series = event->series, .time = event->time + 1 };
}

static struct event anywhere(void)
{
	struct event from = { .series = random_below(NR_SERIES) };

	from.time = START_MS + random_below(nr_events * MS_PER_ROW);
	return from;
}

static struct cost cost_so_far(void)
{
	FILE *stat = fopen(stat_path, "r");
	struct timespec now;
	char line[256];

	if (!stat || !fgets(line, sizeof(line), stat))
		err(EXIT_FAILURE, "%s", stat_path);
	fclose(stat);
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (struct cost){ strtoull(line, NULL, 10), now.tv_sec + now.tv_nsec / 1e9 };
}

static struct cost ask(const struct window *windows, size_t count, const char *filters)
{
	struct cost before, after;

	fprintf(requests, "filters %s\n", filters);
	expect("ok\n");
	before = cost_so_far();
	for (size_t i = 0; i < count; i++) {
		const struct event *from = &windows[i].from;

		fprintf(requests, "range %u,%" PRId64 ",%" PRId64 "\n", from->series, from->time,
			from->time + WINDOW_MS - 1);
		expect(windows[i].reply);
	}
	after = cost_so_far();
	return (struct cost){ after.reads - before.reads, after.seconds - before.seconds };
}

static void compare(const char *name, struct event (*draw)(void), bool empty, size_t count)
{
	struct window *windows = calloc(count, sizeof(*windows));
	struct cost off, on;

	if (!windows)
		err(EXIT_FAILURE, "windows");
	for (size_t i = 0; i < count; i++) {
		do {
			free(windows[i].reply);
			windows[i].from = draw();
			windows[i].reply = right_reply(&windows[i].from);
		} while (empty != !strcmp(windows[i].reply, "ok\n"));
	}
	off = ask(windows, count, "off");
	on = ask(windows, count, "on");
	printf("%-12s %-5s %7zu %9" PRIu64 " %8" PRIu64 " %6.1f %7.2f %6.2f\n", name,
	       empty ? "none" : "some", count, off.reads, on.reads,
	       (double)off.reads / (double)on.reads, off.seconds * 1e3 / (double)count,
	       on.seconds * 1e3 / (double)count);
	for (size_t i = 0; i < count; i++)
		free(windows[i].reply);
	free(windows);
}

static double field(const char *stats, const char *name)
{
	const char *at = strstr(stats, name);

	if (!at)
		errx(EXIT_FAILURE, "no %s in %s", name, stats);
	return strtod(at + strlen(name), NULL);
}

int main(int argc, char **argv)
{
	size_t nr_windows = argc == 5 ? strtoul(argv[4], NULL, 10) : 0;
	const char *stats;

	nr_events = argc == 5 ? strtoul(argv[3], NULL, 10) : 0;
	if (nr_events < 1000 || nr_windows < 4)
		errx(EXIT_FAILURE, "usage: eventd-compare SOCKET /sys/block/DISK/stat %s",
		     "ROWS (from 1000) WINDOWS (from 4)");
	stat_path = argv[2];
	events = calloc(nr_events, sizeof(*events));
	if (!events)
		err(EXIT_FAILURE, "%s rows", argv[3]);
	connect_to(argv[1]);
	fill();

	fputs("stats\n", requests);
	stats = next_line();
	printf("%zu rows in %.0f runs; in the log, their filters and fences take %.2f bits per key\n",
	       nr_events, field(stats, "runs="),
	       8 * field(stats, "log_bytes=") / field(stats, "keys="));
	puts("window       rows  windows reads-off reads-on  ratio  ms-off  ms-on");
	compare("after-event", after_an_event, true, nr_windows);
	compare("random", anywhere, true, nr_windows);
	compare("after-event", after_an_event, false, nr_windows / 4);
	compare("random", anywhere, false, nr_windows / 4);
	puts("every reply was right, with filters off and on");
	return 0;
}
