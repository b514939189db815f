// SPDX-License-Identifier: MIT
#include "result.h"

/* The largest logical block that Linux allows. */
#define BUFFER_ALIGNMENT (64UL << 10)

void grafite_result_free(struct grafite_result *public)
{
	struct gf_result *result = (struct gf_result *)public;

	if (!result)
		return;
	free(result->spans.items);
	free(result->blocks.items);
	free(result->buffer);
	free(result);
}

struct gf_result *gf_result_reset(struct grafite_result **public)
{
	struct gf_result *result = *public ? gf_result_of(*public) : calloc(1, sizeof(*result));

	if (!result)
		return NULL;
	*public = &result->public;
	result->public = (struct grafite_result){ 0 };
	result->is_answer = false;
	return result;
}

int gf_result_reserve_spans(struct gf_result *result, size_t count)
{
	if (count <= result->spans.capacity)
		return 0;
	count = max(count, 2 * result->spans.capacity);
	return array_reserve(&result->spans, count, sizeof(struct grafite_span)) ? 0 : -ENOMEM;
}

int gf_result_append(struct gf_result *result, const struct grafite_span *span)
{
	if (gf_result_reserve_spans(result, result->public.nr_spans + 1))
		return -ENOMEM;
	result->public.spans = result->spans.items;
	gf_spans_of(&result->public)[result->public.nr_spans++] = *span;
	return 0;
}

int gf_result_reserve_buffer(struct gf_result *result, size_t size)
{
	if (size <= result->buffer_size)
		return 0;
	size = (size + BUFFER_ALIGNMENT - 1) & ~(BUFFER_ALIGNMENT - 1);
	free(result->buffer);
	result->buffer_size = 0;
	result->buffer = aligned_alloc(BUFFER_ALIGNMENT, size);
	if (!result->buffer)
		return -ENOMEM;
	result->buffer_size = size;
	return 0;
}

int gf_ask_prepare(struct gf_ask *ask, const struct grafite_request *given,
		   struct grafite_result **public)
{
	struct grafite_request request;
	int err;

	ask->result = gf_result_reset(public);
	if (!ask->result)
		return -ENOMEM;
	err = gf_struct_in(&request, sizeof(request), given);
	if (err)
		return err;
	/* The function that is called says which kind of range it has. */
	request.flags &= ~GRAFITE_QUERY_BYTES;
	if (ask->ranges.bytes)
		request.flags |= GRAFITE_QUERY_BYTES;
	ask->hold = request.hold;
	ask->max_size = min(request.max_size ?: UINT64_MAX, (uint64_t)GRAFITE_MAX_READ_SIZE);
	ask->descriptor = request.descriptor;
	ask->context = request.context;
	ask->scope = (struct grafite_scope){
		.flags = request.flags,
		.keyspace = request.keyspace,
		.version = request.version,
		.ids = gf_pointer(request.ids),
		.nr_ids = request.nr_ids,
	};
	return 0;
}

int gf_ask_run(struct gf_ask *ask, int (*attempt)(void *context, uint64_t hold))
{
	if (ask->hold)
		return attempt(ask, ask->hold);
	return gf_with_retries(ask->device, ask->scope.keyspace, attempt, ask);
}

bool gf_ask_is_outlived(const struct gf_ask *ask, size_t nr_spans)
{
	if (ask->hold)
		return false;
	for (size_t i = 0; i < nr_spans; i++)
		if (gf_spans_of(&ask->result->public)[i].flags & GRAFITE_SPAN_DROPPED)
			return true;
	return false;
}

void gf_ask_answer(struct gf_ask *ask, uint64_t version, size_t nr_spans)
{
	struct gf_result *result = ask->result;

	result->public.version = version;
	result->public.nr_spans = nr_spans;
	result->public.spans = result->spans.items;
	result->is_answer = true;
	result->keyspace = ask->scope.keyspace;
	result->hold = ask->hold;
}

int gf_ask_answer_read(struct gf_ask *ask, uint64_t version, size_t nr_spans)
{
	struct gf_result *result = ask->result;

	gf_ask_answer(ask, version, nr_spans);
	result->public.data = result->buffer;
	for (size_t i = 0; i < nr_spans; i++)
		if (result->public.spans[i].flags)
			return -EUCLEAN;
	return 0;
}
