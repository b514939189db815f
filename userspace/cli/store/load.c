// SPDX-License-Identifier: MIT
#include "load.h"

#include <errno.h>
#include <inttypes.h>

#include "../input/filter-file.h"
#include "space.h"

/**
 * struct loader - a load under way
 * @store: where it goes
 * @load: what is asked
 * @info: the device's sizes
 * @before: the keyspace as it was; NULL if it had no filters
 * @transaction: what is staged so far
 */
struct loader {
	const struct store *store;
	const struct load *load;
	struct grafite_info info;
	struct grafite_listing *before;
	struct grafite_transaction *transaction;
};

static enum status check_place(const struct loader *loader, const struct manifest_entry *entry,
			       const struct grafite_filter_info *filter)
{
	const struct grafite_place *place = &entry->place;
	const uint64_t bytes = place->length ?: filter->data_length;
	const uint64_t size = loader->info.device_size;
	const char *how_to_tell = "give --length, its size to the byte, or build it with --fences";

	if (loader->load->is_manifest)
		how_to_tell = "build it with --fences";
	if (place->offset % loader->info.block_size)
		return fail_at(&entry->position,
			       "offset %" PRIu64 " is not a multiple of %s's block size, %u",
			       place->offset, loader->store->name, loader->info.block_size);
	if (!bytes && filter->nr_keys)
		return fail_at(&entry->position, "%s does not say how long its data is: %s",
			       entry->filter, how_to_tell);
	if (bytes < filter->data_length)
		return fail_at(&entry->position,
			       "%s was built from %" PRIu64 " bytes, not %" PRIu64
			       ": leave out --length",
			       entry->filter, filter->data_length, bytes);
	if (bytes > size || place->offset > size - bytes)
		return fail_at(&entry->position,
			       "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in the %" PRIu64
			       " of %s",
			       bytes, place->offset, size, loader->store->name);
	return STATUS_OK;
}

static bool wants_check(const struct loader *loader, uint64_t id)
{
	const struct grafite_extent *replaced = NULL;

	if (loader->load->check != CHECK_STALE)
		return loader->load->check != CHECK_NEVER;
	/* The load ends that extent's stale mark, which is the only sign of a change. */
	if (loader->before)
		replaced = listing_find(loader->before, id);
	return replaced && (replaced->flags & GRAFITE_SPAN_STALE);
}

/* The extent is staged by now, so a write after this check fails the commit. */
static enum status check_data(const struct loader *loader, const struct manifest_entry *entry,
			      const struct grafite_filter_info *filter)
{
	const struct grafite_span data = {
		.id = entry->place.id,
		.offset = entry->place.offset,
		.length = filter->data_length,
	};
	const bool required = loader->load->check == CHECK_REQUIRE;
	enum status status;
	bool matches;

	if (!filter->has_data_crc && required)
		return fail_at(&entry->position,
			       "%s has no checksum to verify: build it with --fences",
			       entry->filter);
	if (!filter->has_data_crc || !wants_check(loader, data.id))
		return STATUS_OK;
	status = store_check(loader->store, data, filter->data_crc, &matches);
	if (status || matches)
		return status;

	note_at(&entry->position,
		"%sthe data at offset %" PRIu64
		" of %s is not what %s was built from: correct the offset, or build the filter from the rows that are there",
		required ? "" : "warning: ", entry->place.offset, loader->store->name,
		entry->filter);
	if (required)
		return STATUS_INCOMPLETE;
	note("warning: extent %" PRIu64
	     " is loaded all the same, and its \"empty\" can be wrong; --verify refuses such a load",
	     entry->place.id);
	return STATUS_OK;
}

static enum status stage(const struct loader *loader, const struct manifest_entry *entry,
			 const struct filter_file *file)
{
	enum status status = check_place(loader, entry, &file->info);
	int error;

	if (status)
		return status;
	error = grafite_add(loader->transaction, &entry->place, file->filter, 0);
	if (error == -EIO)
		note("a write to %s may have been lost: if so, run sync on it and write the data again",
		     loader->store->name);
	if (error)
		return store_fail(loader->store, error);
	return check_data(loader, entry, &file->info);
}

static enum status add_entry(const struct loader *loader, const struct manifest_entry *entry)
{
	struct filter_file file;
	enum status status = filter_file_open(&file, entry->filter);

	if (!status)
		status = stage(loader, entry, &file);
	else if (loader->load->is_manifest)
		note_at(&entry->position,
			"names that filter; paths start at the manifest's folder");
	filter_file_close(&file);
	return status;
}

static enum status add_all(const struct loader *loader)
{
	const struct load *load = loader->load;
	const uint64_t *drops = load->drops.items;
	enum status status = STATUS_OK;

	for (size_t i = 0; i < load->drops.count; i++) {
		int error = grafite_drop(loader->transaction, drops[i]);

		if (error)
			return store_fail(loader->store, error);
	}
	for (size_t i = 0; i < load->count && !status; i++)
		status = add_entry(loader, &load->entries[i]);
	return status;
}

static void note_left_out(const struct loader *loader)
{
	const struct load *load = loader->load;
	size_t left_out = loader->before->nr_extents;

	for (size_t i = 0; i < load->count; i++)
		if (listing_find(loader->before, load->entries[i].place.id))
			left_out--;
	if (left_out)
		note("%s: dropped %zu extent%s that the manifest does not list",
		     loader->store->name, left_out, left_out == 1 ? "" : "s");
}

static enum status commit(const struct loader *loader)
{
	const bool replace = loader->load->is_manifest;
	uint64_t version = 0;
	int error = grafite_commit(loader->transaction, replace ? GRAFITE_COMMIT_REPLACE : 0,
				   &version);

	if (error)
		return store_fail_commit(loader->store, loader->transaction, error);
	if (replace && loader->before)
		note_left_out(loader);
	if (!replace && !loader->before)
		space_note_first_extent(loader->store);
	/* The load is done, and does not fail for lack of a warning. */
	space_note_overlaps(loader->store, version);
	return STATUS_OK;
}

enum status load_commit(const struct store *store, const struct load *load)
{
	struct loader loader = { .store = store, .load = load };
	enum status status = store_info(store, &loader.info);

	if (!status)
		status = store_list_if_any(store, &loader.before);
	if (!status)
		status = store_begin(store, &loader.transaction);
	if (!status)
		status = add_all(&loader);
	if (!status)
		status = commit(&loader);
	grafite_end(loader.transaction);
	grafite_listing_free(loader.before);
	return status;
}
