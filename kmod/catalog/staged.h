/* SPDX-License-Identifier: GPL-2.0 */
/* Extents that wait for a commit. They are charged and watched. All of this may sleep. */
#ifndef GF_STAGED_H
#define GF_STAGED_H

#include <linux/mutex.h>

#include "pool.h"

struct gf_staged {
	struct mutex lock; /* for the tree; a commit holds it throughout */
	struct rb_root ids;
};

static inline void gf_staged_init(struct gf_staged *staged)
{
	mutex_init(&staged->lock);
	staged->ids = RB_ROOT;
}

/*
 * Watches an extent that has its filter and its place, and keeps it for the next commit. Returns
 * 0, -EEXIST if the set has its id, or an error of gf_watch_start(). After a failure, give the
 * extent to gf_staged_reject().
 */
int gf_staged_add(struct gf_staged *staged, struct gf_pool *pool, struct gf_extent *extent);

/* Frees an extent that is in no set, whether it is watched or not. */
void gf_staged_reject(struct gf_pool *pool, struct gf_extent *extent);

/* Returns 0, -ENOENT or -EINTR. */
int gf_staged_discard(struct gf_staged *staged, struct gf_pool *pool, u64 id);

/* Returns 0, or -EINTR, which can happen only while another task uses the set. */
int gf_staged_discard_all(struct gf_staged *staged, struct gf_pool *pool);

#endif
