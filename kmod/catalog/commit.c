// SPDX-License-Identifier: GPL-2.0
/*
 * A commit first checks everything, and then does only what cannot fail. It holds the
 * keyspace's update mutex throughout, and the lock that searches take only in bursts.
 */
#include "commit.h"
#include "hold.h"
#include "ids.h"
#include "trace.h"

/**
 * struct commit - a commit under way
 * @keyspace: where
 * @staged: the extents to add
 * @change: what else to do
 * @next: the version that it makes
 * @dropped: the extents that die in that version
 */
struct commit {
	struct gf_keyspace *keyspace;
	struct rb_root *staged;
	struct gf_change *change;
	struct gf_version next;
	struct list_head dropped;
};

static int blame(struct commit *commit, u64 id, int err)
{
	commit->change->culprit = id;
	return err;
}

/* No search can have the next version yet, so this changes nothing that they see. */
static void doom(struct commit *commit, struct gf_extent *extent)
{
	WRITE_ONCE(extent->died, commit->next.number);
	list_add_tail(&extent->dropped_link, &commit->dropped);
	commit->next.nr_extents--;
}

static void reprieve_all(struct commit *commit)
{
	struct gf_extent *extent;

	list_for_each_entry(extent, &commit->dropped, dropped_link) {
		WRITE_ONCE(extent->died, GF_NEVER);
		cond_resched();
	}
}

static int doom_drops(struct commit *commit)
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
	if (change->replace || change->remove) {
		gf_ids_for_each(extent, ids) {
			if (gf_extent_is_in(extent, commit->next.number))
				doom(commit, extent);
			cond_resched();
		}
	}
	return 0;
}

static int check_staged(struct commit *commit)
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

static int check_version(struct commit *commit)
{
	const u64 latest = commit->keyspace->latest.number;
	struct gf_change *change = commit->change;

	if (gf_pool_has_ended(commit->keyspace->pool))
		return -ESTALE;
	if (change->if_version && change->version != latest) {
		change->version = latest;
		return -ECANCELED;
	}
	if (change->remove && !RB_EMPTY_ROOT(commit->staged))
		return -EINVAL;
	if (change->remove && !latest)
		return -ENODATA;
	return 0;
}

/* Works out the next version. After a failure, the caller reprieves what was doomed. */
static int prepare(struct commit *commit)
{
	struct gf_keyspace *keyspace = commit->keyspace;
	int err;

	lockdep_assert_held(&keyspace->update);
	commit->next = keyspace->latest;
	commit->next.number = max(keyspace->latest.number, keyspace->floor) + 1;

	err = check_version(commit);
	if (err)
		return err;
	err = doom_drops(commit);
	if (err)
		return err;
	err = check_staged(commit);
	if (err)
		return err;
	if (!keyspace->latest.number)
		return gf_quota_charge(&keyspace->pool->quota, GF_KEYSPACE_COST);
	return 0;
}

static void link_staged(struct commit *commit)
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

static void apply(struct commit *commit)
{
	struct gf_keyspace *keyspace = commit->keyspace;

	link_staged(commit);
	if (commit->change->remove) {
		keyspace->floor = keyspace->latest.number;
		commit->next.number = 0;
		gf_quota_refund(&keyspace->pool->quota, GF_KEYSPACE_COST);
	}
	gf_keyspace_publish(keyspace, &commit->next);
	gf_hold_or_free(keyspace, &commit->dropped);
	commit->change->version = commit->next.number;
}

static int commit_to(struct gf_directory *directory, struct commit *commit)
{
	struct gf_keyspace *keyspace;
	int err;

	keyspace = gf_directory_begin_update(directory, commit->change->keyspace);
	if (IS_ERR(keyspace))
		return PTR_ERR(keyspace);
	commit->keyspace = keyspace;

	err = prepare(commit);
	if (err)
		reprieve_all(commit);
	else
		apply(commit);
	trace_grafite_commit(keyspace->pool->dev, keyspace->number, keyspace->latest.number,
			     keyspace->latest.nr_extents, err);
	gf_directory_end_update(directory, keyspace);
	return err;
}

int gf_commit(struct gf_directory *directory, struct gf_staged *staged, struct gf_change *change)
{
	struct commit commit = {
		.staged = &staged->ids,
		.change = change,
		.dropped = LIST_HEAD_INIT(commit.dropped),
	};
	int err;

	if (mutex_lock_killable(&staged->lock))
		return -EINTR;
	err = commit_to(directory, &commit);
	mutex_unlock(&staged->lock);
	return err;
}
