// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "device.h"
#include "../input/filter-file.h"
#include "../input/manifest.h"

static struct device device;
static struct grafite_info info;
static struct optional_u64 id, offset, length;
static struct array drops;
static const char *manifest;
static bool verify, allow_empty;

static const char *option_ids(const char *text, void *target)
{
	do {
		struct text item = { text, strcspn(text, ",") };
		uint64_t value;

		if (parse_u64(text_trim(item), &value))
			return "is not a list of ids, such as 1,2,3";
		if (!array_append(target, &value, sizeof(value)))
			return "does not fit in memory";
		text += item.length;
	} while (*text++);
	return NULL;
}

static const struct option_spec options[] = {
	{ "id", "N", "your name for the extent", option_u64, &id },
	{ "at", "BYTES", "where its data starts on the device", option_size, &offset },
	{ "length", "BYTES", "its size, if the filter has no fences", option_size, &length },
	{ "drop", "ID,...", "drop these extents in the same commit", option_ids, &drops },
	{ "manifest", "FILE", "replace the keyspace by these 'ID BYTES FILTER' lines",
	  option_string, &manifest },
	{ "allow-empty", NULL, "accept a manifest that lists no extent", option_flag,
	  &allow_empty },
	{ "verify", NULL, "read the data, and compare it with the filter's checksum", option_flag,
	  &verify },
	KEYSPACE_OPTION(device),
	{},
};

static enum status check_place(const struct manifest_entry *entry,
			       const struct grafite_filter_info *filter)
{
	const struct grafite_place *place = &entry->place;
	uint64_t bytes = place->length ?: filter->data_length;

	if (place->offset % info.block_size)
		return fail_at(&entry->position,
			       "offset %" PRIu64 " is not a multiple of %s's block size, %u",
			       place->offset, device.name, info.block_size);
	if (!bytes && filter->nr_keys)
		return fail_at(&entry->position, "%s does not say how long its data is: %s",
			       entry->filter,
			       manifest ? "build it with --fences" :
					  "give --length, or build it with --fences");
	if (bytes < filter->data_length)
		return fail_at(&entry->position,
			       "%s was built from %" PRIu64 " bytes, not %" PRIu64
			       ": leave out --length",
			       entry->filter, filter->data_length, bytes);
	if (bytes > info.device_size || place->offset > info.device_size - bytes)
		return fail_at(&entry->position,
			       "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in the %" PRIu64
			       " of %s",
			       bytes, place->offset, (uint64_t)info.device_size, device.name);
	return STATUS_OK;
}

static enum status explain_add(const struct manifest_entry *entry, int error)
{
	if (error == -ENOMSG)
		return fail_at(&entry->position,
			       "%s has no checksum to verify: build it with --fences",
			       entry->filter);
	if (error == -EIO)
		note("a write to %s may have been lost: if so, run sync on it and write the data again",
		     device.name);
	if (error != -EILSEQ)
		return device_fail(&device, error);
	note_at(&entry->position,
		"the data at offset %" PRIu64
		" of %s is not what %s was built from: write that file there, or correct the offset",
		entry->place.offset, device.name, entry->filter);
	return STATUS_INCOMPLETE;
}

static enum status add(struct grafite_transaction *transaction, const struct manifest_entry *entry)
{
	struct filter_file file;
	enum status status = filter_file_open(&file, entry->filter);
	int error;

	if (status && manifest)
		note_at(&entry->position,
			"names that filter; paths start at the manifest's folder");
	if (!status)
		status = check_place(entry, &file.info);
	if (!status) {
		error = grafite_add(transaction, &entry->place, file.filter,
				    verify ? GRAFITE_ADD_VERIFY : 0);
		status = error ? explain_add(entry, error) : STATUS_OK;
	}
	filter_file_close(&file);
	return status;
}

static enum status commit(const struct manifest_entry *entries, size_t count)
{
	struct grafite_transaction *transaction = NULL;
	const uint64_t *ids = drops.items;
	int error = grafite_begin(device.handle, device.keyspace, &transaction);
	enum status status;

	for (size_t i = 0; i < drops.count && !error; i++)
		error = grafite_drop(transaction, ids[i]);
	status = error ? device_fail(&device, error) : STATUS_OK;
	for (size_t i = 0; i < count && !status; i++)
		status = add(transaction, &entries[i]);
	if (!status)
		status = device_commit(&device, transaction, manifest ? GRAFITE_COMMIT_REPLACE : 0);
	grafite_end(transaction);
	return status;
}

static enum status load(const char *name, const struct manifest_entry *entries, size_t count)
{
	enum status status = device_open(&device, name, O_RDWR);

	if (!status)
		status = device_info(&device, &info) ?: commit(entries, count);
	device_close(&device);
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
		status = load(name, entries.items, entries.count);
	manifest_free(&entries);
	return status;
}

static enum status run(char **operands)
{
	const struct manifest_entry entry = {
		.place = { id.value, offset.value, length.value },
		.filter = operands[1],
	};

	if (manifest && (entry.filter || id.given || offset.given || length.given || drops.count))
		return fail_usage(
			"--manifest goes without FILTER, --id, --at, --length and --drop");
	if (manifest)
		return load_manifest(operands[0]);
	if (!entry.filter || !id.given || !offset.given)
		return fail_usage("give FILTER with --id and --at, or give --manifest");
	return load(operands[0], &entry, 1);
}

const struct command cmd_load = {
	.name = "load",
	.summary = "give a device the filters of data that is on it",
	.usage = "NAME FILTER --id N --at BYTES [--length BYTES] [--drop ID,...] [--verify]\n"
		 "NAME --manifest FILE [--verify]",
	.details = "Adds an extent, or replaces the whole keyspace, in one commit: all of it\n"
		   "happens or none. Write the data first. Filters do not outlast a boot, and\n"
		   "after one a manifest loads them all at once. Its paths start at its folder.",
	.example = "load store data.grf --id 1 --at 0 --verify\n"
		   "load store merged.grf --id 3 --at 64M --drop 1,2",
	.options = options,
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
