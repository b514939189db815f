// SPDX-License-Identifier: MIT
/* Filters that the kernel builds, taking extents back, and the waits of STAGE and READ. */
#include <liburing.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "rng.h"
#include "store.h"

#define POLLED "/sys/kernel/config/nullb/polled"

static void staged_extents_can_be_taken_back(void)
{
	const struct grafite_range bounds = grafite_range_of(0, 5, 6);
	struct grafite_transaction *transaction;

	store_create();
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	for (uint64_t id = 1; id <= 3; id++)
		CHECK_EQ(grafite_add_unfiltered(transaction,
						&(struct grafite_place){ id, id * PAGE, PAGE },
						&bounds, 0, 0),
			 0);
	overwrite(2 * PAGE, PAGE);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), -EBUSY);
	CHECK_EQ(grafite_unstage(transaction, grafite_culprit(transaction)), 0);
	CHECK_EQ(grafite_unstage(transaction, 2), -ENOENT);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	CHECK_EQ(count_spans(store.handle, 5, 5), 2);

	CHECK_EQ(grafite_add_stale(transaction, &(struct grafite_place){ 4, 0, PAGE }, 0, 0), 0);
	CHECK_EQ(grafite_drop(transaction, 1), 0);
	CHECK_EQ(grafite_rollback(transaction), 0);
	CHECK_EQ(info_of(store.handle).nr_staged, 0);
	CHECK_EQ(grafite_add_stale(transaction, &(struct grafite_place){ 4, 0, PAGE }, 0, 0), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	CHECK(count_spans(store.handle, 5, 5) == 3 && count_spans(store.handle, 9, 9) == 1);
}

/* The keys are at a bad address, so any look at them would give EFAULT. */
static void too_many_keys_are_refused_before_they_are_read(void)
{
	store_create_from(STORE_TABLE DISK " 0 2 max_memory 1048576");
	CHECK_EQ(stage(store.handle, keys_args(1, 0, NULL, 16 << 20)), -EDQUOT);
	CHECK_EQ(stage(store.handle, keys_args(1, 0, NULL, 1000)), -EFAULT);
	CHECK_EQ(info_of(store.handle).memory, 0);
}

static void the_kernel_builds_what_the_library_does_in_every_mode(void)
{
	enum { NR_KEYS = 2000 };
	static const struct grafite_options modes[] = {
		{ .bits = 9, .millibits = 500 },
		{ .bits = 9, .flags = GRAFITE_BUILD_BUCKETING },
		{ .bits = 9, .resolution = 1 << 20 },
		{ .bits = 12, .flags = GRAFITE_BUILD_FIT },
		{ .bits = 9, .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL },
		{ .flags = GRAFITE_BUILD_EXACT },
	};
	static struct grafite_range ranges[NR_KEYS];
	static uint64_t keys[NR_KEYS];
	struct grafite_result *result = NULL;
	struct grafite_transaction *transaction;
	uint64_t rng = 1;

	store_create();
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	for (size_t i = 0; i < NR_KEYS; i++) {
		keys[i] = rng_next(&rng) >> (2 + rng_below(&rng, 12));
		ranges[i] = grafite_range_of(0, keys[i] + (i % 2 << rng_below(&rng, 40)), 0);
		ranges[i].hi.key = ranges[i].lo.key + i % 3;
	}
	for (size_t mode = 0; mode < COUNT(modes); mode++) {
		struct grafite_options options = modes[mode];
		struct grafite_filter *filter;
		size_t next = 0;

		options.size = sizeof(options);
		options.flags |= GRAFITE_BUILD_SEED;
		CHECK_EQ(grafite_build(keys, NR_KEYS, &options, &filter), 0);
		grafite_add_keys(transaction, &(struct grafite_place){ 1, 0, PAGE }, keys, NR_KEYS,
				 &options);
		CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_REPLACE, NULL), 0);
		CHECK_EQ(grafite_query(store.device, NULL, ranges, NR_KEYS, &result), 0);
		for (size_t i = 0; i < NR_KEYS; i++) {
			const bool hit = next < result->nr_spans && result->spans[next].range == i;

			CHECK_EQ(hit, grafite_probe(filter, &ranges[i]));
			CHECK(hit || i % 2);
			next += hit;
		}
		CHECK(next < NR_KEYS);
	}
}

static void stages_page_1(void)
{
	stage_page(store.handle, 1, 5, 6);
}

static void reads_key_5(void)
{
	struct grafite_span span;
	struct grafite_ioc_read args = read_args(grafite_range_of(0, 5, 5), &span, 1,
						 map_pages(PAGE), PAGE);

	call(store.handle, GRAFITE_IOC_READ, &args);
}

static void a_flush_to_a_suspended_device_can_be_killed(void)
{
	void (*const calls[])(void) = { stages_page_1, reads_key_5 };
	int buffered;

	store_create();
	CHECK(!stage_page(store.handle, 2, 5, 6) && !commit(store.handle));
	buffered = open(STORE_PATH, O_WRONLY);
	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	CHECK_EQ(pwrite(buffered, map_pages(2 * PAGE), 2 * PAGE, PAGE), 2 * PAGE);
	for (size_t i = 0; i < COUNT(calls); i++) {
		const pid_t child = spawn(calls[i]);

		WAIT_UNTIL(is_blocked(child));
		kill_and_join(child);
	}
	CHECK_EQ(mapper_do(DM_DEVICE_RESUME, STORE), 0);
}

static void a_polled_write_of_the_callers_own_is_no_deadlock(void)
{
	struct io_uring_cqe *cqe;
	struct io_uring ring;

	shell("modprobe null_blk");
	CHECK(!mount("none", "/sys/kernel/config", "configfs", 0, NULL) || errno == EBUSY);
	CHECK(!mkdir(POLLED, 0755));
	file_put(POLLED "/size", "64");
	file_put(POLLED "/poll_queues", "1");
	file_put(POLLED "/power", "1");
	store_create_from(STORE_TABLE "/dev/polled 0");

	CHECK_EQ(io_uring_queue_init(1, &ring, IORING_SETUP_IOPOLL), 0);
	io_uring_prep_write(io_uring_get_sqe(&ring), store.fd, map_pages(PAGE), PAGE, PAGE);
	/* io_uring_submit() would poll too. */
	io_uring_smp_store_release(ring.sq.ktail, 1);
	CHECK_EQ(io_uring_enter(ring.ring_fd, 1, 0, 0, NULL), 1);
	CHECK_EQ(stage_page(store.handle, 1, 5, 6), -EBUSY);
	CHECK(!io_uring_wait_cqe(&ring, &cqe) && cqe->res == PAGE);
	CHECK_EQ(stage_page(store.handle, 1, 5, 6), 0);
}

static void cleanup(void)
{
	store_cleanup();
	rmdir(POLLED);
}

static const struct tap_case cases[] = {
	TAP_CASE(staged_extents_can_be_taken_back),
	TAP_CASE(too_many_keys_are_refused_before_they_are_read),
	TAP_CASE(the_kernel_builds_what_the_library_does_in_every_mode),
	TAP_CASE(a_flush_to_a_suspended_device_can_be_killed),
	TAP_CASE(a_polled_write_of_the_callers_own_is_no_deadlock),
};

TAP_MAIN(cases, cleanup)
