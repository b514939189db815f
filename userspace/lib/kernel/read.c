// SPDX-License-Identifier: MIT
/* READ without its size negotiation. */
#include "result.h"

#define FIRST_SPANS 256UL
#define FIRST_BUFFER (64UL << 10)

/* Gives @read the room that its last try asked for, and tries again. */
static int read_into(const struct gf_ask *ask, struct grafite_ioc_read *read)
{
	struct gf_result *result = ask->result;
	int err = gf_result_reserve_spans(result, max((size_t)read->nr_spans, FIRST_SPANS));

	if (read->buffer_used > ask->max_size)
		return -E2BIG;
	if (!err)
		err = gf_result_reserve_buffer(result,
					       max((size_t)read->buffer_used, FIRST_BUFFER));
	if (err)
		return err;
	read->spans = gf_pointer(result->spans.items);
	read->max_spans = (__u32)min(result->spans.capacity, (size_t)GRAFITE_MAX_READ_SPANS);
	read->buffer = gf_pointer(result->buffer);
	read->buffer_size = min((uint64_t)result->buffer_size, ask->max_size);
	return gf_call(ask->device->handle, GRAFITE_IOC_READ, read);
}

static int read_once(void *context, uint64_t hold)
{
	struct gf_ask *ask = context;
	struct grafite_ioc_read read = {
		.size = sizeof(read),
		.scope = ask->scope,
		.span_stride = sizeof(struct grafite_span),
		.hold = hold,
		.ranges = gf_pointer(ask->ranges.items),
		.nr_ranges = (__u32)ask->ranges.count,
		.range_stride = gf_range_stride(&ask->ranges),
	};
	int err;

	/* The room only grows, and has a limit. */
	do
		err = read_into(ask, &read);
	while (err == -EMSGSIZE);
	if (err)
		return err;
	if (gf_ask_is_outlived(ask, read.nr_spans))
		return -EAGAIN;
	return gf_ask_answer_read(ask, read.scope.version, read.nr_spans);
}

int gf_read(struct grafite_device *device, const struct grafite_request *request,
	    struct gf_range_array ranges, struct grafite_result **result)
{
	struct gf_ask ask = { .device = device, .ranges = ranges };
	int err = gf_ask_prepare(&ask, request, result);

	if (err)
		return err;
	if (ranges.count > GRAFITE_MAX_READ_RANGES)
		return -E2BIG;
	if (device->is_directory)
		return gf_ask_run(&ask, gf_read_files_once);
	return gf_ask_run(&ask, read_once);
}

int grafite_read(struct grafite_device *device, const struct grafite_request *request,
		 const struct grafite_range *range, struct grafite_result **result)
{
	return grafite_read_ranges(device, request, range, 1, result);
}

int grafite_read_ranges(struct grafite_device *device, const struct grafite_request *request,
			const struct grafite_range *ranges, size_t count,
			struct grafite_result **result)
{
	return gf_read(device, request, (struct gf_range_array){ ranges, count, false }, result);
}

int grafite_read_bytes(struct grafite_device *device, const struct grafite_request *request,
		       const struct grafite_byte_range *ranges, size_t count,
		       struct grafite_result **result)
{
	return gf_read(device, request, (struct gf_range_array){ ranges, count, true }, result);
}
