// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "commands.h"
#include "cli/store/disk.h"
#include "cli/store/mapper.h"
#include "cli/store/store.h"

static struct choice plain_reads = { .names = plain_reads_names };
static struct optional_u64 max_memory, user_memory;
static const char *metadata_path;
static bool read_only, files;

static const struct option_spec options[] = {
	{ "metadata", "DEVICE2", "the device that 'format' put the area on", option_string,
	  &metadata_path },
	{ "files", NULL, "let the directories of a filesystem on it be stores", option_flag,
	  &files },
	{ "plain-reads", "MODE", "off (the default), observe or on: see 'scan'", option_choice,
	  &plain_reads },
	{ "max-memory", "SIZE", "the cap on kernel memory for filters (default 1GiB)", option_size,
	  &max_memory },
	{ "user-memory", "SIZE", "with --files: one user's cap (default: a quarter of that)",
	  option_size, &user_memory },
	{ "read-only", NULL, "refuse writes to the device", option_flag, &read_only },
	{},
};

static enum status check_use(const struct disk *data)
{
	const struct layout *layout = &data->layout;

	if (data->use == DISK_METADATA)
		return fail(
			STATUS_DEVICE,
			"%s: holds the metadata of another device: open that one, and give this as --metadata",
			data->path);
	if (metadata_path && !layout->separate)
		return fail(STATUS_DEVICE, "%s: was not formatted with --metadata", data->path);
	/* A write that the area missed would make it wrong. */
	if (layout->separate && !metadata_path && !read_only)
		return fail(
			STATUS_DEVICE,
			"%s: its metadata is on another device: give that as --metadata, or give --read-only to reach just the data",
			data->path);
	if (layout->data_offset >= data->size)
		return fail(STATUS_DEVICE, "%s: has been cut off before its data", data->path);
	return STATUS_OK;
}

/* @home is the device of the area, or NULL. */
static struct sentence table_of(const struct disk *data, const struct disk *home)
{
	const struct layout *layout = &data->layout;
	int words = 2 * (max_memory.given + user_memory.given + plain_reads.given + files);
	struct sentence line = {};

	if (home)
		words += 4;
	sentence_add(&line, "%u:%u %" PRIu64, major(data->number), minor(data->number),
		     layout->data_offset / SECTOR_SIZE);
	if (words)
		sentence_add(&line, " %d", words);
	if (max_memory.given)
		sentence_add(&line, " max_memory %" PRIu64, max_memory.value);
	if (plain_reads.given)
		sentence_add(&line, " plain_reads %s", plain_reads_names[plain_reads.value]);
	if (files)
		sentence_add(&line, " files on");
	if (user_memory.given)
		sentence_add(&line, " user_memory %" PRIu64, user_memory.value);
	if (home) {
		/* The module finds that a cut area is not the label's, and lets the data be read.
		 */
		const uint64_t room = home->size / GRAFITE_LOG_BLOCK * GRAFITE_LOG_BLOCK;

		sentence_add(&line, " metadata %u:%u %" PRIu64 " %" PRIu64, major(home->number),
			     minor(home->number), layout->area_offset / SECTOR_SIZE,
			     MIN(layout->area_size, room) / SECTOR_SIZE);
	}
	return line;
}

/* The device is open by now, whatever this finds. */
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

static enum status map(const char *name, const struct disk *data, const struct disk *metadata)
{
	const struct disk *home = NULL;
	struct mapping mapping;
	struct sentence line;
	enum status status;

	if (metadata_path)
		home = metadata;
	else if (data->use == DISK_DATA && !data->layout.separate)
		home = data;
	line = table_of(data, home);
	mapping = (struct mapping){
		.sectors = (data->size - data->layout.data_offset) / SECTOR_SIZE,
		.parameters = line.text,
		.read_only = read_only || data->read_only || metadata->read_only,
		.needs_release_2 = home || files,
	};
	status = mapper_create(name, &mapping);
	if (!status && home)
		note_log(name);
	return status;
}

static enum status check_options(void)
{
	const uint64_t cap = max_memory.given ? max_memory.value : GRAFITE_DEFAULT_MAX_MEMORY;

	if (!cap)
		return fail_usage("--max-memory takes a size above zero, such as 256M");
	if (user_memory.given && (!files || !user_memory.value || user_memory.value > cap))
		return fail_usage(
			"--user-memory goes with --files, and takes a part of --max-memory");
	return STATUS_OK;
}

static enum status run(char **operands)
{
	struct disk data, metadata = {};
	enum status status = check_options();

	if (status)
		return status;
	/* Two commands that race could each find the backing device free, and both map it. */
	mapper_take_turn();
	status = disk_open(&data, operands[0], O_RDONLY);
	if (!status)
		status = check_use(&data);
	if (!status && metadata_path)
		status = disk_open_second(&metadata, metadata_path, O_RDONLY, &data);
	/* device-mapper claims them in its turn. */
	disk_close(&metadata);
	disk_close(&data);
	if (!status)
		status = map(operands[1], &data, &metadata);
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
