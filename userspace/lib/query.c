// SPDX-License-Identifier: MIT
/* QUERY and READ without their cursors, size negotiation and retries. */
#include "library.h"

#define ATTEMPTS 1000
#define FIRST_SPANS 256UL
#define FIRST_BUFFER (64UL << 10)
/* The largest logical block that Linux allows. */
#define BUFFER_ALIGNMENT (64UL << 10)

struct result {
	struct grafite_result public;
	struct grafite_span *spans;
	size_t max_spans;
	char *buffer;
	size_t buffer_size;
};

void grafite_result_free(struct grafite_result *public)
{
	struct result *result = (struct result *)public;

	if (!result)
		return;
	free(result->spans);
	free(result->buffer);
	free(result);
}

static int reserve_spans(struct result *result, size_t count)
{
	struct grafite_span *spans;

	if (count <= result->max_spans)
		return 0;
	count = max(count, 2 * result->max_spans);
	spans = reallocarray(result->spans, count, sizeof(*spans));
	if (!spans)
		return -ENOMEM;
	result->spans = spans;
	result->max_spans = count;
	return 0;
}

/* Does not keep the old bytes. */
static int reserve_buffer(struct result *result, size_t size)
{
	if (size <= result->buffer_size)
		return 0;
	size = (size + BUFFER_ALIGNMENT - 1) & ~(BUFFER_ALIGNMENT - 1);
	free(result->buffer);
	result->buffer = aligned_alloc(BUFFER_ALIGNMENT, size);
	result->buffer_size = result->buffer ? size : 0;
	return result->buffer ? 0 : -ENOMEM;
}

static int prepare(const struct grafite_request *given, struct grafite_scope *scope,
		   struct grafite_result **public)
{
	struct grafite_request request;
	int err = gf_struct_in(&request, sizeof(request), given);

	if (!*public) {
		struct result *result = calloc(1, sizeof(*result));

		if (!result)
			return -ENOMEM;
		*public = &result->public;
	}
	**public = (struct grafite_result){ 0 };
	if (err)
		return err;
	*scope = (struct grafite_scope){
		.flags = request.flags,
		.keyspace = request.keyspace,
		.version = request.version,
		.ids = gf_pointer(request.ids),
		.nr_ids = request.nr_ids,
	};
	return 0;
}

/* Follows the cursor from the first range to the last. */
static int query_whole(int handle, struct grafite_ioc_query query, struct result *result)
{
	size_t nr_spans = 0;

	do {
		int err = reserve_spans(result, nr_spans + FIRST_SPANS);

		if (err)
			return err;
		query.spans = gf_pointer(result->spans + nr_spans);
		query.max_spans = (__u32)min(result->max_spans - nr_spans, (size_t)UINT32_MAX);
		err = gf_call(handle, GRAFITE_IOC_QUERY, &query);
		if (err)
			return err;
		nr_spans += query.nr_spans;
	} while (query.cursor.done < query.nr_ranges);

	result->public = (struct grafite_result){
		.version = query.scope.version,
		.nr_spans = nr_spans,
		.spans = result->spans,
	};
	return 0;
}

int grafite_query(struct grafite_device *device, const struct grafite_request *request,
		  const struct grafite_range *ranges, size_t count, struct grafite_result **result)
{
	struct grafite_ioc_query query = {
		.size = sizeof(query),
		.ranges = gf_pointer(ranges),
		.nr_ranges = (__u32)count,
		.range_stride = sizeof(*ranges),
		.span_stride = sizeof(struct grafite_span),
	};
	int err = prepare(request, &query.scope, result), attempts = ATTEMPTS;

	if (err)
		return err;
	if (count > GRAFITE_MAX_RANGES)
		return -E2BIG;
	do
		err = query_whole(device->handle, query, (struct result *)*result);
	while (err == -EAGAIN && --attempts);
	return err;
}

static int read_once(int handle, struct grafite_ioc_read *read, struct result *result)
{
	int err = reserve_spans(result, max((size_t)read->nr_spans, FIRST_SPANS));

	if (!err)
		err = reserve_buffer(result, max((size_t)read->buffer_used, FIRST_BUFFER));
	if (err)
		return err;
	read->spans = gf_pointer(result->spans);
	read->max_spans = (__u32)min(result->max_spans, (size_t)GRAFITE_MAX_READ_SPANS);
	read->buffer = gf_pointer(result->buffer);
	read->buffer_size = result->buffer_size;
	err = gf_call(handle, GRAFITE_IOC_READ, read);
	return err == -EMSGSIZE ? -EAGAIN : err;
}

int grafite_read(struct grafite_device *device, const struct grafite_request *request,
		 const struct grafite_range *range, struct grafite_result **public)
{
	struct grafite_ioc_read read = {
		.size = sizeof(read),
		.range = *range,
		.span_stride = sizeof(struct grafite_span),
	};
	int err = prepare(request, &read.scope, public), attempts = ATTEMPTS;
	struct result *result = (struct result *)*public;

	if (err)
		return err;
	do
		err = read_once(device->handle, &read, result);
	while (err == -EAGAIN && --attempts);
	if (err)
		return err;

	result->public = (struct grafite_result){
		.version = read.scope.version,
		.nr_spans = read.nr_spans,
		.spans = result->spans,
		.data = result->buffer,
	};
	for (size_t i = 0; i < read.nr_spans; i++)
		if (result->spans[i].flags)
			return -EUCLEAN;
	return 0;
}
