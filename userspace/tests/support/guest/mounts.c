// SPDX-License-Identifier: MIT
#include "mounts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

void mount_one(const char *root)
{
	mkdir(root, 0755);
	if (!strcmp(root, EXT4))
		CHECK(!mount(STORE_PATH, root, "ext4", 0, NULL));
	else
		CHECK(!mount(OTHER_PATH, root, "xfs", 0, NULL));
}

void unmount_one(const char *root)
{
	CHECK(!chdir("/"));
	CHECK(!umount(root));
}

static void both_are_made(void)
{
	mapper_set(STORE, STORE_TABLE DISK " 0 4 files on user_memory %d", USER_MEMORY);
	mapper_set(OTHER, "0 655360 grafite " DISK " 131072 4 files on user_memory %d",
		   USER_MEMORY);
	shell("mkfs.ext4 -qF -b 4096 -E nodiscard " STORE_PATH " && mkfs.xfs -qfK " OTHER_PATH);
	/* Debian 12's mkfs.xfs cannot ask for XFS_IOC_EXCHANGE_RANGE, which 6.1 lacks. */
	if (!on_kernel("6.1"))
		shell("xfs_db -x -c 'sb 0' -c 'write -d features_incompat 0x4b' " OTHER_PATH
		      " >/dev/null 2>&1");
	mount_one(EXT4);
	mount_one(XFS);
}

static void both_unmount_and_are_clean(void)
{
	unmount_one(EXT4);
	unmount_one(XFS);
	shell("e2fsck -fn " STORE_PATH " >/dev/null 2>&1");
	/* Its xfs_repair refuses that feature. */
	if (on_kernel("6.1"))
		shell("xfs_repair -n " OTHER_PATH " >/dev/null 2>&1");
	store_cleanup();
}

int mounts_main(int argc, char **argv, const struct tap_case *cases, size_t count)
{
	static const struct tap_case first = TAP_CASE(both_are_made);
	static const struct tap_case last = TAP_CASE(both_unmount_and_are_clean);
	int status = tap_main(1, argv, &first, 1, NULL);

	status |= tap_main(argc, argv, cases, count, NULL);
	return status | tap_main(1, argv, &last, 1, NULL);
}

void on_both(void (*function)(const char *root))
{
	static const char *const roots[] = { EXT4, XFS };

	for (size_t i = 0; i < COUNT(roots); i++) {
		char name[] = "XXXXXX";

		CHECK(!chdir(roots[i]) && mkdtemp(name) && !chmod(name, 0755) && !chdir(name));
		function(roots[i]);
	}
}

void make_file(const char *name, char value)
{
	static char bytes[FILE_SIZE];
	const int fd = open(name, O_WRONLY | O_CREAT | O_EXCL, 0644);

	CHECK_EQ(write(fd, memset(bytes, value, FILE_SIZE), FILE_SIZE), FILE_SIZE);
	CHECK(!fsync(fd) && !close(fd));
}

struct grafite_device *open_here(void)
{
	struct grafite_device *device;

	CHECK_EQ(grafite_open(".", O_RDWR, &device), 0);
	return device;
}

int seal_as(struct grafite_device *device, uint32_t keyspace, uint64_t id, const char *name)
{
	static const uint64_t keys[] = { 10, 20 };
	const struct grafite_place place = { .id = id };
	const int fd = open(name, O_RDONLY);
	struct grafite_transaction *transaction;
	int err;

	CHECK(fd >= 0);
	CHECK_EQ(grafite_begin(device, keyspace, &transaction), 0);
	grafite_attach_file(transaction, fd, name);
	grafite_add_keys(transaction, &place, keys, COUNT(keys), NULL);
	close(fd);
	err = grafite_commit(transaction, 0, NULL);
	grafite_end(transaction);
	return err;
}

bool is_stale(struct grafite_device *device, uint64_t id)
{
	const struct grafite_range range = grafite_range_of(0, 15, 15);
	struct grafite_result *result = NULL;
	bool found = false;

	CHECK_EQ(grafite_query(device, NULL, &range, 1, &result), 0);
	for (size_t i = 0; i < result->nr_spans; i++)
		found |= result->spans[i].id == id && result->spans[i].flags == GRAFITE_SPAN_STALE;
	grafite_result_free(result);
	return found;
}
