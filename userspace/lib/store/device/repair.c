// SPDX-License-Identifier: MIT
#include <grafite/recipe.h>
#include <sys/param.h>
#include <unistd.h>

#include "put.h"
#include "room.h"
#include "upkeep.h"

/* A put fills its last block with zeros. Anything else behind a run may be appended rows. */
static int check_end(const struct gf_device_store *store, const struct grafite_rows *rows)
{
	const uint64_t end = rows->offset + rows->length;
	const uint32_t block_size = store->info.block_size;
	uint64_t next = 0;

	if (pread(rows->fd, &next, MIN(sizeof(next), block_size - end % block_size), (off_t)end) <
	    0)
		return gf_fail_errno(store->common.name);
	if (!next)
		return 0;
	gf_for_each_run(run, &store->runs) if (run->place.offset == end) return 0;
	return gf_fail(-EINVAL,
		       "%s: data goes on behind the %" PRIu64 " bytes of extent %" PRIu64
		       ": repair it with --length, the size to the byte of the rows that are there",
		       store->common.name, rows->length, rows->id);
}

static int index_again(struct gf_device_change *change, const struct grafite_repair *repair,
		       struct grafite_rows *rows)
{
	const struct grafite_ioc_describe *was = rows->was->details;
	const struct grafite_place place = { rows->id, rows->offset, rows->length };
	const struct gf_types types = { was->key_type, was->group_type };
	struct grafite_filter *filter = NULL;
	int err = gf_room_check_place(change->store, &place);

	if (!err && !repair->length && rows->length)
		err = check_end(change->store, rows);
	if (!err)
		err = repair->index(repair->context, rows, &filter);
	if (!err && filter)
		err = gf_change_stage_checked(change, &place, filter);
	else if (!err)
		err = gf_change_stage_bare(change, &place, types, false);
	grafite_filter_free(filter);
	return err;
}

static int repair_run(struct gf_device_change *change, const struct grafite_repair *repair,
		      const struct grafite_recipe *recipe, uint64_t id)
{
	const struct grafite_store *store = change->common.store;
	struct grafite_rows rows = { .id = id, .recipe = recipe };
	struct grafite_description *was;
	int err = gf_device_describe(store, change->keyspace, 0, id, &was);

	if (err)
		return err;
	rows.was = was;
	rows.offset = was->details->extent.offset;
	rows.length = repair->length ?: was->details->extent.length;
	rows.fd = gf_device_open_bytes(store, rows.offset, rows.length);
	err = rows.fd < 0 ? rows.fd : index_again(change, repair, &rows);
	if (rows.fd >= 0)
		close(rows.fd);
	grafite_description_free(was);
	return err ?: gf_device_drop(&change->common, id);
}

static int find_stale(const struct gf_device_store *store, uint32_t keyspace, struct array *ids)
{
	struct grafite_listing *listing;
	int err = grafite_list(store->common.device, keyspace, &listing);

	if (err)
		return gf_device_fail(&store->common, err);
	for (size_t i = 0; i < listing->nr_extents && !err; i++)
		if ((listing->extents[i].flags & GRAFITE_SPAN_STALE) &&
		    !array_append(ids, &listing->extents[i].id, sizeof(uint64_t)))
			err = gf_fail_memory();
	grafite_listing_free(listing);
	return err;
}

static int repair_keyspace(struct gf_device_store *store, uint32_t keyspace,
			   const struct grafite_repair *repair)
{
	struct grafite_recipe recipe = { .size = sizeof(recipe) };
	struct array stored = {}, stale = {};
	struct gf_device_change change;
	const uint64_t *ids;
	bool has_recipe;
	size_t count;
	int err = gf_change_start(&change, store, keyspace, 0);

	if (!err)
		err = gf_device_find_recipe(&store->common, keyspace, &stored);
	has_recipe = stored.count && !grafite_recipe_decode(stored.items, stored.count, &recipe);
	if (!err && !repair->nr_ids)
		err = find_stale(store, keyspace, &stale);
	ids = repair->nr_ids ? repair->ids : stale.items;
	count = repair->nr_ids ?: stale.count;
	for (size_t i = 0; i < count && !err; i++)
		err = repair_run(&change, repair, has_recipe ? &recipe : NULL, ids[i]);
	if (!err && count)
		err = gf_device_commit(&change.common);
	gf_change_finish(&change);
	free(stored.items);
	free(stale.items);
	return err;
}

int gf_device_repair(struct grafite_store *common, const struct grafite_repair *repair)
{
	struct gf_device_store *store = gf_device_store(common);
	int err = gf_device_lock(store);

	if (err)
		return err;
	err = repair_keyspace(store, common->keyspace, repair);
	gf_device_unlock(store);
	return err;
}
