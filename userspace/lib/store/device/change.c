// SPDX-License-Identifier: MIT
#include "change.h"

int gf_change_start(struct gf_device_change *change, struct gf_device_store *store,
		    uint32_t keyspace, uint32_t flags)
{
	int err;

	*change = (struct gf_device_change){
		.common = { .store = &store->common, .flags = flags },
		.store = store,
		.keyspace = keyspace,
	};
	err = grafite_begin(store->common.device, keyspace, &change->transaction);
	return err ? gf_device_fail(&store->common, err) : 0;
}

void gf_change_finish(struct gf_device_change *change)
{
	grafite_end(change->transaction);
	free(change->drops.items);
}

int gf_device_begin_change(struct grafite_store *common, uint32_t flags,
			   struct grafite_change **out)
{
	struct gf_device_store *store = gf_device_store(common);
	struct gf_device_change *change = malloc(sizeof(*change));
	struct array recipe = {};
	int err = change ? gf_device_lock(store) : gf_fail_memory();

	if (err) {
		free(change);
		return err;
	}
	err = gf_change_start(change, store, common->keyspace, flags);
	if (!err && !(flags & GRAFITE_COMMIT_REPLACE) &&
	    !gf_append_bytes(&recipe, grafite_bytes_of(store->recipe.items, store->recipe.count)))
		err = gf_fail_memory();
	if (err) {
		gf_device_end_change(&change->common);
		return err;
	}
	change->common.recipe = recipe.items;
	change->common.recipe_size = recipe.count;
	*out = &change->common;
	return 0;
}

void gf_device_end_change(struct grafite_change *common)
{
	struct gf_device_change *change = (struct gf_device_change *)common;

	gf_change_finish(change);
	gf_device_unlock(change->store);
	free(change);
}

static int enlist(struct gf_device_change *change, const struct gf_member *run, int err)
{
	const struct grafite_store *store = change->common.store;

	if (err == -EEXIST)
		return gf_fail(err, "%s: id %" PRIu64 " is given twice", store->name,
			       run->place.id);
	if (err == -EIO)
		return gf_fail(
			err, "%s: a write to it was lost: run sync on it, and write the data again",
			store->name);
	if (err)
		return gf_device_fail(store, err);
	return array_append(&change->store->runs, run, sizeof(*run)) ? 0 : gf_fail_memory();
}

int gf_change_stage(struct gf_device_change *change, const struct grafite_place *place,
		    const struct grafite_filter *filter, bool is_stale)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct gf_member run = { *place, .keyspace = change->keyspace, is_stale, .is_new = true };

	grafite_filter_describe(filter, &info);
	run.digest = gf_bounds_digest(&info.bounds);
	return enlist(change, &run,
		      grafite_add(change->transaction, place, filter,
				  is_stale ? GRAFITE_ADD_STALE : 0));
}

static int add_unfiltered(struct grafite_transaction *transaction,
			  const struct grafite_place *place, enum grafite_key_type key_type,
			  enum grafite_group_type group_type)
{
	struct grafite_range every_key = { .hi.key = UINT64_MAX };
	struct grafite_filter *filter;
	int err;

	if (group_type || key_type == GRAFITE_KEY_STRING || key_type == GRAFITE_KEY_IP)
		every_key.hi.group = UINT64_MAX;
	if (key_type != GRAFITE_KEY_BYTES)
		return grafite_add_unfiltered(transaction, place, &every_key, key_type, group_type);
	err = grafite_build_unfiltered(NULL, NULL, &filter);
	if (err)
		return err;
	err = grafite_add(transaction, place, filter, 0);
	grafite_filter_free(filter);
	return err;
}

int gf_change_stage_bare(struct gf_device_change *change, const struct grafite_place *place,
			 struct gf_types types, bool is_stale)
{
	const struct gf_member run = { *place, .keyspace = change->keyspace, is_stale,
				       .is_new = true };

	return enlist(change, &run,
		      (is_stale ? grafite_add_stale : add_unfiltered)(
			      change->transaction, place, (enum grafite_key_type)types.key,
			      (enum grafite_group_type)types.group));
}

int gf_device_drop(struct grafite_change *common, uint64_t id)
{
	struct gf_device_change *change = (struct gf_device_change *)common;
	struct grafite_description *run;
	const int err = gf_device_describe(common->store, change->keyspace, 0, id, &run);

	if (err)
		return err;
	grafite_description_free(run);
	if (grafite_drop(change->transaction, id) || !array_append(&change->drops, &id, sizeof(id)))
		return gf_fail_memory();
	return 0;
}

static int fail_commit(const struct gf_device_change *change, int err)
{
	const uint64_t id = grafite_culprit(change->transaction);
	const char *name = change->common.store->name;

	switch (err) {
	case -EEXIST:
		return gf_fail(err,
			       "%s: id %" PRIu64 " is taken: choose another; give --drop %" PRIu64
			       " only if this run holds all the rows that you need from that one",
			       name, id, id);
	case -ENOENT:
		return gf_fail(err,
			       "%s: keyspace %" PRIu32 " has no extent %" PRIu64
			       " to drop, so nothing was changed: see 'grafitectl list'",
			       name, change->keyspace, id);
	case -EDOM:
		return gf_fail(
			err,
			"%s: extent %" PRIu64
			" differs from the others in --type or --group-type: build it with theirs, which 'grafitectl keyspaces' shows",
			name, id);
	case -EBUSY:
		return gf_fail(
			err,
			"%s: extent %" PRIu64
			" was written to meanwhile, so nothing was changed: stop the writer, and start again from the rows as they are then",
			name, id);
	default:
		return gf_device_fail(change->common.store, err);
	}
}

int gf_device_commit(struct grafite_change *common)
{
	struct gf_device_change *change = (struct gf_device_change *)common;
	const int err = grafite_commit(change->transaction, common->flags, NULL);

	return err ? fail_commit(change, err) : 0;
}
