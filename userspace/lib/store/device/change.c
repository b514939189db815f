// SPDX-License-Identifier: MIT
#include "change.h"

#include <sys/random.h>

#include "lib/kernel/transaction.h"

int gf_change_start(struct gf_device_change *change, struct gf_device_store *store,
		    uint32_t keyspace, uint32_t flags)
{
	int err;

	*change = (struct gf_device_change){
		.common = { .store = &store->common, .flags = flags },
		.store = store,
		.keyspace = keyspace,
		.keeps_current = store->is_current && !flags,
	};
	store->is_current = false;
	err = grafite_begin(store->common.device, keyspace, &change->transaction);
	return err ? gf_device_fail(&store->common, err) : 0;
}

void gf_change_finish(struct gf_device_change *change)
{
	grafite_end(change->transaction);
	free(change->adds.items);
	free(change->drops.items);
	gf_list_free(&change->entries);
}

int gf_device_begin_change(struct grafite_store *common, uint32_t flags,
			   struct grafite_change **out)
{
	struct gf_device_store *store = gf_device_store(common);
	struct gf_device_change *change = malloc(sizeof(*change));
	int err = change ? gf_device_lock(store) : gf_fail_memory();

	if (err) {
		free(change);
		return err;
	}
	err = gf_change_start(change, store, common->keyspace, flags);
	if (!err && !(flags & GRAFITE_COMMIT_REPLACE) &&
	    !array_append_bytes(&change->common.recipe, store->recipe.items, store->recipe.count))
		err = gf_fail_memory();
	if (err) {
		gf_device_end_change(&change->common);
		return err;
	}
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

static int fail_stage(const struct grafite_store *store, uint64_t id, int err)
{
	if (err == -EEXIST)
		return gf_fail(err, "%s: id %" PRIu64 " is given twice", store->name, id);
	if (err == -EIO)
		return gf_fail(
			err,
			"%s: a write to it was lost: run sync(1) on it, and write the data again",
			store->name);
	return gf_device_fail(store, err);
}

static int enlist(struct gf_device_change *change, const struct grafite_place *place,
		  uint64_t digest, uint32_t flags)
{
	const struct gf_device_run run = { *place, digest, change->keyspace,
					   .is_stale = flags & GF_STAGE_STALE, .is_new = true };

	if (flags & GF_STAGE_PLACED)
		change->has_placed = true;
	else
		change->has_written = true;
	if (array_append(&change->store->runs, &run, sizeof(run)) &&
	    array_append(&change->adds, place, sizeof(*place)))
		return 0;
	return gf_fail_memory();
}

static void follow_recipe(struct gf_device_change *change, uint64_t id, struct grafite_bytes recipe)
{
	struct gf_device_store *store = change->store;

	if (change->keyspace != store->common.keyspace || !recipe.length ||
	    (store->recipe.count && id < store->recipe_id))
		return;
	store->recipe.count = 0;
	store->recipe_id = id;
	change->keeps_current &= array_append_bytes(&store->recipe, grafite_bytes_data(recipe),
						    recipe.length);
}

int gf_change_stage(struct gf_device_change *change, const struct grafite_place *place,
		    const struct grafite_filter *filter, uint32_t flags)
{
	struct gf_stored_entry entry = gf_run_entry(change->keyspace, place,
						    filter->core.shape.types);
	struct grafite_filter_info info = { .size = sizeof(info) };
	const struct grafite_bytes recipe = gf_recipe_of(filter);
	const int err = grafite_add(change->transaction, place, filter,
				    flags & GF_STAGE_STALE ? GRAFITE_ADD_STALE : 0);

	if (err)
		return fail_stage(change->common.store, place->id, err);
	grafite_filter_describe(filter, &info);
	entry.crc = htole32(info.data_crc);
	if (info.has_data_crc && info.data_length == place->length)
		entry.flags |= GF_ENTRY_HAS_CRC;
	if (flags & GF_STAGE_PLACED)
		entry.flags |= GF_ENTRY_PLACED;
	follow_recipe(change, place->id, recipe);
	return gf_list_add(&change->entries, entry, recipe) ?:
		       enlist(change, place, gf_bounds_digest(&info.bounds), flags);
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
			 struct gf_types types, uint32_t flags)
{
	int err = (flags & GF_STAGE_STALE ? grafite_add_stale : add_unfiltered)(
		change->transaction, place, (enum grafite_key_type)types.key,
		(enum grafite_group_type)types.group);

	if (err)
		return fail_stage(change->common.store, place->id, err);
	err = gf_list_add(&change->entries, gf_run_entry(change->keyspace, place, types),
			  (struct grafite_bytes){});
	return err ?: enlist(change, place, 0, flags);
}

/* Its entry stays, since the caller stages the run again, and the later entry counts. */
int gf_change_unstage(struct gf_device_change *change)
{
	const struct grafite_place *adds = change->adds.items;
	const int err = grafite_unstage(change->transaction, adds[--change->adds.count].id);

	change->store->runs.count--;
	return err ? gf_device_fail(change->common.store, err) : 0;
}

int gf_device_drop(struct grafite_change *common, uint64_t id)
{
	struct gf_device_change *change = (struct gf_device_change *)common;
	const struct grafite_place place = { .id = id };
	struct grafite_description *run;
	const int err = gf_device_describe(common->store, change->keyspace, 0, id, &run);

	if (err)
		return err;
	grafite_description_free(run);
	return array_append(&change->drops, &place, sizeof(place)) ? 0 : gf_fail_memory();
}

static bool goes(const struct gf_device_change *change, const struct gf_device_run *run)
{
	if (run->is_new || run->keyspace != change->keyspace)
		return false;
	return gf_change_ends_all(change) || gf_places_find(&change->drops, run->place.id);
}

/* Marks leave the history alone, so only the catalog knows which older runs are stale by now. */
static bool is_fresh(const struct gf_device_change *change, const struct gf_device_run *run)
{
	struct grafite_description *now;
	bool fresh;

	if (run->is_new ||
	    grafite_describe(change->common.store->device, run->keyspace, 0, run->place.id, &now))
		return !run->is_stale;
	fresh = !now->details->extent.flags;
	grafite_description_free(now);
	return fresh;
}

/* Two keyspaces may well index the very same bytes, by different columns. */
static bool clash(const struct gf_device_change *change, const struct gf_device_run *a,
		  const struct gf_device_run *b)
{
	if (!(a->is_new || b->is_new) || goes(change, a) || goes(change, b) || !b->place.length)
		return false;
	if (a->keyspace != b->keyspace && a->place.offset == b->place.offset &&
	    a->place.length == b->place.length)
		return false;
	return is_fresh(change, a) && is_fresh(change, b);
}

int gf_change_check_overlaps(struct gf_device_change *change)
{
	struct array *runs = &change->store->runs;
	const struct gf_device_run *all = runs->items;

	if (!change->has_written)
		return 0;
	gf_runs_sort(runs);
	gf_for_each_run(a, runs)
		for (const struct gf_device_run *b = a + 1;
		     b < all + runs->count && b->place.offset < gf_run_end(a); b++)
			if (clash(change, a, b))
				return gf_fail(
					-EINVAL,
					"%s: extent %" PRIu64 " of keyspace %" PRIu32
					" and extent %" PRIu64 " of keyspace %" PRIu32
					" would overlap from byte %" PRIu64
					", so nothing was changed: check both offsets and lengths",
					change->common.store->name, a->place.id, a->keyspace,
					b->place.id, b->keyspace, b->place.offset);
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

static int pass_drops(struct gf_device_change *change)
{
	const struct grafite_place *drops = change->drops.items;
	int err = 0;

	for (size_t i = 0; i < change->drops.count && !err; i++) {
		/* If this fails, so does the commit. */
		if (!gf_change_ends_all(change))
			grafite_drop(change->transaction, drops[i].id);
		if (!gf_places_find(&change->adds, drops[i].id))
			err = gf_list_drop(&change->entries, change->keyspace, drops[i].id);
	}
	return err;
}

/* Spares the next change a listing, so that it costs no more among many runs than among few. */
static void follow_commit(struct gf_device_change *change, bool is_recorded)
{
	struct gf_device_store *store = change->store;
	struct gf_device_run *kept = store->runs.items;

	gf_for_each_run(run, &store->runs) {
		if ((change->drops.count || change->common.flags) && goes(change, run))
			continue;
		run->is_new &= run->keyspace != change->keyspace;
		if (kept++ != run)
			kept[-1] = *run;
	}
	if (kept)
		store->runs.count = kept - (struct gf_device_run *)store->runs.items;
	store->is_current = change->keeps_current &&
			    !gf_places_find(&change->drops, store->recipe_id);
	store->info.history += change->transaction->tag;
	store->roster.is_current = is_recorded;
	store->roster.spare ^= is_recorded;
}

int gf_change_publish(struct gf_device_change *change)
{
	struct gf_device_store *store = change->store;
	uint64_t *tag = &change->transaction->tag;
	int ret, err;

	while (!*tag)
		if (getrandom(tag, sizeof(*tag), 0) < 0 && errno != EINTR)
			return gf_fail_errno("getrandom");
	ret = pass_drops(change) ?: gf_record_change(store, &change->entries, *tag);
	if (ret < 0)
		return ret;
	err = grafite_commit(change->transaction, change->common.flags, NULL);
	if (err) {
		/*
		 * After a commit past the store, nothing would tell that these entries never
		 * counted.
		 */
		store->roster.is_current = false;
		if (!ret)
			gf_record_all(store, false);
		return fail_commit(change, err);
	}
	follow_commit(change, !ret);
	/* The commit stands whatever these give. They are for the next one, and for a lost log. */
	if (change->common.flags)
		gf_device_info(&store->common, &store->info);
	if (ret && store->roster.exists)
		gf_record_all(store, false);
	return 0;
}
