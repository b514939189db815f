// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <sys/param.h>

#include "commands.h"
#include "cli/input/filter-file.h"
#include "cli/input/manifest.h"
#include "cli/store/store.h"

static struct store store;
static struct optional_u64 id, offset, length;
static struct array drops;
static const char *manifest;
static bool verify, no_verify, allow_stale, allow_empty, complete;

static const struct option_spec options[] = {
	{ "id", "N", "your name for the extent", option_u64, &id },
	{ "at", "BYTES", "where its data starts on the device", option_size, &offset },
	{ "length", "BYTES", "its size, if the filter has no fences and so no checksum",
	  option_size, &length },
	DROP_OPTION(drops),
	{ "manifest", "FILE", "replace the keyspace by these 'ID BYTES FILTER' lines",
	  option_string, &manifest },
	{ "allow-empty", NULL, "accept a manifest that lists no extent", option_flag,
	  &allow_empty },
	{ "complete", NULL, "after a lost log: no keyspace is missing once this is loaded",
	  option_flag, &complete },
	{ "verify", NULL, "compare all data with its checksum, as is the default", option_flag,
	  &verify },
	{ "no-verify", NULL, "your word that the data is right: read none of it", option_flag,
	  &no_verify },
	{ "allow-stale", NULL, "let a run whose data or filter is damaged come in stale",
	  option_flag, &allow_stale },
	{ "keyspace", "N", "the set of extents to use (default 0; in a directory, all)",
	  option_keyspace, &store },
	{},
};

static enum status put(struct grafite_change *change, struct manifest_entry *entry,
		       const struct grafite_filter *filter)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	uint32_t flags = allow_stale ? GRAFITE_PUT_ALLOW_STALE : 0;
	int ret;

	/* With nothing to compare, --length is the user's word for what the bytes are. */
	if (filter)
		grafite_filter_describe(filter, &info);
	if (no_verify || (length.given && !info.has_data_crc && !verify))
		flags |= GRAFITE_PUT_UNCHECKED;
	ret = grafite_put_written(change, filter, &entry->place, flags);
	if (ret < 0 && manifest)
		note_at(&entry->position, "%s cannot be loaded", entry->filter);
	if (ret > 0)
		note_at(&entry->position,
			"extent %" PRIu64 " comes in stale: see 'grafitectl repair'",
			entry->place.id);
	return checked(ret);
}

/* Only its filter knew the run's length, so it gets all the bytes up to the next run. */
static enum status put_lost(struct grafite_change *change, struct manifest_entry *entries,
			    size_t count, size_t lost)
{
	struct grafite_info info = { .size = sizeof(info) };
	const enum status status = checked_call(
		store.name, grafite_device_info(grafite_store_device(store.handle), &info));
	struct grafite_place *place = &entries[lost].place;
	uint64_t end = info.device_size;

	for (size_t i = 0; i < count; i++)
		if (entries[i].place.offset > place->offset)
			end = MIN(end, entries[i].place.offset);
	place->length = end - place->offset;
	return status ?: put(change, &entries[lost], NULL);
}

static enum status put_all(struct grafite_change *change, struct manifest_entry *entries,
			   size_t count)
{
	enum status status = STATUS_OK;
	struct array lost = {};

	for (size_t i = 0; i < count && !status; i++) {
		struct filter_file file;

		status = filter_file_open(&file, entries[i].filter);
		if (!status)
			status = put(change, &entries[i], file.filter);
		else if (manifest && allow_stale && status == STATUS_INPUT)
			status = array_append(&lost, &i, sizeof(i)) ? STATUS_OK : fail_memory();
		else if (manifest)
			note_at(&entries[i].position,
				"names that filter; paths start at the manifest's folder, and --allow-stale loads a run whose filter is lost");
		filter_file_close(&file);
	}
	for (size_t i = 0; i < lost.count && !status; i++)
		status = put_lost(change, entries, count, ((size_t *)lost.items)[i]);
	free(lost.items);
	return status;
}

static enum status load_device(const char *name, struct manifest_entry *entries, size_t count)
{
	const uint32_t flags = (manifest ? GRAFITE_COMMIT_REPLACE : 0) |
			       (complete ? GRAFITE_COMMIT_COMPLETE : 0);
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_change *change = NULL;
	enum status status = store_open(&store, name, GRAFITE_STORE_WRITE);

	if (!status)
		status = checked(grafite_change_begin(store.handle, flags, &change));
	if (!status)
		status = drop_all(change, &drops) ?: put_all(change, entries, count);
	if (!status)
		status = checked(grafite_change_commit(change));
	if (!status && complete &&
	    !grafite_device_info(grafite_store_device(store.handle), &info) &&
	    info.log_state != GRAFITE_LOG_OK && info.log_state != GRAFITE_LOG_NONE)
		note("%s: its roster names other keyspaces: load each of them too, with --complete",
		     store.name);
	grafite_change_end(change);
	store_close(&store);
	free(drops.items);
	return status;
}

static enum status load_manifest(const char *name)
{
	struct array entries = {};
	enum status status = manifest_read(&entries, manifest);

	if (!status && !entries.count && !allow_empty)
		status = fail(
			STATUS_INPUT,
			"%s: lists no extent, which would make every range \"empty\": if that is right, give --allow-empty",
			manifest);
	if (!status)
		status = load_device(name, entries.items, entries.count);
	manifest_free(&entries);
	return status;
}

static void note_difference(void *context __attribute__((unused)), const struct grafite_extent *run,
			    enum grafite_checksum checksum)
{
	if (checksum == GRAFITE_CHECKSUM_DIFFERS)
		note("%s: extent %" PRIu64 " comes in stale: see 'grafitectl repair'", store.name,
		     (uint64_t)run->id);
}

/* The owner's view checks the files and loads the module. */
static enum status load_directory(struct store *keyspace)
{
	if (!grafite_store_is_directory(keyspace->handle))
		return fail_usage("give FILTER with --id and --at, or --manifest, or a directory");
	if (verify)
		return checked(grafite_store_verify(keyspace->handle, note_difference, NULL));
	return store_look(keyspace);
}

static enum status run(char **operands)
{
	struct manifest_entry entry = { { id.value, offset.value, length.value },
					.filter = operands[1] };

	if (no_verify && (verify || allow_stale))
		return fail_usage("--no-verify goes without --verify and --allow-stale");
	if (manifest && (operands[1] || id.given || offset.given || length.given || drops.count))
		return fail_usage(
			"--manifest goes without FILTER, --id, --at, --length and --drop");
	if (manifest)
		return load_manifest(operands[0]);
	if (!operands[1] && !id.given && !offset.given)
		return store_each_keyspace(&store, operands[0], verify ? GRAFITE_STORE_WRITE : 0,
					   load_directory);
	if (!operands[1] || !id.given || !offset.given)
		return fail_usage("give FILTER with --id and --at, or --manifest, or a directory");
	return load_device(operands[0], &entry, 1);
}

const struct command cmd_load = {
	.name = "load",
	.summary = "give a store the filters of data that is on it",
	.usage = "NAME FILTER --id N --at BYTES [--length BYTES] [--drop ID,...]\n"
		 "NAME --manifest FILE [--allow-stale]\n"
		 "DIRECTORY [--verify]",
	.details =
		"Adds an extent for rows that you wrote yourself, or replaces all such extents of\n"
		"a keyspace, in one commit. It first compares the rows with their filters'\n"
		"checksums. A manifest's paths start at its folder, and the runs of add stay. A\n"
		"device that is not formatted forgets its filters when it is closed.",
	.example = "load store data.grf --id 1 --at 0\n"
		   "load store merged.grf --id 3 --at 64M --drop 1",
	.options = options,
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
