// SPDX-License-Identifier: MIT
/* What a store needs to stay in step with its catalog: marks, tags and the lock on its room. */
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "journaled.h"

static int mark(int handle, uint64_t id, uint64_t version)
{
	struct grafite_ioc_mark args = { .size = sizeof(args), .id = id, .version = version };

	return call(handle, GRAFITE_IOC_MARK, &args);
}

static void add_pages(uint64_t count)
{
	for (uint64_t id = 1; id <= count; id++)
		CHECK_EQ(stage_page(store.handle, id, 10 * id, 10 * id + 5), 0);
	CHECK_EQ(commit(store.handle), 0);
}

static void a_mark_hits_only_the_extent_that_is_meant(void)
{
	store_create();
	CHECK_EQ(mark(store.handle, 1, 1), -ENODATA);
	add_pages(2);
	CHECK(!stage_page(store.handle, 2, 20, 25) && !commit_drop(store.handle, 2));
	CHECK_EQ(mark(store.handle, 3, 1), -ENOENT);
	CHECK_EQ(mark(store.handle, 2, 1), -ECANCELED);
	CHECK_EQ(mark(open_handle(STORE_PATH, O_RDONLY), 1, 1), -EACCES);
	CHECK_EQ(count_spans(store.handle, 99, 99), 0);
	CHECK(!mark(store.handle, 1, 1) && !mark(store.handle, 1, 1));
	CHECK_EQ(count_spans(store.handle, 99, 99), 1);
	CHECK_EQ(extent_of(store.handle, 1).bounds.hi.key, 15);
}

static void a_mark_is_durable_when_it_returns(void)
{
	journaled_create();
	add_pages(3);
	CHECK_EQ(mark(store.handle, 1, 1), 0);
	mapper_set(OTHER, AREA_SECTORS "error");
	CHECK_EQ(mark(store.handle, 2, 1), -EIO);
	CHECK_EQ(extent_of(store.handle, 2).flags, GRAFITE_SPAN_STALE);
	area_mend();
	CHECK_EQ(mark(store.handle, 2, 1), 0);
	journaled_reopen(JOURNALED_TABLE);
	CHECK(extent_of(store.handle, 1).flags && extent_of(store.handle, 2).flags);
	CHECK_EQ(extent_of(store.handle, 3).flags, 0);
}

static struct grafite_ioc_hold hold_with(uint32_t flags)
{
	struct grafite_ioc_hold args = { .size = sizeof(args), .flags = flags, .tag = 1 };

	CHECK_EQ(call(store.handle, GRAFITE_IOC_HOLD, &args), 0);
	return args;
}

static void a_tag_is_that_of_the_latest_commit(void)
{
	struct grafite_ioc_commit args = commit_args(NULL, 0);

	store_create();
	args.tag = UINT64_MAX - 7;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &args), 0);
	CHECK(hold_with(GRAFITE_HOLD_PEEK).tag == args.tag && !info_of(store.handle).nr_holds);
	CHECK_EQ(commit_drop(store.handle, 5), -ENOENT);
	CHECK(hold_with(0).tag == args.tag && info_of(store.handle).nr_holds == 1);
	CHECK(!commit(store.handle) && !hold_with(0).tag);
}

static void locks_and_commits(void)
{
	const int fd = open(STORE_PATH, O_RDWR), handle = new_handle();

	CHECK(!flock(fd, LOCK_EX) && !bind_handle(handle, fd) && !stage_page(handle, 1, 10, 15));
	commit(handle);
}

static void a_killed_commit_keeps_its_lock_until_it_is_settled(void)
{
	pid_t committer;

	journaled_create();
	mapper_set(OTHER, AREA_SECTORS "delay " AREA_PLACE " 0 " AREA_PLACE " 3600000");
	committer = spawn(locks_and_commits);
	WAIT_UNTIL(!strncmp(mapper_line(DM_DEVICE_STATUS, OTHER), "0 1", 3));
	kill_and_join(committer);
	CHECK(flock(store.fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK);
	area_mend();
	CHECK(!flock(store.fd, LOCK_EX));
	CHECK_EQ(count_spans(store.handle, 10, 10), 1);
}

static void a_buffered_write_shows_in_the_next_answer(void)
{
	enum { WRITES_DONE = 4 };
	char *mapping;
	int fd;

	store_create();
	add_pages(4);
	fd = open(STORE_PATH, O_RDWR);
	CHECK(pwrite(fd, "x", 1, 0) == 1 && pwrite(fd, "x", 1, 5 * PAGE) == 1);
	CHECK_EQ(count_spans(store.handle, 99, 99), 0);
	CHECK_EQ(mapper_number(STORE, "stat", WRITES_DONE), 0);

	CHECK_EQ(pwrite(fd, "x", 1, 3 * PAGE - 1), 1);
	CHECK_EQ(count_spans(store.handle, 99, 99), 1);
	mapping = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 4 * PAGE);
	mapping[0] = 'x';
	CHECK(extent_of(store.handle, 4).flags && extent_of(store.handle, 2).flags);
	CHECK(!extent_of(store.handle, 1).flags && !extent_of(store.handle, 3).flags);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_mark_hits_only_the_extent_that_is_meant),
	TAP_CASE(a_mark_is_durable_when_it_returns),
	TAP_CASE(a_tag_is_that_of_the_latest_commit),
	TAP_CASE(a_killed_commit_keeps_its_lock_until_it_is_settled),
	TAP_CASE(a_buffered_write_shows_in_the_next_answer),
};

TAP_MAIN(cases, journaled_cleanup)
