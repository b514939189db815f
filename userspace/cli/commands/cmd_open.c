// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"

static struct choice plain_reads = { .names = plain_reads_names };
static struct optional_u64 max_memory, user_memory;
static struct grafite_map_options map = { .size = sizeof(map) };
static bool read_only, files, reclaim;

static const struct option_spec options[] = {
	{ "metadata", "DEVICE2", "the device that 'format' put the area on", option_string,
	  &map.metadata },
	{ "files", NULL, "let the module serve directories of ext4 or XFS on it", option_flag,
	  &files },
	{ "plain-reads", "MODE", "off (the default), observe or on: see 'scan'", option_choice,
	  &plain_reads },
	{ "max-memory", "SIZE", "the cap on kernel memory for filters (default 1GiB)", option_size,
	  &max_memory },
	{ "user-memory", "SIZE", "with --files: one user's cap (default: a quarter of that)",
	  option_size, &user_memory },
	{ "read-only", NULL, "refuse writes to the device", option_flag, &read_only },
	{ "reclaim", NULL, "your word that add may overwrite all that is in no extent", option_flag,
	  &reclaim },
	{},
};

static void note_log(const char *name)
{
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_store *store;

	if (grafite_store_open(name, 0, 0, &store))
		return;
	if (!grafite_device_info(grafite_store_device(store), &info) &&
	    grafite_log_advice(info.log_state))
		note("%s: %s", name, grafite_log_advice(info.log_state));
	grafite_store_close(store);
}

static enum status reclaim_room(const char *name)
{
	struct store store = {};
	const enum status status = store_open(&store, name, GRAFITE_STORE_WRITE) ?:
					   checked(grafite_store_reclaim(store.handle));

	store_close(&store);
	if (status)
		grafite_unmap(name);
	return status;
}

static enum status run(char **operands)
{
	char node[PATH_MAX];
	enum status status;

	if ((max_memory.given && !max_memory.value) || (user_memory.given && !user_memory.value))
		return fail_usage(
			"--max-memory and --user-memory take a size above zero, such as 256M");
	map.flags = (read_only ? GRAFITE_MAP_READ_ONLY : 0) | (files ? GRAFITE_MAP_FILES : 0);
	map.max_memory = max_memory.value;
	map.user_memory = user_memory.value;
	map.plain_reads = plain_reads.value;
	snprintf(node, sizeof(node), "/dev/mapper/%s", operands[1]);
	status = checked(grafite_map(operands[0], operands[1], &map));
	if (!status && reclaim)
		return reclaim_room(node);
	if (!status)
		note_log(node);
	return status;
}

const struct command cmd_open = {
	.name = "open",
	.summary = "make /dev/mapper/NAME on top of a block device",
	.usage = "DEVICE NAME [--metadata DEVICE2] [--files] [OPTION...]",
	.details =
		"Maps DEVICE as /dev/mapper/NAME. If it is formatted, this maps its data and\n"
		"brings its filters back. Otherwise it maps all of it, and writes nothing. From\n"
		"then on write only through the new device, so that it sees every change.",
	.example = "open /dev/vdb store --max-memory 256M\n"
		   "open /dev/vdc home --files",
	.options = options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
