// SPDX-License-Identifier: MIT
/* Fails each allocation and each user copy of a call in turn. */
#include <stdio.h>
#include <string.h>

#include "rng.h"
#include "journaled.h"

#define DEBUG "/sys/kernel/debug/"

static const struct run runs[] = { { 1, MIB, 1000, 10, 500 }, { 2, 2 * MIB, 1005, 10, 500 } };
static const struct grafite_range both = { { 0, 1600 }, { 0, 1700 } };
static const uint64_t ids[] = { 2, 1 };
static int fail_nth;

static void set_up(void)
{
	if (!on_kernel("test"))
		tap_skip("only the test kernel injects faults");
	file_put(DEBUG "failslab/ignore-gfp-wait", "N");
	file_put(DEBUG "failslab/verbose", "0");
	file_put(DEBUG "fail_page_alloc/ignore-gfp-wait", "N");
	file_put(DEBUG "fail_page_alloc/min-order", "0");
	file_put(DEBUG "fail_page_alloc/verbose", "0");
	file_put(DEBUG "fail_usercopy/verbose", "0");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	store_create();
	runs_load(runs, COUNT(runs));
}

static void arm(unsigned int nth)
{
	char text[16];

	CHECK(write(fail_nth, text, snprintf(text, sizeof(text), "%u", nth)) > 0);
}

/* Returns whether the fault has happened. The read itself may use up a pending one. */
static bool disarm(void)
{
	char text[16] = "";
	const bool happened = pread(fail_nth, text, sizeof(text), 0) > 0 && text[0] == '0';

	while (write(fail_nth, "0", 1) < 0)
		;
	return happened;
}

struct state {
	struct grafite_extent extents[4];
	uint64_t version, memory, nr_staged, nr_keyspaces;
};

static struct state state_now(void)
{
	const struct grafite_info info = info_of(store.handle);
	struct state state = { .memory = info.memory,
			       .nr_staged = info.nr_staged,
			       .nr_keyspaces = info.nr_keyspaces };
	struct grafite_ioc_list list = list_args(state.extents, COUNT(state.extents));

	CHECK_EQ(call(store.handle, GRAFITE_IOC_LIST, &list), 0);
	state.version = list.version;
	return state;
}

/*
 * Each attempt gets a new handle, which has no memory to use again. The kernel
 * survives some faults, so @undo, if any, takes back each success.
 */
static void fail_each(int (*attempt)(int handle, unsigned int nth), void (*undo)(void))
{
	unsigned int nr_enomem = 0;
	bool happened = true;

	for (unsigned int nth = 1; happened; nth++) {
		const struct state before = state_now();
		const int handle = open_handle(STORE_PATH, O_RDWR);
		const int err = attempt(handle, nth);
		struct state after;

		happened = disarm();
		close(handle);
		CHECK_EQ(happened && (err == -ENOMEM || err == -EFAULT) ? 0 : err, 0);
		nr_enomem += err == -ENOMEM;
		after = state_now();
		if (!err && undo)
			undo();
		else
			CHECK(!memcmp(&before, &after, sizeof(before)));
	}
	CHECK(nr_enomem);
}

static struct grafite_ioc_stage to_stage;

static int try_stage(int handle, unsigned int nth)
{
	arm(nth);
	return stage(handle, to_stage);
}

static void stage_fails_cleanly(void)
{
	const struct grafite_fence fence = { { 0, 0 }, 0 };
	const struct grafite_bytes names[] = { grafite_bytes_of("b/c", 3),
					       grafite_bytes_of("a", 1) };
	static uint64_t keys[600];
	uint64_t rng = 1;
	const void *image;
	size_t size;

	set_up();
	image = grafite_filter_image(run_filter(&runs[0]), &size);
	to_stage = image_args(3, 0, image, size);
	to_stage.length = 0;
	fail_each(try_stage, NULL);
	to_stage = bounds_args(3, 0, &both);
	fail_each(try_stage, NULL);

	/* Unsorted, with a cluster that the index must split. */
	for (size_t i = 1; i < COUNT(keys); i++)
		keys[i] = i % 4 ? i : rng_next(&rng);
	to_stage = keys_args(3, 0, keys, COUNT(keys));
	to_stage.fences = address_of(&fence);
	to_stage.nr_fences = 1;
	to_stage.fence_stride = sizeof(fence);
	fail_each(try_stage, NULL);
	to_stage.bits = GRAFITE_MAX_BITS;
	fail_each(try_stage, NULL);
	to_stage.bits = 12;
	to_stage.flags = GRAFITE_BUILD_FIT;
	fail_each(try_stage, NULL);

	to_stage = keys_args(3, 0, (const uint64_t *)names, COUNT(names));
	to_stage.stride = sizeof(*names);
	to_stage.key_type = GRAFITE_KEY_BYTES;
	fail_each(try_stage, NULL);
}

static int try_commit(int handle, unsigned int nth)
{
	CHECK_EQ(stage_page(handle, 3, 1, 2), 0);
	arm(nth);
	return commit_drop(handle, 1);
}

static void undo_commit(void)
{
	CHECK_EQ(run_stage(store.handle, &runs[0]), 0);
	CHECK_EQ(commit_drop(store.handle, 3), 0);
}

static void commit_fails_cleanly(void)
{
	set_up();
	fail_each(try_commit, undo_commit);
}

static const struct grafite_scope *listed(void)
{
	static struct grafite_scope scope = { .flags = GRAFITE_QUERY_LISTED, .nr_ids = COUNT(ids) };

	scope.ids = address_of(ids);
	return &scope;
}

static int try_query(int handle, unsigned int nth)
{
	struct grafite_span spans[2];
	struct grafite_ioc_query args = query_args(&both, 1, spans, 2);
	int err;

	args.scope = *listed();
	arm(nth);
	err = call(handle, GRAFITE_IOC_QUERY, &args);
	CHECK(err || args.nr_spans == 2);
	return err;
}

static int try_read(int handle, unsigned int nth)
{
	char *buffer = memset(map_pages(PAGE), 1, PAGE);
	struct grafite_span spans[2];
	struct grafite_ioc_read args = read_args(both, spans, 2, buffer, PAGE);
	int err;

	args.scope = *listed();
	arm(nth);
	err = call(handle, GRAFITE_IOC_READ, &args);
	for (size_t i = 0; i < COUNT(spans) && !err; i++) {
		const struct row *row = (const struct row *)(buffer + spans[i].buffer_offset);

		CHECK(row->id == ids[i] && row->key == runs[ids[i] - 1].first + 10 * BLOCK_ROWS);
	}
	return err;
}

static int try_list(int handle, unsigned int nth)
{
	struct grafite_extent extent;
	struct grafite_ioc_list args = list_args(&extent, 1);

	arm(nth);
	return call(handle, GRAFITE_IOC_LIST, &args);
}

static int try_hold(int handle, unsigned int nth)
{
	struct grafite_ioc_hold args = { .size = sizeof(args) };

	arm(nth);
	return call(handle, GRAFITE_IOC_HOLD, &args);
}

static void readers_fail_cleanly(void)
{
	set_up();
	fail_each(try_query, NULL);
	fail_each(try_read, NULL);
	fail_each(try_list, NULL);
	fail_each(try_hold, NULL);
}

static int try_load(int handle, unsigned int nth)
{
	char table[128];
	struct dm_info below = mapper_info(BELOW);

	(void)handle;
	/* By number, since dm reports any failure to look up a path as ENODEV. */
	snprintf(table, sizeof(table), "%u:%u 2048 6 plain_reads on metadata %u:%u 16 272",
		 below.major, below.minor, below.major, below.minor);
	arm(nth);
	return mapper_load(STORE, STORE_TABLE "%s", table);
}

static void the_constructor_fails_cleanly(void)
{
	set_up();
	release();
	fail_each(try_load, NULL);
}

/* The journal's worker allocates these, so they fail by chance, and not in turn. */
static void a_journal_short_of_memory_loses_nothing(void)
{
	unsigned int failures = 0;
	uint32_t before;

	set_up();
	store_close();
	mapper_remove(STORE);
	journaled_create();
	runs_load(runs, COUNT(runs));
	before = fingerprint(0);
	file_put("/sys/kernel/slab/gf_extent/failslab", "1");
	file_put(DEBUG "failslab/cache-filter", "Y");
	file_put(DEBUG "failslab/times", "-1");
	file_put(DEBUG "failslab/probability", "40");
	for (int i = 0; i < 8 || (!failures && i < 100); i++) {
		journaled_reopen(JOURNALED_TABLE);
		if (count_spans(store.handle, 1000, 1000) == -ENODATA)
			failures++;
		else
			CHECK_EQ(fingerprint(0), before);
	}
	file_put(DEBUG "failslab/probability", "0");
	journaled_reopen(JOURNALED_TABLE);
	CHECK(failures && fingerprint(0) == before);
}

static void cleanup(void)
{
	if (on_kernel("test")) {
		file_put(DEBUG "failslab/probability", "0");
		file_put(DEBUG "failslab/cache-filter", "N");
	}
	journaled_cleanup();
}

static const struct tap_case cases[] = {
	TAP_CASE(stage_fails_cleanly),
	TAP_CASE(commit_fails_cleanly),
	TAP_CASE(readers_fail_cleanly),
	TAP_CASE(the_constructor_fails_cleanly),
	TAP_CASE(a_journal_short_of_memory_loses_nothing),
};

TAP_MAIN(cases, cleanup)
