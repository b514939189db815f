// SPDX-License-Identifier: MIT
#include "mounts.h"

#include <grp.h>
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
	shell("mkfs.ext4 -qF -b 4096 -O encrypt -E nodiscard " STORE_PATH
	      " && mkfs.xfs -qfK " OTHER_PATH);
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
		become(0);
	}
}

void make_file(const char *name, char value)
{
	static char bytes[FILE_SIZE];
	const int fd = open(name, O_WRONLY | O_CREAT | O_EXCL, 0644);

	CHECK_EQ(write(fd, memset(bytes, value, FILE_SIZE), FILE_SIZE), FILE_SIZE);
	CHECK(!fsync(fd) && !close(fd));
}

int bind_here(void)
{
	struct grafite_ioc_bind bind = {
		.size = sizeof(bind),
		.flags = GRAFITE_BIND_DIRECTORY,
		.fd = open(".", O_RDONLY),
	};
	int handle, err;

	if (bind.fd < 0)
		return -errno;
	handle = new_handle();
	err = call(handle, GRAFITE_IOC_BIND, &bind);
	close(bind.fd);
	if (err)
		close(handle);
	return err ?: handle;
}

int add_file(int handle, uint32_t keyspace, uint64_t id, const char *name, uint8_t extent_flags)
{
	static const uint64_t keys[] = { 10, 20 };
	struct grafite_ioc_unstage undo = { .size = sizeof(undo), .flags = GRAFITE_UNSTAGE_ALL };
	struct grafite_ioc_stage args = keys_args(id, 0, keys, COUNT(keys));
	int err;

	args.length = 0;
	args.extent_flags = extent_flags;
	args.fd = extent_flags == GRAFITE_EXTENT_STALE ? -1 : open(name, O_RDONLY);
	args.label = address_of(name);
	args.label_size = strlen(name);
	err = stage(handle, args) ?: commit_to(handle, keyspace, 0);
	close(args.fd);
	if (err)
		call(handle, GRAFITE_IOC_UNSTAGE, &undo);
	return err;
}

bool is_stale(int handle, uint64_t id)
{
	const struct grafite_range range = grafite_range_of(0, 15, 15);
	struct grafite_span spans[64];
	struct grafite_ioc_query args = query_args(&range, 1, spans, COUNT(spans));
	bool found = false;

	CHECK(!call(handle, GRAFITE_IOC_QUERY, &args) && args.cursor.done);
	for (size_t i = 0; i < args.nr_spans; i++)
		found |= spans[i].id == id && spans[i].flags == GRAFITE_SPAN_STALE;
	return found;
}

void become(uid_t user)
{
	CHECK(!seteuid(0) && !setgroups(0, NULL));
	CHECK(!setegid(user == OWNER || user == MEMBER ? TEAM : user) && !seteuid(user));
}

int start_as_owner(void)
{
	CHECK(!chown(".", OWNER, TEAM));
	become(OWNER);
	make_file("run", 'r');
	return bind_here();
}
