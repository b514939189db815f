// SPDX-License-Identifier: GPL-2.0
/* A commit first checks everything, and then does only what cannot fail. */
#include "bounds.h"
#include "catalog.h"
#include "trace.h"

struct change {
	struct gf_catalog *catalog;
	struct gf_keyspace *keyspace;
	struct rb_root *staged;
	struct grafite_ioc_commit *args;
	const u64 *drops;
	u32 nr_marked;
	struct gf_types types;
	struct list_head dropped;
};

static int blame(struct change *change, u64 id, int err)
{
	change->args->culprit = id;
	return err;
}

static int mark_drops(struct change *change)
{
	for (; change->nr_marked < change->args->nr_drops; change->nr_marked++) {
		u64 id = change->drops[change->nr_marked];
		struct gf_extent *extent = gf_ids_find(&change->keyspace->ids, id);

		if (!extent || extent->dropping)
			return blame(change, id, -ENOENT);
		extent->dropping = true;
		cond_resched();
	}
	return 0;
}

static void unmark_drops(struct change *change)
{
	for (u32 i = 0; i < change->nr_marked; i++) {
		gf_ids_find(&change->keyspace->ids, change->drops[i])->dropping = false;
		cond_resched();
	}
}

static int check_staged(struct change *change)
{
	const struct gf_keyspace *keyspace = change->keyspace;
	const bool replace = change->args->flags & GRAFITE_COMMIT_REPLACE;
	struct gf_extent *extent = gf_extent_by_id(rb_first(change->staged));
	const bool survivors = !replace && keyspace->nr_extents > change->nr_marked;

	change->types = extent && !survivors ? extent->filter.shape.types : keyspace->types;
	for (; extent; extent = gf_extent_by_id(rb_next(&extent->by_id))) {
		const struct gf_extent *namesake = gf_ids_find(&keyspace->ids, extent->id);
		const struct gf_types types = extent->filter.shape.types;

		if (READ_ONCE(extent->written))
			return blame(change, extent->id, -EBUSY);
		if (namesake && !namesake->dropping && !replace)
			return blame(change, extent->id, -EEXIST);
		if (types.key != change->types.key || types.group != change->types.group)
			return blame(change, extent->id, -EDOM);
		cond_resched();
	}
	return 0;
}

static int check(struct change *change)
{
	struct grafite_ioc_commit *args = change->args;
	const u64 version = change->keyspace->version;
	int err;

	if (change->catalog->ended)
		return -ESTALE;
	if ((args->flags & GRAFITE_COMMIT_IF_VERSION) && args->version != version) {
		args->version = version;
		return -ECANCELED;
	}
	if (!version && change->catalog->nr_keyspaces == GRAFITE_MAX_KEYSPACES)
		return -E2BIG;

	err = mark_drops(change) ?: check_staged(change);
	if (!err && !version)
		err = gf_catalog_charge(change->catalog, sizeof(*change->keyspace), 0);
	if (err)
		unmark_drops(change);
	return err;
}

static void drop(struct change *change, struct gf_extent *extent)
{
	rb_erase(&extent->by_id, &change->keyspace->ids);
	gf_bounds_remove(&change->keyspace->bounds, extent);
	gf_watch_stop(&change->catalog->watch, extent);
	gf_catalog_uncharge(change->catalog, gf_extent_memory(extent), 1);
	list_add(&extent->link, &change->dropped);
	change->keyspace->nr_extents--;
	change->catalog->nr_extents--;
	cond_resched();
}

static void add(struct change *change, struct gf_extent *extent)
{
	rb_erase(&extent->by_id, change->staged);
	extent->version = change->keyspace->version;
	gf_ids_insert(&change->keyspace->ids, extent);
	gf_bounds_insert(&change->keyspace->bounds, extent);
	gf_watch_publish(&change->catalog->watch, extent, change->keyspace);
	change->keyspace->nr_extents++;
	change->catalog->nr_extents++;
	cond_resched();
}

static bool numbered_lower(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct gf_keyspace, node)->number <
	       rb_entry(b, struct gf_keyspace, node)->number;
}

static void apply(struct change *change)
{
	struct gf_keyspace *keyspace = change->keyspace;

	if (!keyspace->version) {
		rb_add(&keyspace->node, &change->catalog->keyspaces, numbered_lower);
		change->catalog->nr_keyspaces++;
	}
	change->args->version = ++keyspace->version;
	keyspace->types = change->types;
	gf_watch_restamp(&change->catalog->watch, keyspace);

	for (u32 i = 0; i < change->args->nr_drops; i++)
		drop(change, gf_ids_find(&keyspace->ids, change->drops[i]));
	while ((change->args->flags & GRAFITE_COMMIT_REPLACE) && keyspace->nr_extents)
		drop(change, gf_extent_by_id(rb_first(&keyspace->ids)));
	while (!RB_EMPTY_ROOT(change->staged))
		add(change, gf_extent_by_id(rb_first(change->staged)));
}

int gf_catalog_commit(struct gf_catalog *catalog, struct rb_root *staged,
		      struct grafite_ioc_commit *commit, const u64 *drops)
{
	struct gf_keyspace *spare = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	struct change change = {
		.catalog = catalog,
		.staged = staged,
		.args = commit,
		.drops = drops,
		.dropped = LIST_HEAD_INIT(change.dropped),
	};
	struct gf_extent *extent, *next;
	int err;

	if (!spare)
		return -ENOMEM;
	spare->number = commit->keyspace;
	INIT_LIST_HEAD(&spare->stale);

	down_write(&catalog->lock);
	change.keyspace = gf_catalog_find(catalog, commit->keyspace) ?: spare;
	err = check(&change);
	if (!err)
		apply(&change);
	trace_grafite_commit(catalog->dev, commit->keyspace, change.keyspace->version,
			     change.keyspace->nr_extents, err);
	up_write(&catalog->lock);

	if (err || change.keyspace != spare)
		kfree(spare);
	list_for_each_entry_safe(extent, next, &change.dropped, link) {
		gf_extent_free(extent);
		cond_resched();
	}
	return err;
}
