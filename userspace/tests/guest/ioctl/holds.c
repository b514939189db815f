// SPDX-License-Identifier: MIT
/* Holds on a version, and the listing and removal of keyspaces. */
#include <stdlib.h>
#include <string.h>

#include "store.h"

static const struct run runs[] = { { 1, MIB, 1000, 10, 500 }, { 2, 2 * MIB, 9000, 10, 500 } };
static struct grafite_result *result;

static uint64_t create_and_hold(void)
{
	uint64_t id, version;

	store_create();
	runs_load(runs, COUNT(runs));
	CHECK_EQ(grafite_hold(store.device, 0, &id, &version), 0);
	CHECK_EQ(version, 1);
	return id;
}

/* How many spans a key has, or a negative errno. */
static int ask(uint64_t id, uint64_t key)
{
	const struct grafite_request request = { .size = sizeof(request), .hold = id };
	const struct grafite_range range = grafite_range_of(0, key, key);

	return grafite_query(store.device, &request, &range, 1, &result) ?: (int)result->nr_spans;
}

static void a_held_version_outlasts_commits_and_removal(void)
{
	const uint64_t id = create_and_hold();
	const struct grafite_request request = { .size = sizeof(request), .hold = id };
	const struct grafite_range range = grafite_range_of(0, 1000, 1000);
	struct grafite_listing *listing;

	CHECK_EQ(stage_page(store.handle, 1, 5, 6), 0);
	CHECK_EQ(commit_drop(store.handle, 1), 0);
	CHECK(ask(0, 5) == 1 && ask(0, 1000) == 0);
	CHECK_EQ(grafite_remove_keyspace(store.device, 0), 0);
	CHECK(ask(0, 5) == -ENODATA && ask(id, 5) == 0);
	CHECK_EQ(grafite_read(store.device, &request, &range, &result), 0);
	run_check(&runs[0], result->spans, result->data);
	CHECK_EQ(grafite_list_held(store.device, 0, id, &listing), 0);
	CHECK(listing->version == 1 && listing->nr_extents == 2);
	CHECK_EQ(grafite_release(store.device, id), 0);
	CHECK_EQ(info_of(store.handle).memory, 0);
}

static void writes_show_at_once_and_reused_blocks_are_flagged(void)
{
	const uint64_t id = create_and_hold();

	CHECK_EQ(commit_drop(store.handle, 1), 0);
	overwrite(MIB, PAGE);
	CHECK_EQ(ask(id, 1001), 0);
	CHECK_EQ(ask(id, 1000), 1);
	CHECK_EQ(result->spans[0].flags, GRAFITE_SPAN_STALE | GRAFITE_SPAN_DROPPED);
	overwrite(2 * MIB, PAGE);
	CHECK_EQ(commit_drop(store.handle, 2), 0);
	CHECK_EQ(ask(id, 1001), 1);
	CHECK(result->spans[0].id == 2 && result->spans[0].flags == GRAFITE_SPAN_STALE);
	CHECK_EQ(info_of(store.handle).nr_stale, 0);
}

static void a_hold_is_charged_and_belongs_to_its_handle(void)
{
	const uint64_t id = create_and_hold(), before = info_of(store.handle).memory;
	struct grafite_ioc_release other = { .size = sizeof(other), .hold = id };
	struct grafite_listing *listing;
	uint64_t second;

	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	CHECK_EQ(info_of(store.handle).memory, before);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_RELEASE, &other), -ENOLCK);
	CHECK_EQ(grafite_list_held(store.device, 1, id, &listing), -ENOLCK);
	CHECK_EQ(ask(id + 1, 5), -ENOLCK);
	CHECK_EQ(grafite_hold(store.device, 1, &second, NULL), -ENODATA);
	mapper_set(STORE, STORE_TABLE DISK " 0 2 max_memory 1");
	CHECK_EQ(grafite_hold(store.device, 0, &second, NULL), -EDQUOT);
	grafite_close(store.device);
	CHECK(!info_of(store.handle).nr_holds && info_of(store.handle).memory < before / 4);
}

static void commits_for_ever(void)
{
	for (;;) {
		CHECK_EQ(stage_page(store.handle, 3, 5, 6), 0);
		CHECK_EQ(commit(store.handle), 0);
		CHECK_EQ(commit_drop(store.handle, 3), 0);
	}
}

static void a_long_query_ends_beside_commits(void)
{
	enum { NR_RANGES = 100000 };
	struct grafite_range *ranges = calloc(NR_RANGES, sizeof(*ranges));
	pid_t child;

	store_create();
	runs_load(runs, COUNT(runs));
	for (size_t i = 0; i < NR_RANGES; i++)
		ranges[i] = grafite_range_of(0, 1000 + i % 100, 1000 + i % 100);
	child = spawn(commits_for_ever);
	WAIT_UNTIL(ask(0, 5) == 1);
	CHECK_EQ(grafite_query(store.device, NULL, ranges, NR_RANGES, &result), 0);
	CHECK_EQ(result->nr_spans, NR_RANGES / 10);
	kill_and_join(child);
	CHECK_EQ(info_of(store.handle).nr_holds, 0);
}

static void keyspaces_have_their_own_counters_and_no_version_comes_twice(void)
{
	struct grafite_ioc_commit again = commit_args(NULL, 0);
	struct grafite_keyspace_list *list;
	const struct grafite_keyspace *all;

	create_and_hold();
	CHECK(!commit_to(store.handle, UINT32_MAX, 0) && !commit_to(store.handle, UINT32_MAX, 0));
	CHECK(ask(0, 1000) == 1 && ask(0, 1001) == 0);
	CHECK_EQ(grafite_list_keyspaces(store.device, &list), 0);
	all = list->keyspaces;
	CHECK(list->nr_keyspaces == 2 && all[1].number == UINT32_MAX && !all[1].queries);
	CHECK(all[0].nr_extents == 2 && all[0].nr_holds == 1 && all[0].queries == 2);
	CHECK(all[0].passed == 1 && all[0].ruled_out_by_filter == 1 &&
	      all[0].ruled_out_by_bounds == 2);
	CHECK_EQ(all[0].memory + all[1].memory, info_of(store.handle).memory);

	CHECK_EQ(stage_page(store.handle, 3, 5, 6), 0);
	CHECK_EQ(commit_to(store.handle, UINT32_MAX, GRAFITE_COMMIT_REMOVE), -EINVAL);
	CHECK_EQ(grafite_remove_keyspace(store.device, UINT32_MAX), 0);
	CHECK_EQ(grafite_remove_keyspace(store.device, UINT32_MAX), -ENODATA);
	again.keyspace = UINT32_MAX;
	again.flags = GRAFITE_COMMIT_IF_VERSION;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &again), 0);
	CHECK_EQ(again.version, 3);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_held_version_outlasts_commits_and_removal),
	TAP_CASE(writes_show_at_once_and_reused_blocks_are_flagged),
	TAP_CASE(a_hold_is_charged_and_belongs_to_its_handle),
	TAP_CASE(a_long_query_ends_beside_commits),
	TAP_CASE(keyspaces_have_their_own_counters_and_no_version_comes_twice),
};

TAP_MAIN(cases, store_cleanup)
