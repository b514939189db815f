// SPDX-License-Identifier: MIT
/*
 * The stated limits from both sides. The slow cases need ALL_LIMITS=1 and a stock
 * kernel, as `make soak` gives them.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "store.h"

static const struct grafite_range zero;

/* Reading these zeros takes no memory. */
static void *zeros(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	CHECK(pages != MAP_FAILED);
	return pages;
}

static void keyspaces_and_holds(void)
{
	uint64_t id;

	if (on_kernel("test"))
		tap_skip("too slow under KASAN");
	store_create();
	for (uint32_t keyspace = 0; keyspace < GRAFITE_MAX_KEYSPACES; keyspace++)
		CHECK_EQ(commit_to(store.handle, keyspace, 0), 0);
	CHECK_EQ(commit_to(store.handle, GRAFITE_MAX_KEYSPACES, 0), -E2BIG);
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(info_of(store.handle).nr_keyspaces, GRAFITE_MAX_KEYSPACES);
	CHECK_EQ(grafite_remove_keyspace(store.device, 7), 0);
	CHECK_EQ(commit_to(store.handle, GRAFITE_MAX_KEYSPACES, 0), 0);

	for (uint32_t i = 0; i < GRAFITE_MAX_HOLDS; i++)
		CHECK_EQ(grafite_hold(store.device, 0, &id, NULL), 0);
	CHECK_EQ(grafite_hold(store.device, 0, &id, NULL), -E2BIG);
}

static void ranges_and_work(void)
{
	struct grafite_span span;
	struct grafite_ioc_query args = query_args(zeros(GRAFITE_MAX_RANGES * sizeof(zero)),
						   GRAFITE_MAX_RANGES, &span, 1);

	store_create();
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	CHECK_EQ(args.cursor.done, GRAFITE_MAX_WORK);
	args.cursor.done = GRAFITE_MAX_RANGES - 1;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	CHECK_EQ(args.cursor.done, GRAFITE_MAX_RANGES);
	args.nr_ranges++;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), -E2BIG);
}

/* Reads extent 0 so many times over. */
static struct grafite_ioc_read repeated_read(uint32_t times, size_t size)
{
	struct grafite_ioc_read args = read_args(zero, zeros(times * sizeof(struct grafite_span)),
						 times, zeros(size), size);

	args.scope.flags = GRAFITE_QUERY_LISTED;
	args.scope.ids = address_of(zeros((times + 1) * sizeof(uint64_t)));
	args.scope.nr_ids = times;
	return args;
}

static void check_read(uint64_t length, uint32_t times, bool with_io)
{
	struct grafite_ioc_stage extent = bounds_args(0, 0, &zero);
	struct grafite_ioc_read args = repeated_read(times, length * times);

	extent.length = length;
	CHECK_EQ(stage(store.handle, extent), 0);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	args.buffer_size -= !with_io;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), with_io ? 0 : -EMSGSIZE);
	CHECK(args.nr_spans == times && args.buffer_used == length * times);
	args.scope.nr_ids++;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), -E2BIG);
}

static void read_spans_and_size(void)
{
	const bool with_io = setting("ALL_LIMITS", 0);

	store_create();
	check_read(512, GRAFITE_MAX_READ_SPANS, with_io);
	check_read(MIB, GRAFITE_MAX_READ_SIZE / MIB, with_io);
}

static void extents_drops_and_listed_ids(void)
{
	uint64_t *ids = zeros(GRAFITE_MAX_EXTENTS * sizeof(*ids));
	struct grafite_ioc_commit drop_all = commit_args(ids, GRAFITE_MAX_EXTENTS);
	const struct grafite_request request = { .size = sizeof(request),
						 .flags = GRAFITE_QUERY_LISTED,
						 .nr_ids = GRAFITE_MAX_EXTENTS,
						 .ids = ids };
	struct grafite_result *result = NULL;

	store_create();
	for (uint64_t id = 0; id < GRAFITE_MAX_EXTENTS; id++) {
		ids[id] = id;
		CHECK_EQ(stage(store.handle, bounds_args(id, 0, &zero)), 0);
	}
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(stage(store.handle, bounds_args(GRAFITE_MAX_EXTENTS, 0, &zero)), -E2BIG);
	CHECK_EQ(grafite_query(store.device, &request, &zero, 1, &result), 0);
	CHECK_EQ(result->nr_spans, GRAFITE_MAX_EXTENTS);
	overwrite(0, 512);
	CHECK_EQ(info_of(store.handle).nr_stale, GRAFITE_MAX_EXTENTS);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &drop_all), 0);
	CHECK_EQ(stage(store.handle, bounds_args(GRAFITE_MAX_EXTENTS, 0, &zero)), 0);
}

static void staged_keys(void)
{
	const size_t count = GRAFITE_MAX_STAGE_KEYS;
	uint64_t *keys = zeros((count + 1) * sizeof(*keys));

	store_create();
	keys[count - 1] = 7;
	CHECK_EQ(stage(store.handle, keys_args(1, 0, keys, count + 1)), -E2BIG);
	CHECK_EQ(stage(store.handle, keys_args(1, 0, keys, count)), 0);
	CHECK_EQ(commit(store.handle), 0);
	CHECK(count_spans(store.handle, 7, 7) == 1 && !count_spans(store.handle, 1, 6));
}

/* The largest image is taken in and looked at. A valid one would not fit the guest twice. */
static void image_size(void)
{
	const size_t size = GRAFITE_MAX_IMAGE_SIZE;
	const void *image = zeros(size + 1);

	store_create_from(STORE_TABLE DISK " 0 2 max_memory 4000000000");
	CHECK_EQ(stage(store.handle, image_args(1, 0, image, size + 1)), -E2BIG);
	CHECK_EQ(stage(store.handle, image_args(1, 0, image, size)), -EBADMSG);
}

int main(int argc, char **argv)
{
	enum { QUICK = 3 };
	static const struct tap_case cases[] = {
		TAP_CASE(keyspaces_and_holds), TAP_CASE(ranges_and_work),
		TAP_CASE(read_spans_and_size), TAP_CASE(extents_drops_and_listed_ids),
		TAP_CASE(staged_keys),	       TAP_CASE(image_size),
	};
	const size_t count = !setting("ALL_LIMITS", 0) ? QUICK : COUNT(cases);

	return tap_main(argc, argv, cases, count, store_cleanup);
}
