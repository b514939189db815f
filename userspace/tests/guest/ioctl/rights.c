// SPDX-License-Identifier: MIT
/* Who may make which call, and who pays for the memory. */
#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "rng.h"
#include "store.h"

#define NOBODY 65534

static void create_with_one_extent(void)
{
	store_create();
	CHECK_EQ(stage_page(store.handle, 1, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
}

static void become_nobody(mode_t device_mode)
{
	CHECK(!chmod(STORE_PATH, device_mode));
	store_close();
	CHECK(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
}

static void check_rights(int handle, int reading, int writing)
{
	struct grafite_ioc_occupancy occupancy = { .size = sizeof(occupancy) };
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_ioc_list list = list_args(NULL, 0);
	struct grafite_span span;
	struct grafite_ioc_read read = read_args(grafite_range_of(0, 10, 10), &span, 1,
						 map_pages(PAGE), PAGE);

	CHECK_EQ(count_spans(handle, 10, 10), reading ?: 1);
	CHECK_EQ(call(handle, GRAFITE_IOC_READ, &read), reading);
	CHECK_EQ(call(handle, GRAFITE_IOC_LIST, &list), reading);
	CHECK_EQ(call(handle, GRAFITE_IOC_INFO, &info), reading);
	CHECK_EQ(stage_page(handle, 2, 30, 40), writing);
	CHECK_EQ(commit_to(handle, 1, GRAFITE_COMMIT_REPLACE), writing);
	CHECK_EQ(call(handle, GRAFITE_IOC_OCCUPANCY, &occupancy),
		 reading && writing ? -EACCES : -EPERM);
}

static void the_open_mode_gives_the_rights(void)
{
	create_with_one_extent();
	become_nobody(0666);
	check_rights(open_handle(STORE_PATH, O_RDWR), 0, 0);
	check_rights(open_handle(STORE_PATH, O_RDONLY), 0, -EACCES);
	check_rights(open_handle(STORE_PATH, O_WRONLY), -EACCES, 0);
	check_rights(open_handle(STORE_PATH, O_ACCMODE), -EACCES, -EACCES);
}

static void a_user_who_can_read_can_only_query(void)
{
	struct grafite_transaction *transaction;

	create_with_one_extent();
	become_nobody(0644);
	CHECK_EQ(grafite_open(STORE_PATH, O_RDWR, &store.device), -EACCES);
	CHECK_EQ(grafite_open(STORE_PATH, O_RDONLY, &store.device), 0);
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_REPLACE, NULL), -EACCES);
	check_rights(open_handle(STORE_PATH, O_RDONLY), 0, -EACCES);
}

static void a_user_who_cannot_open_can_do_nothing(void)
{
	int handle;

	create_with_one_extent();
	become_nobody(0600);
	handle = new_handle();
	CHECK_EQ(grafite_open(STORE_PATH, O_RDONLY, &store.device), -EACCES);
	CHECK_EQ(bind_handle(handle, open(STORE_PATH, O_PATH)), -EBADF);
	CHECK_EQ(count_spans(handle, 10, 10), -ENOTCONN);
	CHECK_EQ(commit(handle), -ENOTCONN);
}

static bool refusals_are_silent(int handle, int log)
{
	char *junk = map_pages(PAGE), line[1024];

	CHECK(lseek(log, 0, SEEK_END) >= 0);
	CHECK_EQ(stage(handle, image_args(2, 0, junk, PAGE)), -EBADMSG);
	CHECK_EQ(stage(handle, image_args(2, 0, junk, 2 * PAGE)), -EFAULT);
	CHECK_EQ(stage(handle, image_args(2, 0, junk, GRAFITE_MAX_IMAGE_SIZE)), -EDQUOT);
	CHECK_EQ(commit_drop(handle, 7), -ENOENT);
	CHECK_EQ(count_spans(handle, 2, 1), -EINVAL);
	CHECK_EQ(call(handle, GRAFITE_IOC_BIND - 1, junk), -ENOTTY);
	return read(log, line, sizeof(line)) < 0 && errno == EAGAIN;
}

static void refusals_write_nothing_to_the_log(void)
{
	const int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	int handle;

	create_with_one_extent();
	become_nobody(0666);
	handle = open_handle(STORE_PATH, O_RDWR);
	/* A busy host may make the kernel complain of its clocks just then, but not twice. */
	CHECK(refusals_are_silent(handle, log) || refusals_are_silent(handle, log));
}

static void the_cap_counts_every_byte(void)
{
	const struct run run = { 2, 0, 100, 10, 5000 };
	const uint64_t keys[] = { 1, 5, 6 };
	uint64_t memory;

	create_with_one_extent();
	CHECK_EQ(run_stage(store.handle, &run), 0);
	memory = info_of(store.handle).memory;
	store_close();
	store_open();
	mapper_set(STORE, STORE_TABLE DISK " 0 2 max_memory %ju", (uintmax_t)memory - 1);
	CHECK_EQ(run_stage(store.handle, &run), -EDQUOT);
	mapper_set(STORE, STORE_TABLE DISK " 0 2 max_memory %ju", (uintmax_t)memory);
	CHECK_EQ(run_stage(store.handle, &run), 0);
	CHECK_EQ(stage(store.handle, keys_args(3, 0, keys, COUNT(keys))), -EDQUOT);
	CHECK_EQ(commit_to(store.handle, 1, 0), -EDQUOT);

	/* A cap below what is in use must not prevent the drops that would meet it. */
	mapper_set(STORE, STORE_TABLE DISK " 0 2 max_memory 1");
	CHECK_EQ(commit_drop(store.handle, 1), 0);
	CHECK(info_of(store.handle).memory < memory);
}

/* The cgroup's counters lag by a few hundred KiB. */
static void the_loader_s_cgroup_pays(void)
{
	const size_t count = 100000;
	uint64_t *keys = malloc(count * sizeof(*keys)), rng = 1, before, memory;
	struct grafite_filter *filter;
	const void *image;
	size_t size;

	for (size_t i = 0; i < count; i++)
		keys[i] = (i << 40) + rng_below(&rng, 1ULL << 40);
	CHECK_EQ(grafite_build(keys, count, NULL, &filter), 0);
	image = grafite_filter_image(filter, &size);
	store_create();
	cgroup_enter();

	for (uint64_t id = 0; id < 20; id++)
		CHECK_EQ(stage(store.handle, image_args(id, 0, image, size)), 0);
	memory = info_of(store.handle).memory;
	WAIT_UNTIL(cgroup_kernel_memory() > memory * 0.9);

	before = cgroup_kernel_memory();
	for (uint64_t id = 20; id < 4000; id++)
		CHECK_EQ(stage_page(store.handle, id, 1, 2), 0);
	CHECK_EQ(commit(store.handle), 0);
	WAIT_UNTIL(cgroup_kernel_memory() > before + (info_of(store.handle).memory - memory) / 2);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	WAIT_UNTIL(cgroup_kernel_memory() < memory / 4);
}

static void a_full_cgroup_gives_enomem_and_kills_nobody(void)
{
	const size_t size = 64 * MIB;

	create_with_one_extent();
	cgroup_enter();
	file_put(CGROUP "/memory.max", "16M");
	CHECK_EQ(stage(store.handle, image_args(2, 0, malloc(size), size)), -ENOMEM);
	CHECK_EQ(info_of(store.handle).nr_staged, 0);
	CHECK_EQ(count_spans(store.handle, 10, 10), 1);
}

static void a_32_bit_caller_makes_every_call(void)
{
	store_create();
	overwrite(PAGE, PAGE);
	CHECK_EQ(system("build/tests/caller32 " STORE_PATH), 0);
	CHECK_EQ(count_spans(store.handle, 5ULL << 32, 5ULL << 32), 1);
}

static const struct tap_case cases[] = {
	TAP_CASE(the_open_mode_gives_the_rights),
	TAP_CASE(a_user_who_can_read_can_only_query),
	TAP_CASE(a_user_who_cannot_open_can_do_nothing),
	TAP_CASE(refusals_write_nothing_to_the_log),
	TAP_CASE(the_cap_counts_every_byte),
	TAP_CASE(the_loader_s_cgroup_pays),
	TAP_CASE(a_full_cgroup_gives_enomem_and_kills_nobody),
	TAP_CASE(a_32_bit_caller_makes_every_call),
};

TAP_MAIN(cases, store_cleanup)
