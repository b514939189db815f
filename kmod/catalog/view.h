/* SPDX-License-Identifier: GPL-2.0 */
/* What one call reads: a held version of a keyspace, or whichever is the latest. */
#ifndef GF_VIEW_H
#define GF_VIEW_H

#include "hold.h"

/**
 * struct gf_view - a view
 * @keyspace: a reference
 * @hold: a reference, or NULL for the latest version
 * @nr_closed: NULL, or the count of the files that the caller cannot read. A file is counted
 *	before its commit, so a call that is under way by then does not see it either.
 */
struct gf_view {
	struct gf_keyspace *keyspace;
	struct gf_hold *hold;
	const atomic_t *nr_closed;
};

/* Drops both references. May sleep. */
static inline void gf_view_close(struct gf_view *view)
{
	if (view->hold)
		gf_hold_put(view->hold);
	gf_keyspace_put(view->keyspace);
}

/**
 * gf_view_enter() - take the keyspace's read lock, and find the version to read
 * @view: the view
 *
 * Context: may sleep.
 * Return: the version, which is good until gf_view_leave(). Or, with no lock held, an
 * ERR_PTR() of -ESTALE, -EACCES, or -ENODATA if the keyspace has no latest version.
 */
static inline const struct gf_version *gf_view_enter(const struct gf_view *view)
{
	struct gf_keyspace *keyspace = view->keyspace;
	int err = -ENODATA;

	if (gf_pool_has_ended(keyspace->pool))
		return ERR_PTR(-ESTALE);
	down_read(&keyspace->lock);
	if (view->nr_closed && atomic_read(view->nr_closed))
		err = -EACCES;
	else if (view->hold)
		return &view->hold->version;
	else if (keyspace->latest.number)
		return &keyspace->latest;
	up_read(&keyspace->lock);
	return ERR_PTR(err);
}

static inline void gf_view_leave(const struct gf_view *view)
{
	up_read(&view->keyspace->lock);
}

#endif
