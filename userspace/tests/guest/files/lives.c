// SPDX-License-Identifier: MIT
/* The limits of a directory, how its files are read, and that nothing of it stays pinned. */
#include <linux/fscrypt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <zlib.h>

#include "mounts.h"

static const struct grafite_range key_10 = { { 0, 10 }, { 0, 10 } };

static struct grafite_device *open_here(void)
{
	struct grafite_device *device;

	CHECK_EQ(grafite_open(".", O_RDWR, &device), 0);
	return device;
}

static void one_user_cannot_use_up_the_memory(void)
{
	int first, second, err;
	uint64_t id = 0;

	CHECK(!chdir(EXT4) && !mkdir("a", 0755) && !mkdir("b", 0755) && !chdir("a"));
	CHECK(!chown("../b", OWNER, TEAM));
	first = start_as_owner();
	while (!(err = seal(first, id, "run")))
		id++;
	CHECK_EQ(err, -EDQUOT);
	CHECK(id > 100 && info_of(first).user_memory <= USER_MEMORY);

	CHECK(!chdir("../b"));
	second = bind_here();
	CHECK_EQ(seal(second, 1, "../a/run"), -EDQUOT);
	become(0);
	CHECK(!chdir(".."));
	CHECK_EQ(seal(bind_here(), 1, "a/run"), 0);
	CHECK_EQ(commit_to(first, 0, GRAFITE_COMMIT_REMOVE), 0);
	CHECK_EQ(seal(second, 1, "a/run"), 0);
}

static void an_encrypted_folder_can_be_locked(void)
{
	struct fscrypt_add_key_arg *key = map_pages(PAGE);
	struct fscrypt_policy_v2 policy = {
		.version = FSCRYPT_POLICY_V2,
		.contents_encryption_mode = FSCRYPT_MODE_AES_256_XTS,
		.filenames_encryption_mode = FSCRYPT_MODE_AES_256_CTS,
	};
	struct fscrypt_remove_key_arg removal = {};
	const int root = open(EXT4, O_RDONLY);
	int folder;

	if (on_kernel("test"))
		tap_skip("the test kernel has no ciphers");
	key->key_spec.type = FSCRYPT_KEY_SPEC_TYPE_IDENTIFIER;
	key->raw_size = FSCRYPT_MAX_KEY_SIZE;
	CHECK_EQ(call(root, FS_IOC_ADD_ENCRYPTION_KEY, key), 0);
	memcpy(policy.master_key_identifier, key->key_spec.u.identifier,
	       FSCRYPT_KEY_IDENTIFIER_SIZE);
	CHECK(!chdir(EXT4) && !mkdir("vault", 0755));
	folder = open("vault", O_RDONLY);
	CHECK(!call(folder, FS_IOC_SET_ENCRYPTION_POLICY, &policy) && !close(folder));
	make_file("vault/run", 'r');

	CHECK_EQ(seal(bind_here(), 9, "vault/run"), -EMEDIUMTYPE);
	CHECK(!chdir("vault") && bind_here() == -EMEDIUMTYPE && !chdir(".."));
	removal.key_spec = key->key_spec;
	CHECK(!call(root, FS_IOC_REMOVE_ENCRYPTION_KEY, &removal) && !removal.removal_status_flags);
	CHECK(open("vault/run", O_RDONLY) < 0);
}

static void other_places_and_calls_are_refused(void)
{
	struct grafite_ioc_bind bind = { .size = sizeof(bind),
					 .flags = GRAFITE_BIND_DIRECTORY,
					 .fd = open(EXT4, O_RDONLY) };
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
	const int handle = bind_here();
	int fd;
	const struct grafite_request own = { .size = sizeof(own),
					     .descriptor = give_descriptor,
					     .context = &fd };

	(void)root;
	make_file("run", 'r');
	fd = open("run", O_RDONLY);
	CHECK(!seal(handle, 1, "run") && !close(handle));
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
	int handle = bind_here();
	const int fd = open("large", O_WRONLY | O_CREAT, 0644);
	char *here = getcwd(NULL, 0);
	uint32_t before;
	uint64_t space;

	CHECK(!fallocate(fd, 0, 0, 16 * MIB) && !close(fd));
	make_file("run", 'r');
	CHECK(!seal(handle, 1, "large") && !seal(handle, 2, "run") && !watch(handle, 3, "large"));
	space = free_bytes();
	CHECK(!link("large", "backup") && !unlink("large"));
	CHECK(!is_stale(handle, 1) && !is_stale(handle, 3) && !unlink("backup"));
	CHECK(is_stale(handle, 1) && is_stale(handle, 3));
	WAIT_UNTIL(free_bytes() > space + 15 * MIB);
	close(handle);

	CHECK(!mkdir("inner", 0755) && !chdir("inner"));
	before = extents_on(root);
	handle = bind_here();
	CHECK(!seal(handle, 1, "../run") && !close(handle));
	CHECK(!chdir("..") && !rmdir("inner"));
	WAIT_UNTIL(extents_on(root) == before);

	unmount_one(root);
	WAIT_UNTIL(!extents_on(root));
	mount_one(root);
	CHECK(!chdir(here) && !close(open("run", O_WRONLY)));
	handle = bind_here();
	CHECK(count_spans(handle, 10, 10) == -ENODATA && !close(handle));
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

/* Binds to the mount if it is there, and stays in it. */
static int try_bind(void)
{
	CHECK(!chdir("/"));
	usleep(2000);
	CHECK(!chdir(racing_root));
	return bind_here();
}

/* Whoever can open a file for writing must find its extent stale, or gone. */
static void queries_and_writes(void)
{
	while (!race->finished) {
		struct grafite_ioc_describe extent = { .size = sizeof(extent), .id = 1 };
		const int handle = try_bind();
		struct stat file;
		int fd;

		if (handle < 0)
			continue;
		race->answers += count_spans(handle, 10, 10) >= 0;
		fd = open("racer", O_WRONLY);
		if (fd >= 0 && !fstat(fd, &file) &&
		    call(handle, GRAFITE_IOC_DESCRIBE, &extent) == -EMSGSIZE)
			CHECK(extent.extent.flags || extent.inode != file.st_ino);
		close(fd);
		close(handle);
	}
}

static void seals_and_unlinks(void)
{
	for (unsigned int round = 0; !race->finished; round++) {
		const int handle = try_bind();

		if (handle < 0)
			continue;
		unlink("racer");
		make_file("racer", 'r');
		if (round % 2)
			commit_to(handle, 0, GRAFITE_COMMIT_REMOVE);
		race->seals += !add_file(handle, 0, 1, "racer",
					 round & 2 ? GRAFITE_EXTENT_WATCH : 0);
		close(handle);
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

static void one_user_has_only_so_many_extents_of_a_file(void)
{
	int handle;

	mapper_set(STORE, STORE_TABLE DISK " 0 2 files on");
	CHECK(!chdir(EXT4) && !mkdir("c", 0755) && !chdir("c"));
	make_file("../many", 'r');
	handle = start_as_owner();
	for (uint64_t id = 0; id < GRAFITE_MAX_SEALS; id++)
		CHECK_EQ(watch(handle, id, "../many"), 0);
	CHECK_EQ(watch(handle, GRAFITE_MAX_SEALS, "../many"), -E2BIG);
	become(0);
	CHECK(!chdir("..") && !add_file(bind_here(), 6, 0, "many", 0));
	CHECK_EQ(commit_to(handle, 0, GRAFITE_COMMIT_REMOVE), 0);
	CHECK_EQ(watch(handle, 0, "many"), 0);
}

static void a_new_table_lifts_the_seals(void)
{
	int handle, fd;

	CHECK(!chdir(EXT4));
	make_file("last", 'r');
	handle = bind_here();
	CHECK_EQ(add_file(handle, 7, 1, "last", 0), 0);
	mapper_set(STORE, STORE_TABLE DISK " 0");
	CHECK_EQ(count_spans(handle, 10, 10), -ESTALE);
	close(handle);
	WAIT_UNTIL((fd = open("last", O_WRONLY)) >= 0);
	close(fd);
	CHECK_EQ(bind_here(), -ENODEV);
}

static const struct tap_case cases[] = {
	TAP_CASE(an_encrypted_folder_can_be_locked),
	TAP_CASE(one_user_cannot_use_up_the_memory),
	TAP_CASE(other_places_and_calls_are_refused),
	TAP_CASE(the_library_reads_the_very_file),
	TAP_CASE(deleting_and_unmounting_let_go_of_everything),
	TAP_CASE(unlinks_and_unmounts_race_with_queries),
	TAP_CASE(a_row_that_is_appended_before_the_seal_is_noticed),
	TAP_CASE(one_user_has_only_so_many_extents_of_a_file),
	TAP_CASE(a_new_table_lifts_the_seals),
};

int main(int argc, char **argv)
{
	return mounts_main(argc, argv, cases, COUNT(cases));
}
