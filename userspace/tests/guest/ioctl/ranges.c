// SPDX-License-Identifier: MIT
/* READ of many ranges, and the caller's own reads of what QUERY found. */
#include <string.h>

#include "rng.h"
#include "store.h"

static const struct run runs[] = { { 1, MIB, 1000, 10, 20000 }, { 2, 2 * MIB, 1005, 10, 20000 } };
static struct grafite_range ranges[256];
static struct grafite_result *result;

static void create_with_runs(void)
{
	store_create();
	runs_load(runs, COUNT(runs));
}

/* Returns the reads that the disk saw. */
static uint64_t read_and_check(size_t count)
{
	const uint64_t before = disk_reads();

	CHECK_EQ(grafite_read_ranges(store.device, NULL, ranges, count, &result), 0);
	for (size_t i = 0; i < result->nr_spans; i++)
		run_check(&runs[result->spans[i].id - 1], &result->spans[i], result->data);
	return disk_reads() - before;
}

static void a_hundred_keys_of_one_page_cost_one_read(void)
{
	create_with_runs();
	for (size_t i = 0; i < 100; i++)
		ranges[i] = grafite_range_of(0, 1990 - 10 * i, 1990 - 10 * i);
	CHECK_EQ(read_and_check(100), 1);
	CHECK_EQ(result->nr_spans, 100);
	CHECK(info_of(store.handle).bytes_read <= PAGE);
	CHECK_EQ(read_and_check(0), 0);
}

static void each_range_gets_its_own_rows(void)
{
	uint64_t rng = 1;

	create_with_runs();
	for (size_t i = 0; i < COUNT(ranges); i++) {
		const uint64_t key = 1000 + 10 * rng_below(&rng, 19000);

		ranges[i] = grafite_range_of(0, key, key + 5 + rng_below(&rng, 1000));
	}
	CHECK(read_and_check(COUNT(ranges)) < COUNT(ranges));
	CHECK_EQ(result->nr_spans, 2 * COUNT(ranges));
	for (size_t i = 0; i < result->nr_spans; i++) {
		const struct grafite_span *span = &result->spans[i];
		const struct row *rows = (const struct row *)(result->data + span->buffer_offset);

		CHECK_EQ(span->range, i / 2);
		CHECK(rows[0].key <= ranges[i / 2].lo.key + 5);
		CHECK(rows[span->length / sizeof(*rows) - 1].key + 10 > ranges[i / 2].hi.key);
	}
}

static void aligned_spans_can_be_read_directly_and_checked(void)
{
	const struct grafite_request aligned = { .size = sizeof(aligned),
						 .flags = GRAFITE_QUERY_ALIGN };
	char *buffer = map_pages(PAGE);

	create_with_runs();
	ranges[0] = grafite_range_of(0, 1600, 1600);
	CHECK_EQ(grafite_query(store.device, &aligned, ranges, 1, &result), 0);
	CHECK(result->nr_spans == 1 && result->spans[0].offset % 512);
	CHECK_EQ(pread(store.fd, buffer, result->blocks[0].length, result->blocks[0].offset),
		 result->blocks[0].length);
	run_check(&runs[0], result->spans, buffer);

	/* Changes to other extents do not matter. */
	overwrite(2 * MIB, PAGE);
	CHECK_EQ(commit_drop(store.handle, 2), 0);
	CHECK_EQ(grafite_check(store.device, result), 0);
	CHECK_EQ(run_stage(store.handle, &runs[0]), 0);
	CHECK_EQ(commit_drop(store.handle, 1), 0);
	CHECK_EQ(grafite_check(store.device, result), -EAGAIN);

	CHECK_EQ(grafite_query(store.device, &aligned, ranges, 1, &result), 0);
	CHECK_EQ(grafite_check(store.device, result), 0);
	overwrite(MIB + 8 * PAGE, 512);
	CHECK_EQ(grafite_check(store.device, result), -EAGAIN);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_hundred_keys_of_one_page_cost_one_read),
	TAP_CASE(each_range_gets_its_own_rows),
	TAP_CASE(aligned_spans_can_be_read_directly_and_checked),
};

TAP_MAIN(cases, store_cleanup)
