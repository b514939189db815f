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
		.common = { store, head.key_type, head.group_type },
		.request = { sizeof(view->request), .keyspace = store->keyspace, .hold = hold },
		.version = head.version,
	};
	if (err) {
		gf_device_end_view(&view->common);
		return gf_device_fail(store, err);
	}
	*out = &view->common;
	return 0;
}

void gf_device_end_view(struct grafite_view *view)
{
	if (request_of(view)->hold)
		grafite_release(view->store->device, request_of(view)->hold);
	free(view);
}

int gf_device_list(struct grafite_view *view, struct grafite_listing **listing)
{
	const struct grafite_store *store = view->store;
	int err = grafite_list_held(store->device, store->keyspace, request_of(view)->hold,
				    listing);

	return err ? gf_device_fail(store, err) : 0;
}

int gf_device_describe_held(struct grafite_view *view, uint64_t id,
			    struct grafite_description **description)
{
	return gf_device_describe(view->store, view->store->keyspace, request_of(view)->hold, id,
				  description);
}

int gf_device_query(struct grafite_view *view, struct gf_range_array ranges,
		    struct grafite_result **result)
{
	struct grafite_device *device = view->store->device;
	const struct grafite_request *request = request_of(view);
	int err;

	if (ranges.bytes)
		err = grafite_query_bytes(device, request, ranges.items, ranges.count, result);
	else
		err = grafite_query(device, request, ranges.items, ranges.count, result);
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
				" is stale, so it may hold any rows: run 'grafitectl repair --all' to take them as they are",
				store->name, (uint64_t)result->spans[i].id);
	return gf_fail_call(store->name, -EAGAIN);
}

int gf_device_read(struct grafite_view *view, struct gf_range_array ranges,
		   struct grafite_result **result)
{
	struct grafite_device *device = view->store->device;
	const struct grafite_request *request = request_of(view);
	int err;

	if (ranges.bytes)
		err = grafite_read_bytes(device, request, ranges.items, ranges.count, result);
	else
		err = grafite_read_ranges(device, request, ranges.items, ranges.count, result);
	if (err == -EUCLEAN)
		return fail_flagged(view->store, *result);
	return err ? gf_device_fail(view->store, err) : 0;
}

int gf_device_open_span(struct grafite_view *view, struct grafite_span *span)
{
	if (span->flags & GRAFITE_SPAN_DROPPED)
		return gf_fail_call(view->store->name, -EAGAIN);
	return gf_device_open_bytes(view->store, span->offset, span->length);
}

int gf_device_check(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	struct grafite_ioc_check check = {
		.size = sizeof(check),
		.keyspace = view->store->keyspace,
		.version = ((struct device_view *)view)->version,
		.hold = request_of(view)->hold,
		.spans = gf_pointer(spans),
		.nr_spans = (__u32)count,
		.span_stride = sizeof(*spans),
	};
	int err = -E2BIG;

	if (check.nr_spans == count)
		err = gf_call(view->store->device->handle, GRAFITE_IOC_CHECK, &check);
	return err ? gf_device_fail(view->store, err) : 0;
}
