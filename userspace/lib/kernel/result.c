// SPDX-License-Identifier: MIT
#include "result.h"

/* The largest logical block that Linux allows. */
#define BUFFER_ALIGNMENT (64UL << 10)

void grafite_result_free(struct grafite_result *public)
{
	struct gf_result *result = (struct gf_result *)public;

	if (!result)
		return;
	free(result->spans);
	free(result->blocks);
	free(result->buffer);
	free(result);
}

int gf_result_reserve_spans(struct gf_result *result, size_t count)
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

int gf_result_reserve_blocks(struct gf_result *result, size_t count)
{
	struct grafite_blocks *blocks;

	if (count <= result->max_blocks)
		return 0;
	blocks = reallocarray(result->blocks, count, sizeof(*blocks));
	if (!blocks)
		return -ENOMEM;
	result->blocks = blocks;
	result->max_blocks = count;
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

	ask->result = *public ? (struct gf_result *)*public : calloc(1, sizeof(*ask->result));
	if (!ask->result)
		return -ENOMEM;
	*public = &ask->result->public;
	ask->result->public = (struct grafite_result){ 0 };
	ask->result->is_answer = false;

	err = gf_struct_in(&request, sizeof(request), given);
	if (err)
		return err;
	/* The function that is called says which kind of range it has. */
	request.flags &= ~GRAFITE_QUERY_BYTES;
	if (ask->ranges.bytes)
		request.flags |= GRAFITE_QUERY_BYTES;
	ask->hold = request.hold;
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
		if (ask->result->spans[i].flags & GRAFITE_SPAN_DROPPED)
			return true;
	return false;
}

void gf_ask_answer(struct gf_ask *ask, uint64_t version, size_t nr_spans)
{
	struct gf_result *result = ask->result;

	result->public.version = version;
	result->public.nr_spans = nr_spans;
	result->public.spans = result->spans;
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
		if (result->spans[i].flags)
			return -EUCLEAN;
	return 0;
}
