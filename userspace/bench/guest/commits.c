// SPDX-License-Identifier: MIT
/* What commits cost the queries that run beside them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "store.h"

enum { LARGE = 50000, NR_LARGE = 7, SMALL = 100, NR_RANGES = 1000000 };

struct progress {
	double commit_seconds;
	uint64_t nr_commits;
	bool committing;
	bool finished;
};

static volatile struct progress *shared;

static void makes_large_commits(void)
{
	const struct grafite_range bounds = grafite_range_of(0, 5, 6);
	const int handle = open_handle(STORE_PATH, O_RDWR);

	for (int round = 0; round < NR_LARGE; round++) {
		double start;

		for (uint64_t id = 0; id < LARGE; id++)
			CHECK_EQ(stage(handle, bounds_args(id, id * 512, &bounds)), 0);
		shared->committing = true;
		start = seconds_now();
		CHECK_EQ(commit_to(handle, 1, GRAFITE_COMMIT_REPLACE), 0);
		shared->commit_seconds += seconds_now() - start;
		shared->committing = false;
	}
	shared->finished = true;
}

static void query_beside_another_keyspace(void)
{
	const pid_t child = spawn(makes_large_commits);
	double slowest = 0, commit;

	while (!shared->finished) {
		const bool counts = shared->committing;
		const double start = seconds_now();

		CHECK_EQ(count_spans(store.handle, 50, 50), 1);
		if (counts)
			slowest = MAX(slowest, seconds_now() - start);
	}
	join(child);
	commit = shared->commit_seconds / NR_LARGE;
	printf("\nBeside commits of %d extents elsewhere, of %.0f ms each: the slowest query took %.1f ms, or %.1f%%; goal: under 5%%\n",
	       LARGE, 1e3 * commit, 1e3 * slowest, 100 * slowest / commit);
}

static void makes_small_commits(void)
{
	for (;; usleep(7000)) {
		CHECK_EQ(stage_page(store.handle, 0, 0, 0), 0);
		CHECK_EQ(commit_drop(store.handle, 0), 0);
		shared->nr_commits++;
	}
}

static void query_beside_its_own_keyspace(void)
{
	struct grafite_range *ranges = calloc(NR_RANGES, sizeof(*ranges));
	struct grafite_result *result = NULL;
	double start, seconds;
	pid_t child;

	CHECK(ranges);
	for (size_t i = 0; i < NR_RANGES; i++)
		ranges[i] = grafite_range_of(0, i % SMALL, i % SMALL);
	child = spawn(makes_small_commits);
	WAIT_UNTIL(shared->nr_commits);
	shared->nr_commits = 0;
	start = seconds_now();
	CHECK_EQ(grafite_query(store.device, NULL, ranges, NR_RANGES, &result), 0);
	seconds = seconds_now() - start;
	printf("Beside %.0f commits a second to its keyspace, a query of %d ranges ended in %.2f s\n",
	       (double)shared->nr_commits / seconds, NR_RANGES, seconds);
	CHECK_EQ(result->nr_spans, NR_RANGES);
	kill_and_join(child);
	grafite_result_free(result);
	free(ranges);
}

int main(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	shared = map_pages(PAGE);
	store_create();
	for (uint64_t id = 0; id < SMALL; id++)
		CHECK_EQ(stage_page(store.handle, id, id, id), 0);
	CHECK_EQ(commit(store.handle), 0);
	query_beside_another_keyspace();
	query_beside_its_own_keyspace();
	store_close();
	store_cleanup();
	return 0;
}
