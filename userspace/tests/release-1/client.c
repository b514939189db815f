// SPDX-License-Identifier: MIT
/*
 * Usage: client commit|query DEVICE
 *
 * "commit" writes three runs to the first MiB of a grafite device, and commits them to keyspace
 * 1, half by ioctls and half by the library. "query" checks every answer about them, so a test
 * may put a reload or a reboot between the two. It exits with 0 if all is as in release 1.
 */
#include <errno.h>
#include <fcntl.h>
#include <grafite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <zlib.h>

#include "tap.h"

#define KEYSPACE 1
#define BLOCK 4096
#define KEYS_IN_BLOCK (BLOCK / sizeof(uint64_t))
#define RUN_SIZE (2 * BLOCK)
#define RUN_KEYS (2 * KEYS_IN_BLOCK)
#define GUARD 0xa5

/* Each has its own stretch of keys. The last is overwritten once it is committed. */
enum run { FROM_KEYS = 1, FROM_IMAGE, FROM_BOUNDS };

static uint64_t key_of(enum run run, size_t index)
{
	return run * UINT64_C(1000000) + 10 * index;
}

static uint64_t offset_of(enum run run)
{
	return run * UINT64_C(65536);
}

/* A run's rows are its bare keys. */
static const uint64_t *write_run(int fd, enum run run)
{
	static uint64_t keys[RUN_KEYS];

	for (size_t i = 0; i < RUN_KEYS; i++)
		keys[i] = key_of(run, i);
	CHECK_EQ(pwrite(fd, keys, RUN_SIZE, offset_of(run)), RUN_SIZE);
	CHECK_EQ(fsync(fd), 0);
	return keys;
}

static int bind_handle(int fd)
{
	struct grafite_ioc_bind bind = { .size = sizeof(bind), .fd = fd };
	int handle = open(GRAFITE_CONTROL_PATH, O_RDONLY);

	CHECK_EQ(ioctl(handle, GRAFITE_IOC_BIND, &bind), 0);
	return handle;
}

static void commit_by_ioctls(int fd)
{
	const struct grafite_fence fences[] = {
		{ { 0, key_of(FROM_KEYS, 0) }, 0 },
		{ { 0, key_of(FROM_KEYS, KEYS_IN_BLOCK) }, BLOCK },
	};
	struct grafite_ioc_stage stage = {
		.size = sizeof(stage),
		.id = FROM_KEYS,
		.offset = offset_of(FROM_KEYS),
		.length = RUN_SIZE,
		.data = (uintptr_t)write_run(fd, FROM_KEYS),
		.count = RUN_KEYS,
		.stride = sizeof(uint64_t),
		.source = GRAFITE_SOURCE_KEYS,
		.fences = (uintptr_t)fences,
		.nr_fences = 2,
		.fence_stride = sizeof(*fences),
	};
	struct grafite_ioc_commit commit = {
		.size = sizeof(commit),
		.flags = GRAFITE_COMMIT_IF_VERSION,
		.keyspace = KEYSPACE,
	};
	int handle = bind_handle(fd);

	CHECK_EQ(ioctl(handle, GRAFITE_IOC_STAGE, &stage), 0);
	CHECK_EQ(ioctl(handle, GRAFITE_IOC_COMMIT, &commit), 0);
	CHECK_EQ(commit.version, 1);
	commit.version = 0;
	CHECK(ioctl(handle, GRAFITE_IOC_COMMIT, &commit) && errno == ECANCELED);
	CHECK_EQ(commit.version, 1);
	close(handle);
}

static void commit_by_library(struct grafite_device *device)
{
	const int fd = grafite_device_fd(device);
	const uint64_t *keys = write_run(fd, FROM_IMAGE);
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_HASH | GRAFITE_BUILD_SEED,
		.seed = 1,
		.data_length = RUN_SIZE,
		.data_crc = crc32(0, (const Bytef *)keys, RUN_SIZE),
		.has_data_crc = true,
	};
	const struct grafite_place image = { FROM_IMAGE, offset_of(FROM_IMAGE), 0 };
	const struct grafite_place bare = { FROM_BOUNDS, offset_of(FROM_BOUNDS), RUN_SIZE };
	const struct grafite_range bounds = grafite_range_of(0, key_of(FROM_BOUNDS, 0),
							     key_of(FROM_BOUNDS, RUN_KEYS - 1));
	struct grafite_transaction *transaction;
	struct grafite_filter *filter;
	uint64_t version = 1;
	struct {
		struct grafite_filter_info info;
		unsigned char guard;
	} described = { .info.size = sizeof(described.info), .guard = GUARD };

	CHECK_EQ(grafite_build(keys, RUN_KEYS, &options, &filter), 0);
	CHECK_EQ(grafite_filter_describe(filter, &described.info), 0);
	CHECK_EQ(described.guard, GUARD);
	CHECK_EQ(described.info.image_version, 1);
	CHECK_EQ(described.info.data_crc, options.data_crc);

	write_run(fd, FROM_BOUNDS);
	CHECK_EQ(grafite_begin(device, KEYSPACE, &transaction), 0);
	CHECK_EQ(grafite_add(transaction, &image, filter, GRAFITE_ADD_VERIFY), 0);
	CHECK_EQ(grafite_add_unfiltered(transaction, &bare, &bounds, GRAFITE_KEY_U64,
					GRAFITE_GROUP_NONE),
		 0);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_IF_VERSION, &version), 0);
	CHECK_EQ(version, 2);

	CHECK_EQ(grafite_drop(transaction, 99), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), -ENOENT);
	CHECK_EQ(grafite_culprit(transaction), 99);
	grafite_end(transaction);
	grafite_filter_free(filter);
	write_run(fd, FROM_BOUNDS);
}

static void check_span(const struct grafite_span *span, enum run run, uint64_t start,
		       uint64_t length)
{
	CHECK_EQ(span->id, run);
	CHECK_EQ(span->offset, offset_of(run) + start);
	CHECK_EQ(span->length, length);
	CHECK_EQ(span->flags, run == FROM_BOUNDS ? GRAFITE_SPAN_STALE : 0);
}

/* With room for one span, so that the cursor has to carry each call on. */
static void query_by_ioctl(int handle)
{
	const uint64_t key = key_of(FROM_KEYS, KEYS_IN_BLOCK + 1);
	const struct grafite_range ranges[] = {
		grafite_range_of(0, key + 1, key + 9),
		grafite_range_of(0, key, key),
	};
	struct grafite_span spans[4];
	struct grafite_ioc_query query = {
		.size = sizeof(query),
		.scope.keyspace = KEYSPACE,
		.ranges = (uintptr_t)ranges,
		.nr_ranges = 2,
		.range_stride = sizeof(*ranges),
		.max_spans = 1,
		.span_stride = sizeof(*spans),
	};
	size_t count = 0;

	while (query.cursor.done < query.nr_ranges) {
		CHECK(count < 4);
		query.spans = (uintptr_t)&spans[count];
		CHECK_EQ(ioctl(handle, GRAFITE_IOC_QUERY, &query), 0);
		count += query.nr_spans;
	}
	CHECK_EQ(count, 3);
	CHECK_EQ(query.scope.version, 2);
	check_span(&spans[0], FROM_BOUNDS, 0, RUN_SIZE);
	check_span(&spans[1], FROM_BOUNDS, 0, RUN_SIZE);
	check_span(&spans[2], FROM_KEYS, BLOCK, BLOCK);
	CHECK_EQ(spans[2].range, 1);
}

static void read_by_ioctl(int handle)
{
	static uint64_t buffer[KEYS_IN_BLOCK] __attribute__((aligned(BLOCK)));
	const uint64_t id = FROM_KEYS, key = key_of(FROM_KEYS, 7);
	struct grafite_span span;
	struct grafite_ioc_read read = {
		.size = sizeof(read),
		.scope = { GRAFITE_QUERY_LISTED, KEYSPACE, .ids = (uintptr_t)&id, .nr_ids = 1 },
		.range = grafite_range_of(0, key, key),
		.spans = (uintptr_t)&span,
		.max_spans = 1,
		.span_stride = sizeof(span),
		.buffer = (uintptr_t)buffer,
	};

	CHECK(ioctl(handle, GRAFITE_IOC_READ, &read) && errno == EMSGSIZE);
	CHECK_EQ(read.buffer_used, BLOCK);
	read.buffer_size = BLOCK;
	CHECK_EQ(ioctl(handle, GRAFITE_IOC_READ, &read), 0);
	check_span(&span, FROM_KEYS, 0, BLOCK);
	CHECK_EQ(buffer[7], key);
}

static void list_by_ioctls(int handle)
{
	struct grafite_extent extents[3];
	struct grafite_ioc_list list = {
		.size = sizeof(list),
		.keyspace = KEYSPACE,
		.first_id = FROM_IMAGE,
		.extents = (uintptr_t)extents,
		.max_extents = 3,
		.extent_stride = sizeof(*extents),
	};
	struct {
		struct grafite_info info;
		unsigned char guard;
	} device = { .info.size = sizeof(device.info), .guard = GUARD };

	CHECK_EQ(ioctl(handle, GRAFITE_IOC_LIST, &list), 0);
	CHECK_EQ(list.total, 3);
	CHECK_EQ(list.nr_extents, 2);
	CHECK_EQ(extents[0].mode, GRAFITE_MODE_HASHED);
	CHECK_EQ(extents[0].bits, GRAFITE_DEFAULT_BITS);
	CHECK_EQ(extents[0].nr_keys, RUN_KEYS);
	CHECK_EQ(extents[1].mode, GRAFITE_MODE_NONE);
	CHECK_EQ(extents[1].bounds.hi.key, key_of(FROM_BOUNDS, RUN_KEYS - 1));

	CHECK_EQ(ioctl(handle, GRAFITE_IOC_INFO, &device.info), 0);
	CHECK_EQ(device.guard, GUARD);
	CHECK_EQ(device.info.nr_extents, 3);
	CHECK_EQ(device.info.nr_stale, 1);
}

static void query_by_library(struct grafite_device *device)
{
	const uint64_t key = key_of(FROM_IMAGE, 5);
	const struct grafite_range range = grafite_range_of(0, key, key);
	const struct grafite_request request = { .size = sizeof(request), .keyspace = KEYSPACE };
	struct grafite_result *result = NULL;
	struct grafite_listing *listing;
	uint64_t found;

	CHECK_EQ(grafite_query(device, NULL, &range, 1, &result), -ENODATA);
	CHECK_EQ(grafite_query(device, &request, &range, 1, &result), 0);
	CHECK_EQ(result->nr_spans, 2);

	CHECK_EQ(grafite_read(device, &request, &range, &result), -EUCLEAN);
	CHECK_EQ(result->nr_spans, 2);
	check_span(&result->spans[0], FROM_BOUNDS, 0, RUN_SIZE);
	check_span(&result->spans[1], FROM_IMAGE, 0, RUN_SIZE);
	memcpy(&found, result->data + result->spans[1].buffer_offset + 5 * sizeof(key),
	       sizeof(found));
	CHECK_EQ(found, key);
	grafite_result_free(result);

	CHECK_EQ(grafite_list(device, KEYSPACE, &listing), 0);
	CHECK_EQ(listing->nr_extents, 3);
	for (size_t i = 0; i < listing->nr_extents; i++)
		CHECK_EQ(listing->extents[i].offset, offset_of(FROM_KEYS + i));
	CHECK_EQ(listing->extents[2].flags, GRAFITE_SPAN_STALE);
	grafite_listing_free(listing);
}

int main(int argc, char **argv)
{
	struct grafite_device *device;

	CHECK_EQ(argc, 3);
	CHECK_EQ(grafite_open(argv[2], O_RDWR, &device), 0);
	if (!strcmp(argv[1], "commit")) {
		commit_by_ioctls(grafite_device_fd(device));
		commit_by_library(device);
	} else {
		int handle = bind_handle(grafite_device_fd(device));

		query_by_ioctl(handle);
		read_by_ioctl(handle);
		list_by_ioctls(handle);
		query_by_library(device);
	}
	grafite_close(device);
	return 0;
}
