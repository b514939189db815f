// SPDX-License-Identifier: MIT
/* QUERY without its cursor, and CHECK. */
#include "result.h"

#define SPANS_AT_ONCE 256UL
/* After this many, a query names reused blocks as stale instead of starting again. */
#define PATIENT_ATTEMPTS 4

/* Points @query at room for more spans, behind the first @nr_spans. */
static int make_room(struct grafite_ioc_query *query, struct gf_result *result, size_t nr_spans)
{
	int err = gf_result_reserve_spans(result, nr_spans + SPANS_AT_ONCE);

	if (err)
		return err;
	query->spans = gf_pointer(gf_spans_of(&result->public) + nr_spans);
	query->max_spans = (__u32)min(result->spans.capacity - nr_spans, (size_t)UINT32_MAX);
	if (!(query->scope.flags & GRAFITE_QUERY_ALIGN))
		return 0;

	if (!array_reserve(&result->blocks, result->spans.capacity, sizeof(struct grafite_blocks)))
		return -ENOMEM;
	query->blocks = gf_pointer((struct grafite_blocks *)result->blocks.items + nr_spans);
	return 0;
}

/* Follows the cursor from the first range to the last. */
int gf_query_once(void *context, uint64_t hold)
{
	struct gf_ask *ask = context;
	struct gf_result *result = ask->result;
	struct grafite_ioc_query query = {
		.size = sizeof(query),
		.scope = ask->scope,
		.ranges = gf_pointer(ask->ranges.items),
		.nr_ranges = (__u32)ask->ranges.count,
		.range_stride = gf_range_stride(&ask->ranges),
		.span_stride = sizeof(struct grafite_span),
		.hold = hold,
	};
	size_t nr_spans = 0;

	ask->attempts++;
	do {
		int err = make_room(&query, result, nr_spans);

		if (!err)
			err = gf_call(ask->device->handle, GRAFITE_IOC_QUERY, &query);
		if (err)
			return err;
		nr_spans += query.nr_spans;
	} while (query.cursor.done < query.nr_ranges);

	if (hold && gf_ask_is_outlived(ask, nr_spans)) {
		if (ask->attempts < PATIENT_ATTEMPTS)
			return -EAGAIN;
		/* The caller has no hold, so it knows nothing of this flag. */
		for (size_t i = 0; i < nr_spans; i++)
			gf_spans_of(&result->public)[i].flags &= ~GRAFITE_SPAN_DROPPED;
	}
	gf_ask_answer(ask, query.scope.version, nr_spans);
	if (query.blocks)
		result->public.blocks = result->blocks.items;
	return 0;
}

int gf_query(struct grafite_device *device, const struct grafite_request *request,
	     struct gf_range_array ranges, struct grafite_result **result)
{
	struct gf_ask ask = { .device = device, .ranges = ranges };
	const int err = gf_ask_prepare(&ask, request, result);

	if (err)
		return err;
	if (ranges.count > GRAFITE_MAX_RANGES)
		return -E2BIG;
	return gf_ask_run(&ask, gf_query_once);
}

int grafite_query(struct grafite_device *device, const struct grafite_request *request,
		  const struct grafite_range *ranges, size_t count, struct grafite_result **result)
{
	return gf_query(device, request, (struct gf_range_array){ ranges, count, false }, result);
}

int grafite_query_bytes(struct grafite_device *device, const struct grafite_request *request,
			const struct grafite_byte_range *ranges, size_t count,
			struct grafite_result **result)
{
	return gf_query(device, request, (struct gf_range_array){ ranges, count, true }, result);
}

int gf_check(const struct grafite_device *device, uint32_t keyspace, uint64_t version,
	     uint64_t hold, const struct grafite_span *spans, size_t count)
{
	struct grafite_ioc_check check = {
		.size = sizeof(check),
		.keyspace = keyspace,
		.version = version,
		.hold = hold,
		.spans = gf_pointer(spans),
		.nr_spans = (__u32)count,
		.span_stride = sizeof(*spans),
	};

	return check.nr_spans == count ? gf_call(device->handle, GRAFITE_IOC_CHECK, &check) :
					 -E2BIG;
}

int grafite_check(struct grafite_device *device, const struct grafite_result *public)
{
	const struct gf_result *result = (const struct gf_result *)public;

	if (!result->is_answer)
		return -EINVAL;
	return gf_check(device, result->keyspace, public->version, result->hold, public->spans,
			public->nr_spans);
}
