// SPDX-License-Identifier: MIT
/* The store: recent rows over runs, where the newest row of a key wins. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "eventd.h"

static const struct grafite_range everything = { { 0, 0 }, { UINT64_MAX, UINT64_MAX } };

static void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, grafite_strerror(error));
}

/* Exits if it cannot. O_EXCL keeps a second daemon out. */
void store_open(struct store *store, const char *path, bool create, bool own_reads)
{
	int error;

	*store = (struct store){ .fd = open(path, O_RDWR | O_EXCL | O_DIRECT | O_DSYNC) };
	if (store->fd < 0)
		err(EXIT_FAILURE, "%s", path);
	must(grafite_bind(store->fd, &store->device), path);
	if (own_reads)
		must(ring_open(store), "io_uring");

	error = manifest_read(store->fd, &store->manifest);
	if (!error && create)
		errx(EXIT_FAILURE, "%s holds a store already: leave out --create", path);
	if (error == -ENOENT && !create)
		errx(EXIT_FAILURE, "%s holds no store: --create writes one over its data", path);
	if (error == -ENOENT) {
		manifest_init(&store->manifest);
		must(manifest_place(store->fd, &store->manifest, &(struct run){ .length = 1 }),
		     path);
		error = manifest_write(store->fd, &store->manifest);
	}
	must(error, "the manifest");
	must(log_replay(store), "the log");
	must(runs_load(store), "the runs");
}

/* After a failed write nobody knows what the device holds. The next start finds out. */
void store_sync(struct store *store)
{
	must(log_sync(store), "the log");
}

/* The row is durable after the next store_sync(). */
int store_put(struct store *store, const struct row *row)
{
	int error = 0;

	if (store->recent.count >= MAX_RECENT_ROWS || log_is_full(store))
		error = store_flush(store);
	return error ?: rows_append(&store->recent, row);
}

static const struct row *span_rows(const struct grafite_result *result, size_t i)
{
	return (const struct row *)(result->data + result->spans[i].buffer_offset);
}

/* The live rows of the range, among the blocks that were just read and the recent rows. */
static int merge(const struct store *store, const struct grafite_range *range, struct rows *rows)
{
	const struct grafite_result *result = &store->found;
	int error = 0;

	for (size_t i = 0; i < result->nr_spans && !error; i++)
		error = rows_select(rows, span_rows(result, i),
				    result->spans[i].length / sizeof(struct row), range);
	if (!error)
		error = rows_select(rows, store->recent.at, store->recent.count, range);
	if (!error)
		error = rows_settle(rows);
	rows_drop_tombstones(rows);
	return error;
}

int store_range(struct store *store, const struct grafite_range *range, uint32_t flags,
		struct rows *rows)
{
	return runs_read(store, range, flags) ?: merge(store, range, rows);
}

/*
 * The last live row of a range within one series, if it has any. The last blocks
 * of the runs tell all about the keys from the greatest of their first keys on.
 * If those are all deleted, the search goes on below them.
 */
int store_latest(struct store *store, struct grafite_range range, struct rows *rows)
{
	for (;;) {
		struct grafite_range known = range;
		int error = runs_read(store, &range, GRAFITE_QUERY_LAST);

		if (error)
			return error;
		for (size_t i = 0; i < store->found.nr_spans; i++)
			if (grafite_compare_keys(&span_rows(&store->found, i)->key, &known.lo) > 0)
				known.lo = span_rows(&store->found, i)->key;
		error = merge(store, &known, rows);
		if (!error && rows->count) {
			rows->at[0] = rows->at[rows->count - 1];
			rows->count = 1;
		}
		if (error || rows->count || known.lo.key == range.lo.key)
			return error;
		range.hi.key = known.lo.key - 1;
	}
}

/*
 * Turns rows that include all recent ones into a run, and starts a new log. Until
 * the manifest is written, the old runs and the old log are intact, and a start
 * after a crash goes back to them.
 */
static int seal(struct store *store, const struct rows *rows, bool replace)
{
	struct manifest *manifest = &store->manifest;
	struct run run;
	int error = runs_publish(store, rows, replace, &run);

	if (error)
		return error;
	if (replace)
		manifest->nr_runs = 0;
	if (rows->count)
		manifest->runs[manifest->nr_runs++] = run;
	manifest->next_id++;
	manifest->log_seed++;
	must(manifest_write(store->fd, manifest), "the manifest");
	store->log = (struct log){ .crc = manifest->log_seed };
	store->recent.count = 0;
	return 0;
}

/* No older run remains, so the tombstones can go. */
int store_compact(struct store *store)
{
	struct rows rows = { 0 };
	int error = store_range(store, &everything, 0, &rows) ?: seal(store, &rows, true);

	free(rows.at);
	return error;
}

int store_flush(struct store *store)
{
	struct rows rows = { 0 };
	int error;

	if (store->manifest.nr_runs == MAX_RUNS)
		return store_compact(store);
	error = rows_select(&rows, store->recent.at, store->recent.count, &everything);
	if (!error)
		error = rows_settle(&rows) ?: seal(store, &rows, false);
	free(rows.at);
	return error;
}
