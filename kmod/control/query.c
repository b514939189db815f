// SPDX-License-Identifier: GPL-2.0
/* QUERY: gives the caller a search's spans, as far as its room and its work allow. */
#include "calls.h"
#include "inquiry.h"
#include "base/trace.h"
#include "user.h"

static int check_arguments(const struct grafite_ioc_query *args)
{
	const struct grafite_cursor *cursor = &args->cursor;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (args->nr_ranges > GRAFITE_MAX_RANGES || args->work > GRAFITE_MAX_WORK)
		return -E2BIG;
	if (!args->max_spans || cursor->done > args->nr_ranges)
		return -EINVAL;
	if (!cursor->stamp && (cursor->done || cursor->within || cursor->next))
		return -EINVAL;
	if (args->blocks && !(args->scope.flags & GRAFITE_QUERY_ALIGN))
		return -EINVAL;
	return gf_user_check_stride(args->span_stride, sizeof(struct grafite_span));
}

/* Writes the blocks of @count spans to the caller's array, from index @first on. */
static int give_blocks(u64 address, u32 first, struct grafite_span *spans, u32 count,
		       u32 block_size)
{
	for (u32 i = 0; i < count; i++) {
		const struct grafite_blocks blocks = gf_blocks_of(&spans[i], block_size);
		const int err = gf_user_write(address + (u64)sizeof(blocks) * (first + i),
					      sizeof(blocks), &blocks, sizeof(blocks), 1);

		if (err)
			return err;
		spans[i].buffer_offset = spans[i].offset - blocks.offset;
	}
	return 0;
}

static int give_spans(struct gf_handle *handle, const struct grafite_ioc_query *args, u32 first,
		      struct grafite_span *spans, u32 count)
{
	if (args->scope.flags & GRAFITE_QUERY_ALIGN) {
		const int err = give_blocks(args->blocks, first, spans, count,
					    gf_handle_block_size(handle));

		if (err)
			return err;
	}
	return gf_user_write(args->spans + (u64)args->span_stride * first, args->span_stride, spans,
			     sizeof(*spans), count);
}

/* Returns the number of spans. Takes one step even with no ranges, to learn the version. */
static int run(struct gf_handle *handle, struct gf_inquiry *inquiry,
	       const struct grafite_ioc_query *args)
{
	struct gf_search *search = &inquiry->search;
	u32 nr_spans = 0;

	for (bool first = true;; first = false) {
		const int found = gf_inquiry_step(inquiry, args->max_spans - nr_spans);
		int err;

		/* The answers so far hold for their version. The next call learns of the change. */
		if (!first && (found == -EAGAIN || found == -ECANCELED))
			return nr_spans;
		if (found < 0)
			return found;
		err = give_spans(handle, args, nr_spans, search->spans, found);
		if (err)
			return err;
		nr_spans += found;

		if (gf_inquiry_is_done(inquiry) || nr_spans == args->max_spans || !search->work)
			return nr_spans;
		if (gf_interrupted())
			return -EINTR;
	}
}

int gf_call_query(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_query *args = argument;
	const struct gf_ranges ranges = { args->ranges, args->range_stride, args->nr_ranges };
	struct gf_inquiry *inquiry;
	struct gf_search *search;
	int ret;

	args->nr_spans = 0;
	ret = check_arguments(args);
	if (ret)
		return ret;
	inquiry = gf_inquiry_begin(handle, &args->scope, args->hold, &ranges);
	if (IS_ERR(inquiry)) {
		trace_grafite_query(handle->catalog->pool.dev, args->scope.keyspace, 0,
				    PTR_ERR(inquiry));
		return PTR_ERR(inquiry);
	}
	search = &inquiry->search;
	search->cursor = args->cursor;
	search->work = GRAFITE_MAX_WORK;
	if (args->work)
		search->work = args->work;

	ret = run(handle, inquiry, args);
	trace_grafite_query(handle->catalog->pool.dev, args->scope.keyspace,
			    search->cursor.done - args->cursor.done, ret);
	if (ret >= 0) {
		gf_search_count(search);
		args->nr_spans = ret;
		args->cursor = search->cursor;
		args->scope.version = search->version;
	}
	gf_inquiry_end(handle, inquiry);
	return min(ret, 0);
}
