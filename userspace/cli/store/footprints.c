// SPDX-License-Identifier: MIT
#include "footprints.h"

#include <errno.h>
#include <inttypes.h>

#define MAX_OVERLAP_NOTES 10

static enum status take_keyspace(const struct store *store, uint32_t keyspace,
				 struct array *footprints)
{
	struct grafite_listing *listing;
	enum status status = STATUS_OK;
	int error = grafite_list(store->handle, keyspace, &listing);

	if (error == -ENODATA)
		return STATUS_OK;
	if (error)
		return store_fail(store, error);
	for (size_t i = 0; i < listing->nr_extents && !status; i++) {
		const struct grafite_extent *extent = &listing->extents[i];
		const struct footprint footprint = {
			.start = extent->offset,
			.end = extent->offset + extent->length,
			.id = extent->id,
			.version = extent->version,
			.keyspace = keyspace,
		};

		if (extent->length && !array_append(footprints, &footprint, sizeof(footprint)))
			status = fail_memory();
	}
	grafite_listing_free(listing);
	return status;
}

static int by_start(const void *left, const void *right)
{
	const struct footprint *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

enum status footprints_find(const struct store *store, struct array *footprints)
{
	struct grafite_keyspace_list *list = NULL;
	enum status status = store_keyspaces(store, &list);

	footprints->count = 0;
	for (size_t i = 0; !status && i < list->nr_keyspaces; i++)
		status = take_keyspace(store, list->keyspaces[i].number, footprints);
	grafite_keyspace_list_free(list);
	if (footprints->count)
		qsort(footprints->items, footprints->count, sizeof(struct footprint), by_start);
	return status;
}

/* Two keyspaces may well index the very same run, by different columns. */
static bool clash(const struct footprint *earlier, const struct footprint *later)
{
	if (!earlier || earlier->end <= later->start)
		return false;
	return earlier->keyspace == later->keyspace || earlier->start != later->start ||
	       earlier->end != later->end;
}

static void note_overlap(const struct store *store, const struct footprint *earlier,
			 const struct footprint *later)
{
	note("%s: warning: extent %" PRIu64 " of keyspace %" PRIu32 " and extent %" PRIu64
	     " of keyspace %" PRIu32 " overlap from byte %" PRIu64
	     ": check both offsets, since one run may have overwritten the other",
	     store->name, earlier->id, earlier->keyspace, later->id, later->keyspace, later->start);
}

enum status footprints_note_overlaps(const struct store *store, uint64_t version)
{
	/* Of the footprints so far, the added one and the other one that reach the furthest. */
	const struct footprint *added = NULL, *other = NULL;
	struct array footprints = {};
	enum status status = footprints_find(store, &footprints);
	size_t overlaps = 0;

	for (size_t i = 0; i < footprints.count && !status; i++) {
		const struct footprint *next = (const struct footprint *)footprints.items + i;
		const bool is_added = next->keyspace == store->keyspace && next->version == version;
		const struct footprint **furthest = is_added ? &added : &other;
		const struct footprint *earlier = NULL;

		if (clash(added, next))
			earlier = added;
		else if (is_added && clash(other, next))
			earlier = other;
		if (earlier && ++overlaps <= MAX_OVERLAP_NOTES)
			note_overlap(store, earlier, next);
		if (!*furthest || next->end > (*furthest)->end)
			*furthest = next;
	}
	if (overlaps > MAX_OVERLAP_NOTES)
		note("%s: warning: there are %zu more overlaps", store->name,
		     overlaps - MAX_OVERLAP_NOTES);
	free(footprints.items);
	return status;
}
