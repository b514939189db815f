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

#include <linux/xarray.h>

#include "keyspace.h"

/**
 * struct gf_namespace - a namespace
 * @pool: that of its device
 * @quota: what its keyspaces are charged to
 * @incomplete: a keyspace that it lacks may have existed, and so counts as damaged. Only a
 *	journal sets this, and that makes all of the namespace's commits, one at a time.
 * @keyspaces: by number, with a reference to each. Its lock guards @floor too.
 * @floor: the greatest version that a removed keyspace had
 */
struct gf_namespace {
	struct gf_pool *pool;
	struct gf_quota *quota;
	bool incomplete;
	struct xarray keyspaces;
	u64 floor;
};

/* @quota is the pool's own, or that of one of its users. */
void gf_namespace_init(struct gf_namespace *namespace, struct gf_pool *pool,
		       struct gf_quota *quota);

/* Lets go of all keyspaces, once nobody else uses the namespace. May sleep. */
void gf_namespace_destroy(struct gf_namespace *namespace);

/* Returns a reference, or NULL. */
struct gf_keyspace *gf_namespace_find(struct gf_namespace *namespace, u32 number);

/* The same for the first keyspace whose number is at least @number. */
struct gf_keyspace *gf_namespace_from(struct gf_namespace *namespace, u64 number);

/* Trades a reference to @keyspace for one to the next, or for NULL. May sleep. */
struct gf_keyspace *gf_namespace_next(struct gf_namespace *namespace, struct gf_keyspace *keyspace);

/* To leave the loop early, put the keyspace. */
#define gf_namespace_for_each(keyspace, namespace)                 \
	for (keyspace = gf_namespace_from(namespace, 0); keyspace; \
	     keyspace = gf_namespace_next(namespace, keyspace))

/* Finds or makes a keyspace, and takes its update mutex. Fails with -ENOMEM or -EINTR. */
struct gf_keyspace *gf_namespace_begin_update(struct gf_namespace *namespace, u32 number);

/*
 * Undoes that. A keyspace that does not exist by now leaves the namespace, and its floor must be
 * at least the last version that it had. May sleep.
 */
void gf_namespace_end_update(struct gf_namespace *namespace, struct gf_keyspace *keyspace);

#endif
