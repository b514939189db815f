/* SPDX-License-Identifier: GPL-2.0 */
/* Extents that wait for a commit. They are charged and watched, but in no keyspace. */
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

/**
 * gf_staged_add() - watch an extent, and keep it for the next commit
 * @staged: the set
 * @pool: the extent's pool
 * @extent: it has its filter and its place. After a failure, give it to gf_staged_reject().
 *
 * Context: may sleep.
 * Return: 0, -EEXIST if the set has its id, or what gf_watch_start() returns.
 */
int gf_staged_add(struct gf_staged *staged, struct gf_pool *pool, struct gf_extent *extent);

/**
 * gf_staged_reject() - free an extent that is in no set, whether it is watched or not
 * @pool: its pool
 * @extent: the extent
 *
 * Context: may sleep.
 */
void gf_staged_reject(struct gf_pool *pool, struct gf_extent *extent);

/**
 * gf_staged_discard() - discard one extent
 * @staged: the set
 * @pool: its pool
 * @id: the extent
 *
 * Context: may sleep.
 * Return: 0, -ENOENT or -EINTR.
 */
int gf_staged_discard(struct gf_staged *staged, struct gf_pool *pool, u64 id);

/**
 * gf_staged_discard_all() - empty the set
 * @staged: the set
 * @pool: its pool
 *
 * Context: may sleep.
 * Return: 0, or -EINTR, which can happen only while another task uses the set.
 */
int gf_staged_discard_all(struct gf_staged *staged, struct gf_pool *pool);

#endif
