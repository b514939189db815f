/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A namespace finds keyspaces by number. A device has one, and so has each directory.
 *
 * It lists a keyspace from the start of its first commit, so that two such commits
 * take turns. Until one of them succeeds, the keyspace has no version, and readers take
 * it not to exist.
 */
#ifndef GF_NAMESPACE_H
#define GF_NAMESPACE_H

#include "keyspace.h"

/**
 * struct gf_namespace - a namespace
 * @pool: that of its device
 * @quota: what its keyspaces are charged to
 * @incomplete: a keyspace that it lacks may have existed, and so counts as damaged. Only a
 *	journal sets this, and that makes all of the namespace's commits, one at a time.
 * @lock: for the rest, and never held for more than a lookup
 * @keyspaces: by number, with a reference to each
 * @floor: the greatest version that a removed keyspace had
 */
struct gf_namespace {
	struct gf_pool *pool;
	struct gf_quota *quota;
	bool incomplete;
	spinlock_t lock; /* see above */
	struct rb_root keyspaces;
	u64 floor;
};

/**
 * gf_namespace_init() - begin with no keyspaces
 * @namespace: the namespace
 * @pool: that of its device
 * @quota: the pool's own, or that of one of its users
 */
void gf_namespace_init(struct gf_namespace *namespace, struct gf_pool *pool,
		       struct gf_quota *quota);

/**
 * gf_namespace_destroy() - let go of all keyspaces
 * @namespace: nobody else uses it
 *
 * Context: may sleep.
 */
void gf_namespace_destroy(struct gf_namespace *namespace);

/**
 * gf_namespace_find() - look up a keyspace
 * @namespace: the namespace
 * @number: its name
 *
 * Return: a reference, or NULL.
 */
struct gf_keyspace *gf_namespace_find(struct gf_namespace *namespace, u32 number);

/**
 * gf_namespace_from() - look up the first keyspace with at least some number
 * @namespace: the namespace
 * @number: that number
 *
 * Return: a reference, or NULL.
 */
struct gf_keyspace *gf_namespace_from(struct gf_namespace *namespace, u64 number);

/**
 * gf_namespace_next() - go on in a walk by ascending number
 * @namespace: the namespace
 * @keyspace: a reference, which this drops
 *
 * Context: may sleep.
 * Return: a reference to the next keyspace, or NULL.
 */
struct gf_keyspace *gf_namespace_next(struct gf_namespace *namespace, struct gf_keyspace *keyspace);

/* To leave the loop early, put the keyspace. */
#define gf_namespace_for_each(keyspace, namespace)                 \
	for (keyspace = gf_namespace_from(namespace, 0); keyspace; \
	     keyspace = gf_namespace_next(namespace, keyspace))

/**
 * gf_namespace_begin_update() - find or make a keyspace, and take its update mutex
 * @namespace: the namespace
 * @number: its name
 *
 * Context: may sleep.
 * Return: the keyspace, or an ERR_PTR() of -ENOMEM or -EINTR.
 */
struct gf_keyspace *gf_namespace_begin_update(struct gf_namespace *namespace, u32 number);

/**
 * gf_namespace_end_update() - undo gf_namespace_begin_update()
 * @namespace: the namespace
 * @keyspace: the keyspace. If it does not exist now, it leaves the namespace, and its
 *	floor must be at least the last version that it had.
 *
 * Context: may sleep.
 */
void gf_namespace_end_update(struct gf_namespace *namespace, struct gf_keyspace *keyspace);

#endif
