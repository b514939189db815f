// SPDX-License-Identifier: GPL-2.0
/* QUERY: moves ranges and spans between the caller and a search. */
#include "control.h"
#include "trace.h"
#include "user.h"

#define CUT_FLAGS (GRAFITE_QUERY_FIRST | GRAFITE_QUERY_LAST)
#define QUERY_FLAGS \
	(GRAFITE_QUERY_IF_VERSION | GRAFITE_QUERY_LISTED | GRAFITE_QUERY_NO_FILTER | CUT_FLAGS)

static int check_scope(const struct grafite_scope *scope)
{
	if ((scope->flags & ~QUERY_FLAGS) || scope->reserved)
		return -EOPNOTSUPP;
	if ((scope->flags & CUT_FLAGS) == CUT_FLAGS)
		return -EINVAL;
	if (!(scope->flags & GRAFITE_QUERY_LISTED) && (scope->ids || scope->nr_ids))
		return -EINVAL;
	return scope->nr_ids > GRAFITE_MAX_EXTENTS ? -E2BIG : 0;
}

struct gf_search *gf_query_begin(struct gf_handle *handle, const struct grafite_scope *scope)
{
	struct gf_search *search;
	int err = check_scope(scope);
	u64 *ids;

	if (err)
		return ERR_PTR(err);
	ids = gf_user_dup(sizeof(*ids), scope->ids, sizeof(*ids), scope->nr_ids);
	if (IS_ERR(ids))
		return ERR_CAST(ids);

	spin_lock(&handle->idle_lock);
	search = list_first_entry_or_null(&handle->idle, struct gf_search, link);
	if (search)
		list_del(&search->link);
	spin_unlock(&handle->idle_lock);
	if (!search)
		search = gf_alloc(sizeof(*search));
	if (!search) {
		gf_free(ids);
		return ERR_PTR(-ENOMEM);
	}
	search->scope = *scope;
	search->ids = ids;
	return search;
}

void gf_query_end(struct gf_handle *handle, struct gf_search *search)
{
	gf_free(search->ids);
	spin_lock(&handle->idle_lock);
	list_add(&search->link, &handle->idle);
	spin_unlock(&handle->idle_lock);
}

static int fetch_ranges(struct gf_search *search, const struct grafite_ioc_query *args)
{
	int err;

	search->first_range = search->cursor.done;
	search->nr_ranges = min3(args->nr_ranges - search->first_range, search->work,
				 (u32)GF_BATCH);
	err = gf_user_read(search->ranges, sizeof(*search->ranges),
			   args->ranges + (u64)args->range_stride * search->first_range,
			   args->range_stride, search->nr_ranges);
	for (u32 i = 0; i < search->nr_ranges && !err; i++)
		if (gf_key_less(search->ranges[i].hi, search->ranges[i].lo))
			err = -EINVAL;
	return err;
}

/* Returns the number of spans. Takes one step even with no ranges, to learn the version. */
static int run(struct gf_catalog *catalog, struct gf_search *search,
	       const struct grafite_ioc_query *args)
{
	int err = fetch_ranges(search, args);
	u32 nr_spans = 0;

	for (bool first = true; !err; first = false) {
		int found = gf_search_step(catalog, search, args->max_spans - nr_spans);

		/* The answers so far hold for their version. The next call learns of the change. */
		if (!first && (found == -EAGAIN || found == -ECANCELED))
			break;
		if (found < 0)
			return found;
		err = gf_user_write(args->spans + (u64)args->span_stride * nr_spans,
				    args->span_stride, search->spans, sizeof(*search->spans),
				    found);
		nr_spans += found;
		if (err || search->cursor.done == args->nr_ranges || nr_spans == args->max_spans ||
		    !search->work)
			break;
		if (gf_interrupted())
			return -EINTR;
		if (search->cursor.done == search->first_range + search->nr_ranges)
			err = fetch_ranges(search, args);
	}
	return err ?: nr_spans;
}

static int check_query(const struct grafite_ioc_query *args)
{
	const struct grafite_cursor *cursor = &args->cursor;

	if (args->reserved)
		return -EOPNOTSUPP;
	if (args->nr_ranges > GRAFITE_MAX_RANGES || args->work > GRAFITE_MAX_WORK)
		return -E2BIG;
	if (!args->max_spans || cursor->done > args->nr_ranges ||
	    (!cursor->stamp && (cursor->done || cursor->within || cursor->next)))
		return -EINVAL;
	return gf_user_check_stride(args->range_stride, sizeof(struct grafite_range)) ?:
		       gf_user_check_stride(args->span_stride, sizeof(struct grafite_span));
}

int gf_ioctl_query(struct gf_handle *handle, struct grafite_ioc_query *args)
{
	struct gf_search *search;
	int ret = check_query(args);

	args->nr_spans = 0;
	if (ret)
		return ret;
	search = gf_query_begin(handle, &args->scope);
	if (IS_ERR(search))
		return PTR_ERR(search);

	search->cursor = args->cursor;
	search->work = args->work ?: GRAFITE_MAX_WORK;
	ret = run(handle->catalog, search, args);
	trace_grafite_query(handle->catalog->dev, args->scope.keyspace,
			    search->cursor.done - args->cursor.done, ret);
	if (ret >= 0) {
		args->nr_spans = ret;
		args->cursor = search->cursor;
		args->scope.version = search->scope.version;
	}
	gf_query_end(handle, search);
	return min(ret, 0);
}
