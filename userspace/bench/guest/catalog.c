// SPDX-License-Identifier: MIT
/* How a catalog's costs grow with its extents, and whether READ overlaps its I/O. */
#include <stdio.h>
#include <string.h>

#include "duel.h"
#include "rng.h"
#include "store.h"

enum { OVERLAP = 8, SPACING = 1 << 20, EXTENT_KEYS = 16, BATCH = 256, DELAY_MS = 10 };

/* Extent i reaches from i * SPACING over the starts of the next OVERLAP - 1. */
struct catalog {
	int handle;
	uint32_t nr_extents;
	uint64_t rng;
};

static void stage_extent(struct catalog *catalog, uint64_t id)
{
	uint64_t keys[EXTENT_KEYS] = { id * SPACING, (id + OVERLAP) * SPACING - 1 };

	for (int i = 2; i < EXTENT_KEYS; i++)
		keys[i] = keys[0] + rng_below(&catalog->rng, OVERLAP * SPACING);
	CHECK_EQ(stage(catalog->handle, keys_args(id, id * PAGE, keys, EXTENT_KEYS)), 0);
}

static struct catalog fill(const char *path, uint32_t nr_extents)
{
	struct catalog catalog = { open_handle(path, O_RDWR), nr_extents, 1 };

	for (uint32_t id = 0; id < nr_extents; id++)
		stage_extent(&catalog, id);
	CHECK_EQ(commit(catalog.handle), 0);
	return catalog;
}

static uint64_t extents_asked(int handle)
{
	const struct grafite_info info = info_of(handle);

	return info.ruled_out_by_filter + info.passed;
}

static double query(struct catalog *catalog, uint32_t batch)
{
	enum { NR_RANGES = 16 * BATCH };
	static struct grafite_range ranges[NR_RANGES];
	static struct grafite_span spans[OVERLAP * BATCH];
	const uint64_t asked = extents_asked(catalog->handle);
	double start, seconds;

	for (size_t i = 0; i < NR_RANGES; i++) {
		const uint64_t key = OVERLAP * SPACING +
				     rng_below(&catalog->rng,
					       (uint64_t)(catalog->nr_extents - OVERLAP) * SPACING);

		ranges[i] = grafite_range_of(0, key, key);
	}
	start = seconds_now();
	for (size_t i = 0; i < NR_RANGES; i += batch) {
		struct grafite_ioc_query args = query_args(ranges + i, batch, spans, COUNT(spans));

		CHECK_EQ(call(catalog->handle, GRAFITE_IOC_QUERY, &args), 0);
	}
	seconds = seconds_now() - start;
	CHECK_EQ(extents_asked(catalog->handle) - asked, OVERLAP * NR_RANGES);
	return seconds / NR_RANGES;
}

static double query_singly(void *catalog)
{
	return query(catalog, 1);
}

static double query_batches(void *catalog)
{
	return query(catalog, BATCH);
}

static double replace(struct catalog *catalog, bool with_stage)
{
	const int count = 500;
	double seconds = 0;

	for (int i = 0; i < count; i++) {
		const uint64_t id = rng_below(&catalog->rng, catalog->nr_extents);
		const double start = seconds_now();
		double staged;

		stage_extent(catalog, id);
		staged = seconds_now();
		CHECK_EQ(commit_drop(catalog->handle, id), 0);
		seconds += seconds_now() - (with_stage ? start : staged);
	}
	return seconds / count;
}

static double commit_alone(void *catalog)
{
	return replace(catalog, false);
}

static double stage_and_commit(void *catalog)
{
	return replace(catalog, true);
}

static void compare(const char *label, double (*round)(void *), struct catalog *small,
		    struct catalog *large)
{
	duel(label, (struct side){ round, small }, (struct side){ round, large }, "at most 2");
}

static void measure_growth(void)
{
	struct catalog small, large;

	mapper_set(STORE, "0 1048576 grafite " DISK " 0");
	mapper_set(OTHER, "0 1048576 grafite " DISK " 1048576");
	small = fill(OTHER_PATH, 100);
	large = fill(STORE_PATH, 100000);

	duel_heading("Time among so many extents", "100", "100,000");
	compare("QUERY of one range in 8 extents", query_singly, &small, &large);
	compare("the same per range, in batches of 256", query_batches, &small, &large);
	compare("COMMIT that replaces one extent", commit_alone, &small, &large);
	compare("the same with its STAGE", stage_and_commit, &small, &large);
	close(small.handle);
	close(large.handle);
	store_cleanup();
}

/* Extents with no filter are nothing but bookkeeping. */
static void measure_bookkeeping(void)
{
	const uint32_t count = 100000;
	uint64_t before;

	store_create_from("0 1048576 grafite " DISK " 0");
	cgroup_enter();
	before = cgroup_kernel_memory();
	for (uint32_t id = 0; id < count; id++)
		CHECK_EQ(stage_page(store.handle, id, id, id), 0);
	CHECK_EQ(commit(store.handle), 0);
	printf("\nBookkeeping per extent: %.0f bytes by the cgroup, %.0f by INFO\n",
	       (double)(cgroup_kernel_memory() - before) / count,
	       (double)info_of(store.handle).memory / count);
}

static double read_key(void *context)
{
	static char buffer[OVERLAP * PAGE] __attribute__((aligned(PAGE)));
	const uint64_t key = *(uint64_t *)context;
	struct grafite_span spans[OVERLAP];
	struct grafite_ioc_read args = read_args(grafite_range_of(0, key, key), spans, OVERLAP,
						 buffer, sizeof(buffer));
	const double start = seconds_now();

	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), 0);
	CHECK_EQ(args.nr_spans, key);
	return seconds_now() - start;
}

/* Key n is in n extents, which lie too far apart for their reads to merge. */
static void measure_read(void)
{
	uint64_t one = 1, all = OVERLAP;

	mapper_set(BELOW, BELOW_SECTORS "delay " DISK " 0 %d", DELAY_MS);
	store_create_from(STORE_TABLE BELOW_PATH " 0");
	for (uint64_t key = 1; key <= OVERLAP; key++)
		CHECK_EQ(stage_page(store.handle, 100 * key, key, OVERLAP), 0);
	CHECK_EQ(commit(store.handle), 0);

	duel_heading("Time on a device that takes 10 ms", "1 span", "8 spans");
	duel("READ", (struct side){ read_key, &one }, (struct side){ read_key, &all },
	     "under 20,000 us");
}

static double read_ranges(void *context)
{
	static struct grafite_result *result;
	const size_t count = *(size_t *)context;
	struct grafite_range ranges[BATCH];
	double start;

	for (size_t i = 0; i < count; i++)
		ranges[i] = grafite_range_of(0, i, i);
	start = seconds_now();
	CHECK_EQ(grafite_read_ranges(store.device, NULL, ranges, count, &result), 0);
	CHECK_EQ(result->nr_spans, count);
	return seconds_now() - start;
}

/* Each range has a page of its own, and no two of those touch. */
static void measure_read_ranges(void)
{
	size_t one = 1, all = BATCH;

	mapper_set(BELOW, BELOW_SECTORS "delay " DISK " 0 %d", DELAY_MS);
	store_create_from(STORE_TABLE BELOW_PATH " 0");
	for (uint64_t key = 0; key < BATCH; key++)
		CHECK_EQ(stage_page(store.handle, 10 * key, key, key), 0);
	CHECK_EQ(commit(store.handle), 0);

	duel_heading("Time on a device that takes 10 ms", "1 range", "256 ranges");
	duel("READ", (struct side){ read_ranges, &one }, (struct side){ read_ranges, &all },
	     "under 3");
}

/* With --no-io it leaves out the parts that wait for a device, which --icount cannot time. */
int main(int argc, char **argv)
{
	static void (*const parts[])(void) = { measure_growth, measure_bookkeeping, measure_read,
					       measure_read_ranges };
	const size_t count = argc > 1 && !strcmp(argv[1], "--no-io") ? 2 : COUNT(parts);

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; i < count; i++) {
		join(spawn(parts[i]));
		store_cleanup();
	}
	return 0;
}
