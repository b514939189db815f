// SPDX-License-Identifier: MIT
/*
 * What QUERY adds to a probe, and how it scales: uniform keys at 16 bits, and ranges
 * of 32 values right after keys. KEYS in the environment sets their number.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "duel.h"
#include "rng.h"
#include "store.h"

enum { BATCH = 256, RANGES = 1 << 17, WIDTH = 32, MAX_RUNS = 8 };

/* A keyspace, numbered as it has runs. Key i is in run i mod that. */
struct runs {
	uint32_t count;
	struct grafite_filter *filters[MAX_RUNS];
	size_t hits; /* of all the ranges */
};

struct job {
	const struct runs *runs;
	size_t (*answer)(const struct job *job, const struct grafite_range *batch);
	int handle;
	int cpu;
};

static struct grafite_range ranges[RANGES];

static size_t by_library(const struct job *job, const struct grafite_range *batch)
{
	bool maybe[BATCH];
	size_t hits = 0;

	for (uint32_t run = 0; run < job->runs->count; run++) {
		CHECK_EQ(grafite_probe_batch(job->runs->filters[run], batch, BATCH, maybe), 0);
		for (int i = 0; i < BATCH; i++)
			hits += maybe[i];
	}
	return hits;
}

static size_t by_kernel(const struct job *job, const struct grafite_range *batch)
{
	struct grafite_span spans[BATCH * MAX_RUNS];
	struct grafite_ioc_query query = query_args(batch, BATCH, spans, COUNT(spans));

	query.scope.keyspace = job->runs->count;
	CHECK_EQ(call(job->handle, GRAFITE_IOC_QUERY, &query), 0);
	CHECK_EQ(query.cursor.done, BATCH);
	return query.nr_spans;
}

static void *answer_all(void *context)
{
	const struct job *job = context;
	size_t hits = 0;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(job->cpu, &cpus);
	CHECK_EQ(sched_setaffinity(0, sizeof(cpus), &cpus), 0);
	for (size_t i = 0; i < RANGES; i += BATCH)
		hits += job->answer(job, ranges + i);
	CHECK_EQ(hits, job->runs->hits);
	return NULL;
}

static double one_thread(void *job)
{
	const double start = seconds_now();

	answer_all(job);
	return (seconds_now() - start) / RANGES;
}

static double two_threads(void *context)
{
	struct job second = *(struct job *)context;
	const double start = seconds_now();
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	second.cpu = 1;
	CPU_ZERO(&cpus);
	CPU_SET(second.cpu, &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	CHECK_EQ(pthread_create(&thread, &attributes, answer_all, &second), 0);
	answer_all(context);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	return (seconds_now() - start) / (2 * RANGES);
}

static void load(struct runs *runs, const uint64_t *keys, size_t count)
{
	uint64_t *own = malloc(count / runs->count * sizeof(*own));
	struct grafite_transaction *transaction;

	CHECK(own);
	CHECK_EQ(grafite_begin(store.device, runs->count, &transaction), 0);
	for (uint32_t run = 0; run < runs->count; run++) {
		const struct grafite_place place = { run, run * MIB, MIB };

		for (size_t i = 0; i < count / runs->count; i++)
			own[i] = keys[i * runs->count + run];
		CHECK_EQ(grafite_build(own, count / runs->count, NULL, &runs->filters[run]), 0);
		CHECK_EQ(grafite_add(transaction, &place, runs->filters[run], 0), 0);
		for (size_t i = 0; i < RANGES; i++)
			runs->hits += grafite_probe(runs->filters[run], &ranges[i]);
	}
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	grafite_end(transaction);
	free(own);
}

static void prepare(struct runs *one, struct runs *many, size_t count)
{
	uint64_t *keys = malloc(count * sizeof(*keys)), rng = 1;
	const uint64_t gap = UINT64_MAX / count;

	CHECK(keys && count >= MAX_RUNS);
	for (size_t i = 0; i < count; i++)
		keys[i] = i * gap + rng_below(&rng, gap - 2 * WIDTH);
	for (size_t i = 0; i < RANGES; i++) {
		const uint64_t key = keys[rng_below(&rng, count)];

		ranges[i] = grafite_range_of(0, key + 1, key + WIDTH);
	}
	load(one, keys, count);
	load(many, keys, count);
	free(keys);
}

static void against_library(const char *label, const struct runs *runs)
{
	struct job library = { runs, by_library, -1, 0 };
	struct job kernel = { runs, by_kernel, store.handle, 0 };

	duel(label, (struct side){ one_thread, &library }, (struct side){ one_thread, &kernel },
	     "at most 1.5");
}

static void against_two_threads(const char *label, struct job job, const char *goal)
{
	duel(label, (struct side){ two_threads, &job }, (struct side){ one_thread, &job }, goal);
}

int main(void)
{
	const size_t count = setting("KEYS", 10000000);
	struct runs one = { .count = 1 }, many = { .count = MAX_RUNS };

	store_create();
	prepare(&one, &many, count);
	printf("\n%zu keys, batches of %d; %.3f%% of ranges pass one filter\n", count, BATCH,
	       100.0 * one.hits / RANGES);

	duel_heading("Time per range", "library", "QUERY");
	against_library("1 extent", &one);
	against_library("8 overlapping extents", &many);

	duel_heading("Time per range, 1 extent", "two threads", "one thread");
	against_two_threads("QUERY on one handle", (struct job){ &one, by_kernel, store.handle, 0 },
			    "at least 1.8");
	against_two_threads("library", (struct job){ &one, by_library, -1, 0 },
			    "none: what the machine allows");
	store_close();
	store_cleanup();
	return 0;
}
