// SPDX-License-Identifier: GPL-2.0
/* BIND: ties a handle to the catalog of a device. */
#include <linux/file.h>

#include "calls.h"
#include "catalog/registry.h"

static int bind_file(struct gf_handle *handle, struct file *file)
{
	struct gf_catalog *catalog;

	lockdep_assert_held(&handle->lock);
	if (handle->catalog)
		return -EISCONN;
	if (!S_ISBLK(file_inode(file)->i_mode))
		return -ENOTBLK;
	catalog = gf_registry_find(gf_file_bdev(file)->bd_disk);
	if (!catalog)
		return -ENODEV;

	handle->directory = &catalog->directory;
	handle->file = get_file(file);
	handle->rights = file->f_mode & (FMODE_READ | FMODE_WRITE);
	/* Pairs with check_rights(). */
	smp_store_release(&handle->catalog, catalog);
	return 0;
}

int gf_call_bind(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_bind *args = argument;
	struct file *file;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	file = fget(args->fd);
	if (!file)
		return -EBADF;
	spin_lock(&handle->lock);
	err = bind_file(handle, file);
	spin_unlock(&handle->lock);
	fput(file);
	return err;
}
