// SPDX-License-Identifier: MIT
/* QUERY: hits, lists, groups, the cursor and the work budget. */
#include <string.h>

#include "rng.h"
#include "store.h"

/* Keys 1000, 1010, ... 5990 and 1005, 1015, ... 5995, in ten blocks each. */
static const struct run runs[] = { { 1, MIB, 1000, 10, 500 }, { 2, 2 * MIB, 1005, 10, 500 } };
static struct grafite_request request = { .size = sizeof(request) };
static struct grafite_result *result;

static size_t ask_range(struct grafite_range range)
{
	CHECK_EQ(grafite_query(store.device, &request, &range, 1, &result), 0);
	return result->nr_spans;
}

static size_t ask(uint64_t lo, uint64_t hi)
{
	return ask_range(grafite_range_of(0, lo, hi));
}

static void check_blocks(uint64_t lo, uint64_t hi, unsigned int first, unsigned int count)
{
	CHECK_EQ(ask(lo, hi), 1);
	CHECK_EQ(result->spans[0].offset, runs[0].offset + first * BLOCK_BYTES);
	CHECK_EQ(result->spans[0].length, count * BLOCK_BYTES);
}

static void fences_cut_hits_to_their_blocks(void)
{
	uint64_t reads;

	store_create();
	runs_load(runs, 1);
	reads = disk_reads();
	CHECK_EQ(ask(0, 999) + ask(1001, 1009) + ask(5991, UINT64_MAX), 0);
	check_blocks(0, UINT64_MAX, 0, 10);
	check_blocks(1510, 1999, 1, 1);
	check_blocks(1500, 1500, 0, 2);
	check_blocks(1510, 4000, 1, 6);
	request.flags = GRAFITE_QUERY_FIRST;
	check_blocks(1495, 4000, 0, 2);
	check_blocks(1510, 1510, 1, 1);
	request.flags = GRAFITE_QUERY_LAST;
	check_blocks(1510, 3999, 5, 1);
	check_blocks(0, UINT64_MAX, 9, 1);
	request.flags = GRAFITE_QUERY_NO_FILTER;
	check_blocks(1511, 1519, 1, 1);
	CHECK_EQ(ask(0, 999), 0);
	CHECK_EQ(disk_reads(), reads);
}

static void a_list_gives_its_own_order_and_flags_unknown_ids(void)
{
	const uint64_t ids[] = { 2, 77, 1 };

	store_create();
	runs_load(runs, 2);
	CHECK_EQ(ask(1000, 1005), 2);
	CHECK(result->spans[0].id == 1 && result->spans[1].id == 2);
	request.flags = GRAFITE_QUERY_LISTED | GRAFITE_QUERY_IF_VERSION;
	request.version = 1;
	request.ids = ids;
	CHECK_EQ(ask(1000, 1005), 0);
	request.nr_ids = COUNT(ids);
	CHECK_EQ(ask(1000, 1005), 3);
	for (size_t i = 0; i < COUNT(ids); i++) {
		CHECK_EQ(result->spans[i].id, ids[i]);
		CHECK_EQ(result->spans[i].flags, ids[i] == 77 ? GRAFITE_SPAN_UNKNOWN : 0);
	}
	CHECK(ask(1, 2) == 1 && result->spans[0].id == 77);
	overwrite(runs[0].offset, 512);
	CHECK(ask(1, 2) == 2 && result->spans[1].flags == GRAFITE_SPAN_STALE);
	request.nr_ids = 1;
	CHECK_EQ(ask(1, 2), 0);
}

static void groups_use_the_filter_and_ranges_across_them_do_not(void)
{
	const struct grafite_key keys[] = { { 3, 100 }, { 3, 900 }, { 5, 500 }, { 9, 200 } };
	const struct grafite_fence fences[] = { { keys[0], 0 }, { keys[2], 1000 } };
	struct grafite_ioc_stage args = keys_args(1, 0, (const void *)keys, COUNT(keys));

	store_create();
	args.stride = sizeof(*keys);
	args.group_type = GRAFITE_GROUP_U64;
	args.flags = GRAFITE_BUILD_SEED;
	args.bits = 40;
	args.fences = address_of(fences);
	args.nr_fences = COUNT(fences);
	args.fence_stride = sizeof(*fences);
	CHECK_EQ(stage(store.handle, args), 0);
	CHECK_EQ(commit(store.handle), 0);
	for (size_t i = 0; i < COUNT(keys); i++) {
		CHECK_EQ(ask_range((struct grafite_range){ keys[i], keys[i] }), 1);
		CHECK_EQ(ask_range(grafite_range_of(4, keys[i].key, keys[i].key)), 0);
	}
	CHECK_EQ(ask_range(grafite_range_of(5, 901, UINT64_MAX)), 0);
	CHECK_EQ(ask_range((struct grafite_range){ { 6, 5000 }, { 7, 0 } }), 1);
	CHECK(result->spans[0].offset == 1000 && result->spans[0].length == PAGE - 1000);
	CHECK_EQ(ask_range((struct grafite_range){ { 0, 0 }, { 3, 99 } }), 0);
	CHECK_EQ(ask_range((struct grafite_range){ { 9, 201 }, { UINT64_MAX, 0 } }), 0);
}

static void an_extent_with_no_keys_is_never_a_hit(void)
{
	struct grafite_ioc_stage args = keys_args(1, STORE_SIZE, NULL, 0);

	store_create();
	args.length = 0;
	CHECK_EQ(stage(store.handle, args), 0);
	CHECK_EQ(stage(store.handle, keys_args(2, 0, NULL, 0)), 0);
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(ask(0, 0) + ask(0, UINT64_MAX), 0);
	request.flags = GRAFITE_QUERY_NO_FILTER;
	CHECK_EQ(ask(0, 0) + ask(0, UINT64_MAX), 0);
}

enum { NR_EXTENTS = 300, NR_RANGES = 300, NR_STALE = 3 };
static struct grafite_range bounds[NR_EXTENTS], ranges[NR_RANGES];

static struct grafite_range random_range(uint64_t *rng, uint64_t width)
{
	const uint64_t lo = rng_below(rng, 10000);

	return grafite_range_of(0, lo, lo + rng_below(rng, width));
}

/* One range meets more extents than the kernel asks at a time. */
static void create_crowd(void)
{
	uint64_t rng = 1;

	store_create();
	for (size_t id = 0; id < NR_EXTENTS; id++) {
		bounds[id] = random_range(&rng, 100);
		CHECK_EQ(stage(store.handle, bounds_args(id, id * PAGE, &bounds[id])), 0);
	}
	CHECK_EQ(commit(store.handle), 0);
	overwrite(0, NR_STALE * PAGE);
	for (size_t i = 0; i < NR_RANGES; i++)
		ranges[i] = random_range(&rng, 30);
	ranges[100] = grafite_range_of(0, 0, UINT64_MAX);
}

static void a_batch_gives_stale_extents_and_then_hits_by_first_key(void)
{
	const struct grafite_span *span;

	create_crowd();
	CHECK_EQ(grafite_query(store.device, NULL, ranges, NR_RANGES, &result), 0);
	span = result->spans;
	for (size_t i = 0; i < NR_RANGES; i++) {
		bool wanted[NR_EXTENTS];
		size_t count = 0;

		for (size_t id = 0; id < NR_EXTENTS; id++) {
			wanted[id] = id < NR_STALE || (bounds[id].lo.key <= ranges[i].hi.key &&
						       bounds[id].hi.key >= ranges[i].lo.key);
			count += wanted[id];
		}
		for (size_t n = 0; n < count; n++, span++) {
			CHECK(span->range == i && span->id < NR_EXTENTS && wanted[span->id]);
			CHECK_EQ(span->flags, n < NR_STALE ? GRAFITE_SPAN_STALE : 0);
			CHECK(n <= NR_STALE ||
			      bounds[span[-1].id].lo.key <= bounds[span->id].lo.key);
			wanted[span->id] = false;
		}
	}
	CHECK_EQ(span - result->spans, result->nr_spans);
}

static void check_pieces(uint32_t room, uint32_t work)
{
	struct grafite_span spans[1000];
	struct grafite_ioc_query args = query_args(ranges, NR_RANGES, spans, room);
	size_t next = 0;

	args.work = work;
	args.scope.flags = request.flags;
	args.scope.ids = address_of(request.ids);
	args.scope.nr_ids = request.nr_ids;
	do {
		const uint32_t done = args.cursor.done;

		CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
		CHECK(args.nr_spans <= room && next + args.nr_spans <= result->nr_spans);
		CHECK(!work || (args.nr_spans <= work && args.cursor.done - done <= work));
		CHECK(!memcmp(spans, result->spans + next, args.nr_spans * sizeof(*spans)));
		next += args.nr_spans;
		CHECK(next == result->nr_spans || result->spans[next].range >= args.cursor.done);
	} while (args.cursor.done < NR_RANGES);
	CHECK_EQ(next, result->nr_spans);
}

static void any_room_and_budget_give_the_same_spans(void)
{
	static const uint32_t limits[][2] = {
		{ 1, 0 },    { 7, 0 },	  { 256, 0 },  { 257, 0 },
		{ 1000, 1 }, { 1000, 5 }, { 64, 300 }, { 1000, 256 }
	};
	const uint64_t ids[] = { 9, 1, 5000, 200, 9 };

	create_crowd();
	for (int listed = 0; listed < 2; listed++) {
		CHECK_EQ(grafite_query(store.device, &request, ranges, NR_RANGES, &result), 0);
		for (size_t i = 0; i < COUNT(limits); i++)
			check_pieces(limits[i][0], limits[i][1]);
		request.flags = GRAFITE_QUERY_LISTED;
		request.ids = ids;
		request.nr_ids = COUNT(ids);
	}
}

static void a_cursor_ends_with_a_commit_or_a_stale_mark(void)
{
	const struct grafite_range all = grafite_range_of(0, 0, UINT64_MAX);
	struct grafite_span span;
	const struct grafite_ioc_query start = query_args(&all, 1, &span, 1);
	struct grafite_ioc_query args = start;

	create_crowd();
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	CHECK_EQ(commit_to(store.handle, 1, 0), 0);
	overwrite(STORE_SIZE - PAGE, PAGE);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), -EAGAIN);

	args = start;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	CHECK_EQ(args.scope.version, 2);
	overwrite(100 * PAGE, 512);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), -EAGAIN);
}

static void commits_for_ever(void)
{
	for (;; usleep(200))
		CHECK_EQ(commit(store.handle), 0);
}

static bool is_cut_short(const struct grafite_range *many, uint32_t count)
{
	struct grafite_span span;
	struct grafite_ioc_query args = query_args(many, count, &span, 1);

	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	if (args.cursor.done == count)
		return false;
	CHECK(args.cursor.done);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), -EAGAIN);
	return true;
}

static void a_commit_during_a_call_keeps_its_answers_so_far(void)
{
	static struct grafite_range many[20000];
	pid_t committer;

	store_create();
	CHECK_EQ(commit(store.handle), 0);
	committer = spawn(commits_for_ever);
	WAIT_UNTIL(is_cut_short(many, COUNT(many)));
	kill_and_join(committer);
}

static const struct tap_case cases[] = {
	TAP_CASE(fences_cut_hits_to_their_blocks),
	TAP_CASE(a_list_gives_its_own_order_and_flags_unknown_ids),
	TAP_CASE(groups_use_the_filter_and_ranges_across_them_do_not),
	TAP_CASE(an_extent_with_no_keys_is_never_a_hit),
	TAP_CASE(a_batch_gives_stale_extents_and_then_hits_by_first_key),
	TAP_CASE(any_room_and_budget_give_the_same_spans),
	TAP_CASE(a_cursor_ends_with_a_commit_or_a_stale_mark),
	TAP_CASE(a_commit_during_a_call_keeps_its_answers_so_far),
};

TAP_MAIN(cases, store_cleanup)
