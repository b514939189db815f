// SPDX-License-Identifier: MIT
/* A directory store through the library: what the tool does not reach. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grafite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "indexers.h"
#include "tap.h"

static char folder[64];
static struct grafite_store *store;

static void open_store(const char *parent)
{
	snprintf(folder, sizeof(folder), "%s/store-XXXXXX", parent);
	CHECK(mkdtemp(folder));
	CHECK_EQ(chdir(folder), 0);
	CHECK_EQ(grafite_store_open(".", 0, GRAFITE_STORE_WRITE, &store), 0);
}

/* Only a store that has left nothing behind can be removed. */
static void remove_store(void)
{
	struct grafite_change *change;

	CHECK_EQ(grafite_change_begin(store, GRAFITE_COMMIT_REMOVE, &change), 0);
	CHECK_EQ(grafite_change_commit(change), 0);
	grafite_change_end(change);
	grafite_store_close(store);
	CHECK_EQ(rmdir(folder), 0);
}

/* A run is one key, as its eight bytes. */
static struct grafite_filter *filter_of(uint64_t key)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.data_length = sizeof(key),
		.data_crc = crc32(0, (const Bytef *)&key, sizeof(key)),
		.has_data_crc = 1,
	};
	struct grafite_filter *filter;

	CHECK_EQ(grafite_build(&key, 1, &options, &filter), 0);
	return filter;
}

static int put(struct grafite_change *change, uint64_t key, uint64_t bytes)
{
	struct grafite_filter *filter = filter_of(key);
	const int err = grafite_put(change, &bytes, filter, NULL, 0);

	grafite_filter_free(filter);
	return err;
}

/* How many runs that are read for this key have it. */
static int count_in(struct grafite_view *view, uint64_t key)
{
	const struct grafite_range range = grafite_range_of(0, key, key);
	struct grafite_result *result = NULL;
	int ret = grafite_view_read(view, &range, 1, &result);

	for (size_t i = 0; ret >= 0 && i < result->nr_spans; i++)
		ret += !memcmp(result->data + result->spans[i].buffer_offset, &key, sizeof(key));
	grafite_result_free(result);
	return ret;
}

static int count(uint64_t key)
{
	struct grafite_view *view = NULL;
	const int ret = grafite_view_begin(store, &view) ?: count_in(view, key);

	grafite_view_end(view);
	return ret;
}

static void placed_files_come_and_go_with_their_commits(void)
{
	struct grafite_change *change;
	struct grafite_view *before;

	open_store("/tmp");
	CHECK_EQ(count(1), -ENODATA);
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 1, 1) ?: put(change, 2, 2) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);

	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 3, 3), 0);
	CHECK_EQ(put(change, 4, 5), -EILSEQ);
	CHECK_EQ(grafite_change_commit(change), -EILSEQ);
	grafite_change_end(change);
	CHECK_EQ(count(3), 0);

	CHECK_EQ(grafite_view_begin(store, &before), 0);
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(grafite_change_drop(change, 1) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(count(1), 0);
	CHECK_EQ(count(2), 1);
	CHECK_EQ(count_in(before, 1), -EAGAIN);
	grafite_view_end(before);
	remove_store();
}

static void a_file_is_not_missed_once_it_is_dropped(void)
{
	struct grafite_description *run;
	struct grafite_change *change;
	struct grafite_view *view;

	open_store("/tmp");
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 1, 1) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(grafite_view_begin(store, &view) ?: grafite_view_describe(view, 1, &run), 0);
	CHECK_EQ(unlink(grafite_bytes_data(run->label)), 0);
	grafite_description_free(run);
	grafite_view_end(view);

	CHECK_EQ(grafite_view_begin(store, &view), 0);
	CHECK_EQ(count_in(view, 1), -EIDRM);
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(grafite_change_drop(change, 1) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(count_in(view, 1), -EAGAIN);
	grafite_view_end(view);
	remove_store();
}

static int index_key(void *context, const struct grafite_rows *rows, struct grafite_filter **filter)
{
	uint64_t key;

	CHECK_EQ(pread(rows->fd, &key, sizeof(key), 0), sizeof(key));
	*filter = filter_of(key);
	++*(int *)context;
	return 0;
}

/* Gives how many filters it has built. */
static int sync_keys(void)
{
	int built = 0;
	const struct grafite_sync sync = { sizeof(sync), .match = "key*", .index = index_key,
					   .context = &built };

	return grafite_store_sync(store, &sync) ?: built;
}

static void write_key(const char *name, int flags, uint64_t key)
{
	const int fd = open(name, O_WRONLY | O_CREAT | flags, 0600);

	CHECK_EQ(write(fd, &key, sizeof(key)), sizeof(key));
	close(fd);
}

static void a_log_that_is_copied_truncated_and_refilled_is_read_again(void)
{
	struct grafite_view *view;

	open_store("/tmp");
	write_key("key", 0, 1);
	CHECK_EQ(sync_keys(), 1);
	write_key("key", O_APPEND, 1);
	CHECK_EQ(grafite_view_begin(store, &view), 0);
	write_key("key", O_APPEND, 1);
	write_key("unmatched", 0, 1);
	CHECK_EQ(count_in(view, 1), 1);

	write_key("key.1", 0, 1);
	for (int i = 0; i < 4; i++)
		write_key("key", i ? O_APPEND : O_TRUNC, 2);
	CHECK_EQ(count_in(view, 1), -EAGAIN);
	grafite_view_end(view);
	CHECK_EQ(count(1), 1);
	CHECK_EQ(unlink("key") | unlink("key.1") | unlink("unmatched"), 0);
	remove_store();
}

static void a_log_that_is_packed_truncated_and_refilled_is_read_again(void)
{
	const uint64_t key = 1;
	struct grafite_view *view;
	gzFile packed;

	open_store("/tmp");
	write_key("key", 0, key);
	CHECK_EQ(sync_keys(), 1);
	write_key("key", O_APPEND, key);
	packed = gzopen("key.gz", "w");
	CHECK_EQ(grafite_view_begin(store, &view), 0);
	CHECK(gzwrite(packed, &key, sizeof(key)) && !gzclose(packed));
	for (int i = 0; i < 4; i++)
		write_key("key", i ? O_APPEND : O_TRUNC, 2);
	CHECK_EQ(count_in(view, key), -EAGAIN);
	grafite_view_end(view);
	CHECK_EQ(unlink("key") | unlink("key.gz"), 0);
	remove_store();
}

static void a_log_that_is_copied_over_an_older_one_is_read_again(void)
{
	struct grafite_view *view;

	open_store("/tmp");
	write_key("key.1", 0, 5);
	CHECK_EQ(sync_keys(), 1);
	write_key("key", 0, 1);
	CHECK_EQ(grafite_view_begin(store, &view), 0);
	write_key("key.1", O_TRUNC, 1);
	for (int i = 0; i < 2; i++)
		write_key("key", i ? O_APPEND : O_TRUNC, 2);
	CHECK_EQ(count_in(view, 1), -EAGAIN);
	grafite_view_end(view);
	CHECK_EQ(unlink("key") | unlink("key.1"), 0);
	remove_store();
}

static void a_placed_file_that_is_put_again_stays(void)
{
	struct grafite_filter *filter = filter_of(1);
	struct grafite_change *change;
	glob_t placed;

	open_store("/tmp");
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 1, 1) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(glob("*", 0, NULL, &placed), 0);
	CHECK_EQ(grafite_change_begin(store, 0, &change) ?: grafite_change_drop(change, 1), 0);
	CHECK_EQ(grafite_put_file(change, placed.gl_pathv[0], filter, NULL, 0), 0);
	CHECK_EQ(grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(count(1), 1);
	CHECK_EQ(unlink(placed.gl_pathv[0]), 0);
	globfree(&placed);
	grafite_filter_free(filter);
	remove_store();
}

/* The file is closed again, so that only the mapping is left. */
static volatile uint64_t *map_key(void)
{
	const int fd = open("key", O_RDWR | O_CREAT, 0600);
	void *key;

	CHECK_EQ(ftruncate(fd, 8), 0);
	key = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return key;
}

static void mappings_in(const char *parent)
{
	volatile uint64_t *key;
	int fd;

	open_store(parent);
	key = map_key();
	*key = 1;
	CHECK_EQ(sync_keys(), 0);
	*key = 2;
	CHECK_EQ(count(2), 1);
	munmap((void *)key, 8);
	CHECK_EQ(sync_keys(), 1);

	/* After a read, tmpfs lets the write through with no new ctime. */
	fd = open("key", O_RDWR);
	key = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	*key = *key + 1;
	munmap((void *)key, 8);
	close(fd);
	CHECK_EQ(count(3), 1);
	unlink("key");
	remove_store();
}

static void a_shared_mapping_hides_no_key(void)
{
	mappings_in("/tmp");
	mappings_in("/dev/shm");
}

static void a_view_keeps_its_recipe_when_the_keyspace_goes(void)
{
	struct grafite_recipe recipe = { .size = sizeof(recipe), .key.number = 7 };
	const struct grafite_sync sync = { sizeof(sync), GRAFITE_SYNC_ALLOW_EMPTY, "*", &recipe,
					   .index = index_nothing };
	struct grafite_change *change;
	struct grafite_view *view;

	open_store("/tmp");
	CHECK_EQ(grafite_store_sync(store, &sync), 0);
	CHECK_EQ(grafite_view_begin(store, &view), 0);
	CHECK_EQ(grafite_change_begin(store, GRAFITE_COMMIT_REMOVE, &change), 0);
	CHECK_EQ(grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(grafite_store_recipe(store, &recipe), -ENOMSG);
	recipe.key.number = 0;
	CHECK_EQ(grafite_view_recipe(view, &recipe), 0);
	CHECK_EQ(recipe.key.number, 7);
	grafite_view_end(view);
	grafite_store_close(store);
	CHECK_EQ(rmdir(folder), 0);
}

static void a_change_takes_no_drop_after_its_commit(void)
{
	struct grafite_change *change;

	open_store("/tmp");
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 1, 1) ?: grafite_change_commit(change), 0);
	CHECK_EQ(grafite_change_drop(change, 1), -EINVAL);
	grafite_change_end(change);
	CHECK_EQ(count(1), 1);
	remove_store();
}

static void a_keyspace_with_no_run_takes_bounds_of_bytes(void)
{
	const struct grafite_bytes key = grafite_bytes_of("a", 1);
	const struct grafite_byte_range range = grafite_byte_range_of(key, key,
								      GRAFITE_UPPER_PREFIX);
	struct grafite_result *result = NULL;
	struct grafite_change *change;
	struct grafite_view *view;

	open_store("/tmp");
	CHECK_EQ(grafite_change_begin(store, 0, &change) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(grafite_view_begin(store, &view), 0);
	CHECK_EQ(grafite_view_read_bytes(view, &range, 1, &result), 0);
	CHECK_EQ(result->nr_spans, 0);
	grafite_result_free(result);
	grafite_view_end(view);
	remove_store();
}

/* The folder's owner could not read the run, so it gets no filter. */
static void a_run_that_gets_no_filter_is_checked_too(void)
{
	struct grafite_change *change;

	if (geteuid())
		tap_skip("only root can write to another user's store");
	open_store("/tmp");
	CHECK_EQ(chown(".", 65534, 65534), 0);
	umask(077);
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 1, 1) ?: grafite_change_commit(change), 0);
	grafite_change_end(change);
	CHECK_EQ(grafite_change_begin(store, 0, &change), 0);
	CHECK_EQ(put(change, 4, 5), -EILSEQ);
	grafite_change_end(change);
	CHECK_EQ(count(1), 1);
	remove_store();
}

static const struct tap_case cases[] = {
	TAP_CASE(a_run_that_gets_no_filter_is_checked_too),
	TAP_CASE(a_change_takes_no_drop_after_its_commit),
	TAP_CASE(a_keyspace_with_no_run_takes_bounds_of_bytes),
	TAP_CASE(placed_files_come_and_go_with_their_commits),
	TAP_CASE(a_file_is_not_missed_once_it_is_dropped),
	TAP_CASE(a_log_that_is_copied_truncated_and_refilled_is_read_again),
	TAP_CASE(a_log_that_is_packed_truncated_and_refilled_is_read_again),
	TAP_CASE(a_log_that_is_copied_over_an_older_one_is_read_again),
	TAP_CASE(a_placed_file_that_is_put_again_stays),
	TAP_CASE(a_view_keeps_its_recipe_when_the_keyspace_goes),
	TAP_CASE(a_shared_mapping_hides_no_key),
};

TAP_MAIN(cases, NULL)
