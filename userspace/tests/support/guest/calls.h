/* SPDX-License-Identifier: MIT */
/* The raw ioctls, and valid arguments for a test to use or spoil. Needs no library. */
#ifndef CALLS_H
#define CALLS_H

#include <errno.h>
#include <fcntl.h>
#include <grafite.h>
#include <sys/ioctl.h>

#include "system.h"

static inline __u64 address_of(const void *pointer)
{
	return (uintptr_t)pointer;
}

static inline int call(int handle, unsigned long request, void *argument)
{
	return ioctl(handle, request, argument) ? -errno : 0;
}

static inline int new_handle(void)
{
	int handle = open(GRAFITE_CONTROL_PATH, O_RDONLY);

	CHECK(handle >= 0);
	return handle;
}

static inline int bind_handle(int handle, int fd)
{
	struct grafite_ioc_bind bind = { .size = sizeof(bind),
					 .fd = fd,
					 .interface_version = GRAFITE_INTERFACE_VERSION };

	return call(handle, GRAFITE_IOC_BIND, &bind);
}

static inline int open_handle(const char *path, int flags)
{
	int fd = open(path, flags), handle = new_handle();

	CHECK_EQ(bind_handle(handle, fd), 0);
	close(fd);
	return handle;
}

/* One page at @offset, with no filter. */
static inline struct grafite_ioc_stage bounds_args(uint64_t id, uint64_t offset,
						   const struct grafite_range *bounds)
{
	return (struct grafite_ioc_stage){
		.size = sizeof(struct grafite_ioc_stage),
		.id = id,
		.offset = offset,
		.length = PAGE,
		.source = GRAFITE_SOURCE_BOUNDS,
		.data = address_of(bounds),
		.count = 1,
		.stride = sizeof(*bounds),
	};
}

static inline struct grafite_ioc_stage keys_args(uint64_t id, uint64_t offset, const uint64_t *keys,
						 size_t count)
{
	struct grafite_ioc_stage args = bounds_args(id, offset, NULL);

	args.source = GRAFITE_SOURCE_KEYS;
	args.data = address_of(keys);
	args.count = count;
	args.stride = sizeof(*keys);
	return args;
}

static inline struct grafite_ioc_stage image_args(uint64_t id, uint64_t offset, const void *image,
						  size_t size)
{
	struct grafite_ioc_stage args = keys_args(id, offset, image, size);

	args.source = GRAFITE_SOURCE_IMAGE;
	args.stride = 0;
	return args;
}

static inline struct grafite_ioc_commit commit_args(const uint64_t *drops, uint32_t count)
{
	return (struct grafite_ioc_commit){
		.size = sizeof(struct grafite_ioc_commit),
		.drops = address_of(drops),
		.nr_drops = count,
	};
}

static inline struct grafite_ioc_query query_args(const struct grafite_range *ranges,
						  uint32_t count, struct grafite_span *spans,
						  uint32_t room)
{
	return (struct grafite_ioc_query){
		.size = sizeof(struct grafite_ioc_query),
		.ranges = address_of(ranges),
		.nr_ranges = count,
		.range_stride = sizeof(*ranges),
		.spans = address_of(spans),
		.max_spans = room,
		.span_stride = sizeof(*spans),
	};
}

static inline struct grafite_ioc_read read_args(struct grafite_range range,
						struct grafite_span *spans, uint32_t room,
						void *buffer, size_t size)
{
	return (struct grafite_ioc_read){
		.size = sizeof(struct grafite_ioc_read),
		.range = range,
		.spans = address_of(spans),
		.max_spans = room,
		.span_stride = sizeof(*spans),
		.buffer = address_of(buffer),
		.buffer_size = size,
	};
}

static inline struct grafite_ioc_list list_args(struct grafite_extent *extents, uint32_t room)
{
	return (struct grafite_ioc_list){
		.size = sizeof(struct grafite_ioc_list),
		.extents = address_of(extents),
		.max_extents = room,
		.extent_stride = sizeof(*extents),
	};
}

static inline int stage(int handle, struct grafite_ioc_stage args)
{
	return call(handle, GRAFITE_IOC_STAGE, &args);
}

/* An extent with no filter, on the page whose number is its id. */
static inline int stage_page(int handle, uint64_t id, uint64_t lo, uint64_t hi)
{
	const struct grafite_range bounds = grafite_range_of(0, lo, hi);

	return stage(handle, bounds_args(id, id * PAGE, &bounds));
}

static inline int commit_to(int handle, uint32_t keyspace, uint32_t flags)
{
	struct grafite_ioc_commit args = commit_args(NULL, 0);

	args.keyspace = keyspace;
	args.flags = flags;
	return call(handle, GRAFITE_IOC_COMMIT, &args);
}

static inline int commit(int handle)
{
	return commit_to(handle, 0, 0);
}

static inline int commit_drop(int handle, uint64_t id)
{
	struct grafite_ioc_commit args = commit_args(&id, 1);

	return call(handle, GRAFITE_IOC_COMMIT, &args);
}

/* An extent of keyspace 0, as LIST reports it. */
static inline struct grafite_extent extent_of(int handle, uint64_t id)
{
	struct grafite_extent extent;
	struct grafite_ioc_list args = list_args(&extent, 1);

	args.first_id = id;
	CHECK_EQ(call(handle, GRAFITE_IOC_LIST, &args), 0);
	CHECK(args.nr_extents == 1 && extent.id == id);
	return extent;
}

/* How many spans a range has in keyspace 0, up to 64, or a negative errno. */
static inline int count_spans(int handle, uint64_t lo, uint64_t hi)
{
	const struct grafite_range range = grafite_range_of(0, lo, hi);
	struct grafite_span spans[64];
	struct grafite_ioc_query args = query_args(&range, 1, spans, COUNT(spans));

	return call(handle, GRAFITE_IOC_QUERY, &args) ?: (int)args.nr_spans;
}

static inline struct grafite_info info_of(int handle)
{
	struct grafite_info info = { .size = sizeof(info) };

	CHECK_EQ(call(handle, GRAFITE_IOC_INFO, &info), 0);
	return info;
}

#endif
