/* SPDX-License-Identifier: GPL-2.0 */
/* A handle: an open /dev/grafite, and all that ends with it. Threads may share one. */
#ifndef GF_HANDLE_H
#define GF_HANDLE_H

#include <linux/blkdev.h>
#include <linux/xarray.h>

#include "base/compat.h"
#include "catalog/catalog.h"
#include "catalog/staged.h"
#include "catalog/view.h"
#include "files/directory.h"

/**
 * struct gf_handle - a handle
 * @self: the open /dev/grafite, which is no reference
 * @lock: for binding, and for @idle
 * @catalog: a reference, or NULL before BIND. It is set last, and then never changes,
 *	and neither do the next four.
 * @directory: NULL if it is bound to the device itself
 * @namespace: the keyspaces that its calls mean
 * @file: a reference to what it was bound with
 * @rights: FMODE_READ to query, and FMODE_WRITE to commit. In a directory, its owner has both.
 * @staged: its extents that wait for a commit
 * @holds: a reference to each of its holds, by id
 * @next_hold: ids go round, so that a released one stays invalid for long
 * @idle: inquiries to use again, since they are large
 */
struct gf_handle {
	struct file *self;
	spinlock_t lock; /* see above */
	struct gf_catalog *catalog;
	struct gf_directory *directory;
	struct gf_namespace *namespace;
	struct file *file;
	fmode_t rights;

	struct gf_staged staged;
	struct xarray holds;
	u32 next_hold;
	struct list_head idle;
};

/* Makes a handle that is not bound, or returns NULL. */
struct gf_handle *gf_handle_create(struct file *self);

/* Ends the holds and discards what is staged. The handle has no call and no idle inquiry. */
void gf_handle_destroy(struct gf_handle *handle);

/*
 * Finds what a call is to read: a hold of the handle, or with a @hold of 0 the latest version.
 * Returns 0, and then gf_view_close() must follow; or -ENODATA or -ENOLCK.
 */
int gf_handle_open_view(struct gf_handle *handle, u32 keyspace, u64 hold, struct gf_view *view);

/* A directory may be given away at any time, so each call asks who owns it. */
static inline fmode_t gf_handle_rights(const struct gf_handle *handle)
{
	if (handle->directory && !gf_owns(handle->file))
		return handle->rights & ~FMODE_WRITE;
	return handle->rights;
}

/* NULL if there is none. A directory's keyspaces end with the mount, so it never has one. */
static inline struct gf_journal *gf_handle_journal(const struct gf_handle *handle)
{
	return handle->directory ? NULL : handle->catalog->journal;
}

/* The device that a file is, or that a directory is on. */
static inline struct block_device *gf_file_bdev(const struct file *file)
{
	if (S_ISDIR(file_inode(file)->i_mode))
		return file_inode(file)->i_sb->s_bdev;
	return I_BDEV(file->f_mapping->host);
}

/* The logical block size of a bound handle's device. */
static inline u32 gf_handle_block_size(const struct gf_handle *handle)
{
	return bdev_logical_block_size(gf_file_bdev(handle->file));
}

#endif
