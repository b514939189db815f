/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hold keeps one version of a keyspace, so that a reader can finish whatever is
 * committed meanwhile.
 *
 * Each dropped extent belongs to the newest hold that sees it. When that hold ends, the
 * extent passes to the next older one, or is freed if that is too old to see it.
 */
#ifndef GF_HOLD_H
#define GF_HOLD_H

#include "keyspace.h"

/**
 * struct gf_hold - a hold
 * @ref: its handle, and the calls that use it
 * @keyspace: a reference
 * @version: what it holds
 * @stamp: the keyspace's when the hold was taken. No cursor may go back before that.
 * @node: in the keyspace's tree of holds
 * @dropped: the extents that it keeps
 *
 * The last two are under the keyspace's write lock.
 */
struct gf_hold {
	struct kref ref;
	struct gf_keyspace *keyspace;
	struct gf_version version;
	u64 stamp;
	struct rb_node node;
	struct list_head dropped;
};

/*
 * Holds the latest version. @nr_closed is as in struct gf_view. May sleep. Returns a reference, or
 * an ERR_PTR() of -EACCES, -ENODATA, -EDQUOT, -E2BIG or -ENOMEM.
 */
struct gf_hold *gf_hold_take(struct gf_keyspace *keyspace, const atomic_t *nr_closed);

static inline struct gf_hold *gf_hold_get(struct gf_hold *hold)
{
	kref_get(&hold->ref);
	return hold;
}

/* The last reference ends the hold, which may take both of the keyspace's locks. */
void gf_hold_put(struct gf_hold *hold);

/*
 * Empties a list of extents that the latest version lacks: it leaves them to the holds that see
 * them, and frees the rest. The caller holds the keyspace's update mutex.
 */
void gf_hold_or_free(struct gf_keyspace *keyspace, struct list_head *dropped);

#endif
