// SPDX-License-Identifier: MIT
#include "view.h"

struct device_view {
	struct grafite_view common;
	struct grafite_request request;
	uint64_t version;
};

static const struct grafite_request *request_of(const struct grafite_view *view)
{
	return &((const struct device_view *)view)->request;
}

static void end(struct grafite_view *view)
{
	if (request_of(view)->hold)
		grafite_release(view->store->device, request_of(view)->hold);
	free(view);
}

static int recipe(struct grafite_view *view, struct array *stored)
{
	uint64_t id;

	return gf_device_held_recipe(view->store, view->store->keyspace, request_of(view)->hold,
				     stored, &id);
}

static int list(struct grafite_view *view, struct grafite_listing **listing)
{
	const struct grafite_store *store = view->store;
	int err = grafite_list_held(store->device, store->keyspace, request_of(view)->hold,
				    listing);

	return err ? gf_device_fail(store, err) : 0;
}

static int describe(struct grafite_view *view, uint64_t id,
		    struct grafite_description **description)
{
	return gf_device_describe(view->store, view->store->keyspace, request_of(view)->hold, id,
				  description);
}

static int query(struct grafite_view *view, struct gf_range_array ranges,
		 struct grafite_result **result)
{
	const int err = gf_query(view->store->device, request_of(view), ranges, result);

	return err ? gf_device_fail(view->store, err) : 0;
}

/* A run that was dropped and written over is no damage: its rows are in a later version. */
static int fail_flagged(const struct grafite_store *store, const struct grafite_result *result)
{
	for (size_t i = 0; i < result->nr_spans; i++)
		if (result->spans[i].flags == GRAFITE_SPAN_STALE)
			return gf_fail(
				-EUCLEAN,
				"%s: extent %" PRIu64
				" is stale, so it may hold any rows: run 'grafitectl repair --all%s' to take them as they are",
				store->name, (uint64_t)result->spans[i].id,
				gf_keyspace_option(store).text);
	return gf_fail_call(store->name, -EAGAIN);
}

static int read_spans(struct grafite_view *view, struct gf_range_array ranges,
		      struct grafite_result **result)
{
	struct grafite_device *device = view->store->device;
	struct grafite_request request = *request_of(view);
	int err;

	request.max_size = view->max_read;
	err = gf_read(device, &request, ranges, result);
	if (err == -EUCLEAN)
		return fail_flagged(view->store, *result);
	return err ? gf_device_fail(view->store, err) : 0;
}

static int open_span(struct grafite_view *view, struct grafite_span *span)
{
	if (span->flags & GRAFITE_SPAN_DROPPED)
		return gf_fail_call(view->store->name, -EAGAIN);
	return gf_device_open_bytes(view->store, span->offset, span->length);
}

static int check_spans(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	const int err = gf_check(view->store->device, view->store->keyspace,
				 ((struct device_view *)view)->version, request_of(view)->hold,
				 spans, count);

	return err ? gf_device_fail(view->store, err) : 0;
}

static const struct gf_view_ops view_ops = {
	.end = end,
	.recipe = recipe,
	.list = list,
	.describe = describe,
	.query = query,
	.read = read_spans,
	.open = open_span,
	.check = check_spans,
};

int gf_device_begin_view(struct grafite_store *store, struct grafite_view **out)
{
	struct grafite_ioc_list head = { .size = sizeof(head),
					 .keyspace = store->keyspace,
					 .extent_stride = sizeof(struct grafite_extent) };
	struct device_view *view = malloc(sizeof(*view));
	uint64_t hold = 0;
	int err;

	if (!view)
		return gf_fail_memory();
	err = grafite_hold(store->device, store->keyspace, &hold, NULL);
	head.hold = hold;
	if (!err)
		err = gf_call(store->device->handle, GRAFITE_IOC_LIST, &head);
	*view = (struct device_view){
		.common = { store, head.key_type, head.group_type, .ops = &view_ops },
		.request = { sizeof(view->request), .keyspace = store->keyspace, .hold = hold },
		.version = head.version,
	};
	if (err) {
		end(&view->common);
		return gf_device_fail(store, err);
	}
	*out = &view->common;
	return 0;
}
