// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "commands.h"
#include "cli/store/device.h"
#include "cli/store/directory.h"
#include "cli/store/load.h"

static struct store store;
static struct load load;
static struct optional_u64 id, offset, length;
static const char *manifest;
static bool verify, no_verify, allow_stale, allow_empty, one_keyspace;

static const char *option_keyspace(const char *text, void *target)
{
	one_keyspace = true;
	return option_u32(text, target);
}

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
	{ "drop", "ID,...", "drop these extents in the same commit", option_ids, &load.drops },
	{ "manifest", "FILE", "replace the keyspace by these 'ID BYTES FILTER' lines",
	  option_string, &manifest },
	{ "allow-empty", NULL, "accept a manifest that lists no extent", option_flag,
	  &allow_empty },
	{ "complete", NULL, "after a lost log: no keyspace is missing once this is loaded",
	  option_flag, &load.complete },
	{ "verify", NULL, "load nothing unless all data matches its filter's checksum", option_flag,
	  &verify },
	{ "no-verify", NULL, "read no data; by default one FILTER's is checked, for a warning",
	  option_flag, &no_verify },
	{ "allow-stale", NULL, "check all data, and let each damaged run come in stale",
	  option_flag, &allow_stale },
	{ "keyspace", "N", "the set of extents to use (default 0; in a directory, all)",
	  option_keyspace, &store.keyspace },
	{},
};

static enum status load_device(const char *name)
{
	enum status status = device_open(&store, name, O_RDWR);

	if (!status)
		status = load_commit(&store, &load);
	store_close(&store);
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
	load.entries = entries.items;
	load.count = entries.count;
	load.is_manifest = true;
	if (!status)
		status = load_device(name);
	manifest_free(&entries);
	return status;
}

static enum status load_directory(const char *name)
{
	enum status status = directory_open(&store, name);

	if (!status)
		status = directory_load(&store, one_keyspace, verify);
	store_close(&store);
	return status;
}

static enum load_check choose_check(void)
{
	if (allow_stale)
		return CHECK_MARK;
	if (verify)
		return CHECK_REQUIRE;
	if (no_verify)
		return CHECK_NEVER;
	/* A manifest is what a boot waits for. */
	if (manifest)
		return CHECK_STALE;
	return CHECK_WARN;
}

static enum status run(char **operands)
{
	static struct manifest_entry entry;

	if (no_verify && (verify || allow_stale))
		return fail_usage("--no-verify goes without --verify and --allow-stale");
	load.check = choose_check();
	if (manifest &&
	    (operands[1] || id.given || offset.given || length.given || load.drops.count))
		return fail_usage(
			"--manifest goes without FILTER, --id, --at, --length and --drop");
	if (manifest)
		return load_manifest(operands[0]);
	if (!operands[1] && !id.given && !offset.given && is_directory(operands[0]))
		return load_directory(operands[0]);
	if (!operands[1] || !id.given || !offset.given)
		return fail_usage("give FILTER with --id and --at, or --manifest, or a directory");

	entry.place = (struct grafite_place){ id.value, offset.value, length.value };
	entry.filter = operands[1];
	load.entries = &entry;
	load.count = 1;
	return load_device(operands[0]);
}

const struct command cmd_load = {
	.name = "load",
	.summary = "give a store the filters of data that is on it",
	.usage = "NAME FILTER --id N --at BYTES [--length BYTES] [--drop ID,...] [--verify]\n"
		 "NAME --manifest FILE [--verify]\n"
		 "DIRECTORY [--verify]",
	.details =
		"Adds an extent, or replaces the whole keyspace, in one commit: all of it\n"
		"happens or none. Write the data first. Unless the device is formatted, filters\n"
		"do not outlast a boot, and after one a manifest loads them all at once: the\n"
		"rows of a run that is left out look absent. A manifest's paths start at its\n"
		"folder. After a mount, load DIRECTORY brings back all that add recorded there.",
	.example = "load store data.grf --id 1 --at 0 --verify\n"
		   "load store merged.grf --id 3 --at 64M --drop 1,2",
	.options = options,
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
