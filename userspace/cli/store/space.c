// SPDX-License-Identifier: MIT
#include "space.h"

#include <errno.h>
#include <inttypes.h>

#define MAX_OVERLAP_NOTES 10

/* The bytes of one extent, from @start up to @end. */
struct stretch {
	uint64_t start;
	uint64_t end;
	uint64_t id;
	uint64_t version;
	uint32_t keyspace;
};

static enum status take_keyspace(const struct store *store, uint32_t keyspace,
				 struct array *stretches)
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
		const struct stretch stretch = {
			.start = extent->offset,
			.end = extent->offset + extent->length,
			.id = extent->id,
			.version = extent->version,
			.keyspace = keyspace,
		};

		if (extent->length && !array_append(stretches, &stretch, sizeof(stretch)))
			status = fail_memory();
	}
	grafite_listing_free(listing);
	return status;
}

static int by_start(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Fills an empty array, in order of the starts. */
static enum status find_stretches(const struct store *store, struct array *stretches)
{
	enum status status = take_keyspace(store, store->keyspace, stretches);

	if (stretches->count)
		qsort(stretches->items, stretches->count, sizeof(struct stretch), by_start);
	return status;
}

/* Two keyspaces may well index the very same run, by different columns. */
static bool clash(const struct stretch *earlier, const struct stretch *later)
{
	if (!earlier || earlier->end <= later->start)
		return false;
	return earlier->keyspace == later->keyspace || earlier->start != later->start ||
	       earlier->end != later->end;
}

static void note_overlap(const struct store *store, const struct stretch *earlier,
			 const struct stretch *later)
{
	note("%s: warning: extent %" PRIu64 " of keyspace %" PRIu32 " and extent %" PRIu64
	     " of keyspace %" PRIu32 " overlap from byte %" PRIu64
	     ": check both offsets, since one run may have overwritten the other",
	     store->name, earlier->id, earlier->keyspace, later->id, later->keyspace, later->start);
}

enum status space_note_overlaps(const struct store *store, uint64_t version)
{
	/* Of the stretches so far, the added one and the other one that reach the furthest. */
	const struct stretch *added = NULL, *other = NULL;
	struct array stretches = {};
	enum status status = find_stretches(store, &stretches);
	size_t overlaps = 0;

	for (size_t i = 0; i < stretches.count && !status; i++) {
		const struct stretch *next = (const struct stretch *)stretches.items + i;
		const bool is_added = next->keyspace == store->keyspace && next->version == version;
		const struct stretch **furthest = is_added ? &added : &other;
		const struct stretch *earlier = NULL;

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
	free(stretches.items);
	return status;
}

void space_note_first_extent(const struct store *store)
{
	note("%s: this is the only extent of keyspace %" PRIu32
	     ": the rows of any other run on the device look absent until it is loaded too",
	     store->name, store->keyspace);
}
