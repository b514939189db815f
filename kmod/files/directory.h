/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory of a filesystem on the device, and its namespace.
 *
 * It holds no file, which would block an unmount, but an fsnotify mark. It ends when it is
 * unmounted or deleted, when its catalog ends, or when it has neither a handle nor a keyspace.
 */
#ifndef GF_DIRECTORY_H
#define GF_DIRECTORY_H

#include <linux/fsnotify_backend.h>

#include "audience.h"
#include "catalog/catalog.h"

/**
 * struct gf_directory - a directory
 * @namespace: its keyspaces, which are charged to whoever owned it at first
 * @catalog: a reference to that of the device
 * @inode: which directory it is. It may be gone, unless there is a handle.
 * @audience: who may query it
 * @polled_lock: for @polled, and outside a watcher's lock
 * @polled: the watchers that gf_watcher_poll() looks at
 * @node: in the table of directories, until it ends. Under that table's lock.
 * @nr_handles: likewise under that lock
 * @mark: tells when the inode goes. Its last reference frees all of this.
 * @free: frees its keyspaces, where that cannot be done at once
 */
struct gf_directory {
	struct gf_namespace namespace;
	struct gf_catalog *catalog;
	const struct inode *inode;
	struct gf_audience audience;
	struct rw_semaphore polled_lock;
	struct list_head polled;
	struct hlist_node node;
	u32 nr_handles;
	struct fsnotify_mark mark;
	struct work_struct free;
};

int gf_directory_init(void);

/* The caller has made gf_job_queue idle. */
void gf_directory_exit(void);

/*
 * Finds or makes the directory for a handle, whose descriptor of it stays open until the close.
 * May sleep. Fails with an ERR_PTR() of an errno of GRAFITE_IOC_BIND.
 */
struct gf_directory *gf_directory_open(struct file *file);

/* The handle has no hold left, and nothing staged. May sleep. */
void gf_directory_close(struct gf_directory *directory);

/* Ends the directories of a catalog that has ended, and so lifts their seals. */
void gf_directory_end_all(const struct gf_catalog *catalog);

#endif
