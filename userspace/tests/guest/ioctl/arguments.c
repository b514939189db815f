// SPDX-License-Identifier: MIT
/* The conventions that all calls share, and each field that a call refuses. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "store.h"

static const struct grafite_range ten = { { 0, 10 }, { 0, 10 } };
static const struct grafite_range backwards = { { 1, 0 }, { 0, 5 } };
static const __u64 nowhere = 8;

/* Makes the call with one field of the valid @args changed. */
#define CHANGED(name, args, field, value)                         \
	({                                                        \
		__auto_type changed = args;                       \
		changed.field = value;                            \
		call(store.handle, GRAFITE_IOC_##name, &changed); \
	})

static void create_with_one_extent(void)
{
	store_create();
	CHECK_EQ(stage_page(store.handle, 1, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
}

static void bind_takes_only_a_live_grafite_device(void)
{
	const int handle = new_handle();
	struct grafite_ioc_bind args = { .size = sizeof(args) };

	store_create();
	mapper_set(OTHER, "0 8 linear " DISK " 0");
	CHECK_EQ(bind_handle(handle, -1), -EBADF);
	CHECK_EQ(bind_handle(handle, 999), -EBADF);
	CHECK_EQ(bind_handle(handle, open(STORE_PATH, O_PATH)), -EBADF);
	CHECK_EQ(bind_handle(handle, open("Makefile", O_RDONLY)), -ENOTBLK);
	CHECK_EQ(bind_handle(handle, handle), -ENOTBLK);
	CHECK_EQ(bind_handle(handle, open(DISK, O_RDONLY)), -ENODEV);
	CHECK_EQ(bind_handle(handle, open(OTHER_PATH, O_RDONLY)), -ENODEV);
	CHECK_EQ(CHANGED(BIND, args, flags, 2), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(BIND, args, reserved, 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(BIND, args, interface_version, GRAFITE_INTERFACE_VERSION + 1), -E2BIG);
	for (unsigned long request = GRAFITE_IOC_STAGE; request <= GRAFITE_IOC_MARK; request++)
		CHECK_EQ(call(handle, request, &args), -ENOTCONN);
	CHECK_EQ(bind_handle(handle, store.fd), 0);
	CHECK_EQ(bind_handle(handle, store.fd), -EISCONN);
	CHECK_EQ(grafite_open(OTHER_PATH, O_RDONLY, &store.device), -ENODEV);
	CHECK_EQ(grafite_open(STORE_PATH, O_RDWR | O_TRUNC, &store.device), -EINVAL);
}

static void every_call_checks_its_size(void)
{
	/* As each was first released, in the order of their numbers. */
	static const size_t sizes[] = { 16, 88, 40, 104, 112, 56, 176, 32,
					16, 40, 32, 16,	 224, 48, 32 };
	__u32 *words = map_pages(PAGE), *last = words + PAGE / sizeof(*words) - 1;

	store_create();
	CHECK_EQ(call(store.handle, GRAFITE_IOC_BIND - 1, words), -ENOTTY);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_BIND + COUNT(sizes), words), -ENOTTY);
	for (size_t i = 0; i < COUNT(sizes); i++) {
		const unsigned long request = GRAFITE_IOC_BIND + i;

		CHECK_EQ(call(store.handle, request, NULL), -EFAULT);
		*last = sizes[i];
		CHECK_EQ(call(store.handle, request, last), -EFAULT);
		memset(words, 0, PAGE);
		words[0] = sizes[i] - 1;
		CHECK_EQ(call(store.handle, request, words), -EINVAL);
		words[0] = GRAFITE_MAX_STRIDE + 1;
		CHECK_EQ(call(store.handle, request, words), -E2BIG);
		words[0] = GRAFITE_MAX_STRIDE;
		words[GRAFITE_MAX_STRIDE / sizeof(*words) - 1] = 1;
		CHECK_EQ(call(store.handle, request, words), -E2BIG);
	}
	memset(words, 0, PAGE);
	words[0] = GRAFITE_MAX_STRIDE;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_INFO, words), 0);
	CHECK_EQ(((struct grafite_info *)words)->device_size, STORE_SIZE);
}

static void arrays_may_have_longer_items(void)
{
	enum { STRIDE = GRAFITE_MAX_STRIDE };
	static const char zeros[STRIDE];
	char *in = map_pages(2 * STRIDE), *out = map_pages(2 * STRIDE);
	const struct grafite_span *second = (void *)(out + STRIDE);
	struct grafite_ioc_query query = query_args((void *)in, 2, (void *)out, 2);
	struct grafite_ioc_list list = list_args((void *)out, 2);

	create_with_one_extent();
	memcpy(in, &ten, sizeof(ten));
	memcpy(in + STRIDE, &ten, sizeof(ten));
	memset(out, 0xff, 2 * STRIDE);
	query.range_stride = STRIDE;
	CHECK_EQ(CHANGED(QUERY, query, span_stride, STRIDE), 0);
	CHECK(second->id == 1 && second->range == 1 && !second->buffer_offset);
	CHECK(!memcmp(second + 1, zeros, STRIDE - sizeof(*second)));
	in[2 * STRIDE - 1] = 1;
	CHECK_EQ(CHANGED(QUERY, query, span_stride, STRIDE), -E2BIG);

	memset(out, 0xff, 2 * STRIDE);
	CHECK_EQ(CHANGED(LIST, list, extent_stride, STRIDE), 0);
	CHECK(!memcmp(out + list.extent_stride, zeros, STRIDE - list.extent_stride));
	CHECK_EQ(out[STRIDE] & 0xff, 0xff);
}

static void stage_refuses_wrong_places_and_bounds(void)
{
	const struct grafite_ioc_stage args = bounds_args(1, PAGE, &ten);
	const struct grafite_range grouped = grafite_range_of(1, 1, 2);

	store_create();
	CHECK_EQ(CHANGED(STAGE, args, offset, 511), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, offset, STORE_SIZE - PAGE + 512), -ERANGE);
	CHECK_EQ(CHANGED(STAGE, args, offset, -(__u64)PAGE), -ERANGE);
	CHECK_EQ(CHANGED(STAGE, args, length, STORE_SIZE - PAGE + 1), -ERANGE);
	CHECK_EQ(CHANGED(STAGE, args, length, UINT64_MAX), -ERANGE);
	CHECK_EQ(CHANGED(STAGE, args, length, 0), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, source, GRAFITE_SOURCE_BOUNDS + 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(STAGE, args, flags, 1U << 31), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(STAGE, args, flags, GRAFITE_BUILD_SEED), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, bits, 16), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, count, 2), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, stride, sizeof(ten) - 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, stride, GRAFITE_MAX_STRIDE + 1), -E2BIG);
	CHECK_EQ(CHANGED(STAGE, args, data, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(STAGE, args, data, address_of(&backwards)), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, data, address_of(&grouped)), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, key_type, UINT8_MAX), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, key_type, GRAFITE_KEY_BYTES), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, extent_flags, GRAFITE_EXTENT_WATCH << 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(STAGE, args, extent_flags, GRAFITE_EXTENT_WATCH), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, nr_cuts, 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, millibits, 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, group_type, GRAFITE_GROUP_NAME + 1), -EINVAL);
	CHECK(!info_of(store.handle).memory && !info_of(store.handle).nr_staged);
	CHECK_EQ(CHANGED(STAGE, args, length, STORE_SIZE - PAGE), 0);
	CHECK_EQ(stage(store.handle, args), -EEXIST);
}

static void stage_refuses_wrong_keys_and_fences(void)
{
	const uint64_t keys[] = { 5, 9, 100 };
	struct grafite_fence fences[] = { { { 0, 5 }, 0 }, { { 0, 9 }, 64 } };
	struct grafite_ioc_stage args = keys_args(1, 0, keys, COUNT(keys));
	const struct grafite_ioc_stage no_keys = keys_args(1, 0, NULL, 0);

	store_create();
	CHECK_EQ(CHANGED(STAGE, args, bits, GRAFITE_MIN_BITS - 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, bits, GRAFITE_MAX_BITS + 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, flags, GRAFITE_BUILD_HASH | GRAFITE_BUILD_BUCKETING),
		 -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, stride, 12), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, no_keys, stride, 12), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, seed, 5), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, fence_stride, 3), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, data, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(STAGE, args, count, GRAFITE_MAX_STAGE_KEYS + 1), -E2BIG);
	CHECK_EQ(CHANGED(STAGE, args, count, (1ULL << 32) + 1), -E2BIG);
	CHECK_EQ(CHANGED(STAGE, args, length, 0), -EINVAL);

	args.fences = address_of(fences);
	args.nr_fences = COUNT(fences);
	args.fence_stride = sizeof(*fences);
	CHECK_EQ(CHANGED(STAGE, args, nr_fences, GRAFITE_MAX_FENCES + 1), -E2BIG);
	CHECK_EQ(CHANGED(STAGE, args, fence_stride, 0), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, fences, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(STAGE, args, length, 64), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, group_type, GRAFITE_GROUP_NAME), -EINVAL);
	fences[0].first.key = 6;
	CHECK_EQ(stage(store.handle, args), -EINVAL);
	CHECK(!info_of(store.handle).memory && !info_of(store.handle).nr_staged);
	fences[0].first.key = 5;
	CHECK_EQ(CHANGED(STAGE, args, bits, GRAFITE_MIN_BITS), 0);
	args.id++;
	CHECK_EQ(CHANGED(STAGE, args, bits, GRAFITE_MAX_BITS), 0);
}

static void stage_refuses_wrong_images(void)
{
	/* The version follows the magic number. */
	enum { VERSION_BYTE = 8 };
	const struct run run = { 1, 0, 100, 10, 60 };
	size_t size;
	const void *clean = grafite_filter_image(run_filter(&run), &size);
	char *image = memcpy(malloc(size), clean, size);
	const struct grafite_ioc_stage args = image_args(1, 0, image, size);

	store_create();
	CHECK_EQ(CHANGED(STAGE, args, stride, 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, key_type, GRAFITE_KEY_TIME), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, seed, 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, length, run.count * sizeof(struct row) - 1), -EINVAL);
	CHECK_EQ(CHANGED(STAGE, args, data, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(STAGE, args, count, GRAFITE_MAX_IMAGE_SIZE + 1ULL), -E2BIG);
	CHECK_EQ(CHANGED(STAGE, args, count, GRAFITE_MAX_IMAGE_SIZE), -EDQUOT);
	for (size_t i = 0; i < size; i++) {
		CHECK_EQ(CHANGED(STAGE, args, count, i), -EBADMSG);
		image[i] ^= 4;
		CHECK_EQ(stage(store.handle, args),
			 i / 4 == VERSION_BYTE / 4 ? -EPROTONOSUPPORT : -EBADMSG);
		image[i] ^= 4;
	}
	CHECK(!info_of(store.handle).memory && !info_of(store.handle).nr_staged);
	CHECK_EQ(stage(store.handle, args), 0);
}

static void commit_refuses_wrong_fields(void)
{
	const uint64_t id = 1;
	struct grafite_ioc_commit *read_only = map_pages(PAGE);
	const struct grafite_ioc_commit args = commit_args(&id, 1);

	create_with_one_extent();
	CHECK_EQ(CHANGED(COMMIT, args, flags, 1U << 31), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(COMMIT, args, nr_drops, GRAFITE_MAX_EXTENTS + 1), -E2BIG);
	CHECK_EQ(CHANGED(COMMIT, args, drops, nowhere), -EFAULT);
	*read_only = args;
	CHECK(!mprotect(read_only, PAGE, PROT_READ));
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, read_only), -EFAULT);
	CHECK_EQ(count_spans(store.handle, 10, 10), 1);
}

#define CHECK_SCOPE(name, args)                                                                   \
	do {                                                                                      \
		CHECK_EQ(CHANGED(name, args, scope.flags, 1U << 31), -EOPNOTSUPP);                \
		CHECK_EQ(CHANGED(name, args, scope.reserved, 1), -EOPNOTSUPP);                    \
		CHECK_EQ(CHANGED(name, args, scope.flags,                                         \
				 GRAFITE_QUERY_FIRST | GRAFITE_QUERY_LAST),                       \
			 -EINVAL);                                                                \
		CHECK_EQ(CHANGED(name, args, scope.flags, GRAFITE_QUERY_IF_VERSION), -ECANCELED); \
		CHECK_EQ(CHANGED(name, args, scope.keyspace, 1), -ENODATA);                       \
		CHECK_EQ(CHANGED(name, args, hold, 1), -ENOLCK);                                  \
		CHECK_EQ(CHANGED(name, args, scope.nr_ids, 1), -EINVAL);                          \
		CHECK_EQ(CHANGED(name, args, spans, nowhere), -EFAULT);                           \
		CHECK_EQ(CHANGED(name, args, span_stride, args.span_stride - 1), -EINVAL);        \
		CHECK_EQ(CHANGED(name, args, span_stride, GRAFITE_MAX_STRIDE + 1), -E2BIG);       \
		args.scope.flags = GRAFITE_QUERY_LISTED;                                          \
		CHECK_EQ(CHANGED(name, args, scope.nr_ids, 1), -EFAULT);                          \
		CHECK_EQ(CHANGED(name, args, scope.nr_ids, GRAFITE_MAX_EXTENTS + 1), -E2BIG);     \
	} while (0)

static void query_refuses_wrong_fields(void)
{
	struct grafite_span span;
	struct grafite_ioc_query args = query_args(&ten, 1, &span, 1);

	create_with_one_extent();
	CHECK_EQ(CHANGED(QUERY, args, work, GRAFITE_MAX_WORK), 0);
	CHECK_EQ(CHANGED(QUERY, args, work, GRAFITE_MAX_WORK + 1), -E2BIG);
	CHECK_EQ(CHANGED(QUERY, args, nr_ranges, GRAFITE_MAX_RANGES + 1), -E2BIG);
	CHECK_EQ(CHANGED(QUERY, args, reserved, 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(QUERY, args, max_spans, 0), -EINVAL);
	CHECK_EQ(CHANGED(QUERY, args, ranges, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(QUERY, args, ranges, address_of(&backwards)), -EINVAL);
	CHECK_EQ(CHANGED(QUERY, args, range_stride, sizeof(ten) - 1), -EINVAL);
	CHECK_EQ(CHANGED(QUERY, args, cursor.done, 2), -EINVAL);
	CHECK_EQ(CHANGED(QUERY, args, cursor.within, 1), -EINVAL);
	CHECK_EQ(CHANGED(QUERY, args, cursor.stamp, 12345), -EAGAIN);
	CHECK_SCOPE(QUERY, args);
}

static void read_refuses_wrong_fields(void)
{
	struct grafite_span span;
	struct grafite_ioc_read args = read_args(ten, &span, 1, map_pages(PAGE), PAGE);

	create_with_one_extent();
	CHECK_EQ(CHANGED(READ, args, range, backwards), -EINVAL);
	CHECK_EQ(CHANGED(READ, args, buffer, args.buffer + 8), -EINVAL);
	CHECK_EQ(CHANGED(READ, args, buffer, 0), -EFAULT);
	CHECK_EQ(CHANGED(READ, args, buffer, -(__u64)PAGE), -EFAULT);
	CHECK_SCOPE(READ, args);
}

static void list_info_and_occupancy_refuse_wrong_fields(void)
{
	const struct grafite_ioc_occupancy occupancy = { .size = sizeof(occupancy), .epoch = 1 };
	const struct grafite_info info = { .size = sizeof(info) };
	struct grafite_extent extent;
	const struct grafite_ioc_list list = list_args(&extent, 1);

	create_with_one_extent();
	CHECK_EQ(CHANGED(LIST, list, flags, 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(LIST, list, reserved, 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(LIST, list, keyspace, 1), -ENODATA);
	CHECK_EQ(CHANGED(LIST, list, extents, nowhere), -EFAULT);
	CHECK_EQ(CHANGED(LIST, list, extent_stride, sizeof(extent) - 1), -EINVAL);
	CHECK_EQ(CHANGED(INFO, info, flags, 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(OCCUPANCY, occupancy, flags, GRAFITE_OCCUPANCY_DROP << 1), -EOPNOTSUPP);
	CHECK_EQ(CHANGED(OCCUPANCY, occupancy, flags, GRAFITE_OCCUPANCY_TRUST), -EINVAL);
	CHECK_EQ(grafite_occupancy_drop(store.device), -EOPNOTSUPP);
}

static const struct tap_case cases[] = {
	TAP_CASE(bind_takes_only_a_live_grafite_device),
	TAP_CASE(every_call_checks_its_size),
	TAP_CASE(arrays_may_have_longer_items),
	TAP_CASE(stage_refuses_wrong_places_and_bounds),
	TAP_CASE(stage_refuses_wrong_keys_and_fences),
	TAP_CASE(stage_refuses_wrong_images),
	TAP_CASE(commit_refuses_wrong_fields),
	TAP_CASE(query_refuses_wrong_fields),
	TAP_CASE(read_refuses_wrong_fields),
	TAP_CASE(list_info_and_occupancy_refuse_wrong_fields),
};

TAP_MAIN(cases, store_cleanup)
