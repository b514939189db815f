// SPDX-License-Identifier: MIT
#include <grafite/recipe.h>
#include <sys/param.h>
#include <unistd.h>

#include "put.h"
#include "restore.h"
#include "room.h"
#include "upkeep.h"

/* A put fills its last block with zeros. Anything else behind a run may be appended rows. */
static int check_end(const struct gf_device_change *change, const struct grafite_rows *rows)
{
	const struct gf_device_store *store = change->store;
	const uint64_t end = rows->offset + rows->length;
	const uint32_t block_size = store->info.block_size;
	uint64_t next = 0;

	if (pread(rows->fd, &next, MIN(sizeof(next), block_size - end % block_size), (off_t)end) <
	    0)
		return gf_fail_errno(store->common.name);
	if (!next)
		return 0;
	gf_for_each_run(run, &store->runs)
		if (run->place.offset == end)
			return 0;
	return gf_fail(-EINVAL,
		       "%s: data goes on behind the %" PRIu64 " bytes of extent %" PRIu64
		       ": give 'grafitectl repair STORE %" PRIu64 " --keyspace %" PRIu32
		       " --length' the size, to the byte, of the rows that are there",
		       store->common.name, rows->length, rows->id, rows->id, change->keyspace);
}

/**
 * struct repairer - the repair of one keyspace
 * @change: its commit
 * @repair: what is asked
 * @is_restored: its runs are stale only because the log had lost them
 * @nr_changed: how many of those turned out not to have the bytes that they had
 * @nr_unread: the restored keyspaces that have no recipe, other than the store's
 */
struct repairer {
	struct gf_device_change change;
	const struct grafite_repair *repair;
	bool is_restored;
	size_t nr_changed;
	size_t nr_unread;
};

static int index_again(struct repairer *repairer, const struct grafite_rows *rows)
{
	const struct grafite_ioc_describe *was = rows->was->details;
	const struct grafite_place place = { rows->id, rows->offset, rows->length };
	const struct gf_types types = { was->key_type, was->group_type };
	const struct grafite_repair *repair = repairer->repair;
	struct gf_device_change *change = &repairer->change;
	struct grafite_filter *filter = NULL;
	int err = gf_room_check_place(change->store, &place);

	if (!err && !repair->length && rows->length && !repairer->is_restored)
		err = check_end(change, rows);
	if (!err)
		err = repair->index(repair->context, rows, &filter);
	if (!err && filter)
		err = gf_change_stage_checked(change, &place, filter, 0);
	else if (!err)
		err = gf_change_stage_bare(change, &place, types, 0);
	if (!err)
		err = gf_device_drop(&change->common, place.id);
	grafite_filter_free(filter);
	return err;
}

static bool is_unchanged(struct gf_device_store *store, const struct grafite_rows *rows)
{
	const struct grafite_ioc_describe *was = rows->was->details;
	uint32_t crc;

	return was->has_data_crc && was->data_length == rows->length &&
	       !gf_io_checksum(&store->io, rows->offset, rows->length, &crc) &&
	       crc == was->data_crc;
}

static int repair_run(struct repairer *repairer, const struct grafite_recipe *recipe, uint64_t id)
{
	const struct grafite_store *store = repairer->change.common.store;
	struct grafite_rows rows = { .id = id, .recipe = recipe };
	struct grafite_description *was;
	int err = gf_device_describe(store, repairer->change.keyspace, 0, id, &was);

	if (err)
		return err;
	rows.was = was;
	rows.is_foreign = repairer->change.keyspace != store->keyspace;
	rows.offset = was->details->extent.offset;
	rows.length = repairer->repair->length ?: was->details->extent.length;
	rows.is_unchanged = is_unchanged(repairer->change.store, &rows);
	if (!was->details->extent.flags && was->details->has_data_crc &&
	    rows.length < was->details->data_length) {
		err = gf_fail(-EINVAL,
			      "%s: extent %" PRIu64 " of keyspace %" PRIu32
			      " is not stale, and that length would cut rows off",
			      store->name, id, repairer->change.keyspace);
	} else if (repairer->is_restored && was->details->has_data_crc && !rows.is_unchanged) {
		repairer->nr_changed++;
	} else {
		rows.fd = gf_device_open_bytes(store, rows.offset, rows.length);
		err = rows.fd < 0 ? rows.fd : index_again(repairer, &rows);
		if (rows.fd >= 0)
			close(rows.fd);
	}
	grafite_description_free(was);
	return err;
}

static int repair_runs(struct repairer *repairer, const struct grafite_recipe *recipe)
{
	const struct grafite_store *store = repairer->change.common.store;
	const struct grafite_repair *repair = repairer->repair;
	struct grafite_listing *listing;
	int err = 0;

	for (size_t i = 0; i < repair->nr_ids && !err; i++)
		err = repair_run(repairer, recipe, repair->ids[i]);
	if (repair->nr_ids)
		return err;
	err = grafite_list(store->device, repairer->change.keyspace, &listing);
	if (err)
		return gf_device_fail(store, err);
	for (size_t i = 0; i < listing->nr_extents && !err; i++)
		if (listing->extents[i].flags & GRAFITE_SPAN_STALE)
			err = repair_run(repairer, recipe, listing->extents[i].id);
	grafite_listing_free(listing);
	return err;
}

/* The indexer is the caller's for one keyspace. Another's rows it can read only by their recipe. */
static int repair_keyspace(struct gf_device_store *store, uint32_t keyspace,
			   struct repairer *repairer)
{
	struct grafite_recipe recipe = { .size = sizeof(recipe) };
	struct gf_device_change *change = &repairer->change;
	struct array stored = {};
	bool has_recipe;
	uint64_t id;
	int err = gf_change_start(change, store, keyspace, 0) ?:
			  gf_device_find_recipe(&store->common, keyspace, &stored, &id);

	has_recipe = stored.count && !grafite_recipe_decode(stored.items, stored.count, &recipe);
	if (!err && (has_recipe || keyspace == store->common.keyspace))
		err = repair_runs(repairer, has_recipe ? &recipe : NULL);
	else
		repairer->nr_unread++;
	if (!err && change->adds.count)
		err = gf_device_commit(&change->common);
	gf_change_finish(change);
	free(stored.items);
	return err;
}

/* One keyspace that cannot be repaired does not keep the others from it. */
static int restore_and_repair(struct gf_device_store *store, struct repairer *repairer)
{
	const uint32_t own = store->common.keyspace;
	const bool is_intact = !gf_is_missing(store, own);
	struct array restored = {};
	int err = gf_restore(store, &restored);
	const size_t count = err ? 0 : restored.count;

	if (!err && is_intact) {
		err = repair_keyspace(store, own, repairer);
		err = err == -ENODATA ? 0 : err;
	}
	repairer->is_restored = true;
	for (size_t i = 0; i < count; i++) {
		const int outcome = repair_keyspace(store, ((uint32_t *)restored.items)[i],
						    repairer);

		/* The changes of one that failed are still among the store's runs. */
		if (outcome) {
			err = outcome;
			gf_runs_list(&store->runs, &store->common);
		}
	}
	free(restored.items);
	if (!err && repairer->nr_unread)
		return gf_fail(
			-EUCLEAN,
			"%s: all runs are back, but those of a keyspace with no recipe are stale, as 'grafitectl keyspaces' shows: load their filters again, or repair them with --keyspace and the options that build had",
			store->common.name);
	if (err || !repairer->nr_changed)
		return err;
	return gf_fail(
		-EUCLEAN,
		"%s: all runs are back, but %zu of them no longer have the bytes that they had, and are stale: 'grafitectl verify' names them, and another repair takes them as they are",
		store->common.name, repairer->nr_changed);
}

int gf_device_repair(struct grafite_store *common, const struct grafite_repair *repair)
{
	struct gf_device_store *store = gf_device_store(common);
	struct repairer repairer = { .repair = repair };
	int err = gf_device_lock(store);

	if (err)
		return err;
	if (!repair->nr_ids && gf_has_lost_runs(&store->info))
		err = restore_and_repair(store, &repairer);
	else
		err = repair_keyspace(store, common->keyspace, &repairer);
	gf_device_unlock(store);
	return err;
}
