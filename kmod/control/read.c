// SPDX-License-Identifier: GPL-2.0
/* READ: searches, reads the spans with no lock held, and then looks at their extents again. */
#include "calls.h"
#include "catalog/recheck.h"
#include "direct.h"
#include "inquiry.h"
#include "transfer.h"
#include "base/trace.h"
#include "user.h"

static bool has_many_ranges(const struct grafite_ioc_read *args)
{
	return args->range_stride;
}

static int check_arguments(const struct grafite_ioc_read *args, u32 block_size)
{
	if (!IS_ALIGNED(args->buffer, block_size) || (args->scope.flags & GRAFITE_QUERY_ALIGN))
		return -EINVAL;
	if (args->nr_ranges > GRAFITE_MAX_READ_RANGES)
		return -E2BIG;
	if (has_many_ranges(args) && memchr_inv(&args->range, 0, sizeof(args->range)))
		return -EINVAL;
	if (!has_many_ranges(args) && (args->ranges || args->nr_ranges))
		return -EINVAL;
	return gf_user_check_stride(args->span_stride, sizeof(struct grafite_span));
}

static int collect(struct gf_inquiry *inquiry, struct gf_transfer *transfer)
{
	do {
		int ret;

		/* Only a kill ends a READ early. */
		inquiry->search.work = U32_MAX;
		ret = gf_inquiry_step(inquiry, GF_BATCH);
		if (ret < 0)
			return ret;
		ret = gf_transfer_add(transfer, inquiry->search.spans, ret);
		if (ret)
			return ret;
		if (gf_interrupted())
			return -EINTR;
	} while (!gf_inquiry_is_done(inquiry));
	return 0;
}

static int read_and_recheck(struct gf_handle *handle, const struct gf_search *search,
			    struct gf_transfer *transfer, u8 __user *buffer)
{
	int err, ret;

	err = gf_direct_read(handle->file, transfer->requests, transfer->nr_requests, buffer,
			     transfer->size);
	if (err == -EINTR || err == -EFAULT)
		return err;
	if (!err)
		gf_keyspace_count(search->view.keyspace, GF_BYTES_READ, transfer->size);

	/* An ended catalog or a dropped extent says more than the I/O error it may cause. */
	ret = gf_recheck(&search->view, search->version, transfer->spans, transfer->nr_spans);
	if (ret < 0)
		return ret;
	return err;
}

static int run(struct gf_handle *handle, struct gf_inquiry *inquiry, struct gf_transfer *transfer,
	       struct grafite_ioc_read *args)
{
	int err;

	err = collect(inquiry, transfer);
	if (err)
		return err;
	err = gf_transfer_finish(transfer, gf_handle_block_size(handle), has_many_ranges(args));
	if (err)
		return err;
	args->nr_spans = transfer->nr_spans;
	args->buffer_used = transfer->size;
	if (transfer->nr_spans > args->max_spans || transfer->size > args->buffer_size)
		return -EMSGSIZE;

	if (transfer->size) {
		err = read_and_recheck(handle, &inquiry->search, transfer,
				       gf_user_pointer(args->buffer));
		if (err)
			return err;
	}
	err = gf_user_write(args->spans, args->span_stride, transfer->spans,
			    sizeof(*transfer->spans), transfer->nr_spans);
	if (err)
		return err;
	gf_search_count(&inquiry->search);
	args->scope.version = inquiry->search.version;
	return 0;
}

int gf_call_read(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_read *args = argument;
	struct gf_ranges ranges = { args->ranges, args->range_stride, args->nr_ranges };
	struct gf_transfer transfer = {};
	struct gf_inquiry *inquiry;
	int err;

	args->nr_spans = 0;
	args->buffer_used = 0;
	err = check_arguments(args, gf_handle_block_size(handle));
	if (err)
		return err;
	if (!has_many_ranges(args))
		ranges = (struct gf_ranges){ .count = 1, .only = &args->range };

	inquiry = gf_inquiry_begin(handle, &args->scope, args->hold, &ranges);
	err = PTR_ERR_OR_ZERO(inquiry);
	if (!err) {
		err = run(handle, inquiry, &transfer, args);
		gf_transfer_free(&transfer);
		gf_inquiry_end(handle, inquiry);
	}
	trace_grafite_read(handle->catalog->pool.dev, args->scope.keyspace, args->nr_spans,
			   args->buffer_used, err);
	return err;
}
