// SPDX-License-Identifier: MIT
/*
 * Four readers check every answer against a model, while one thread compacts and
 * another overwrites extents. SOAK_COMMITS and SEED in the environment steer it.
 *
 * Commit v adds extents 2v and 2v + 1 and drops the two oldest, so a version says
 * which extents exist, and an id says where they are and what they hold.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rng.h"
#include "store.h"

enum { READERS = 4, LIVE = 8, SLOTS = LIVE + 2, ROWS = PAGE / sizeof(struct row), BATCH = 8 };
#define GAP (UINT64_C(1) << 40)

static uint64_t seed, nr_commits;
static atomic_ullong committed, nr_answers, nr_flagged, nr_rows;
static atomic_bool finished;

/* Keeps the overwriter out of a slot between the writing of its data and its commit. */
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;
/* By id: a write to the extent has begun, and has ended. */
static atomic_bool *touched, *spoiled;

static uint64_t offset_of(uint64_t id)
{
	return id % SLOTS * PAGE;
}

static uint64_t key_of(uint64_t id, uint64_t row)
{
	uint64_t rng = seed + id * ROWS + row;

	return row * GAP + rng_below(&rng, GAP);
}

static uint64_t first_id(uint64_t version)
{
	return 2 * version > LIVE ? 2 * version + 2 - LIVE : 2;
}

static void add_extent(uint64_t id, struct row *rows)
{
	struct grafite_fence fences[ROWS / BLOCK_ROWS + 1];
	uint64_t keys[ROWS];
	struct grafite_ioc_stage args = keys_args(id, offset_of(id), keys, ROWS);

	args.fences = address_of(fences);
	args.fence_stride = sizeof(*fences);
	for (size_t i = 0; i < ROWS; i++) {
		keys[i] = key_of(id, i);
		rows[i] = (struct row){ keys[i], id };
		if (i % BLOCK_ROWS == 0)
			fences[args.nr_fences++] = (struct grafite_fence){ { 0, keys[i] },
									   i * sizeof(*rows) };
	}
	CHECK_EQ(pwrite(store.fd, rows, PAGE, offset_of(id)), PAGE);
	CHECK_EQ(stage(store.handle, args), 0);
}

static void compact(uint64_t version, struct row *rows)
{
	const uint64_t drops[] = { first_id(version) - 2, first_id(version) - 1 };
	struct grafite_ioc_commit args = commit_args(drops, first_id(version) > 2 ? 2 : 0);

	pthread_mutex_lock(&slots_lock);
	add_extent(2 * version, rows);
	add_extent(2 * version + 1, rows);
	pthread_mutex_unlock(&slots_lock);
	args.flags = GRAFITE_COMMIT_IF_VERSION;
	args.version = version - 1;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &args), 0);
	committed = version;
}

static uint64_t any_live_id(uint64_t *rng, uint64_t version)
{
	return first_id(version) + rng_below(rng, 2 * version + 2 - first_id(version));
}

/* One extent for every other commit, so that most stay fresh. */
static void *overwriter(void *unused)
{
	for (uint64_t rng = seed, next = 0; !finished; usleep(1000)) {
		uint64_t id;

		if (committed < next)
			continue;
		pthread_mutex_lock(&slots_lock);
		next = committed + 2;
		id = any_live_id(&rng, committed);
		touched[id] = true;
		overwrite(offset_of(id) + 512 * rng_below(&rng, PAGE / 512), 512);
		spoiled[id] = true;
		pthread_mutex_unlock(&slots_lock);
	}
	return unused;
}

struct question {
	struct grafite_range ranges[BATCH];
	uint64_t version; /* committed before it was asked */
	bool spoiled[LIVE]; /* likewise, from first_id() on */
};

static void check_bytes(const struct grafite_span *span, const char *data)
{
	const struct row *rows = (const struct row *)(data + span->buffer_offset);
	const uint64_t first = (span->offset - offset_of(span->id)) / sizeof(*rows);

	for (size_t i = 0; i < span->length / sizeof(*rows); i++)
		CHECK(rows[i].id == span->id && rows[i].key == key_of(span->id, first + i));
	nr_rows += span->length / sizeof(*rows);
}

static void check_extent(const struct question *question, const struct grafite_range *range,
			 uint64_t id, const struct grafite_span *span)
{
	const uint64_t index = id - first_id(question->version);

	if (span && span->flags) {
		CHECK(span->flags == GRAFITE_SPAN_STALE && touched[id]);
		nr_flagged++;
		return;
	}
	CHECK(index >= LIVE || !question->spoiled[index]);
	for (uint64_t row = range->lo.key / GAP; row < ROWS && row <= range->hi.key / GAP; row++) {
		const uint64_t at = offset_of(id) + row * sizeof(struct row);

		if (key_of(id, row) >= range->lo.key && key_of(id, row) <= range->hi.key)
			CHECK(span && span->offset <= at && at < span->offset + span->length);
	}
}

static void check_answer(const struct question *question, size_t count,
			 const struct grafite_result *result)
{
	const uint64_t first = first_id(result->version), end = 2 * result->version + 2;
	const struct grafite_span *spans[BATCH][LIVE] = { 0 };

	CHECK(result->version >= question->version && result->version <= committed + 1);
	for (size_t i = 0; i < result->nr_spans; i++) {
		const struct grafite_span *span = &result->spans[i];

		CHECK(span->range < count && span->id >= first && span->id < end);
		CHECK(!spans[span->range][span->id - first]);
		spans[span->range][span->id - first] = span;
		if (result->data && !span->flags)
			check_bytes(span, result->data);
	}
	for (size_t i = 0; i < count; i++)
		for (uint64_t id = first; id < end; id++)
			check_extent(question, &question->ranges[i], id, spans[i][id - first]);
	nr_answers += count;
}

static void make_question(struct question *question, uint64_t *rng)
{
	question->version = committed;
	for (int i = 0; i < LIVE; i++)
		question->spoiled[i] = spoiled[first_id(question->version) + i];
	for (int i = 0; i < BATCH; i++) {
		const uint64_t key = key_of(any_live_id(rng, question->version),
					    rng_below(rng, ROWS));
		const uint64_t width = rng_one_in(rng, 4) ? 2 * GAP : rng_below(rng, 1000);

		question->ranges[i] = grafite_range_of(0, key + rng_one_in(rng, 4),
						       key + 1 + width);
	}
}

static void *reader(void *number)
{
	uint64_t rng = seed + 1 + (uintptr_t)number;
	struct grafite_result *result = NULL;
	struct question question;

	while (!finished) {
		int err;

		make_question(&question, &rng);
		CHECK_EQ(grafite_query(store.device, NULL, question.ranges, BATCH, &result), 0);
		check_answer(&question, BATCH, result);
		err = grafite_read(store.device, NULL, question.ranges, &result);
		CHECK_EQ(err == -EUCLEAN ? 0 : err, 0);
		check_answer(&question, 1, result);
	}
	grafite_result_free(result);
	return NULL;
}

static void readers_never_see_a_wrong_answer(void)
{
	struct row *rows = map_pages(PAGE);
	pthread_t threads[READERS + 1];

	seed = setting("SEED", 1);
	nr_commits = setting("SOAK_COMMITS", 200);
	touched = calloc(2 * nr_commits + 2 + LIVE, sizeof(*touched));
	spoiled = calloc(2 * nr_commits + 2 + LIVE, sizeof(*spoiled));
	CHECK(touched && spoiled);
	store_create();
	compact(1, rows);

	for (uintptr_t i = 0; i < COUNT(threads); i++)
		CHECK(!pthread_create(&threads[i], NULL, i ? reader : overwriter, (void *)i));
	for (uint64_t version = 2; version <= nr_commits; version++)
		compact(version, rows);
	WAIT_UNTIL(nr_flagged && nr_rows);
	finished = true;
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
	printf("# %llu commits, %llu answers, %llu stale spans, %llu rows read\n", committed,
	       nr_answers, nr_flagged, nr_rows);
}

static const struct tap_case cases[] = { TAP_CASE(readers_never_see_a_wrong_answer) };

TAP_MAIN(cases, store_cleanup)
