// SPDX-License-Identifier: MIT
/*
 * Kills a caller of the library at each system call that changes something. What a reader sees
 * then must be the state before or after, and the loss of the log must not change it.
 */
#include <linux/dm-ioctl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <zlib.h>

#include "area.h"
#include "indexers.h"

#define GOLDEN "userspace/tests/golden/"

static struct grafite_store *kept;

static struct grafite_filter *filter_of(const uint64_t *key)
{
	const struct grafite_options options = { sizeof(options), .data_length = sizeof(*key),
						 .has_data_crc = true,
						 .data_crc = crc32(0, (Bytef *)key, sizeof(*key)) };
	struct grafite_filter *filter;

	CHECK_EQ(grafite_build(key, 1, &options, &filter), 0);
	return filter;
}

static void open_kept(void)
{
	CHECK_EQ(grafite_store_open(STORE_PATH, 0, GRAFITE_STORE_WRITE, &kept), 0);
}

/* A run is one key, which is also its id. Each set of keys is a word of bits. */
static void change(uint64_t adds, uint64_t drops)
{
	struct grafite_change *change;

	CHECK_EQ(grafite_change_begin(kept, 0, &change), 0);
	for (uint64_t key = 0; key < 64; key++) {
		struct grafite_place place = { .id = key };
		struct grafite_filter *filter = adds >> key & 1 ? filter_of(&key) : NULL;

		if (drops >> key & 1)
			CHECK_EQ(grafite_change_drop(change, key), 0);
		if (filter)
			CHECK_EQ(grafite_put(change, &key, filter, &place, GRAFITE_PUT_ID), 0);
		grafite_filter_free(filter);
	}
	CHECK_EQ(grafite_change_commit(change), 0);
	grafite_change_end(change);
}

static uint64_t keys(void)
{
	const struct grafite_range all = grafite_range_of(0, 0, UINT64_MAX);
	struct grafite_result *result = NULL;
	uint64_t found = 0, key;

	CHECK_EQ(grafite_read(grafite_store_device(kept), NULL, &all, &result), 0);
	for (size_t i = 0; i < result->nr_spans; i++) {
		memcpy(&key, result->data + result->spans[i].buffer_offset, sizeof(key));
		CHECK_EQ(key, result->spans[i].id);
		found |= UINT64_C(1) << key;
	}
	grafite_result_free(result);
	return found;
}

static int index_key(void *context __attribute__((unused)), const struct grafite_rows *rows,
		     struct grafite_filter **filter)
{
	uint64_t key;

	CHECK_EQ(pread(rows->fd, &key, sizeof(key), (off_t)rows->offset), sizeof(key));
	*filter = filter_of(&key);
	return 0;
}

static int repair(void)
{
	const struct grafite_repair all = { sizeof(all), .index = index_key };

	return grafite_store_repair(kept, &all);
}

static void unmap(void)
{
	grafite_store_close(kept);
	kept = NULL;
	mapper_remove(STORE);
}

static void map(void)
{
	CHECK_EQ(grafite_map(BELOW_PATH, STORE, NULL), 0);
	open_kept();
}

static void lose_log(void)
{
	static const char zeros[HEADERS];

	unmap();
	device_put(BELOW_PATH, HEADERS, zeros, sizeof(zeros));
	map();
}

static void on_one_kernel(void)
{
	if (!on_kernel("6.12") && !on_kernel("latest"))
		tap_skip("slow, and Linux 6.12 runs it");
}

static void create(void)
{
	struct grafite_format_options options = { sizeof(options), .flags = GRAFITE_FORMAT_FORCE };

	unmap();
	mapper_set(BELOW, "0 4096 linear " DISK " 0");
	CHECK_EQ(grafite_format(BELOW_PATH, &options), 0);
	map();
}

static bool changes_something(const struct __ptrace_syscall_info *call)
{
	if (call->op != PTRACE_SYSCALL_INFO_ENTRY)
		return false;
	if (call->entry.nr != SYS_ioctl)
		return call->entry.nr == SYS_pwrite64 || call->entry.nr == SYS_exit_group;
	return call->entry.args[1] == GRAFITE_IOC_COMMIT || call->entry.args[1] == DM_TABLE_LOAD ||
	       call->entry.args[1] == DM_DEV_SUSPEND;
}

/* Kills @work before the call of this number. Returns false if that was its exit. */
static bool kill_at(void (*work)(void), int number)
{
	struct __ptrace_syscall_info call = {};
	const pid_t child = fork();
	int status;

	if (!child) {
		CHECK(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !raise(SIGSTOP));
		work();
		_exit(0);
	}
	CHECK_EQ(waitpid(child, &status, 0), child);
	CHECK(!ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL));
	while (number >= 0) {
		CHECK(!ptrace(PTRACE_SYSCALL, child, 0, 0) && waitpid(child, &status, 0) == child);
		CHECK(ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(call), &call) > 0);
		number -= changes_something(&call);
		CHECK(call.entry.nr != SYS_exit_group || (number < 0 && !call.entry.args[0]));
	}
	kill_and_join(child);
	return call.entry.nr != SYS_exit_group;
}

static void merge(void)
{
	open_kept();
	change(0x18, 0x6);
}

static void a_killed_change_is_the_same_with_its_log_and_without(void)
{
	bool was_cut = true;

	for (int number = 0; was_cut; number++) {
		create();
		change(0x7, 0);
		was_cut = kill_at(merge, number);
		CHECK_EQ(keys(), was_cut ? 0x7 : 0x19);
		lose_log();
		CHECK_EQ(repair(), 0);
		CHECK_EQ(keys(), was_cut ? 0x7 : 0x19);
	}
}

static void repairs(void)
{
	open_kept();
	CHECK_EQ(repair(), 0);
}

static void a_killed_repair_can_be_run_again(void)
{
	bool was_cut = true;

	on_one_kernel();
	create();
	change(0x7, 0);
	for (int number = 0; was_cut; number++) {
		lose_log();
		was_cut = kill_at(repairs, number);
		lose_log();
		CHECK_EQ(repair(), 0);
		CHECK_EQ(keys(), 0x7);
	}
}

static void adds_one(void)
{
	open_kept();
	change(0x2, 0);
}

static void a_killed_first_roster_is_made_again(void)
{
	bool was_cut = true;

	on_one_kernel();
	for (int number = 0; was_cut; number++) {
		create();
		was_cut = kill_at(adds_one, number);
		change(0x1, 0);
		lose_log();
		CHECK_EQ(repair(), 0);
		CHECK_EQ(keys(), was_cut ? 0x1 : 0x3);
	}
}

static void put_golden(const char *name, const char *device, size_t size)
{
	static char image[4096 * 512];
	gzFile file = gzopen(name, "r");

	CHECK(file && gzread(file, image, size) == (int)size && !gzclose(file));
	device_put(device, 0, image, size);
}

/* Its keyspace 0 has the rows of `add`, as text. */
static void restore_golden_disk(void)
{
	unmap();
	mapper_set(BELOW, "0 4096 linear " DISK " 0");
	put_golden(GOLDEN "disk-1.img.gz", BELOW_PATH, 4096UL * 512);
}

static void check_golden_rows(void)
{
	const struct grafite_range all = grafite_range_of(0, 0, UINT64_MAX);
	static const char *const rows[] = { "1,a\n", "7,b\n", "8,c\n", "9,d\n" };
	struct grafite_result *result = NULL;
	size_t found = 0;

	CHECK_EQ(grafite_read(grafite_store_device(kept), NULL, &all, &result), 0);
	for (size_t i = 0; i < result->nr_spans; i++)
		for (size_t row = 0; row < 4; row++)
			found += !!memmem(result->data + result->spans[i].buffer_offset,
					  result->spans[i].length, rows[row], 4);
	CHECK_EQ(found, 4);
	grafite_result_free(result);
}

/* The first open upgrades the labels and makes the roster, which the repair then needs. */
static void a_killed_migration_is_made_again(void)
{
	const struct grafite_repair all = { sizeof(all), .index = index_nothing };
	bool was_cut = true;

	on_one_kernel();
	for (int number = 0; was_cut; number++) {
		restore_golden_disk();
		was_cut = kill_at(map, number);
		unmap();
		map();
		check_golden_rows();
		lose_log();
		/* Keyspace 4 has no recipe, so it comes back stale. */
		CHECK_EQ(grafite_store_repair(kept, &all), -EUCLEAN);
		check_golden_rows();
	}
}

static void map_with_area(void)
{
	const struct grafite_map_options separate = { sizeof(separate), .metadata = OTHER_PATH };

	CHECK_EQ(grafite_map(BELOW_PATH, STORE, &separate), 0);
	open_kept();
}

static void so_is_one_of_a_disk_with_a_separate_area(void)
{
	bool was_cut = true;

	on_one_kernel();
	mapper_set(BELOW, "0 4096 linear " DISK " 0");
	mapper_set(OTHER, "0 256 linear " DISK " 4096");
	for (int number = 0; was_cut; number++) {
		put_golden(GOLDEN "disk-1-data.img.gz", BELOW_PATH, 4096UL * 512);
		put_golden(GOLDEN "disk-1-area.img.gz", OTHER_PATH, 256UL * 512);
		was_cut = kill_at(map_with_area, number);
		unmap();
		map_with_area();
		check_golden_rows();
		unmap();
	}
}

static void moves_the_area(void)
{
	struct grafite_format_options options = { sizeof(options), .metadata = OTHER_PATH,
						  .flags = GRAFITE_FORMAT_KEEP_DATA };

	CHECK_EQ(grafite_format(BELOW_PATH, &options), 0);
}

static void a_killed_move_of_the_area_can_be_run_again(void)
{
	struct grafite_format_options again = { sizeof(again), .metadata = OTHER_PATH,
						.flags = GRAFITE_FORMAT_KEEP_DATA };
	bool was_cut = true;

	on_one_kernel();
	mapper_set(OTHER, "0 256 linear " DISK " 4096");
	for (int number = 0; was_cut; number++) {
		static const char zeros[32 * BLOCK];

		create();
		change(0x7, 0);
		unmap();
		device_put(OTHER_PATH, 0, zeros, sizeof(zeros));
		was_cut = kill_at(moves_the_area, number);
		CHECK_EQ(grafite_format(BELOW_PATH, &again), 0);
		map_with_area();
		CHECK_EQ(keys(), 0x7);
	}
}

static void the_roster_goes_on_through_both_halves(void)
{
	uint64_t before, after, largest;

	on_one_kernel();
	create();
	change(0x1, 0);
	CHECK_EQ(grafite_store_room(kept, &before, &largest), 0);
	/* These are more runs than the device has blocks. */
	for (int i = 0; i < 210; i++)
		change(UINT64_C(1) << (i + 1) % 64, UINT64_C(1) << i % 64);
	CHECK_EQ(grafite_store_room(kept, &after, &largest), 0);
	CHECK_EQ(after, before);
	lose_log();
	CHECK_EQ(repair(), 0);
	CHECK_EQ(keys(), UINT64_C(1) << 210 % 64);
}

static void a_commit_past_the_store_is_noticed(void)
{
	struct grafite_transaction *transaction;

	create();
	change(0x7, 0);
	for (uint64_t id = 0; id < 2; id++) {
		CHECK_EQ(grafite_begin(grafite_store_device(kept), 0, &transaction), 0);
		CHECK_EQ(grafite_drop(transaction, id), 0);
		CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);
		grafite_end(transaction);
		/* The next change brings the roster up to date. */
		if (!id)
			change(0x8, 0);
		lose_log();
		CHECK_EQ(repair(), id ? -ENODATA : 0);
		CHECK(id || keys() == 0xe);
	}
}

static void cleanup(void)
{
	store_cleanup();
	area_unformat(DISK);
}

static void a_forked_child_cannot_change_its_parents_store(void)
{
	struct grafite_change *change;
	struct grafite_store *shared;
	pid_t child;

	store_create();
	CHECK_EQ(grafite_store_open(STORE_PATH, 0, GRAFITE_STORE_WRITE, &shared), 0);
	child = fork();
	if (!child)
		_exit(grafite_change_begin(shared, 0, &change) != -EBADF);
	join(child);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_forked_child_cannot_change_its_parents_store),
	TAP_CASE(a_killed_change_is_the_same_with_its_log_and_without),
	TAP_CASE(a_killed_repair_can_be_run_again),
	TAP_CASE(a_killed_first_roster_is_made_again),
	TAP_CASE(a_killed_migration_is_made_again),
	TAP_CASE(so_is_one_of_a_disk_with_a_separate_area),
	TAP_CASE(a_killed_move_of_the_area_can_be_run_again),
	TAP_CASE(the_roster_goes_on_through_both_halves),
	TAP_CASE(a_commit_past_the_store_is_noticed),
};

TAP_MAIN(cases, cleanup)
