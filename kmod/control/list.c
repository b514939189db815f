// SPDX-License-Identifier: GPL-2.0
/* LIST: a page of a keyspace's extents. */
#include "calls.h"
#include "catalog/report.h"
#include "user.h"

#define PAGE_EXTENTS 256U

static int list_page(const struct gf_view *view, struct grafite_ioc_list *args,
		     struct grafite_extent *extents, u32 room)
{
	struct gf_version version;
	const int count = gf_report_extents(view, args->first_id, &version, extents, room);

	if (count < 0)
		return count;
	args->total = version.nr_extents;
	args->version = version.number;
	args->key_type = version.types.key;
	args->group_type = version.types.group;
	args->nr_extents = count;
	return gf_user_write(args->extents, args->extent_stride, extents, sizeof(*extents), count);
}

int gf_call_list(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_list *args = argument;
	const u32 room = min(args->max_extents, PAGE_EXTENTS);
	struct grafite_extent *extents;
	struct gf_view view;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	err = gf_user_check_stride(args->extent_stride, sizeof(*extents));
	if (err)
		return err;
	extents = gf_alloc(room * sizeof(*extents));
	if (!extents)
		return -ENOMEM;

	err = gf_handle_open_view(handle, args->keyspace, args->hold, &view);
	if (!err) {
		err = list_page(&view, args, extents, room);
		gf_view_close(&view);
	}
	gf_free(extents);
	return err;
}
