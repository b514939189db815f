// SPDX-License-Identifier: GPL-2.0
/*
 * A commit first checks everything, and then does only what cannot fail. It holds the
 * keyspace's update mutex throughout, and the lock that searches take only in bursts.
 */
#include "commit.h"
#include "hold.h"
#include "ids.h"
#include "base/trace.h"

static int blame(struct gf_commit *commit, u64 id, int err)
{
	commit->change->culprit = id;
	return err;
}

/* Drops an extent from the next version. No search has that yet, so none sees a change. */
static void doom(struct gf_commit *commit, struct gf_extent *extent)
{
	WRITE_ONCE(extent->died, commit->next.number);
	list_add_tail(&extent->dropped_link, &commit->dropped);
	commit->next.nr_extents--;
}

static void reprieve_all(struct gf_commit *commit)
{
	struct gf_extent *extent;

	list_for_each_entry(extent, &commit->dropped, dropped_link) {
		WRITE_ONCE(extent->died, GF_NEVER);
		cond_resched();
	}
}

static int doom_drops(struct gf_commit *commit)
{
	const struct gf_change *change = commit->change;
	const struct rb_root *ids = &commit->keyspace->ids;
	struct gf_extent *extent;

	for (u32 i = 0; i < change->nr_drops; i++) {
		extent = gf_ids_find(ids, change->drops[i], commit->next.number);
		if (!extent)
			return blame(commit, change->drops[i], -ENOENT);
		doom(commit, extent);
		cond_resched();
	}
	if (change->kind != GF_AMEND) {
		gf_ids_for_each(extent, ids) {
			if (gf_extent_is_in(extent, commit->next.number))
				doom(commit, extent);
			cond_resched();
		}
	}
	return 0;
}

static int check_staged(struct gf_commit *commit)
{
	struct gf_version *next = &commit->next;
	const struct gf_extent *extent;

	gf_ids_for_each(extent, commit->staged) {
		const struct gf_types types = extent->filter.shape.types;

		if (READ_ONCE(extent->written) && !extent->expect_stale)
			return blame(commit, extent->id, -EBUSY);
		if (gf_ids_find(&commit->keyspace->ids, extent->id, next->number))
			return blame(commit, extent->id, -EEXIST);
		if (!next->nr_extents)
			next->types = types;
		if (types.key != next->types.key || types.group != next->types.group)
			return blame(commit, extent->id, -EDOM);
		next->nr_extents++;
		cond_resched();
	}
	return 0;
}

static int check_state(struct gf_commit *commit)
{
	const struct gf_version *latest = &commit->keyspace->latest;
	struct gf_change *change = commit->change;

	if (gf_pool_has_ended(commit->keyspace->pool))
		return -ESTALE;
	if (change->if_version && change->version != latest->number) {
		change->version = latest->number;
		return -ECANCELED;
	}
	if (change->kind >= GF_REMOVE && !RB_EMPTY_ROOT(commit->staged))
		return -EINVAL;
	if (change->kind == GF_REMOVE && !gf_version_exists(latest))
		return -ENODATA;
	/* What is lost would look absent beside the extents that this adds. */
	if (change->kind == GF_AMEND && !latest->number &&
	    (latest->damaged || commit->namespace->incomplete))
		return -ENODATA;
	return 0;
}

static int choose_version(struct gf_commit *commit)
{
	const struct gf_keyspace *keyspace = commit->keyspace;
	const struct gf_version *replayed = commit->change->replayed;
	struct gf_version *next = &commit->next;

	*next = keyspace->latest;
	next->damaged = false;
	next->tag = commit->change->tag;
	next->number = max(keyspace->latest.number, keyspace->floor) + 1;
	if (!replayed)
		return 0;
	if (replayed->number <= keyspace->latest.number)
		return -EINVAL;
	next->number = replayed->number;
	next->types = replayed->types;
	return 0;
}

/* Works out the next version. After a failure, the caller reprieves what was doomed. */
static int prepare(struct gf_commit *commit)
{
	const enum gf_change_kind kind = commit->change->kind;
	int err;

	lockdep_assert_held(&commit->keyspace->update);
	err = check_state(commit);
	if (err)
		return err;
	err = choose_version(commit);
	if (err)
		return err;
	err = doom_drops(commit);
	if (err)
		return err;
	if (kind >= GF_REMOVE)
		commit->next = (struct gf_version){ .damaged = kind == GF_DAMAGE };
	return check_staged(commit);
}

/* The last steps that can fail. */
static int charge_and_record(struct gf_commit *commit)
{
	struct gf_keyspace *keyspace = commit->keyspace;
	const struct gf_change *change = commit->change;
	const bool is_new = !gf_version_exists(&keyspace->latest);
	int err = 0;

	if (is_new)
		err = gf_quota_charge(keyspace->quota, gf_keyspace_cost(keyspace));
	if (err || !change->record)
		return err;
	err = change->record(commit, change->context);
	if (err && is_new)
		gf_quota_refund(keyspace->quota, gf_keyspace_cost(keyspace));
	return err;
}

static void link_staged(struct gf_commit *commit)
{
	struct gf_keyspace *keyspace = commit->keyspace;

	while (!RB_EMPTY_ROOT(commit->staged)) {
		down_write(&keyspace->lock);
		for (u32 i = 0; i < GF_BURST && !RB_EMPTY_ROOT(commit->staged); i++) {
			struct gf_extent *extent = gf_ids_from(commit->staged, 0);

			rb_erase(&extent->by_id, commit->staged);
			gf_keyspace_link(keyspace, extent, commit->next.number);
		}
		up_write(&keyspace->lock);
		cond_resched();
	}
}

static void apply(struct gf_commit *commit)
{
	struct gf_keyspace *keyspace = commit->keyspace;

	link_staged(commit);
	if (!commit->next.number)
		keyspace->floor = max(keyspace->floor, keyspace->latest.number);
	if (!gf_version_exists(&commit->next))
		gf_quota_refund(keyspace->quota, gf_keyspace_cost(keyspace));
	if (commit->change->complete)
		WRITE_ONCE(commit->namespace->incomplete, false);
	gf_keyspace_publish(keyspace, &commit->next);
	gf_hold_or_free(keyspace, &commit->dropped);
	commit->change->version = commit->next.number;
}

static int make(struct gf_commit *commit)
{
	struct gf_namespace *namespace = commit->namespace;
	struct gf_keyspace *keyspace;
	int err;

	keyspace = gf_namespace_begin_update(namespace, commit->change->keyspace);
	if (IS_ERR(keyspace))
		return PTR_ERR(keyspace);
	commit->keyspace = keyspace;

	err = prepare(commit);
	if (!err)
		err = charge_and_record(commit);
	if (err)
		reprieve_all(commit);
	else
		apply(commit);
	trace_grafite_commit(keyspace->pool->dev, keyspace->number, keyspace->latest.number,
			     keyspace->latest.nr_extents, err);
	gf_namespace_end_update(namespace, keyspace);
	return err;
}

int gf_commit(struct gf_namespace *namespace, struct gf_staged *staged, struct gf_change *change)
{
	struct gf_commit commit = {
		.namespace = namespace,
		.staged = &staged->ids,
		.change = change,
		.dropped = LIST_HEAD_INIT(commit.dropped),
	};
	int err;

	if (mutex_lock_killable(&staged->lock))
		return -EINTR;
	err = make(&commit);
	mutex_unlock(&staged->lock);
	return err;
}
