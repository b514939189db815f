// SPDX-License-Identifier: MIT
/* The levelled store on a dm-grafite device: the model, READ's spans and the disk's counters. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store.h"

#define BLOCK_BYTES 4096
#define SECTOR_BYTES 512
#define NR_QUERIES 1000

struct row {
	uint64_t key;
	char value[BLOCK_BYTES / KEYS_PER_BLOCK - sizeof(uint64_t)];
};

struct disk {
	struct grafite_device *device;
	const char *stat_path; /* of the backing disk */
	struct grafite_filter *filters[NR_LEVELS];
};

struct traffic {
	uint64_t reads;
	uint64_t bytes;
};

/* Sums over one load's queries. */
struct tally {
	uint64_t model_levels;
	uint64_t model_transfers;
	uint64_t model_rows;
	struct traffic spans;
	struct traffic disk;
	uint64_t rows;
};

/* Writes a level's rows, and gives their filter, with a fence for each block. */
static struct grafite_filter *write_level(int fd, const struct key_set *set, uint64_t offset)
{
	const size_t length = set->count * sizeof(struct row), nr_blocks = length / BLOCK_BYTES;
	struct grafite_fence *fences = workload_alloc(nr_blocks, sizeof(*fences));
	struct row *rows = workload_alloc(set->count, sizeof(*rows));
	const struct grafite_options options = {
		.flags = GRAFITE_BUILD_BUCKETING,
		.bits = BITS_PER_KEY,
		.data_length = length,
		.fences = fences,
		.nr_fences = nr_blocks,
	};
	struct grafite_filter *filter;

	for (size_t i = 0; i < set->count; i++)
		rows[i].key = set->keys[i];
	for (size_t i = 0; i < nr_blocks; i++)
		fences[i] = (struct grafite_fence){ { 0, set->keys[i * KEYS_PER_BLOCK] },
						    i * BLOCK_BYTES };
	if (pwrite(fd, rows, length, (off_t)offset) != (ssize_t)length || fsync(fd))
		err(EXIT_FAILURE, "writing a level");
	filter = build_filter(set, options);
	free(rows);
	free(fences);
	return filter;
}

static void load_store(struct disk *disk, const struct store *store)
{
	struct grafite_transaction *transaction;
	struct grafite_place place = {};

	require(grafite_begin(disk->device, 0, &transaction), "begin");
	for (place.id = 0; place.id < NR_LEVELS; place.id++) {
		const struct key_set *set = &store->levels[place.id];

		disk->filters[place.id] = write_level(grafite_device_fd(disk->device), set,
						      place.offset);
		require(grafite_add(transaction, &place, disk->filters[place.id], 0), "add");
		place.offset += set->count * sizeof(struct row);
	}
	require(grafite_commit(transaction, 0, NULL), "commit");
	grafite_end(transaction);
}

static struct traffic read_counters(const char *path)
{
	FILE *file = fopen(path, "re");
	uint64_t fields[3]; /* reads, merges, sectors */
	char line[512], *rest = line;

	if (!file || !fgets(line, sizeof(line), file))
		err(EXIT_FAILURE, "%s", path);
	fclose(file);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(rest, &rest, 10);
	return (struct traffic){ fields[0], fields[2] * SECTOR_BYTES };
}

static void tally_model(struct tally *tally, const struct disk *disk, const struct store *store,
			const struct query *query, bool filtered)
{
	for (size_t level = 0; level < NR_LEVELS; level++) {
		const struct key_set *set = &store->levels[level];

		tally->model_rows += query->held[level];
		if (query->range.hi.key < set->keys[0] ||
		    query->range.lo.key > set->keys[set->count - 1] ||
		    (filtered && !grafite_probe(disk->filters[level], &query->range)))
			continue;
		tally->model_levels++;
		tally->model_transfers += transfers_for(query->held[level]);
	}
}

static void tally_result(struct tally *tally, const struct grafite_result *result,
			 const struct grafite_range *range)
{
	for (size_t i = 0; i < result->nr_spans; i++) {
		const struct grafite_span *span = &result->spans[i];
		const struct row *rows = (const struct row *)(result->data + span->buffer_offset);

		tally->spans.reads++;
		tally->spans.bytes += span->length;
		for (size_t j = 0; j < span->length / sizeof(*rows); j++)
			tally->rows += rows[j].key >= range->lo.key && rows[j].key <= range->hi.key;
	}
}

static struct tally run_load(const struct disk *disk, const struct store *store, enum load load,
			     bool filtered)
{
	const struct grafite_request request = {
		.size = sizeof(request),
		.flags = filtered ? 0 : GRAFITE_QUERY_NO_FILTER,
	};
	const struct traffic before = read_counters(disk->stat_path);
	struct grafite_result *result = NULL;
	struct tally tally = {};

	for (size_t i = 0; i < store->nr_queries; i++) {
		const struct query *query = &store->queries[load][i];

		require(grafite_read(disk->device, &request, &query->range, &result), "read");
		tally_result(&tally, result, &query->range);
		tally_model(&tally, disk, store, query, filtered);
	}
	grafite_result_free(result);
	tally.disk = read_counters(disk->stat_path);
	tally.disk.reads -= before.reads;
	tally.disk.bytes -= before.bytes;
	return tally;
}

static void compare_loads(const struct disk *disk, const struct store *store, bool filtered)
{
	const char *name = filtered ? "bucketing" : "none";
	const double count = (double)store->nr_queries;
	bool as_spans = true, as_model = true;

	for (enum load load = 0; load < NR_LOADS; load++) {
		const struct tally tally = run_load(disk, store, load, filtered);

		printf("%-9s %-6s %15.3f %6.3f %10.3f %11.3f %11.3f\n", name, load_names[load],
		       (double)tally.model_transfers / count, (double)tally.spans.reads / count,
		       (double)tally.disk.reads / count,
		       (double)tally.spans.bytes / BLOCK_BYTES / count,
		       (double)tally.disk.bytes / BLOCK_BYTES / count);
		as_spans &= tally.disk.reads == tally.spans.reads &&
			    tally.disk.bytes == tally.spans.bytes;
		as_model &= tally.spans.reads == tally.model_levels &&
			    tally.rows == tally.model_rows;
	}
	expect(as_spans, "%s: the disk counted one read for each span, and just its bytes", name);
	expect(as_model, "%s: the spans are the model's levels, and hold all its rows", name);
}

void run_disk(const struct settings *settings)
{
	struct store store = store_create(SHAPE_UNIFORM, NR_QUERIES / (settings->quick ? 10 : 1));
	struct disk disk = { .stat_path = settings->operands[1] };

	require(grafite_open(settings->operands[0], O_RDWR, &disk.device), settings->operands[0]);
	load_store(&disk, &store);
	printf("%-9s %-6s %15s %6s %10s %11s %11s\n", "filter", "load", "model-transfers", "spans",
	       "disk-reads", "span-blocks", "disk-blocks");
	compare_loads(&disk, &store, false);
	compare_loads(&disk, &store, true);
	for (size_t level = 0; level < NR_LEVELS; level++)
		grafite_filter_free(disk.filters[level]);
	grafite_close(disk.device);
	store_free(&store);
}
