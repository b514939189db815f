// SPDX-License-Identifier: MIT
/* What a metadata area keeps, in which order it writes, and what happens when it cannot. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/uio.h>

#include "journaled.h"

static const struct run runs[] = { { 1, 0, 1000, 10, 500 }, { 2, MIB, 9000, 10, 500 } };
static char page[PAGE] __attribute__((aligned(PAGE)));

static void create_with_runs(void)
{
	journaled_create();
	runs_load(runs, COUNT(runs));
}

static int try_write(uint64_t offset)
{
	return pwrite(store.fd, page, PAGE, offset) == PAGE ? 0 : -errno;
}

static void hold_area(void)
{
	mapper_set(OTHER, AREA_SECTORS "delay " AREA_PLACE " 0 " AREA_PLACE " 3600000");
}

static bool area_is_busy(void)
{
	/* dm-delay counts the reads, the writes and the flushes that it holds. */
	return !strncmp(mapper_line(DM_DEVICE_STATUS, OTHER), "0 1", 3);
}

static void check_unchanged_by_reopening(uint32_t keyspace)
{
	const uint32_t before = fingerprint(keyspace);
	const struct grafite_info info = info_of(store.handle);

	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(fingerprint(keyspace), before);
	CHECK_EQ(info_of(store.handle).log_live, info.log_live);
	CHECK_EQ(info_of(store.handle).log_state, GRAFITE_LOG_OK);
}

static void every_kind_of_extent_comes_back_through_a_switch(void)
{
	const struct grafite_bytes key = grafite_bytes_of("a/b", 3);
	const struct grafite_place place = { 7, 4 * MIB, PAGE }, stale = { 8, 5 * MIB, PAGE };
	struct grafite_ioc_commit again = commit_args(NULL, 0);
	struct grafite_transaction *transaction;

	create_with_runs();
	CHECK_EQ(stage_page(store.handle, 900, 5, 6), 0);
	CHECK_EQ(commit(store.handle), 0);
	overwrite(MIB, PAGE);
	CHECK_EQ(grafite_begin(store.device, 1, &transaction), 0);
	CHECK_EQ(grafite_add_byte_keys(transaction, &place, &key, 1, NULL), 0);
	CHECK_EQ(grafite_add_stale(transaction, &stale, GRAFITE_KEY_BYTES, 0), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
	grafite_end(transaction);
	check_unchanged_by_reopening(0);
	check_unchanged_by_reopening(1);

	for (int i = 0; i < 20; i++)
		CHECK_EQ(commit_to(store.handle, 2, 0), 0);
	CHECK_EQ(grafite_remove_keyspace(store.device, 2), 0);
	check_unchanged_by_reopening(0);
	check_unchanged_by_reopening(1);
	CHECK(flags_of(2) && !flags_of(1));
	again.keyspace = 2;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &again), 0);
	CHECK(again.version > 20);
	/* What came back is guarded too. */
	overwrite(0, PAGE);
	check_unchanged_by_reopening(0);
}

static void a_commit_flushes_the_data_once_and_other_writes_cost_nothing(void)
{
	enum { FLUSHES = 15, WRITES_DONE = 4 };
	uint64_t costs[2], writes;

	journaled_create();
	for (uint64_t round = 0; round < 2; round++) {
		const uint64_t before = file_number("/sys/block/vda/stat", FLUSHES);

		for (uint64_t i = 0; i <= 100 * round; i++)
			CHECK_EQ(stage_page(store.handle, round + i, 5, 6), 0);
		CHECK_EQ(commit(store.handle), 0);
		costs[round] = file_number("/sys/block/vda/stat", FLUSHES) - before;
	}
	/* The data with one label, the records, each header, and the other label. */
	CHECK_EQ(costs[0], 5);
	CHECK_EQ(costs[1], 5);
	writes = mapper_number(OTHER, "stat", WRITES_DONE);
	overwrite(8 * MIB, MIB);
	CHECK_EQ(mapper_number(OTHER, "stat", WRITES_DONE), writes);
}

static void writes_run_1(void)
{
	CHECK_EQ(try_write(0), 0);
}

static void writes_run_1_further_on(void)
{
	CHECK_EQ(try_write(PAGE), 0);
}

static void check_run_1_untouched(void)
{
	const struct grafite_span all = { .id = 1, .length = 500 * sizeof(struct row) };
	static char bytes[2 * PAGE];

	device_get(DISK, MIB, bytes, sizeof(bytes));
	run_check(&runs[0], &all, bytes);
}

static void no_write_overtakes_a_mark(void)
{
	const struct iovec one = { page, PAGE };
	pid_t first, second;

	create_with_runs();
	hold_area();
	first = spawn(writes_run_1);
	WAIT_UNTIL(area_is_busy());
	second = spawn(writes_run_1_further_on);
	WAIT_UNTIL(in_flight(WRITES) == 2);
	CHECK(pwritev2(store.fd, &one, 1, 0, RWF_NOWAIT) < 0);
	CHECK(errno == EAGAIN || errno == EOPNOTSUPP);
	CHECK_EQ(try_write(8 * MIB), 0);
	CHECK_EQ(flags_of(1), GRAFITE_SPAN_STALE);
	check_run_1_untouched();
	area_mend();
	join(first);
	join(second);
	check_unchanged_by_reopening(0);
}

static void commits(void)
{
	CHECK_EQ(commit(store.handle), 0);
}

static void a_write_during_a_commit_waits_for_its_outcome(void)
{
	pid_t committer, writer;

	journaled_create();
	run_write(&runs[0]);
	CHECK_EQ(run_stage(store.handle, &runs[0]), 0);
	hold_area();
	committer = spawn(commits);
	WAIT_UNTIL(area_is_busy());
	writer = spawn(writes_run_1);
	WAIT_UNTIL(in_flight(WRITES) == 1);
	CHECK_EQ(count_spans(store.handle, 1000, 1000), -ENODATA);
	check_run_1_untouched();

	/* The commit goes on without its caller. */
	kill_and_join(committer);
	area_mend();
	join(writer);
	CHECK_EQ(flags_of(1), GRAFITE_SPAN_STALE);
	check_unchanged_by_reopening(0);
}

static void a_full_log_refuses_growth_but_takes_marks_and_drops(void)
{
	uint64_t count = 0;
	int err = 0;

	journaled_create();
	while (!err) {
		for (uint64_t i = 0; i < 50; i++)
			CHECK_EQ(stage_page(store.handle, count + i, 5, 6), 0);
		err = commit(store.handle);
		count += err ? 0 : 50;
	}
	CHECK_EQ(err, -ENOSPC);
	CHECK(count >= 600 && info_of(store.handle).nr_staged == 50);
	check_unchanged_by_reopening(0);
	for (uint64_t i = 0; i < 8; i++)
		overwrite(i * PAGE, PAGE);
	overwrite(0, count * PAGE);
	check_unchanged_by_reopening(0);
	CHECK_EQ(info_of(store.handle).nr_stale, count);
	CHECK_EQ(commit_drop(store.handle, 3), 0);
	for (uint64_t i = 0; i < count; i++)
		CHECK_EQ(stage_page(store.handle, i, 7, 8), 0);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	check_unchanged_by_reopening(0);
}

static void a_dead_area_fails_only_what_needs_it(void)
{
	create_with_runs();
	mapper_set(OTHER, AREA_SECTORS "error");
	CHECK_EQ(try_write(0), -EIO);
	CHECK_EQ(try_write(PAGE), -EIO);
	check_run_1_untouched();
	CHECK_EQ(commit_drop(store.handle, 2), -EIO);
	CHECK_EQ(info_of(store.handle).log_state, GRAFITE_LOG_FAILING);
	CHECK_EQ(try_write(8 * MIB), 0);
	CHECK_EQ(flags_of(2), 0);
	area_mend();
	CHECK_EQ(try_write(0), 0);
	check_unchanged_by_reopening(0);
}

static void after_a_failed_header_no_write_passes_until_it_is_undone(void)
{
	create_with_runs();
	CHECK_EQ(stage_page(store.handle, 900, 5, 6), 0);
	/* Whichever header comes first, one of these lets it through. */
	for (int bad = 0; bad < 2; bad++) {
		if (bad)
			mapper_set(OTHER, "0 8 linear " AREA_PLACE
					  "\n8 8 error\n16 256 linear " DISK " 1048592");
		else
			mapper_set(OTHER, "0 8 error\n8 264 linear " DISK " 1048584");
		CHECK_EQ(commit(store.handle), -EIO);
		CHECK_EQ(try_write(8 * MIB), -EIO);
		area_mend();
		CHECK_EQ(try_write(8 * MIB), 0);
	}
	CHECK_EQ(try_write(900 * PAGE), 0);
	check_unchanged_by_reopening(0);
}

static void too_little_memory_loses_nothing_until_a_write(void)
{
	const char *small = STORE_TABLE DISK " 2048 6" AREA_ARGUMENTS " max_memory 1500";
	uint32_t before;

	create_with_runs();
	before = fingerprint(0);
	journaled_reopen(small);
	CHECK_EQ(count_spans(store.handle, 1000, 1000), -ENODATA);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(fingerprint(0), before);
	journaled_reopen(small);
	CHECK_EQ(try_write(0), 0);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(count_spans(store.handle, 1, 1), -ENODATA);
}

static void commits_and_overwrites(void)
{
	store_open();
	for (uint64_t i = 0; i < 40; i++) {
		CHECK_EQ(stage_page(store.handle, 1000 + i, 5, 6), 0);
		CHECK_EQ(commit(store.handle), 0);
		if (i % 2)
			overwrite((1000 + i) * PAGE, PAGE);
	}
}

static void suspends_and_reloads_under_load_lose_nothing(void)
{
	pid_t child;

	create_with_runs();
	child = spawn(commits_and_overwrites);
	for (int i = 0; info_of(store.handle).nr_stale < 20; i++) {
		CHECK(i < 10000);
		mapper_set(STORE, STORE_TABLE DISK " 2048 6" AREA_ARGUMENTS " max_memory %d",
			   1000000 + i);
		usleep(10000);
	}
	join(child);
	CHECK_EQ(info_of(store.handle).nr_extents, 42);
	check_unchanged_by_reopening(0);
}

static void finds_the_catalog_ended(void)
{
	CHECK_EQ(commit(store.handle), -ESTALE);
}

static void a_commit_waits_while_suspended(void)
{
	pid_t child;

	create_with_runs();
	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	child = spawn(commits);
	WAIT_UNTIL(is_blocked(child));
	kill_and_join(child);
	child = spawn(commits);
	WAIT_UNTIL(is_blocked(child));
	CHECK_EQ(mapper_do(DM_DEVICE_RESUME, STORE), 0);
	join(child);

	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	child = spawn(finds_the_catalog_ended);
	WAIT_UNTIL(is_blocked(child));
	mapper_set(STORE, STORE_TABLE DISK " 2048 6 files on" AREA_ARGUMENTS);
	join(child);
}

static void marks_run_1(void)
{
	struct grafite_ioc_mark args = { .size = sizeof(args), .id = 1, .version = 1 };

	call(store.handle, GRAFITE_IOC_MARK, &args);
}

static void the_mark_of_a_killed_caller_is_recorded(void)
{
	pid_t child;

	create_with_runs();
	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	child = spawn(marks_run_1);
	WAIT_UNTIL(flags_of(1));
	kill_and_join(child);
	CHECK_EQ(mapper_do(DM_DEVICE_RESUME, STORE), 0);
	check_unchanged_by_reopening(0);
}

/* With this priority the caller runs as soon as it is woken, ahead of the thread that woke it. */
static void a_device_is_free_as_soon_as_a_caller_has_closed_it(void)
{
	journaled_create();
	CHECK(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
	for (int id = 1; id <= 30; id++) {
		CHECK_EQ(stage_page(store.handle, id, 5, 6), 0);
		CHECK_EQ(commit(store.handle), 0);
		store_close();
		CHECK_EQ(mapper_info(STORE).open_count, 0);
		store_open();
	}
}

static void a_device_that_grew_keeps_its_catalog(void)
{
	const char *larger = "0 262144 grafite " DISK " 2048 4" AREA_ARGUMENTS;
	uint32_t before;

	create_with_runs();
	mapper_set(STORE, "%s", larger);
	CHECK_EQ(stage_page(store.handle, STORE_SIZE / PAGE, 5, 6), 0);
	CHECK_EQ(commit(store.handle), 0);
	before = fingerprint(0);
	journaled_reopen(larger);
	CHECK_EQ(fingerprint(0), before);
}

static void wrong_lines_are_refused(void)
{
	static const char *const tails[] = {
		"2048 3 metadata " OTHER_PATH " 0",
		"2048 4 metadata " OTHER_PATH " 0 0",
		"2048 4 metadata " OTHER_PATH " 0 120",
		"2048 4 metadata " OTHER_PATH " 1 256",
		"2048 4 metadata " OTHER_PATH " 0 280",
		"8 4" AREA_ARGUMENTS,
		"2048 4 metadata " DISK " 0 272",
		"2048 4 metadata " DISK " 2000 272",
		"2048 8" AREA_ARGUMENTS AREA_ARGUMENTS,
		"0 2 files yes",
		"0 2 user_memory 5",
		"0 6 files on user_memory 6 max_memory 5",
	};
	char line[256];

	journaled_create();
	for (size_t i = 0; i < COUNT(tails); i++)
		tap_check_equal(mapper_load(STORE, STORE_TABLE DISK " %s", tails[i]), -EINVAL,
				tails[i], __FILE__, __LINE__);
	mapper_set(STORE, STORE_TABLE DISK " 2048 8 user_memory 5 files on" AREA_ARGUMENTS);
	snprintf(line, sizeof(line), "%s", mapper_line(DM_DEVICE_TABLE, STORE));
	CHECK(strstr(line, " 2048 8 files on user_memory 5 metadata "));
	CHECK_EQ(mapper_load(STORE, STORE_TABLE "%s", line), 0);
	CHECK(strstr(mapper_line(DM_DEVICE_STATUS, STORE), " ok 0/65536 0/57344"));
}

static const struct tap_case cases[] = {
	TAP_CASE(every_kind_of_extent_comes_back_through_a_switch),
	TAP_CASE(a_commit_flushes_the_data_once_and_other_writes_cost_nothing),
	TAP_CASE(no_write_overtakes_a_mark),
	TAP_CASE(a_write_during_a_commit_waits_for_its_outcome),
	TAP_CASE(a_full_log_refuses_growth_but_takes_marks_and_drops),
	TAP_CASE(a_dead_area_fails_only_what_needs_it),
	TAP_CASE(after_a_failed_header_no_write_passes_until_it_is_undone),
	TAP_CASE(too_little_memory_loses_nothing_until_a_write),
	TAP_CASE(suspends_and_reloads_under_load_lose_nothing),
	TAP_CASE(a_commit_waits_while_suspended),
	TAP_CASE(the_mark_of_a_killed_caller_is_recorded),
	TAP_CASE(a_device_is_free_as_soon_as_a_caller_has_closed_it),
	TAP_CASE(a_device_that_grew_keeps_its_catalog),
	TAP_CASE(wrong_lines_are_refused),
};

TAP_MAIN(cases, journaled_cleanup)
