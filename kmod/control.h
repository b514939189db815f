/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /dev/grafite. Each call gets a bound handle that has the right to make it, and
 * the kernel's copy of its argument, which it has yet to check.
 */
#ifndef GF_CONTROL_H
#define GF_CONTROL_H

#include <linux/blkdev.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>

#include "search.h"

struct gf_handle {
	/* Set once, by BIND. */
	struct gf_catalog *catalog;
	struct file *file;

	struct mutex lock; /* for binding, and for the staged extents */
	struct rb_root staged;

	spinlock_t idle_lock; /* for the next */
	struct list_head idle; /* searches to use again, since they are large */
};

extern struct miscdevice gf_control_device;

static inline struct block_device *gf_file_bdev(const struct file *file)
{
	return I_BDEV(file->f_mapping->host);
}

/* update.c */
int gf_ioctl_stage(struct gf_handle *handle, struct grafite_ioc_stage *args);
int gf_ioctl_commit(struct gf_handle *handle, struct grafite_ioc_commit *args);
int gf_ioctl_occupancy(struct gf_handle *handle, struct grafite_ioc_occupancy *args);

/* query.c */
int gf_ioctl_query(struct gf_handle *handle, struct grafite_ioc_query *args);
/* Checks @scope and prepares a search of it, or returns an ERR_PTR(). */
struct gf_search *gf_query_begin(struct gf_handle *handle, const struct grafite_scope *scope);
void gf_query_end(struct gf_handle *handle, struct gf_search *search);

/* read.c */
int gf_read_init(void);
void gf_read_exit(void);
int gf_ioctl_read(struct gf_handle *handle, struct grafite_ioc_read *args);

#endif
