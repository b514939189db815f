// SPDX-License-Identifier: GPL-2.0
/* BIND: ties a handle to the namespace of a device or of a directory. */
#include <linux/file.h>

#include "calls.h"
#include "catalog/registry.h"
#include "base/compat.h"

/* The handle takes references to @file and @catalog, and takes over the open @directory. */
static int tie(struct gf_handle *handle, struct file *file, fmode_t rights,
	       struct gf_catalog *catalog, struct gf_directory *directory)
{
	int err = -EISCONN;

	spin_lock(&handle->lock);
	if (!handle->catalog) {
		handle->directory = directory;
		handle->namespace = directory ? &directory->namespace : &catalog->namespace;
		handle->file = get_file(file);
		handle->rights = rights;
		/* Pairs with check_rights(). */
		smp_store_release(&handle->catalog, gf_catalog_get(catalog));
		err = 0;
	}
	spin_unlock(&handle->lock);
	return err;
}

static int bind_device(struct gf_handle *handle, struct file *file)
{
	struct gf_catalog *catalog;
	int err;

	if (!S_ISBLK(file_inode(file)->i_mode))
		return -ENOTBLK;
	catalog = gf_registry_find(gf_file_bdev(file)->bd_disk);
	if (!catalog)
		return -ENODEV;
	err = tie(handle, file, file->f_mode & (FMODE_READ | FMODE_WRITE), catalog, NULL);
	gf_catalog_put(catalog);
	return err;
}

static int bind_directory(struct gf_handle *handle, struct file *file)
{
	struct gf_directory *directory = gf_directory_open(file);
	fmode_t rights = FMODE_READ;
	int err;

	if (IS_ERR(directory))
		return PTR_ERR(directory);
	if (gf_owns(file))
		rights |= FMODE_WRITE;
	err = tie(handle, file, rights, directory->catalog, directory);
	if (err)
		gf_directory_close(directory);
	return err;
}

int gf_call_bind(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_bind *args = argument;
	struct file *file;
	int err;

	if ((args->flags & ~GRAFITE_BIND_DIRECTORY) || args->reserved)
		return -EOPNOTSUPP;
	if (args->interface_version > GRAFITE_INTERFACE_VERSION)
		return -E2BIG;
	file = fget(args->fd);
	if (!file)
		return -EBADF;
	if (READ_ONCE(handle->catalog))
		err = -EISCONN;
	else if (args->flags & GRAFITE_BIND_DIRECTORY)
		err = bind_directory(handle, file);
	else
		err = bind_device(handle, file);
	fput(file);
	return err;
}
