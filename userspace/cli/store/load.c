// SPDX-License-Identifier: MIT
#include "load.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "cli/input/filter-file.h"
#include "footprints.h"
#include "recipe.h"

/**
 * struct loader - a load under way
 * @store: where it goes
 * @load: what is asked
 * @info: the device's sizes
 * @before: the keyspace as it was; NULL if it had no filters
 * @transaction: what is staged so far
 * @types: those of the last filter
 * @lost: each struct manifest_entry whose filter cannot be used
 */
struct loader {
	const struct store *store;
	const struct load *load;
	struct grafite_info info;
	struct grafite_listing *before;
	struct grafite_transaction *transaction;
	struct key_types types;
	struct array lost;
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
	const struct grafite_extent *replaced;

	if (loader->load->check != CHECK_STALE)
		return loader->load->check != CHECK_NEVER;
	/* Any stale mark may have gone with the log. */
	if (!loader->before)
		return loader->info.log_state == GRAFITE_LOG_LOST ||
		       loader->info.log_state == GRAFITE_LOG_DAMAGED;
	/* The load ends that extent's stale mark, which is the only sign of a change. */
	replaced = listing_find(loader->before, id);
	return replaced && (replaced->flags & GRAFITE_SPAN_STALE);
}

static enum status stage_as_stale(const struct loader *loader, const struct manifest_entry *entry,
				  const struct filter_file *file)
{
	int error = grafite_unstage(loader->transaction, entry->place.id);

	if (!error)
		error = grafite_add(loader->transaction, &entry->place, file->filter,
				    GRAFITE_ADD_STALE);
	if (error)
		return store_fail(loader->store, error);
	note_at(&entry->position,
		"extent %" PRIu64 " comes in stale, since the data at offset %" PRIu64
		" is not what %s was built from",
		entry->place.id, entry->place.offset, entry->filter);
	return STATUS_OK;
}

static enum status report_difference(const struct loader *loader,
				     const struct manifest_entry *entry)
{
	const struct store *store = loader->store;

	if (loader->load->check == CHECK_REQUIRE) {
		note_at(&entry->position,
			"the data at offset %" PRIu64
			" of %s is not what %s was built from: correct the offset or, if that is right, give --allow-stale and then run 'grafitectl repair'",
			entry->place.offset, store->name, entry->filter);
		return STATUS_INCOMPLETE;
	}
	note_at(&entry->position,
		"warning: the data at offset %" PRIu64
		" of %s is not what %s was built from, so \"empty\" can be wrong: load it again at the right offset or, if this is that, run 'grafitectl repair'",
		entry->place.offset, store->name, entry->filter);
	return STATUS_OK;
}

/* The extent is staged by now, so a write after this check fails the commit. */
static enum status check_data(const struct loader *loader, const struct manifest_entry *entry,
			      const struct filter_file *file)
{
	const struct grafite_span data = {
		.id = entry->place.id,
		.offset = entry->place.offset,
		.length = file->info.data_length,
	};
	enum status status;
	bool matches;

	if (!file->info.has_data_crc && loader->load->check == CHECK_REQUIRE)
		return fail_at(&entry->position,
			       "%s has no checksum to verify: build it with --fences",
			       entry->filter);
	if (!file->info.has_data_crc || !wants_check(loader, data.id))
		return STATUS_OK;
	status = store_check(loader->store, data, file->info.data_crc, &matches);
	if (status || matches)
		return status;
	/* Release 1 let a manifest's run in as it was, but had no formatted devices. */
	if (loader->load->check == CHECK_MARK ||
	    (loader->load->check == CHECK_STALE && loader->info.log_state))
		return stage_as_stale(loader, entry, file);
	return report_difference(loader, entry);
}

static enum status stage(struct loader *loader, const struct manifest_entry *entry,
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
	loader->types = file->types;
	return check_data(loader, entry, file);
}

static enum status add_entry(struct loader *loader, const struct manifest_entry *entry)
{
	const struct load *load = loader->load;
	struct filter_file file;
	enum status status = filter_file_open(&file, entry->filter);

	if (!status)
		status = stage(loader, entry, &file);
	else if (load->is_manifest && load->check == CHECK_MARK && status == STATUS_INPUT)
		status = array_append(&loader->lost, entry, sizeof(*entry)) ? STATUS_OK :
									      fail_memory();
	else if (load->is_manifest)
		note_at(&entry->position,
			"names that filter; paths start at the manifest's folder, and --allow-stale loads a run whose filter is lost");
	filter_file_close(&file);
	return status;
}

/* Only its filter knew the run's length, so it gets all the bytes up to the next run. */
static enum status add_lost(const struct loader *loader, const struct manifest_entry *entry)
{
	const struct load *load = loader->load;
	struct grafite_place place = entry->place;
	uint64_t end = loader->info.device_size;
	int error;

	if (loader->lost.count == load->count)
		return fail(
			STATUS_INPUT,
			"none of the manifest's filters can be used, so the keys' type is unknown");
	for (size_t i = 0; i < load->count; i++)
		if (load->entries[i].place.offset > place.offset)
			end = MIN(end, load->entries[i].place.offset);
	place.length = end - place.offset;
	error = grafite_add_stale(loader->transaction, &place, loader->types.key,
				  loader->types.group);
	if (error)
		return store_fail(loader->store, error);
	note_at(&entry->position,
		"extent %" PRIu64 " comes in stale, with no filter, and with all %" PRIu64
		" bytes that may be its own",
		place.id, place.length);
	return STATUS_OK;
}

static enum status add_all(struct loader *loader)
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
	for (size_t i = 0; i < loader->lost.count && !status; i++)
		status = add_lost(loader, (const struct manifest_entry *)loader->lost.items + i);
	return status;
}

static enum status refuse_if_added(const struct loader *loader, const struct grafite_extent *extent)
{
	struct grafite_description *description;
	enum status status = store_describe(loader->store, extent->id, &description);

	if (status)
		return status;
	if (recipe_is_recorded(description))
		status = fail(
			STATUS_INPUT,
			"%s: the manifest lacks extent %" PRIu64 " at offset %" PRIu64
			", which add put there: list it too or, only if its rows are not wanted, drop it first",
			loader->store->name, (uint64_t)extent->id, (uint64_t)extent->offset);
	grafite_description_free(description);
	return status;
}

/* Nothing but the catalog knows where add put a run, so a manifest must not drop one unasked. */
static enum status check_left_out(const struct loader *loader)
{
	const struct grafite_listing *before = loader->before;
	const struct load *load = loader->load;
	bool *listed = calloc(before->nr_extents + 1, sizeof(*listed));
	enum status status = STATUS_OK;

	if (!listed)
		return fail_memory();
	for (size_t i = 0; i < load->count; i++) {
		const struct grafite_place *place = &load->entries[i].place;
		const struct grafite_extent *extent = listing_find(before, place->id);

		if (extent && extent->offset == place->offset)
			listed[extent - before->extents] = true;
	}
	for (size_t i = 0; i < before->nr_extents && !status; i++)
		if (!listed[i])
			status = refuse_if_added(loader, &before->extents[i]);
	free(listed);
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
	uint32_t flags = 0;
	int error;

	if (replace)
		flags |= GRAFITE_COMMIT_REPLACE;
	if (loader->load->complete)
		flags |= GRAFITE_COMMIT_COMPLETE;
	error = grafite_commit(loader->transaction, flags, &version);
	if (error)
		return store_fail_commit(loader->store, loader->transaction, error);
	if (replace && loader->before)
		note_left_out(loader);
	if (!replace && !loader->before)
		store_note_first_extent(loader->store);
	/* The load is done, and does not fail for lack of a warning. Release 1 gives none. */
	if (loader->info.interface_version > 1)
		footprints_note_overlaps(loader->store, version);
	return STATUS_OK;
}

enum status load_commit(const struct store *store, const struct load *load)
{
	struct loader loader = { .store = store, .load = load };
	enum status status = store_info(store, &loader.info);

	if (!status)
		status = store_list_if_any(store, &loader.before);
	if (!status && load->is_manifest && loader.before && loader.info.interface_version > 1)
		status = check_left_out(&loader);
	if (!status)
		status = store_begin(store, &loader.transaction);
	if (!status)
		status = add_all(&loader);
	if (!status)
		status = commit(&loader);
	grafite_end(loader.transaction);
	grafite_listing_free(loader.before);
	free(loader.lost.items);
	return status;
}
