// SPDX-License-Identifier: GPL-2.0
/* MARK: makes an extent stale, for a caller that has found its bytes changed. */
#include "calls.h"
#include "catalog/ids.h"
#include "journal/journal.h"

static int mark(const struct gf_view *view, const struct grafite_ioc_mark *args)
{
	const struct gf_version *version = gf_view_enter(view);
	struct gf_extent *extent;
	int err = 0;

	if (IS_ERR(version))
		return PTR_ERR(version);
	extent = gf_ids_find(&view->keyspace->ids, args->id, version->number);
	if (!extent)
		err = -ENOENT;
	else if (extent->added != args->version)
		err = -ECANCELED;
	else
		gf_watch_mark_guarded(&view->keyspace->pool->watch, extent);
	gf_view_leave(view);
	return err;
}

int gf_call_mark(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_mark *args = argument;
	struct gf_journal *journal = gf_handle_journal(handle);
	struct gf_view view;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	err = gf_handle_open_view(handle, args->keyspace, 0, &view);
	if (err)
		return err;
	/* A mark tells of no key. */
	view.nr_closed = NULL;
	err = mark(&view, args);
	gf_view_close(&view);
	if (!err && journal)
		err = gf_journal_record_marks(journal, handle->self);
	return err;
}
