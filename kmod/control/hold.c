// SPDX-License-Identifier: GPL-2.0
/* HOLD keeps a version of a keyspace for a handle, until RELEASE and the calls that use it end. */
#include "calls.h"

static int peek(const struct gf_view *view, struct grafite_ioc_hold *args)
{
	const struct gf_version *version = gf_view_enter(view);

	if (IS_ERR(version))
		return PTR_ERR(version);
	args->hold = 0;
	args->version = version->number;
	args->tag = version->tag;
	gf_view_leave(view);
	return 0;
}

static int take(struct gf_handle *handle, const struct gf_view *view, struct grafite_ioc_hold *args)
{
	struct gf_version version;
	struct gf_hold *hold;
	u32 id;
	int ret;

	/* A hold keeps the owner's memory charged, and the owner's files sealed. */
	if (handle->directory && !(gf_handle_rights(handle) & FMODE_WRITE))
		return -EACCES;
	hold = gf_hold_take(view->keyspace, view->nr_closed);
	if (IS_ERR(hold))
		return PTR_ERR(hold);

	/* Once it has an id, another thread may release it. */
	version = hold->version;
	ret = xa_alloc_cyclic(&handle->holds, &id, hold, xa_limit_32b, &handle->next_hold,
			      GFP_KERNEL | __GFP_NOWARN);
	if (ret < 0) {
		gf_hold_put(hold);
		return ret;
	}
	args->hold = id;
	args->version = version.number;
	args->tag = version.tag;
	return 0;
}

int gf_call_hold(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_hold *args = argument;
	struct gf_view view;
	int err;

	if ((args->flags & ~GRAFITE_HOLD_PEEK) || args->reserved)
		return -EOPNOTSUPP;
	err = gf_handle_open_view(handle, args->keyspace, 0, &view);
	if (err)
		return err;
	err = peek(&view, args);
	if (!err && !(args->flags & GRAFITE_HOLD_PEEK))
		err = take(handle, &view, args);
	gf_view_close(&view);
	return err;
}

int gf_call_release(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_release *args = argument;
	struct gf_hold *hold;

	if (args->flags)
		return -EOPNOTSUPP;
	if (!args->hold || args->hold > U32_MAX)
		return -ENOLCK;
	hold = xa_erase(&handle->holds, args->hold);
	if (!hold)
		return -ENOLCK;
	gf_hold_put(hold);
	return 0;
}
