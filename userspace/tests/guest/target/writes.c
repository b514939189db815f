// SPDX-License-Identifier: MIT
/* What makes an extent stale, what does not, and how an operator hears of it. */
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "store.h"

#define TRACING "/sys/kernel/tracing/"
#ifndef RWF_ATOMIC
#define RWF_ATOMIC 0x40
#endif

/* It ends within its 16th sector. */
static const struct run run = { 1, MIB, 1000, 10, 500 };

static void check_stale(bool stale)
{
	const struct grafite_range far = grafite_range_of(0, 1, 2);
	struct grafite_result *result = NULL;
	struct grafite_listing *listing;

	CHECK_EQ(grafite_query(store.device, NULL, &far, 1, &result), 0);
	CHECK_EQ(result->nr_spans, stale);
	CHECK_EQ(info_of(store.handle).nr_stale, stale);
	CHECK_EQ(grafite_list(store.device, 0, &listing), 0);
	CHECK_EQ(listing->extents[0].flags, stale ? GRAFITE_SPAN_STALE : 0);
	if (!stale)
		return;
	CHECK(result->spans[0].flags == GRAFITE_SPAN_STALE);
	CHECK(result->spans[0].offset == run.offset);
	CHECK_EQ(result->spans[0].length, run.count * sizeof(struct row));
}

static void load_afresh(void)
{
	CHECK_EQ(run_stage(store.handle, &run), 0);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	check_stale(false);
}

static void write_sector(uint64_t offset)
{
	overwrite(offset, 512);
}

static void write_sector_with_fua(uint64_t offset)
{
	const struct iovec sector = { map_pages(512), 512 };

	CHECK_EQ(pwritev2(store.fd, &sector, 1, offset, RWF_DSYNC), 512);
}

static void discard_sector(uint64_t offset)
{
	CHECK_EQ(call(store.fd, BLKDISCARD, (uint64_t[]){ offset, 512 }), 0);
}

/* This mode never falls back to plain writes. */
static void zero_sector(uint64_t offset)
{
	CHECK_EQ(fallocate(store.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, 512), 0);
}

static void every_kind_of_write_marks_its_sectors_and_no_others(void)
{
	static void (*const kinds[])(uint64_t) = { write_sector, write_sector_with_fua,
						   discard_sector, zero_sector };

	store_create_from(STORE_TABLE DISK " 2048");
	for (size_t i = 0; i < COUNT(kinds); i++) {
		for (int sector = 0; sector <= 15; sector += 15) {
			load_afresh();
			kinds[i](run.offset - 512);
			kinds[i](run.offset + 16 * 512);
			check_stale(false);
			kinds[i](run.offset + sector * 512);
			check_stale(true);
		}
	}
}

static void an_atomic_write_goes_down_and_marks(void)
{
	const struct iovec page = { map_pages(PAGE), PAGE };

	if (!on_kernel("latest"))
		tap_skip("device-mapper passes atomic writes on from Linux 6.14");
	shell("modprobe sd_mod && modprobe -r scsi_debug");
	shell("modprobe scsi_debug dev_size_mb=64 atomic_wr=1");
	WAIT_UNTIL(!access("/dev/sda", F_OK));
	store_create_from(STORE_TABLE "/dev/sda 0");
	load_afresh();
	CHECK_EQ(pwritev2(store.fd, &page, 1, run.offset, RWF_ATOMIC), PAGE);
	check_stale(true);
}

static void data_goes_where_the_table_says(void)
{
	const int disk = open(DISK, O_RDONLY | O_DIRECT);
	struct row *rows = map_pages(PAGE);

	store_create_from(STORE_TABLE DISK " 4096");
	run_write(&run);
	CHECK_EQ(pread(disk, rows, PAGE, 4096 * 512 + run.offset), PAGE);
	CHECK(rows[1].key == 1010 && rows[1].id == run.id);
	zero_sector(run.offset);
	CHECK_EQ(pread(disk, rows, PAGE, 4096 * 512 + run.offset), PAGE);
	CHECK(!rows[31].key && rows[32].key == 1320);
}

static void one_write_marks_every_extent_under_it(void)
{
	store_create();
	for (uint32_t keyspace = 0; keyspace < 2; keyspace++) {
		for (uint64_t id = 0; id < 100; id++)
			CHECK_EQ(stage_page(store.handle, id, id, id), 0);
		CHECK_EQ(commit_to(store.handle, keyspace, 0), 0);
	}
	overwrite(10 * PAGE, 50 * PAGE);
	CHECK_EQ(info_of(store.handle).nr_stale, 100);
	CHECK_EQ(count_spans(store.handle, 500, 500), 50);
	CHECK_EQ(commit_drop(store.handle, 30), 0);
	CHECK_EQ(count_spans(store.handle, 500, 500), 49);
}

static void an_empty_flush_goes_down_and_marks_nothing(void)
{
	enum { FLUSHES = 15 };
	uint64_t flushes;

	store_create();
	CHECK_EQ(stage_page(store.handle, 0, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
	flushes = file_number("/sys/block/vda/stat", FLUSHES);
	CHECK_EQ(fsync(store.fd), 0);
	CHECK_EQ(file_number("/sys/block/vda/stat", FLUSHES), flushes + 1);
	check_stale(false);
}

static void stage_writes_dirty_pages_first(void)
{
	int cached;
	char *mapped;

	store_create();
	cached = open(STORE_PATH, O_RDWR);
	mapped = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, cached, run.offset + PAGE);
	CHECK(mapped != MAP_FAILED);
	CHECK_EQ(pwrite(cached, "new", 3, run.offset), 3);
	*mapped = 1;
	load_afresh();
	CHECK_EQ(fsync(cached), 0);
	check_stale(false);
	*mapped = 2;
	CHECK_EQ(fsync(cached), 0);
	check_stale(true);
}

static void stage_reports_pages_that_cannot_be_written(void)
{
	const int handle = new_handle();

	store_create_stacked();
	CHECK_EQ(bind_handle(handle, store.fd), 0);
	mapper_set(BELOW, BELOW_SECTORS "error");
	CHECK_EQ(pwrite(open(STORE_PATH, O_RDWR), map_pages(PAGE), PAGE, run.offset), PAGE);
	CHECK_EQ(run_stage(handle, &run), -EIO);
	CHECK_EQ(info_of(handle).memory, 0);

	/* The data is lost even if the disk recovers, so its owner must have heard of it. */
	release();
	CHECK_EQ(run_stage(handle, &run), -EIO);
	CHECK(fsync(store.fd) && errno == EIO);
	CHECK_EQ(run_stage(handle, &run), 0);
}

static void writes_the_run(void)
{
	write_sector(run.offset);
}

/* Unlike the counts of requests, this one grows before anybody is woken. */
static uint64_t sectors_written(void)
{
	return file_number("/sys/block/vda/stat", 6);
}

static void stages_the_run(void)
{
	const uint64_t before = sectors_written();

	CHECK_EQ(run_stage(store.handle, &run), 0);
	CHECK(sectors_written() > before);
}

static pid_t start_stager(void)
{
	const pid_t stager = spawn(stages_the_run);

	WAIT_UNTIL(info_of(store.handle).nr_staged && is_blocked(stager));
	return stager;
}

static void stage_waits_for_writes_to_its_own_extent(void)
{
	pid_t writer, stager;

	store_create_stacked();
	load_afresh();
	hold(WRITES);
	writer = spawn(writes_the_run);
	WAIT_UNTIL(in_flight(WRITES));
	check_stale(true);

	kill_and_join(start_stager());
	CHECK_EQ(stage_page(store.handle, 2, 10, 20), 0);
	CHECK_EQ(commit_drop(store.handle, run.id), 0);
	stager = start_stager();
	release();
	join(stager);
	join(writer);
	CHECK_EQ(commit(store.handle), 0);
	check_stale(false);
}

static void a_stale_mark_raises_an_event(void)
{
	uint32_t events;

	store_create();
	load_afresh();
	events = mapper_info(STORE).event_nr;
	write_sector(run.offset);
	WAIT_UNTIL(mapper_info(STORE).event_nr == events + 1);
}

/* Three ranges: one outside the run's bounds, one between its keys, and one that is read. */
static void use_the_run(void)
{
	const struct grafite_range range = grafite_range_of(0, 1000, 1000);
	struct grafite_result *result = NULL;

	runs_load(&run, 1);
	CHECK_EQ(count_spans(store.handle, 1, 2) + count_spans(store.handle, 1001, 1002), 0);
	CHECK_EQ(grafite_read(store.device, NULL, &range, &result), 0);
	write_sector(run.offset);
}

static void status_and_info_count_alike(void)
{
	struct grafite_info info;
	char line[128];

	store_create_from(STORE_TABLE DISK " 8 2 max_memory 99999");
	use_the_run();
	info = info_of(store.handle);
	snprintf(line, sizeof(line), "1 1 1 %" PRIu64 "/99999 3 1 1 1 1024 off 0 0 0 0",
		 (uint64_t)info.memory);
	CHECK(info.memory && !strcmp(mapper_line(DM_DEVICE_STATUS, STORE), line));
	CHECK(info.nr_keyspaces == 1 && info.nr_extents == 1 && info.nr_stale == 1);
	CHECK(info.queries == 3 && info.ruled_out_by_bounds == 1 && info.ruled_out_by_filter == 1);
	CHECK(info.passed == 1 && info.bytes_read == 1024 && info.max_memory == 99999);
	CHECK(info.interface_version == GRAFITE_INTERFACE_VERSION && info.block_size == 512);
	CHECK(info.device_size == STORE_SIZE && info.backing_offset == 8 * 512);
	CHECK(info.backing_size == 1024 * MIB && info.max_extents == GRAFITE_MAX_EXTENTS);
}

static void tracepoints_tell_what_happened(void)
{
	static const char *const events[][2] = {
		{ "commit", "version=1 extents=1 error=0" },
		{ "query", "ranges=1 spans=0 error=0" },
		{ "read", "spans=1 bytes=1024 error=0" },
		{ "stale", "id=1" },
	};
	struct dm_info device;
	char line[128];

	store_create();
	device = mapper_info(STORE);
	file_put(TRACING "trace", "");
	file_put(TRACING "events/dm_grafite/enable", "1");
	use_the_run();
	file_put(TRACING "events/dm_grafite/enable", "0");
	for (size_t i = 0; i < COUNT(events); i++) {
		snprintf(line, sizeof(line), "grafite_%s: dev=%u:%u keyspace=0 %s\n", events[i][0],
			 device.major, device.minor, events[i][1]);
		CHECK(strstr(file_text(TRACING "trace"), line));
	}
}

static const struct tap_case cases[] = {
	TAP_CASE(every_kind_of_write_marks_its_sectors_and_no_others),
	TAP_CASE(an_atomic_write_goes_down_and_marks),
	TAP_CASE(data_goes_where_the_table_says),
	TAP_CASE(one_write_marks_every_extent_under_it),
	TAP_CASE(an_empty_flush_goes_down_and_marks_nothing),
	TAP_CASE(stage_writes_dirty_pages_first),
	TAP_CASE(stage_reports_pages_that_cannot_be_written),
	TAP_CASE(stage_waits_for_writes_to_its_own_extent),
	TAP_CASE(a_stale_mark_raises_an_event),
	TAP_CASE(status_and_info_count_alike),
	TAP_CASE(tracepoints_tell_what_happened),
};

TAP_MAIN(cases, store_cleanup)
