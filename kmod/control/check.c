// SPDX-License-Identifier: GPL-2.0
/* CHECK: whether the spans that a caller has read by itself still hold. */
#include "calls.h"
#include "catalog/recheck.h"
#include "user.h"

/* They are on the stack. */
#define SPANS_AT_ONCE 8U

static int check_spans(const struct gf_view *view, const struct grafite_ioc_check *args)
{
	struct grafite_span spans[SPANS_AT_ONCE];
	u32 count;
	int ret;

	for (u32 done = 0; done < args->nr_spans; done += count) {
		count = min(args->nr_spans - done, SPANS_AT_ONCE);
		ret = gf_user_read(spans, sizeof(*spans),
				   args->spans + (u64)args->span_stride * done, args->span_stride,
				   count);
		if (ret)
			return ret;
		ret = gf_recheck(view, args->version, spans, count);
		if (ret > 0)
			return -EAGAIN;
		if (ret)
			return ret;
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}

int gf_call_check(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_check *args = argument;
	struct gf_view view;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	err = gf_user_check_stride(args->span_stride, sizeof(struct grafite_span));
	if (err)
		return err;
	err = gf_handle_open_view(handle, args->keyspace, args->hold, &view);
	/* The keyspace was removed, and its extents with it. */
	if (err == -ENODATA)
		return -EAGAIN;
	if (err)
		return err;
	err = check_spans(&view, args);
	gf_view_close(&view);
	return err;
}
