// SPDX-License-Identifier: MIT
/* Built for 32-bit x86. Makes calls on an empty device whose second page is all 0xee. */
#include "calls.h"

_Static_assert(sizeof(void *) == 4, "this must be a 32-bit program");

int main(int argc, char **argv)
{
	static unsigned char buffer[PAGE] __attribute__((aligned(PAGE)));
	const uint64_t id = 7ULL << 32, keys[] = { 5ULL << 32, 9ULL << 32 };
	const struct grafite_range range = grafite_range_of(0, keys[0], keys[0]);
	const int handle = open_handle(argv[argc - 1], O_RDWR);
	struct grafite_ioc_occupancy drop = { sizeof(drop), GRAFITE_OCCUPANCY_DROP, 0, 0, 0 };
	struct grafite_extent extent;
	struct grafite_span span;
	struct grafite_ioc_read read = read_args(range, &span, 1, buffer, PAGE);
	struct grafite_ioc_list list = list_args(&extent, 1);
	struct grafite_ioc_hold hold = { .size = sizeof(hold) };
	struct grafite_ioc_describe describe = { .size = sizeof(describe), .id = id };
	struct grafite_ioc_check check = { .size = sizeof(check),
					   .version = 2,
					   .spans = address_of(&span),
					   .nr_spans = 1,
					   .span_stride = sizeof(span) };

	CHECK_EQ(stage_page(handle, 2, 1, 2), 0);
	CHECK_EQ(commit(handle), 0);
	CHECK_EQ(stage(handle, keys_args(id, PAGE, keys, COUNT(keys))), 0);
	CHECK_EQ(commit_drop(handle, 2), 0);
	CHECK_EQ(count_spans(handle, keys[0] + 1, keys[1]), 1);
	CHECK_EQ(count_spans(handle, keys[0] + 1, keys[1] - 1), 0);
	CHECK_EQ(call(handle, GRAFITE_IOC_READ, &read), 0);
	CHECK(span.id == id && span.length == PAGE && buffer[PAGE - 1] == 0xee);
	CHECK_EQ(call(handle, GRAFITE_IOC_LIST, &list), 0);
	CHECK(list.version == 2 && extent.id == id && extent.bounds.hi.key == keys[1]);
	CHECK_EQ(info_of(handle).bytes_read, PAGE);
	CHECK_EQ(call(handle, GRAFITE_IOC_OCCUPANCY, &drop), -EOPNOTSUPP);

	CHECK_EQ(call(handle, GRAFITE_IOC_HOLD, &hold), 0);
	describe.hold = hold.hold;
	CHECK_EQ(call(handle, GRAFITE_IOC_DESCRIBE, &describe), 0);
	CHECK(hold.version == 2 && describe.extent.nr_keys == 2);
	CHECK_EQ(call(handle, GRAFITE_IOC_CHECK, &check), 0);

	read.buffer += 1ULL << 32;
	CHECK_EQ(call(handle, GRAFITE_IOC_READ, &read), -EFAULT);
	return 0;
}
