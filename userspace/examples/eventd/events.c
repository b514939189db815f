// SPDX-License-Identifier: MIT
/* Recent rows over runs, where the newest row of a key wins. A newer run has a greater id. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "eventd.h"

#define MAX_RECENT_ROWS 65536
#define MAX_RUNS 64

static const struct grafite_range everything = { { 0, 0 }, { UINT64_MAX, UINT64_MAX } };

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", grafite_last_error());
}

static int list_runs(struct events *events, struct grafite_listing **runs)
{
	return grafite_list(grafite_store_device(events->store), 0, runs);
}

/* Commits sorted rows, if there are any, as a run in place of the newest @nr_replaced. */
static int publish(struct events *events, const struct rows *rows, size_t nr_replaced)
{
	struct grafite_listing *runs = NULL;
	struct grafite_change *change = NULL;
	struct grafite_filter *filter = NULL;
	int error = grafite_change_begin(events->store, 0, &change);

	if (!error && nr_replaced)
		error = list_runs(events, &runs);
	for (size_t i = 0; !error && i < nr_replaced && i < runs->nr_extents; i++)
		error = grafite_change_drop(change, runs->extents[runs->nr_extents - 1 - i].id);
	if (!error && rows->count)
		error = rows_build_filter(rows->at, rows->count, &filter) ?:
				grafite_put(change, rows->at, filter, NULL, GRAFITE_PUT_AGAIN);
	if (!error)
		error = grafite_change_commit(change);
	grafite_change_end(change);
	grafite_filter_free(filter);
	grafite_listing_free(runs);
	return error;
}

static int index_rows(void *context, const struct grafite_rows *run, struct grafite_filter **filter)
{
	struct row *rows = malloc(run->length);
	int error = rows ? -EIO : -ENOMEM;

	(void)context;
	if (rows && pread(run->fd, rows, run->length, (off_t)run->offset) == (ssize_t)run->length)
		error = rows_build_filter(rows, run->length / sizeof(*rows), filter);
	free(rows);
	return error;
}

/* Exits if it cannot. */
void events_open(struct events *events, const char *path, bool repair)
{
	const struct grafite_repair all = { .size = sizeof(all), .index = index_rows };

	/* This descriptor keeps a second daemon out. */
	if (open(path, O_RDONLY | O_EXCL) < 0)
		err(EXIT_FAILURE, "%s", path);
	*events = (struct events){};
	must(grafite_store_open(path, 0, GRAFITE_STORE_WRITE, &events->store));
	if (repair)
		must(grafite_store_repair(events->store, &all));
	/* The first commit makes the keyspace. */
	must(publish(events, &events->recent, 0));
}

/* Publishes the recent rows from @first on. */
static int publish_recent(struct events *events, size_t first, size_t nr_replaced)
{
	struct rows rows = { 0 };
	int error = rows_select(&rows, events->recent.at + first, events->recent.count - first,
				&everything);

	if (!error)
		error = rows_settle(&rows) ?: publish(events, &rows, nr_replaced);
	free(rows.at);
	return error;
}

/* Exits if it cannot, since no client may then get the "ok" that is waiting for it. */
void events_sync(struct events *events)
{
	if (events->nr_durable == events->recent.count)
		return;
	must(publish_recent(events, events->nr_durable, 0));
	events->nr_durable = events->recent.count;
	events->nr_small++;
}

/* The row is durable after the next events_sync(). */
int events_put(struct events *events, const struct row *row)
{
	int error = 0;

	if (events->recent.count >= MAX_RECENT_ROWS || events->nr_small >= MAX_RUNS)
		error = events_flush(events);
	return error ?: rows_append(&events->recent, row);
}

static int by_id(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* Reads the blocks that may hold keys of the range, and puts the oldest run first. */
static int read_runs(struct events *events, const struct grafite_range *range, uint32_t flags)
{
	const struct grafite_request request = { .size = sizeof(request), .flags = flags };
	const int error = grafite_read(grafite_store_device(events->store), &request, range,
				       &events->result);

	if (!error)
		qsort((void *)events->result->spans, events->result->nr_spans,
		      sizeof(struct grafite_span), by_id);
	return error;
}

static const struct row *span_rows(const struct grafite_result *result, size_t i)
{
	return (const struct row *)(result->data + result->spans[i].buffer_offset);
}

/* The live rows of the range, among the blocks that were just read and the recent rows. */
static int merge(const struct events *events, const struct grafite_range *range, struct rows *rows)
{
	const struct grafite_result *result = events->result;
	int error = 0;

	for (size_t i = 0; i < result->nr_spans && !error; i++)
		error = rows_select(rows, span_rows(result, i),
				    result->spans[i].length / sizeof(struct row), range);
	if (!error)
		error = rows_select(rows, events->recent.at, events->recent.count, range);
	if (!error)
		error = rows_settle(rows);
	rows_drop_tombstones(rows);
	return error;
}

int events_range(struct events *events, const struct grafite_range *range, uint32_t flags,
		 struct rows *rows)
{
	return read_runs(events, range, flags) ?: merge(events, range, rows);
}

/*
 * The last live row of a range within one series, if it has any. The last blocks
 * of the runs tell all about the keys from the greatest of their first keys on.
 * If those are all deleted, the search goes on below them.
 */
int events_latest(struct events *events, struct grafite_range range, struct rows *rows)
{
	for (;;) {
		struct grafite_range known = range;
		int error = read_runs(events, &range, GRAFITE_QUERY_LAST);

		if (error)
			return error;
		for (size_t i = 0; i < events->result->nr_spans; i++)
			if (grafite_compare_keys(&span_rows(events->result, i)->key, &known.lo) > 0)
				known.lo = span_rows(events->result, i)->key;
		error = merge(events, &known, rows);
		if (!error && rows->count) {
			rows->at[0] = rows->at[rows->count - 1];
			rows->count = 1;
		}
		if (error || rows->count || known.lo.key == range.lo.key)
			return error;
		range.hi.key = known.lo.key - 1;
	}
}

static int forget_recent(struct events *events)
{
	events->recent.count = 0;
	events->nr_durable = 0;
	events->nr_small = 0;
	return 0;
}

/* No older run remains, so the tombstones can go. */
int events_compact(struct events *events)
{
	struct rows rows = { 0 };
	int error = events_range(events, &everything, 0, &rows) ?: publish(events, &rows, SIZE_MAX);

	free(rows.at);
	return error ?: forget_recent(events);
}

int events_flush(struct events *events)
{
	struct grafite_listing *runs;
	int error = list_runs(events, &runs);
	size_t nr_large;

	if (error)
		return error;
	nr_large = runs->nr_extents - events->nr_small;
	grafite_listing_free(runs);
	if (nr_large >= MAX_RUNS)
		return events_compact(events);
	return publish_recent(events, 0, events->nr_small) ?: forget_recent(events);
}
