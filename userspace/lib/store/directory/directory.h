/* SPDX-License-Identifier: MIT */
/*
 * A directory as a store. Its runs are files, called its members here.
 *
 * The records in .grafite say which files are members, and what is known of each. They are the
 * only truth. The module, where there is one, has a copy that is tagged with their generation, and
 * a copy with any other tag is not asked. Neither vouches for a file: a view first finds out which
 * files there are and which have changed, and searches those whole that it is not sure of.
 */
#ifndef DIRECTORY_DIRECTORY_H
#define DIRECTORY_DIRECTORY_H

#include <pthread.h>

#include "lib/store/store.h"

/**
 * struct gf_directory - one keyspace of a directory
 * @store: the common part
 * @fd: the directory
 * @device: its filesystem
 * @mount: differs after each mount or boot. Zero if a ctime there does not tell of every change.
 * @lock: for @shelf
 * @shelf: the filters that the last view opened, for the next to use again; or NULL
 */
struct gf_directory {
	struct grafite_store store;
	int fd;
	dev_t device;
	uint64_t mount;
	pthread_mutex_t lock; /* see above */
	struct gf_shelf *shelf;
};

static inline struct gf_directory *gf_directory_of(const struct grafite_store *store)
{
	return (struct gf_directory *)store;
}

/* For a system call on a path from the directory that has just failed. */
static inline int gf_fail_path(const struct gf_directory *directory, const char *path)
{
	const int err = errno > 0 ? -errno : -EIO;

	return gf_fail(err, "%s/%s: %m", directory->store.name, path);
}

#endif
