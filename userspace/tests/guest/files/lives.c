// SPDX-License-Identifier: MIT
/* Who may use a directory, how its files are read, and that nothing of it stays pinned. */
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <zlib.h>

#include "mounts.h"

enum { OWNER = 1000, MEMBER = 1001, STRANGER = 1002, TEAM = 500 };

static const struct grafite_range key_10 = { { 0, 10 }, { 0, 10 } };

/* Root stays the saved id, so that this can be undone with 0. */
static void become(uid_t user)
{
	CHECK(!seteuid(0) && !setgroups(0, NULL));
	CHECK(!setegid(user == OWNER || user == MEMBER ? TEAM : user) && !seteuid(user));
}

static int query(struct grafite_device *device)
{
	struct grafite_result *result = NULL;
	const int err = grafite_query(device, NULL, &key_10, 1, &result);

	grafite_result_free(result);
	return err;
}

static int query_as(uid_t user)
{
	struct grafite_device *device;
	int err;

	become(user);
	err = grafite_open(".", O_RDONLY, &device);
	if (!err) {
		err = query(device);
		grafite_close(device);
	}
	become(OWNER);
	return err;
}

static struct grafite_device *start_as_owner(void)
{
	CHECK(!chown(".", OWNER, TEAM));
	become(OWNER);
	make_file("run", 'r');
	return open_here();
}

static void try_readers(const char *root)
{
	struct grafite_device *device = start_as_owner(), *early;
	uint64_t hold;

	(void)root;
	CHECK(!chmod("run", 0640));
	CHECK_EQ(seal_as(device, 0, 1, "run"), -EACCES);
	CHECK(!chmod("run", 0644));
	CHECK_EQ(seal_as(device, 0, 1, "run"), 0);

	become(STRANGER);
	early = open_here();
	CHECK_EQ(query(early), 0);
	CHECK_EQ(seal_as(early, 0, 2, "run"), -EACCES);
	CHECK_EQ(grafite_remove_keyspace(early, 0), -EACCES);
	CHECK_EQ(grafite_hold(early, 0, &hold, NULL), -EACCES);
	become(OWNER);
	CHECK(!chmod("run", 0640));
	become(STRANGER);
	CHECK_EQ(query(early), -EACCES);
	CHECK_EQ(query_as(MEMBER), 0);
	CHECK(!chmod("run", 0600));
	CHECK(query_as(MEMBER) == -EACCES && !query_as(OWNER));
	CHECK(!chmod("run", 0644) && !query_as(STRANGER));
	CHECK(!chmod(".", 0754));
	CHECK_EQ(query_as(STRANGER), -EACCES);

	CHECK(!chmod(".", 0755));
	become(0);
	/* The test kernel's XFS has no ACLs. */
	if (!system("setfacl -m u:1002:- run 2>/dev/null"))
		CHECK_EQ(query_as(STRANGER), -EACCES);
	else
		CHECK(on_kernel("test") && !strcmp(root, XFS));
	become(0);
	grafite_close(early);
	grafite_close(device);
}

static void only_who_can_read_the_files_may_query(void)
{
	on_both(try_readers);
}

static void try_foreign_files(const char *root)
{
	const char *elsewhere = strcmp(root, EXT4) ? EXT4 "/run" : XFS "/run";
	struct grafite_device *device;

	make_file("roots", 'r');
	make_file(elsewhere, 'r');
	device = start_as_owner();
	CHECK_EQ(seal_as(device, 0, 1, "roots"), -EPERM);
	CHECK_EQ(seal_as(device, 0, 1, elsewhere), -EXDEV);
	CHECK_EQ(seal_as(device, 0, 1, "."), -EINVAL);
	become(0);
	CHECK(!chmod("roots", 0600) && !chmod(".", 0700));
	CHECK_EQ(seal_as(device, 0, 1, "roots"), -EACCES);
	grafite_close(device);
}

static void nobody_seals_the_file_of_another(void)
{
	on_both(try_foreign_files);
}

static void one_user_cannot_use_up_the_memory(void)
{
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_device *first, *second;
	uint64_t id = 0;
	int err;

	CHECK(!chdir(EXT4) && !mkdir("a", 0755) && !mkdir("b", 0755) && !chdir("a"));
	CHECK(!chown("../b", OWNER, TEAM));
	first = start_as_owner();
	while (!(err = seal_as(first, 0, id, "run")))
		id++;
	CHECK_EQ(err, -EDQUOT);
	CHECK_EQ(grafite_device_info(first, &info), 0);
	CHECK(id > 100 && info.user_memory <= USER_MEMORY);

	CHECK(!chdir("../b"));
	second = open_here();
	CHECK_EQ(seal_as(second, 0, 1, "../a/run"), -EDQUOT);
	become(0);
	CHECK(!chdir(".."));
	CHECK_EQ(seal_as(open_here(), 0, 1, "a/run"), 0);
	CHECK_EQ(grafite_remove_keyspace(first, 0), 0);
	CHECK_EQ(seal_as(second, 0, 1, "a/run"), 0);
}

static void other_places_and_calls_are_refused(void)
{
	struct grafite_ioc_bind bind = { sizeof(bind), GRAFITE_BIND_DIRECTORY, open(EXT4, O_RDONLY),
					 0 };
	struct grafite_ioc_read read = read_args(key_10, NULL, 0, NULL, 0);
	struct grafite_ioc_stage raw = bounds_args(1, PAGE, &key_10);
	const int handle = new_handle();
	struct grafite_device *device;

	CHECK_EQ(grafite_open("/tmp", O_RDONLY, &device), -EMEDIUMTYPE);
	CHECK_EQ(grafite_open("/run", O_RDONLY, &device), -EMEDIUMTYPE);
	CHECK_EQ(bind_handle(handle, bind.fd), -ENOTBLK);
	CHECK_EQ(call(handle, GRAFITE_IOC_BIND, &bind), 0);
	CHECK_EQ(call(handle, GRAFITE_IOC_READ, &read), -EISDIR);
	CHECK_EQ(stage(handle, raw), -EINVAL);
	raw.offset = 0;
	raw.size = offsetof(struct grafite_ioc_stage, cuts);
	CHECK_EQ(stage(handle, raw), -EINVAL);
	raw.size = sizeof(raw);
	raw.label_size = GRAFITE_MAX_LABEL_SIZE + 1;
	CHECK_EQ(stage(handle, raw), -E2BIG);
	bind.fd = open(STORE_PATH, O_RDONLY);
	CHECK_EQ(call(new_handle(), GRAFITE_IOC_BIND, &bind), -ENOTDIR);
}

static int give_descriptor(void *context, uint64_t id)
{
	CHECK_EQ(id, 1);
	return *(int *)context;
}

static void try_reads(const char *root)
{
	struct grafite_device *device = open_here();
	struct grafite_result *result = NULL;
	int fd;
	const struct grafite_request own = { .size = sizeof(own),
					     .descriptor = give_descriptor,
					     .context = &fd };

	(void)root;
	make_file("run", 'r');
	fd = open("run", O_RDONLY);
	CHECK_EQ(seal_as(device, 0, 1, "run"), 0);
	CHECK_EQ(grafite_read(device, NULL, &key_10, &result), 0);
	CHECK(result->spans[0].length == FILE_SIZE && result->data[FILE_SIZE - 1] == 'r');

	CHECK(!rename("run", "moved"));
	make_file("run", 'n');
	CHECK_EQ(grafite_read(device, NULL, &key_10, &result), -EIDRM);
	CHECK_EQ(grafite_read(device, &own, &key_10, &result), 0);
	CHECK_EQ(result->data[0], 'r');
	CHECK(!unlink("moved"));
	CHECK_EQ(grafite_check(device, result), -EAGAIN);
	CHECK_EQ(grafite_read(device, &own, &key_10, &result), -EUCLEAN);
	close(fd);
	grafite_close(device);
}

static void the_library_reads_the_very_file(void)
{
	on_both(try_reads);
}

static uint64_t free_bytes(void)
{
	struct statvfs space;

	sync();
	CHECK(!statvfs(".", &space));
	return space.f_bfree * space.f_frsize;
}

static uint32_t extents_on(const char *root)
{
	const int handle = open_handle(strcmp(root, EXT4) ? OTHER_PATH : STORE_PATH, O_RDONLY);
	const struct grafite_info info = info_of(handle);

	close(handle);
	return info.nr_extents + info.nr_keyspaces + !!info.memory;
}

static void try_to_get_rid_of_it(const char *root)
{
	struct grafite_device *device = open_here();
	const int fd = open("large", O_WRONLY | O_CREAT, 0644);
	char *here = getcwd(NULL, 0);
	uint32_t before;
	uint64_t space;

	CHECK(!fallocate(fd, 0, 0, 16 * MIB) && !close(fd));
	make_file("run", 'r');
	CHECK(!seal_as(device, 0, 1, "large") && !seal_as(device, 0, 2, "run"));
	space = free_bytes();
	CHECK(!unlink("large"));
	WAIT_UNTIL(free_bytes() > space + 15 * MIB);
	grafite_close(device);

	CHECK(!mkdir("inner", 0755) && !chdir("inner"));
	before = extents_on(root);
	device = open_here();
	CHECK_EQ(seal_as(device, 0, 1, "../run"), 0);
	grafite_close(device);
	CHECK(!chdir("..") && !rmdir("inner"));
	WAIT_UNTIL(extents_on(root) == before);

	unmount_one(root);
	WAIT_UNTIL(!extents_on(root));
	mount_one(root);
	CHECK(!chdir(here) && !close(open("run", O_WRONLY)));
	CHECK_EQ(query_as(0), -ENODATA);
	become(0);
	free(here);
}

static void deleting_and_unmounting_let_go_of_everything(void)
{
	on_both(try_to_get_rid_of_it);
}

struct race {
	uint64_t answers, seals;
	bool finished;
};

static const char *racing_root;
static volatile struct race *race;

static struct grafite_device *try_open(void)
{
	struct grafite_device *device = NULL;

	usleep(2000);
	grafite_open(racing_root, O_RDONLY, &device);
	return device;
}

/* Whoever can open a file for writing must find its extent stale, or gone. */
static void queries_and_writes(void)
{
	while (!race->finished) {
		struct grafite_device *device = try_open();
		struct grafite_description *extent;
		struct stat file;
		int fd;

		if (!device)
			continue;
		race->answers += !query(device);
		fd = openat(grafite_device_fd(device), "racer", O_WRONLY);
		if (fd >= 0 && !fstat(fd, &file) && !grafite_describe(device, 0, 0, 1, &extent)) {
			CHECK(extent->details->extent.flags ||
			      extent->details->inode != file.st_ino);
			grafite_description_free(extent);
		}
		close(fd);
		grafite_close(device);
	}
}

static void seals_and_unlinks(void)
{
	for (unsigned int round = 0; !race->finished; round++) {
		struct grafite_device *device = try_open();

		if (!device)
			continue;
		CHECK(!fchdir(grafite_device_fd(device)));
		unlink("racer");
		make_file("racer", 'r');
		if (round % 2)
			grafite_remove_keyspace(device, 0);
		race->seals += !seal_as(device, 0, 1, "racer");
		CHECK(!chdir("/"));
		grafite_close(device);
	}
}

static void race_unmounts(const char *root)
{
	pid_t children[2];

	CHECK(!chdir("/"));
	racing_root = root;
	race = map_pages(PAGE);
	children[0] = spawn(queries_and_writes);
	children[1] = spawn(seals_and_unlinks);
	for (uint64_t i = 1; i <= setting("UNMOUNTS", 4); i++) {
		WAIT_UNTIL(race->seals >= 3 * i && race->answers >= 3 * i);
		CHECK(!umount2(root, MNT_DETACH));
		WAIT_UNTIL(!mapper_info(strcmp(root, EXT4) ? OTHER : STORE).open_count);
		mount_one(root);
	}
	race->finished = true;
	join(children[0]);
	join(children[1]);
}

static void unlinks_and_unmounts_race_with_queries(void)
{
	on_both(race_unmounts);
}

static void a_row_that_is_appended_before_the_seal_is_noticed(void)
{
	const uint64_t key = 10;
	const struct grafite_place place = { .id = 1 };
	const struct grafite_options options = {
		.size = sizeof(options),
		.data_length = 3,
		.data_crc = crc32(0, (const Bytef *)"10\n", 3),
		.has_data_crc = 1,
	};
	struct grafite_device *device;
	struct grafite_filter *filter;

	CHECK(!chdir(EXT4));
	device = open_here();
	CHECK_EQ(grafite_build(&key, 1, &options, &filter), 0);
	for (int rows = 1; rows <= 2; rows++) {
		struct grafite_transaction *transaction;
		int fd;

		shell("echo 10 >>growing");
		fd = open("growing", O_RDONLY);
		CHECK_EQ(grafite_begin(device, 5, &transaction), 0);
		grafite_attach_file(transaction, fd, NULL);
		CHECK_EQ(grafite_add(transaction, &place, filter, GRAFITE_ADD_VERIFY),
			 rows == 1 ? 0 : -EILSEQ);
		grafite_end(transaction);
		close(fd);
	}
	grafite_filter_free(filter);
	grafite_close(device);
}

static void the_seals_of_one_file_have_a_limit(void)
{
	struct grafite_device *device;

	mapper_set(STORE, STORE_TABLE DISK " 0 2 files on");
	CHECK(!chdir(EXT4));
	make_file("many", 'r');
	device = open_here();
	for (uint64_t id = 0; id < GRAFITE_MAX_SEALS; id++)
		CHECK_EQ(seal_as(device, 6, id, "many"), 0);
	CHECK_EQ(seal_as(device, 6, GRAFITE_MAX_SEALS, "many"), -E2BIG);
	CHECK_EQ(grafite_remove_keyspace(device, 6), 0);
	CHECK_EQ(seal_as(device, 6, 0, "many"), 0);
	grafite_close(device);
}

static void a_new_table_lifts_the_seals(void)
{
	struct grafite_device *device;
	int fd;

	CHECK(!chdir(EXT4));
	make_file("last", 'r');
	device = open_here();
	CHECK_EQ(seal_as(device, 7, 1, "last"), 0);
	mapper_set(STORE, STORE_TABLE DISK " 0");
	CHECK_EQ(query(device), -ESTALE);
	grafite_close(device);
	WAIT_UNTIL((fd = open("last", O_WRONLY)) >= 0);
	close(fd);
	CHECK_EQ(grafite_open(".", O_RDONLY, &device), -ENODEV);
}

static const struct tap_case cases[] = {
	TAP_CASE(only_who_can_read_the_files_may_query),
	TAP_CASE(nobody_seals_the_file_of_another),
	TAP_CASE(one_user_cannot_use_up_the_memory),
	TAP_CASE(other_places_and_calls_are_refused),
	TAP_CASE(the_library_reads_the_very_file),
	TAP_CASE(deleting_and_unmounting_let_go_of_everything),
	TAP_CASE(unlinks_and_unmounts_race_with_queries),
	TAP_CASE(a_row_that_is_appended_before_the_seal_is_noticed),
	TAP_CASE(the_seals_of_one_file_have_a_limit),
	TAP_CASE(a_new_table_lifts_the_seals),
};

int main(int argc, char **argv)
{
	return mounts_main(argc, argv, cases, COUNT(cases));
}
