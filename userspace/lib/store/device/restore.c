// SPDX-License-Identifier: MIT
#include "restore.h"

/* Its filter has no keys. It only carries the types, the checksum and the recipe to a repair. */
static int stage_lost(struct gf_device_change *change, const struct gf_entry *entry)
{
	const struct grafite_place place = gf_entry_place(entry);
	const struct grafite_options options = {
		.size = sizeof(options),
		.key_type = entry->stored->key_type,
		.group_type = entry->stored->group_type,
		.has_data_crc = !!(entry->stored->flags & GF_ENTRY_HAS_CRC),
		.data_crc = le32toh(entry->stored->crc),
		.data_length = place.length,
		.note = grafite_bytes_data(entry->recipe),
		.note_size = entry->recipe.length,
	};
	struct grafite_filter *filter;
	int err = gf_build_keyless(&options, &filter);

	if (err)
		return gf_device_fail(change->common.store, err);
	err = gf_change_stage(change, &place, filter, GF_STAGE_STALE);
	grafite_filter_free(filter);
	return err;
}

static int restore_keyspace(struct gf_device_store *store, uint32_t keyspace,
			    const struct gf_entry *entries, size_t count, uint32_t flags)
{
	struct gf_device_change change;
	int err = gf_change_start(&change, store, keyspace, GRAFITE_COMMIT_REPLACE | flags);

	for (size_t i = 0; i < count && !err; i++)
		err = stage_lost(&change, &entries[i]);
	if (!err)
		err = gf_change_publish(&change);
	gf_change_finish(&change);
	return err;
}

/* Leaves out the keyspace @except, unless that is NULL. */
static int restore_listed(struct gf_device_store *store, const struct gf_list *list,
			  const uint32_t *except, struct array *restored)
{
	const struct gf_entry *entries = list->runs.items;
	int err = 0;

	for (size_t first = 0, end = 0; first < list->runs.count && !err; first = end) {
		const uint32_t keyspace = le32toh(entries[first].stored->keyspace);

		while (end < list->runs.count && le32toh(entries[end].stored->keyspace) == keyspace)
			end++;
		if ((except && keyspace == *except) || !gf_is_missing(store, keyspace))
			continue;
		err = restore_keyspace(store, keyspace, entries + first, end - first, 0);
		if (!err && restored && !array_append(restored, &keyspace, sizeof(keyspace)))
			err = gf_fail_memory();
	}
	return err;
}

/* What is still damaged had no runs. Any commit can then say that nothing is missing. */
static int declare_whole(struct gf_device_store *store)
{
	struct grafite_keyspace_list *list = NULL;
	struct gf_device_change change;
	int err = grafite_list_keyspaces(store->common.device, &list);

	if (err)
		return gf_device_fail(&store->common, err);
	for (size_t i = 0; i < list->nr_keyspaces && !err; i++)
		if (list->keyspaces[i].flags & GRAFITE_KEYSPACE_DAMAGED)
			err = restore_keyspace(store, list->keyspaces[i].number, NULL, 0, 0);
	if (!err && !list->nr_keyspaces) {
		err = restore_keyspace(store, store->common.keyspace, NULL, 0,
				       GRAFITE_COMMIT_COMPLETE);
	} else if (!err && gf_has_lost_runs(&store->info)) {
		err = gf_change_start(&change, store, list->keyspaces[0].number,
				      GRAFITE_COMMIT_COMPLETE);
		if (!err)
			err = gf_change_publish(&change);
		gf_change_finish(&change);
	}
	grafite_keyspace_list_free(list);
	return err;
}

int gf_restore(struct gf_device_store *store, struct array *restored)
{
	struct gf_list list = {};
	uint32_t flags;
	int err = gf_list_all_runs(store, &list, &flags);

	if (!err && flags)
		err = gf_fail(
			-ENODATA,
			"%s: the roster may lack runs that the log has lost, so nothing was changed: load each keyspace with 'grafitectl load --manifest' and, only once no run is missing, --complete",
			store->common.name);
	if (!err)
		err = restore_listed(store, &list, NULL, restored) ?: declare_whole(store);
	gf_list_free(&list);
	return err;
}

/* Returns 1 if a change that replaces the keyspace has to keep this run. */
static int must_keep(const struct gf_device_change *change, const struct gf_entry *entry)
{
	const struct grafite_place place = gf_entry_place(entry);
	const struct grafite_place *added = gf_places_find(&change->adds, place.id);
	const char *name = change->common.store->name;

	if (!(entry->stored->flags & GF_ENTRY_PLACED) || gf_places_find(&change->drops, place.id) ||
	    (change->common.flags & GRAFITE_COMMIT_REMOVE))
		return 0;
	if (added && added->offset == place.offset)
		return 0;
	if (added)
		return gf_fail(-EEXIST,
			       "%s: id %" PRIu64
			       " is that of the run which add put at offset %" PRIu64
			       ", so nothing was changed: choose another",
			       name, place.id, place.offset);
	if (change->has_placed)
		return gf_fail(-EEXIST,
			       "%s: nothing but the store has the rows of extent %" PRIu64
			       ": drop it by its id, if they are not wanted",
			       name, place.id);
	return 1;
}

/* Turns a change that ends all of a keyspace's runs into one that names those which go. */
static int spell_out(struct gf_device_change *change, const struct gf_list *list, bool is_missing)
{
	struct array going = {}, staying = {};
	int ret = 0;

	gf_for_each_entry(entry, list) {
		const struct grafite_place place = gf_entry_place(entry);

		if (le32toh(entry->stored->keyspace) != change->keyspace || ret < 0)
			continue;
		ret = must_keep(change, entry);
		if (ret > 0 ? !array_append(&staying, entry, sizeof(*entry)) :
			      !array_append(&going, &place, sizeof(place)))
			ret = gf_fail_memory();
	}
	ret = ret < 0 ? ret : 0;
	for (size_t i = 0; i < staying.count && is_missing && !ret; i++)
		ret = stage_lost(change, (struct gf_entry *)staying.items + i);
	if (staying.count && !is_missing)
		change->common.flags &= ~GRAFITE_COMMIT_REPLACE;
	free(staying.items);
	free(change->drops.items);
	change->drops = going;
	gf_places_sort(&change->adds);
	return ret;
}

static bool lists_other_missing(const struct gf_device_change *change, const struct gf_list *list)
{
	uint32_t known = change->keyspace;

	gf_for_each_entry(entry, list) {
		const uint32_t keyspace = le32toh(entry->stored->keyspace);

		if (keyspace != known && keyspace != change->keyspace &&
		    gf_is_missing(change->store, keyspace))
			return true;
		known = keyspace;
	}
	return false;
}

int gf_device_commit(struct grafite_change *common)
{
	struct gf_device_change *change = (struct gf_device_change *)common;
	const bool ends_all = gf_change_ends_all(change);
	const bool completes = common->flags & GRAFITE_COMMIT_COMPLETE;
	struct gf_device_store *store = change->store;
	const bool is_missing = gf_is_missing(store, change->keyspace);
	struct gf_list list = {};
	uint32_t flags = 0;
	int err = 0;

	if (is_missing && !ends_all)
		return gf_device_fail(common->store, -ENODATA);
	if (common->flags && store->info.log_state != GRAFITE_LOG_NONE)
		err = gf_list_all_runs(store, &list, &flags);
	if (!err && is_missing && (flags & GF_ROSTER_PARTIAL) && !completes &&
	    !(common->flags & GRAFITE_COMMIT_REMOVE))
		err = gf_fail(
			-ENODATA,
			"%s: nothing tells which runs keyspace %" PRIu32
			" had, so nothing was changed: give --complete only if the manifest lists them all, those of add too",
			common->store->name, change->keyspace);
	gf_places_sort(&change->adds);
	gf_places_sort(&change->drops);
	if (!err && ends_all)
		err = spell_out(change, &list, is_missing);
	if (!err)
		err = gf_change_check_overlaps(change);
	/* A partial list cannot stand for another keyspace, which needs its own manifest. */
	if (completes && (flags & GF_ROSTER_PARTIAL) && lists_other_missing(change, &list))
		common->flags &= ~GRAFITE_COMMIT_COMPLETE;
	else if (!err && completes)
		err = restore_listed(store, &list, &change->keyspace, NULL);
	gf_list_free(&list);
	return err ?: gf_change_publish(change);
}
