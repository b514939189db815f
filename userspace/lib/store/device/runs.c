// SPDX-License-Identifier: MIT
#include "runs.h"

#include <grafite/recipe.h>

static int list_keyspace(struct array *runs, struct grafite_device *device, uint32_t keyspace)
{
	struct grafite_listing *listing;
	int err = grafite_list(device, keyspace, &listing);

	if (err)
		return err == -ENODATA ? 0 : err;
	if (!array_reserve(runs, listing->nr_extents, sizeof(struct gf_device_run)))
		err = -ENOMEM;
	for (size_t i = 0; i < listing->nr_extents && !err; i++) {
		const struct grafite_extent *extent = &listing->extents[i];

		((struct gf_device_run *)runs->items)[runs->count++] = (struct gf_device_run){
			.place = { extent->id, extent->offset, extent->length },
			.digest = gf_bounds_digest(&extent->bounds),
			.keyspace = keyspace,
			.is_stale = extent->flags & GRAFITE_SPAN_STALE,
		};
	}
	grafite_listing_free(listing);
	return err;
}

int gf_runs_list(struct array *runs, const struct grafite_store *store)
{
	struct grafite_keyspace_list *list = NULL;
	int err = grafite_list_keyspaces(store->device, &list);

	runs->count = 0;
	for (size_t i = 0; !err && i < list->nr_keyspaces; i++)
		err = list_keyspace(runs, store->device, list->keyspaces[i].number);
	grafite_keyspace_list_free(list);
	gf_runs_sort(runs);
	return err ? gf_fail_call(store->name, err) : 0;
}

static int by_offset(const void *left, const void *right)
{
	const struct gf_device_run *a = left, *b = right;

	return (a->place.offset > b->place.offset) - (a->place.offset < b->place.offset);
}

void gf_runs_sort(struct array *runs)
{
	struct gf_device_run *run = runs->items;
	size_t sorted = 1;

	while (sorted < runs->count && run[sorted - 1].place.offset <= run[sorted].place.offset)
		sorted++;
	if (sorted < runs->count)
		array_sort(runs, sizeof(*run), by_offset);
}

const struct gf_device_run *gf_runs_find(const struct array *runs, uint64_t offset, uint64_t length)
{
	gf_for_each_run(run, runs)
		if (gf_run_end(run) > offset && run->place.offset < offset + length)
			return run;
	return NULL;
}

static int by_id(const void *left, const void *right)
{
	const struct grafite_place *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

void gf_places_sort(struct array *places)
{
	array_sort(places, sizeof(struct grafite_place), by_id);
}

const struct grafite_place *gf_places_find(const struct array *places, uint64_t id)
{
	const struct grafite_place wanted = { .id = id };

	return array_find(places, &wanted, sizeof(wanted), by_id);
}
