// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>

#include "handle.h"

struct gf_handle *gf_handle_create(struct file *self)
{
	struct gf_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!handle)
		return NULL;
	handle->self = self;
	spin_lock_init(&handle->lock);
	gf_staged_init(&handle->staged);
	xa_init_flags(&handle->holds, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&handle->idle);
	return handle;
}

void gf_handle_destroy(struct gf_handle *handle)
{
	struct gf_hold *hold;
	unsigned long id;

	xa_for_each(&handle->holds, id, hold) {
		gf_hold_put(hold);
		cond_resched();
	}
	xa_destroy(&handle->holds);
	if (handle->catalog) {
		gf_staged_discard_all(&handle->staged, &handle->catalog->pool);
		if (handle->directory)
			gf_directory_close(handle->directory);
		gf_catalog_put(handle->catalog);
		fput(handle->file);
	}
	kfree(handle);
}

static struct gf_hold *get_hold(struct gf_handle *handle, u32 keyspace, u64 id)
{
	struct gf_hold *hold;

	if (id > U32_MAX)
		return NULL;
	xa_lock(&handle->holds);
	hold = xa_load(&handle->holds, id);
	if (hold && hold->keyspace->number == keyspace)
		gf_hold_get(hold);
	else
		hold = NULL;
	xa_unlock(&handle->holds);
	return hold;
}

int gf_handle_open_view(struct gf_handle *handle, u32 keyspace, u64 hold, struct gf_view *view)
{
	*view = (struct gf_view){};
	if (handle->directory)
		view->nr_closed = gf_audience_gate(&handle->directory->audience, handle->file,
						   gf_handle_rights(handle) & FMODE_WRITE);
	if (!hold) {
		view->keyspace = gf_namespace_find(handle->namespace, keyspace);
		if (!view->keyspace)
			return -ENODATA;
		return 0;
	}
	view->hold = get_hold(handle, keyspace, hold);
	if (!view->hold)
		return -ENOLCK;
	view->keyspace = gf_keyspace_get(view->hold->keyspace);
	return 0;
}
