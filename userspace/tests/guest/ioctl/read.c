// SPDX-License-Identifier: MIT
/* READ: its buffer, its errors, and what may happen while it waits. */
#include <linux/loop.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include "store.h"

static const struct run runs[] = {
	{ 1, MIB, 1000, 10, 500 },
	{ 2, 2 * MIB, 1005, 10, 500 },
	{ 3, 4 * MIB, 100000, 2, 200000 },
};

/* It meets the second block of runs 1 and 2. */
static const struct grafite_range both = { { 0, 1600 }, { 0, 1700 } };
static struct grafite_span spans[2];
static struct grafite_result *result;

static int read_range(uint64_t lo, uint64_t hi)
{
	const struct grafite_range range = grafite_range_of(0, lo, hi);

	return grafite_read(store.device, NULL, &range, &result);
}

static int read_both(void)
{
	struct grafite_ioc_read args = read_args(both, spans, 2, map_pages(2 * PAGE), 2 * PAGE);

	return call(store.handle, GRAFITE_IOC_READ, &args);
}

static void check_result(size_t nr_spans)
{
	CHECK_EQ(result->nr_spans, nr_spans);
	for (size_t i = 0; i < nr_spans; i++)
		run_check(&runs[result->spans[i].id - 1], &result->spans[i], result->data);
}

static void only_hits_cost_io(void)
{
	uint64_t reads;

	store_create();
	runs_load(runs, COUNT(runs));
	reads = disk_reads();
	CHECK(!read_range(1601, 1604) && !result->nr_spans);
	CHECK(!read_range(0, 999) && !result->nr_spans);
	CHECK_EQ(disk_reads(), reads);
	CHECK_EQ(read_range(1600, 1700), 0);
	check_result(2);
	CHECK_EQ(disk_reads(), reads + 2);
	CHECK_EQ(read_range(0, UINT64_MAX), 0);
	check_result(3);
	CHECK_EQ(result->spans[2].length, runs[2].count * sizeof(struct row));
}

static void a_limit_holds_for_a_result_that_has_more_room(void)
{
	const struct grafite_request request = { .size = sizeof(request), .max_size = 512 };

	store_create();
	runs_load(runs, 2);
	CHECK_EQ(read_range(1600, 1700), 0);
	CHECK_EQ(grafite_read(store.device, &request, &both, &result), -E2BIG);
}

static void check_negotiation(uint64_t needed, uint32_t block_size)
{
	char *buffer = map_pages(needed);
	struct grafite_ioc_read args = read_args(both, spans, 1, buffer, needed);

	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), -EMSGSIZE);
	CHECK(args.nr_spans == 2 && args.buffer_used == needed);
	args = read_args(both, spans, 2, buffer, needed - 1);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), -EMSGSIZE);
	CHECK_EQ(mapper_number(STORE, "stat", 0), 0);
	args.buffer_size = args.buffer_used;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), 0);
	CHECK(args.nr_spans == 2 && args.buffer_used == needed && args.scope.version == 1);
	for (int i = 0; i < 2; i++) {
		run_check(&runs[i], &spans[i], buffer);
		CHECK_EQ(spans[i].length, BLOCK_BYTES);
		CHECK_EQ(spans[i].buffer_offset, i * needed / 2 + BLOCK_BYTES % block_size);
	}
	CHECK_EQ(mapper_number(STORE, "stat", 2), needed / 512);
}

static void a_small_buffer_learns_its_size_before_any_io(void)
{
	store_create();
	runs_load(runs, 2);
	check_negotiation(2 * 3 * 512, 512);
}

static void sectors_of_4096_bytes_are_read_whole(void)
{
	struct loop_config config = { .fd = memfd_create("disk", 0), .block_size = 4096 };
	char path[32];
	int loop;

	shell("modprobe loop");
	config.info.lo_flags = LO_FLAGS_AUTOCLEAR;
	CHECK(!ftruncate(config.fd, 2 * STORE_SIZE));
	snprintf(path, sizeof(path), "/dev/loop%d",
		 ioctl(open("/dev/loop-control", O_RDWR), LOOP_CTL_GET_FREE));
	loop = open(path, O_RDWR);
	CHECK_EQ(call(loop, LOOP_CONFIGURE, &config), 0);
	mapper_set(STORE, STORE_TABLE "%s 8", path);
	CHECK_EQ(mapper_load(STORE, STORE_TABLE "%s 1", path), -EINVAL);
	store_open();

	CHECK_EQ(info_of(store.handle).block_size, 4096);
	CHECK_EQ(stage(store.handle, bounds_args(9, 512, &both)), -EINVAL);
	runs_load(runs, 2);
	check_negotiation(2 * 4096, 4096);
	overwrite(runs[0].offset + 4096, 4096);
	CHECK_EQ(read_range(1, 2), -EUCLEAN);
}

/* The block layer reports such a buffer as an I/O error, which would condemn a sound disk. */
static void a_buffer_that_ends_early_is_a_bad_pointer(void)
{
	const size_t sizes[] = { PAGE, 2 * MIB };
	const uint64_t his[] = { 101000, UINT64_MAX };

	store_create();
	runs_load(runs + 2, 1);
	for (size_t i = 0; i < COUNT(sizes); i++) {
		char *buffer = map_pages(4 * MIB);
		struct grafite_ioc_read args = read_args(grafite_range_of(0, 0, his[i]), spans, 1,
							 buffer, 4 * MIB);

		CHECK(!mprotect(buffer + sizes[i], PAGE, PROT_READ));
		CHECK_EQ(call(store.handle, GRAFITE_IOC_READ, &args), -EFAULT);
	}
}

static void stale_and_unknown_extents_are_flagged_and_not_read(void)
{
	const uint64_t ids[] = { 8, 2 };
	const struct grafite_request request = {
		.size = sizeof(request), .flags = GRAFITE_QUERY_LISTED, .nr_ids = 2, .ids = ids
	};
	uint64_t reads;

	store_create();
	runs_load(runs, 2);
	overwrite(runs[0].offset, 512);
	reads = disk_reads();
	CHECK_EQ(read_range(1600, 1700), -EUCLEAN);
	CHECK(result->nr_spans == 2 && result->spans[0].flags == GRAFITE_SPAN_STALE);
	run_check(&runs[1], &result->spans[1], result->data);
	CHECK_EQ(disk_reads(), reads + 1);
	CHECK_EQ(grafite_read(store.device, &request, &both, &result), -EUCLEAN);
	CHECK(result->nr_spans == 2 && result->spans[0].flags == GRAFITE_SPAN_UNKNOWN);
	run_check(&runs[1], &result->spans[1], result->data);
}

static void io_errors_are_passed_on(void)
{
	store_create_stacked();
	runs_load(runs, 2);
	mapper_set(BELOW, BELOW_SECTORS "flakey " DISK " 0 0 3600");
	CHECK_EQ(read_both(), -EIO);
	mapper_set(BELOW, "0 4096 linear " DISK " 0\n4096 258048 error");
	CHECK_EQ(read_both(), -EIO);
	CHECK_EQ(read_range(1600, 1600), 0);
	check_result(1);
	mapper_set(BELOW, BELOW_SECTORS "error");
	CHECK_EQ(read_both(), -EIO);
	CHECK_EQ(read_range(1601, 1604), 0);
	store_close();
	mapper_remove(STORE);
}

/* The block layer calls a bad sector ENODATA, which here means "never committed". */
static void a_bad_sector_is_an_io_error(void)
{
	enum { BAD_SECTOR = 0x1234 };
	const struct grafite_place place = { 2, runs[1].offset, 0 };
	struct grafite_transaction *transaction;
	char table[64];

	if (on_kernel("test"))
		tap_skip("the test kernel has no SCSI");
	shell("modprobe sd_mod && modprobe -r scsi_debug");
	shell("modprobe scsi_debug dev_size_mb=72 opts=2");
	WAIT_UNTIL(!access("/dev/sda", F_OK));
	snprintf(table, sizeof(table), STORE_TABLE "/dev/sda %d",
		 BAD_SECTOR - (int)(runs[1].offset / 512));
	store_create_from(table);
	runs_load(runs, 2);
	CHECK_EQ(read_both(), -EIO);
	CHECK_EQ(grafite_begin(store.device, 1, &transaction), 0);
	CHECK_EQ(grafite_add(transaction, &place, run_filter(&runs[1]), GRAFITE_ADD_VERIFY), -EIO);
}

static void create_and_hold(void)
{
	store_create_stacked();
	runs_load(runs, 2);
	hold(READS);
}

/* Both spans are under way at once. */
static pid_t start_reader(void (*reader)(void))
{
	const pid_t child = spawn(reader);

	WAIT_UNTIL(in_flight(READS) == 2 && is_blocked(child));
	return child;
}

static void reads_both(void)
{
	CHECK_EQ(read_range(1600, 1700), 0);
	check_result(2);
}

static void a_held_read_stalls_nobody_and_can_be_killed(void)
{
	pid_t reader;

	create_and_hold();
	reader = start_reader(reads_both);
	CHECK_EQ(count_spans(store.handle, 1600, 1700), 2);
	CHECK_EQ(stage_page(store.handle, 9, 1, 2), 0);
	CHECK_EQ(commit_drop(store.handle, 1), 0);
	kill_and_join(reader);

	store_close();
	CHECK_EQ(in_flight(READS), 2);
	CHECK_EQ(mapper_do(DM_DEVICE_REMOVE, STORE), -EBUSY);
	release();
	mapper_remove(STORE);
}

static void ignore(int number)
{
	(void)number;
}

static void other_signals_and_commits_leave_it_alone(void)
{
	pid_t reader;

	CHECK(!sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL));
	create_and_hold();
	reader = start_reader(reads_both);
	CHECK(!kill(reader, SIGUSR1));
	CHECK_EQ(stage_page(store.handle, 9, 1600, 1700), 0);
	CHECK_EQ(commit(store.handle), 0);
	release();
	join(reader);
}

static void finds_run_2_stale(void)
{
	CHECK_EQ(read_range(1600, 1700), -EUCLEAN);
	run_check(&runs[0], &result->spans[0], result->data);
	CHECK(result->spans[1].flags == GRAFITE_SPAN_STALE);
	CHECK(result->spans[1].offset == runs[1].offset);
}

static void a_write_during_the_read_is_flagged(void)
{
	pid_t reader;

	create_and_hold();
	reader = start_reader(finds_run_2_stale);
	overwrite(runs[1].offset + 1024, 512);
	release();
	join(reader);
}

static void must_try_again(void)
{
	CHECK_EQ(read_both(), -EAGAIN);
}

/* Its id is taken again, and its blocks are no longer watched. */
static void a_drop_during_the_read_gives_eagain(void)
{
	pid_t reader;

	create_and_hold();
	reader = start_reader(must_try_again);
	CHECK_EQ(stage_page(store.handle, 2, 1, 2), 0);
	CHECK_EQ(commit_drop(store.handle, 2), 0);
	release();
	join(reader);
}

static void finds_only_run_1(void)
{
	CHECK_EQ(read_range(1600, 1700), 0);
	check_result(1);
	CHECK_EQ(result->version, 2);
}

static void the_library_tries_again(void)
{
	pid_t reader;

	create_and_hold();
	reader = start_reader(finds_only_run_1);
	CHECK_EQ(commit_drop(store.handle, 2), 0);
	release();
	join(reader);
}

static void finds_the_catalog_ended(void)
{
	CHECK_EQ(read_both(), -ESTALE);
}

static void a_read_waits_out_a_suspension(void)
{
	pid_t reader;

	store_create();
	runs_load(runs, 2);
	for (int sectors = 0; sectors <= 8; sectors += 8) {
		CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
		reader = spawn(sectors ? finds_the_catalog_ended : reads_both);
		WAIT_UNTIL(is_blocked(reader));
		mapper_set(STORE, STORE_TABLE DISK " %d", sectors);
		join(reader);
	}
}

static const struct tap_case cases[] = {
	TAP_CASE(only_hits_cost_io),
	TAP_CASE(a_limit_holds_for_a_result_that_has_more_room),
	TAP_CASE(a_small_buffer_learns_its_size_before_any_io),
	TAP_CASE(sectors_of_4096_bytes_are_read_whole),
	TAP_CASE(a_buffer_that_ends_early_is_a_bad_pointer),
	TAP_CASE(stale_and_unknown_extents_are_flagged_and_not_read),
	TAP_CASE(io_errors_are_passed_on),
	TAP_CASE(a_bad_sector_is_an_io_error),
	TAP_CASE(a_held_read_stalls_nobody_and_can_be_killed),
	TAP_CASE(other_signals_and_commits_leave_it_alone),
	TAP_CASE(a_write_during_the_read_is_flagged),
	TAP_CASE(a_drop_during_the_read_gives_eagain),
	TAP_CASE(the_library_tries_again),
	TAP_CASE(a_read_waits_out_a_suspension),
};

TAP_MAIN(cases, store_cleanup)
