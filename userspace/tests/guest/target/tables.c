// SPDX-License-Identifier: MIT
/* Table lines, and what reloads and removals do to a catalog. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "store.h"

#define ZONED "/sys/kernel/config/nullb/zoned"

static void create_with_one_extent(void)
{
	store_create();
	CHECK_EQ(stage_page(store.handle, 1, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
}

static void wrong_lines_are_refused(void)
{
	static const char *const tails[] = {
		"",
		" x",
		" -1",
		" 8x",
		" 1966081",
		" 18446744073709551615",
		" 0 1",
		" 0 x",
		" 0 1 max_memory",
		" 0 0 max_memory 1",
		" 0 2 max_memory 0",
		" 0 2 max_memory 1G",
		" 0 2 max_memory 18446744073709551616",
		" 0 2 plain_reads yes",
		" 0 2 colour red",
		" 0 4 max_memory 1",
		" 0 2 max_memory 1 extra",
	};

	create_with_one_extent();
	for (size_t i = 0; i < COUNT(tails); i++)
		tap_check_equal(mapper_load(STORE, STORE_TABLE DISK "%s", tails[i]), -EINVAL,
				tails[i], __FILE__, __LINE__);
	CHECK(mapper_load(STORE, STORE_TABLE "/dev/none 0"));
	CHECK_EQ(mapper_load(STORE, STORE_TABLE DISK " 0 4 max_memory 9 plain_reads on"), -EDQUOT);
	CHECK_EQ(mapper_load(STORE, "0 8 grafite " DISK " 0\n8 8 grafite " DISK " 8"), -EINVAL);
	CHECK_EQ(mapper_load(STORE, "0 8 linear " DISK " 0"), -EINVAL);
	CHECK_EQ(mapper_load(STORE, STORE_TABLE DISK " 1966080 0"), 0);
	CHECK_EQ(count_spans(store.handle, 10, 10), 1);
}

/* A descriptor that is open already can write, as a mounted filesystem can. */
static void a_read_only_table_lets_no_write_through(void)
{
	char *mapped;
	int fd;

	store_create();
	fd = open(STORE_PATH, O_RDWR);
	mapped = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK(mapped != MAP_FAILED);
	shell("dmsetup table " STORE " | dmsetup reload --readonly " STORE
	      " && dmsetup resume " STORE);
	mapped[0] ^= 1;
	CHECK_EQ(msync(mapped, PAGE, MS_SYNC), -1);
	CHECK(!munmap(mapped, PAGE) && !close(fd));
}

static void the_printed_table_loads_again(void)
{
	static const char *const tails[] = {
		"0", "8 2 max_memory 5000", "8 2 plain_reads observe",
		"16 4 max_memory 18446744073709551615 plain_reads on"
	};
	struct stat disk;
	char line[128];

	CHECK(!stat(DISK, &disk));
	for (size_t i = 0; i < COUNT(tails); i++) {
		snprintf(line, sizeof(line), "%u:%u %s", major(disk.st_rdev), minor(disk.st_rdev),
			 tails[i]);
		mapper_set(STORE, STORE_TABLE DISK " %s", tails[i]);
		CHECK(!strcmp(mapper_line(DM_DEVICE_TABLE, STORE), line));
		CHECK_EQ(mapper_load(STORE, STORE_TABLE "%s", line), 0);
	}
}

static void zoned_devices_are_refused(void)
{
	shell("modprobe null_blk");
	CHECK(!mount("none", "/sys/kernel/config", "configfs", 0, NULL) || errno == EBUSY);
	CHECK(!mkdir(ZONED, 0755));
	file_put(ZONED "/zoned", "1");
	file_put(ZONED "/size", "1024");
	file_put(ZONED "/zone_size", "64");
	file_put(ZONED "/power", "1");
	CHECK(strstr(file_text("/sys/block/zoned/queue/zoned"), "host-managed"));
	CHECK_EQ(mapper_do(DM_DEVICE_CREATE, STORE), 0);
	CHECK_EQ(mapper_load(STORE, STORE_TABLE "/dev/zoned 0"), -EINVAL);
	CHECK_EQ(mapper_load(STORE, "0 131072 linear /dev/zoned 0"), 0);
}

static void a_table_that_never_goes_live_changes_nothing(void)
{
	create_with_one_extent();
	CHECK_EQ(mapper_load(STORE, STORE_TABLE DISK " 0 2 max_memory 1"), 0);
	CHECK_EQ(mapper_load(STORE, STORE_TABLE DISK " 8"), 0);
	CHECK_EQ(count_spans(store.handle, 10, 10), 1);
	CHECK_EQ(mapper_do(DM_DEVICE_CLEAR, STORE), 0);
	CHECK_EQ(info_of(store.handle).max_memory, GRAFITE_DEFAULT_MAX_MEMORY);
	overwrite(PAGE, 512);
	CHECK_EQ(count_spans(open_handle(STORE_PATH, O_RDONLY), 1, 1), 1);
}

static void writes_extent_1(void)
{
	overwrite(PAGE, 512);
}

static void a_suspended_device_answers_and_commits(void)
{
	pid_t writer;

	create_with_one_extent();
	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	writer = spawn(writes_extent_1);
	WAIT_UNTIL(is_blocked(writer));
	CHECK_EQ(stage_page(store.handle, 2, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
	CHECK(count_spans(store.handle, 10, 10) == 2 && !count_spans(store.handle, 1, 1));
	mapper_set(STORE, STORE_TABLE DISK " 0");
	join(writer);
	CHECK_EQ(count_spans(store.handle, 1, 1), 1);
	CHECK_EQ(mapper_do(DM_DEVICE_SUSPEND, STORE), 0);
	CHECK_EQ(mapper_do(DM_DEVICE_RESUME, STORE), 0);
	CHECK_EQ(count_spans(store.handle, 10, 10), 2);
}

static void a_larger_table_takes_the_catalog_over(void)
{
	const uint64_t tail = STORE_SIZE / PAGE;
	uint32_t events;

	create_with_one_extent();
	CHECK_EQ(stage_page(store.handle, 2, 10, 20), 0);
	CHECK_EQ(stage_page(store.handle, tail, 10, 20), -ERANGE);
	mapper_set(STORE, "0 262144 grafite " DISK " 0");
	CHECK_EQ(stage_page(store.handle, tail, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(count_spans(store.handle, 10, 10), 3);
	events = mapper_info(STORE).event_nr;
	overwrite(2 * PAGE, 512);
	CHECK_EQ(count_spans(store.handle, 1, 1), 1);
	WAIT_UNTIL(mapper_info(STORE).event_nr != events);
}

static void a_reload_that_changes_nothing_keeps_the_page_cache(void)
{
	uint64_t before;
	char byte;
	int buffered;

	create_with_one_extent();
	buffered = open(STORE_PATH, O_RDONLY);
	CHECK_EQ(pread(buffered, &byte, 1, 0), 1);
	WAIT_UNTIL(!in_flight(READS));
	before = disk_reads();
	mapper_set(STORE, STORE_TABLE DISK " 0 2 max_memory 100000");
	CHECK_EQ(pread(buffered, &byte, 1, 0), 1);
	CHECK_EQ(disk_reads(), before);
}

static void check_ended(void)
{
	const struct grafite_range range = grafite_range_of(0, 10, 10);
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_result *result = NULL;
	struct grafite_transaction *transaction;
	struct grafite_listing *listing;

	CHECK_EQ(count_spans(store.handle, 10, 10), -ESTALE);
	CHECK_EQ(stage_page(store.handle, 3, 10, 20), -ESTALE);
	CHECK_EQ(commit(store.handle), -ESTALE);
	CHECK_EQ(grafite_read(store.device, NULL, &range, &result), -ESTALE);
	CHECK_EQ(grafite_list(store.device, 0, &listing), -ESTALE);
	CHECK_EQ(grafite_device_info(store.device, &info), -ESTALE);
	CHECK_EQ(grafite_occupancy_drop(store.device), -ESTALE);
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), -ESTALE);
}

static void any_other_table_ends_the_catalog(void)
{
	static const char *const tables[] = { "0 131064 grafite " DISK " 0",
					      "0 131064 grafite " DISK " 8",
					      "0 131064 grafite " BELOW_PATH " 8" };

	release();
	store_create();
	for (size_t i = 0; i < COUNT(tables); i++) {
		CHECK_EQ(count_spans(store.handle, 10, 10), -ENODATA);
		CHECK_EQ(stage_page(store.handle, 1, 10, 20), 0);
		CHECK_EQ(commit(store.handle), 0);
		CHECK_EQ(stage_page(store.handle, 2, 10, 20), 0);
		mapper_set(STORE, "%s", tables[i]);
		check_ended();
		store_close();
		store_open();
	}
}

/* Its next commit would start the new catalog with only some of the extents. */
static void a_loader_that_cannot_read_learns_of_the_end_too(void)
{
	struct grafite_transaction *transaction;
	struct grafite_device *loader;

	create_with_one_extent();
	CHECK_EQ(grafite_open(STORE_PATH, O_WRONLY, &loader), 0);
	CHECK_EQ(grafite_begin(loader, 0, &transaction), 0);
	mapper_set(STORE, "0 131064 grafite " DISK " 0");
	CHECK_EQ(grafite_begin(loader, 0, &transaction), -ESTALE);
}

static void a_handle_keeps_the_device_until_it_is_forced_out(void)
{
	create_with_one_extent();
	grafite_close(store.device);
	CHECK_EQ(mapper_do(DM_DEVICE_REMOVE, STORE), -EBUSY);
	CHECK_EQ(grafite_open(STORE_PATH, O_RDWR, &store.device), 0);
	CHECK(system("dmsetup remove --force " STORE " 2>/dev/null"));
	check_ended();
	CHECK_EQ(bind_handle(new_handle(), grafite_device_fd(store.device)), -ENODEV);
	store_close();
	CHECK_EQ(mapper_do(DM_DEVICE_REMOVE, STORE), 0);
}

static void a_handle_keeps_the_module(void)
{
	const int handle = new_handle();
	struct grafite_device *device;

	CHECK(syscall(SYS_delete_module, "dm_grafite", O_NONBLOCK) && errno == EWOULDBLOCK);
	close(handle);
	CHECK_EQ(syscall(SYS_delete_module, "dm_grafite", O_NONBLOCK), 0);
	CHECK_EQ(grafite_open(DISK, O_RDONLY, &device), -ENOPKG);
}

static void cleanup(void)
{
	store_cleanup();
	rmdir(ZONED);
	if (access(GRAFITE_CONTROL_PATH, F_OK))
		CHECK_EQ(system("insmod \"$GUEST_MODULE\""), 0);
}

static const struct tap_case cases[] = {
	TAP_CASE(wrong_lines_are_refused),
	TAP_CASE(a_read_only_table_lets_no_write_through),
	TAP_CASE(the_printed_table_loads_again),
	TAP_CASE(zoned_devices_are_refused),
	TAP_CASE(a_table_that_never_goes_live_changes_nothing),
	TAP_CASE(a_suspended_device_answers_and_commits),
	TAP_CASE(a_larger_table_takes_the_catalog_over),
	TAP_CASE(a_reload_that_changes_nothing_keeps_the_page_cache),
	TAP_CASE(any_other_table_ends_the_catalog),
	TAP_CASE(a_loader_that_cannot_read_learns_of_the_end_too),
	TAP_CASE(a_handle_keeps_the_device_until_it_is_forced_out),
	TAP_CASE(a_handle_keeps_the_module),
};

TAP_MAIN(cases, cleanup)
