// SPDX-License-Identifier: MIT
/*
 * Usage: demo-scan DEVICE BACKING-STAT TABLE RANGES
 *
 * Reads the same ranges with and without filters. Without them, key bounds and
 * fences still apply. Fails unless both ways find just the rows that the table has.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"
#include "bench/workload.h"

#define ADDRESSES 256

struct demo {
	struct grafite_device *device;
	struct grafite_result *result;
	const char *stat_path;
	struct key_set table;
};

/* The rows of a range, in a form that does not depend on their order. */
struct rows {
	uint64_t count;
	uint64_t keys;
	uint64_t text;
};

static void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, grafite_strerror(error));
}

static uint64_t disk_reads(const struct demo *demo)
{
	FILE *file = fopen(demo->stat_path, "re");
	char line[256];

	if (!file || !fgets(line, sizeof(line), file))
		err(EXIT_FAILURE, "%s", demo->stat_path);
	fclose(file);
	return strtoull(line, NULL, 10);
}

static void add_rows(struct rows *rows, const char *row, size_t length,
		     const struct grafite_range *range)
{
	const char *const end = row + length;

	for (const char *newline; (newline = memchr(row, '\n', end - row)); row = newline + 1) {
		uint64_t key = strtoull(row, NULL, 10);

		if (key < range->lo.key || key > range->hi.key)
			continue;
		rows->count++;
		rows->keys += key;
		rows->text += grafite_encode_name(row, newline - row);
	}
}

struct cost {
	uint64_t reads; /* as the backing disk counted them */
	double milliseconds; /* for each range */
};

static struct cost scan(struct demo *demo, uint32_t flags, const struct grafite_range *ranges,
			size_t count, struct rows *found)
{
	const struct grafite_request request = { .size = sizeof(request), .flags = flags };
	const uint64_t before = disk_reads(demo);
	const double start = nanoseconds();

	for (size_t i = 0; i < count; i++) {
		must(grafite_read(demo->device, &request, &ranges[i], &demo->result), "read");
		for (size_t j = 0; j < demo->result->nr_spans; j++) {
			const struct grafite_span *span = &demo->result->spans[j];

			add_rows(&found[i], demo->result->data + span->buffer_offset, span->length,
				 &ranges[i]);
		}
	}
	return (struct cost){ disk_reads(demo) - before,
			      (nanoseconds() - start) / 1e6 / (double)count };
}

static int compare_keys(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool table_agrees(const struct key_set *table, const struct grafite_range *range,
			 struct rows rows)
{
	for (uint64_t key = range->lo.key; key <= range->hi.key; key++) {
		if (bsearch(&key, table->keys, table->count, sizeof(key), compare_keys)) {
			rows.count--;
			rows.keys -= key;
		}
	}
	return !rows.count && !rows.keys;
}

static void compare(struct demo *demo, const char *where, const char *what,
		    const struct grafite_range *ranges, size_t count)
{
	struct rows *plain = workload_alloc(count, sizeof(*plain));
	struct rows *filtered = workload_alloc(count, sizeof(*filtered));
	const struct cost without = scan(demo, GRAFITE_QUERY_NO_FILTER, ranges, count, plain);
	const struct cost with = scan(demo, 0, ranges, count, filtered);
	uint64_t nr_rows = 0;

	for (size_t i = 0; i < count; i++) {
		if (memcmp(&plain[i], &filtered[i], sizeof(*plain)) != 0 ||
		    !table_agrees(&demo->table, &ranges[i], filtered[i]))
			errx(EXIT_FAILURE, "wrong rows from %llu on", ranges[i].lo.key);
		nr_rows += filtered[i].count;
	}
	printf("%-17s %-10s %6zu %6" PRIu64 " %16" PRIu64 " %13" PRIu64 " %14.2f %13.2f\n", where,
	       what, count, nr_rows, without.reads, with.reads, without.milliseconds,
	       with.milliseconds);
	free(plain);
	free(filtered);
}

static void run(struct demo *demo, bool after_keys, size_t count)
{
	struct grafite_range *ranges = workload_alloc(count, sizeof(*ranges));
	const char *where = after_keys ? "right after keys" : "far from keys";
	const struct key_set *table = &demo->table;
	size_t nr_empty = 0, first_full = count;
	uint64_t seed = 1;

	while (nr_empty < first_full) {
		uint64_t lo = after_keys ? table->keys[workload_below(&seed, table->count)] + 1 :
					   workload_below(&seed, table->keys[table->count - 1]);
		uint64_t hi = lo + ADDRESSES - 1;

		ranges[workload_holds_key(table, lo, hi) ? --first_full : nr_empty++] =
			grafite_range_of(0, lo, hi);
	}
	compare(demo, where, "empty", ranges, nr_empty);
	compare(demo, where, "with rows", ranges + first_full, count - first_full);
	free(ranges);
}

static void describe_runs(const struct demo *demo)
{
	struct grafite_listing *listing;
	size_t hashed = 0, memory = 0;

	must(grafite_list(demo->device, 0, &listing), "list");
	for (size_t i = 0; i < listing->nr_extents; i++) {
		hashed += listing->extents[i].mode == GRAFITE_MODE_HASHED;
		memory += listing->extents[i].memory;
	}
	printf("%zu rows in %zu runs; %zu hashed filters; %zu KiB of kernel memory with fences\n\n",
	       demo->table.count, listing->nr_extents, hashed, memory >> 10);
	grafite_listing_free(listing);
}

int main(int argc, char **argv)
{
	struct demo demo = { .device = NULL };

	if (argc != 5)
		errx(EXIT_FAILURE, "run this through `make demo`");
	must(grafite_open(argv[1], O_RDONLY, &demo.device), argv[1]);
	demo.stat_path = argv[2];
	demo.table = workload_real_keys(argv[3]);

	describe_runs(&demo);
	printf("%-28s %6s %6s %16s %13s %14s %13s\n", "ranges of 256 addresses", "count", "rows",
	       "reads, no filter", "with filters", "ms, no filter", "with filters");
	run(&demo, false, strtoul(argv[4], NULL, 10));
	run(&demo, true, strtoul(argv[4], NULL, 10));
	printf("\nBoth ways found the same rows, and they are the table's.\n\n");

	free(demo.table.keys);
	grafite_result_free(demo.result);
	grafite_close(demo.device);
	return EXIT_SUCCESS;
}
