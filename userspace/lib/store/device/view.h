/* SPDX-License-Identifier: MIT */
/* A view of a device is a hold on its keyspace. These are as in struct gf_store_ops. */
#ifndef STORE_DEVICE_VIEW_H
#define STORE_DEVICE_VIEW_H

#include "state.h"

int gf_device_begin_view(struct grafite_store *store, struct grafite_view **view);
void gf_device_end_view(struct grafite_view *view);
int gf_device_list(struct grafite_view *view, struct grafite_listing **listing);
int gf_device_describe_held(struct grafite_view *view, uint64_t id,
			    struct grafite_description **description);
int gf_device_query(struct grafite_view *view, struct gf_range_array ranges,
		    struct grafite_result **result);
int gf_device_read(struct grafite_view *view, struct gf_range_array ranges,
		   struct grafite_result **result);
int gf_device_open_span(struct grafite_view *view, struct grafite_span *span);
int gf_device_check(struct grafite_view *view, const struct grafite_span *spans, size_t count);

#endif
