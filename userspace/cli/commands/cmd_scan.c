// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "commands.h"
#include "cli/store/store.h"
#include "cli/input/map-file.h"
#include "cli/common/progress.h"
#include "cli/output/report.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK
#define READ_SIZE (4 << 20)
/* Skipping less of a device than this is not worth a filter. */
#define WORTHWHILE_PERCENT 10

static const char *map_path;

static const struct option_spec options[] = {
	{ "map", "FILE", "trust this map of the backing device, and read no data", option_string,
	  &map_path },
	JSON_OPTION,
	{},
};

/* The device, open for direct reads. */
static struct grafite_device *device;

static enum status check(const struct store *store, int error)
{
	const char *new_map = map_path ? "; a map has to be made anew then, or it may hide data" :
					 "";

	if (error == -EOPNOTSUPP)
		return fail(STATUS_DEVICE,
			    "%s: plain reads are off: open it with --plain-reads on%s", store->name,
			    new_map);
	if (error == -ECANCELED)
		return fail(STATUS_BUSY, "%s: its table was reloaded during the scan: scan again%s",
			    store->name, new_map);
	if (error == -EPERM)
		return fail(STATUS_PERMISSION, "%s: a scan needs CAP_SYS_ADMIN: run as root",
			    store->name);
	return checked_call(store->name, error);
}

static enum status add_blocks(struct occupancy *occupancy, const char *bytes, size_t size,
			      uint64_t offset)
{
	static const char zeros[BLOCK];
	enum status status = STATUS_OK;

	for (size_t at = 0; at < size && !status; at += BLOCK)
		if (memcmp(bytes + at, zeros, MIN(BLOCK, size - at)) != 0)
			status = occupancy_add(occupancy, offset + at, offset + at + BLOCK);
	return status;
}

/* Neither the old filter's zeros nor the page cache's may stand in for the data. */
static enum status read_device(const struct store *store, struct occupancy *occupancy)
{
	const int fd = grafite_device_fd(device);
	char *buffer = aligned_alloc(sysconf(_SC_PAGESIZE), READ_SIZE);
	enum status status;

	if (!buffer)
		return fail_memory();
	status = check(store, grafite_occupancy_drop(device));
	for (uint64_t offset = 0; offset < occupancy->size && !status; offset += READ_SIZE) {
		const size_t size = MIN(READ_SIZE, occupancy->size - offset);
		const ssize_t got = pread(fd, buffer, size, (off_t)offset);

		if (got != (ssize_t)size)
			status = fail(STATUS_INCOMPLETE,
				      "%s: cannot read %zu bytes at %" PRIu64
				      ": %s; the device has no occupancy filter now",
				      store->name, size, offset, strerror(got < 0 ? errno : EIO));
		else
			status = add_blocks(occupancy, buffer, size, offset);
		progress_update("scanning", offset + size, occupancy->size);
	}
	free(buffer);
	return status;
}

/*
 * A map goes in with the epoch too, not with TRUST: were the device to grow meanwhile,
 * its new tail would read as zeros.
 */
static enum status load(const struct store *store, const struct occupancy *occupancy,
			uint64_t epoch, struct occupancy_filter *built)
{
	struct grafite_info info = { .size = sizeof(info) };
	enum status status = check(store, grafite_device_info(device, &info));
	uint64_t others;
	int error;

	if (status)
		return status;
	others = MIN(info.memory - info.occupancy_size, info.max_memory);
	progress_step("building the filter");
	status = occupancy_build(occupancy, info.max_memory - others, built);
	progress_clear();
	if (status)
		return status;

	error = grafite_occupancy_set(device, built->filter, epoch, 0);
	/* There may be no room beside the old filter. */
	if (error == -EDQUOT) {
		error = grafite_occupancy_drop(device);
		if (!error)
			error = grafite_occupancy_set(device, built->filter, epoch, 0);
	}
	return check(store, error);
}

/* Rounded down, so that 100 means all. */
static double percent(uint64_t part, uint64_t whole)
{
	if (!whole)
		return 0;
	return (double)(uint64_t)((double)part / (double)whole * 1000) / 10;
}

static enum status report(const char *name, const struct grafite_info *info,
			  const struct occupancy_filter *built)
{
	const double of_device = percent(built->skipped, built->blocks);
	const double of_empty = percent(built->skipped, built->empty);
	const bool skipping = info->plain_reads == GRAFITE_PLAIN_READS_ON;
	const bool exact = built->skipped == built->empty;
	const struct cell cells[] = {
		cell_text("name", name),
		cell_text("plain_reads", plain_reads_names[info->plain_reads]),
		cell_count("blocks", built->blocks),
		cell_count("empty_blocks", built->empty),
		cell_count("skipped_blocks", built->skipped),
		cell_if(built->empty, cell_real("percent_of_empty", of_empty)),
		cell_text("filter", exact ? "exact" : "coarsened"),
		cell_count("resolution", built->resolution),
		cell_size("filter_size", built->size),
	};

	if (!exact)
		note("%s: to fit max_memory, the filter is coarsened to units of %s", name,
		     format_size(built->resolution * BLOCK).text);
	if (percent(built->empty, built->blocks) < WORTHWHILE_PERCENT)
		note("%s: too full to gain: only %g%% of the device can be skipped", name,
		     of_device);
	else
		note("%s: reads %s skip %g%% of the empty blocks, which is %g%% of the device",
		     name, skipping ? "will" : "are only observed, and would", of_empty, of_device);
	return report_record(cells, ARRAY_SIZE(cells));
}

static enum status scan(const struct store *store, const struct grafite_info *info)
{
	struct occupancy occupancy = { .size = info->device_size };
	struct occupancy_filter built = {};
	enum status status;

	if (info->plain_reads == GRAFITE_PLAIN_READS_OFF)
		return check(store, -EOPNOTSUPP);
	if (map_path) {
		occupancy.offset = info->backing_offset;
		status = map_file_read(map_path, info->backing_size, info->block_size, &occupancy);
	} else {
		status = read_device(store, &occupancy);
	}
	if (!status)
		status = load(store, &occupancy, info->epoch, &built);
	grafite_filter_free(built.filter);
	occupancy_free(&occupancy);
	if (!status)
		status = report(store->name, info, &built);
	return status;
}

static enum status run(char **operands)
{
	struct store store = {};
	struct grafite_info info = { .size = sizeof(info) };
	enum status status = store_open(&store, operands[0], 0);

	if (!status && grafite_store_is_directory(store.handle))
		status = fail(STATUS_DEVICE,
			      "%s: not a block device: give the NAME from 'grafitectl open'",
			      store.name);
	if (!status) {
		device = grafite_store_device(store.handle);
		if (fcntl(grafite_device_fd(device), F_SETFL, O_DIRECT))
			status = fail_file(store.name);
	}
	if (!status)
		status = check(&store, grafite_device_info(device, &info));
	if (!status)
		status = scan(&store, &info);
	store_close(&store);
	return status;
}

const struct command cmd_scan = {
	.name = "scan",
	.summary = "find a device's empty blocks, so that plain reads skip them",
	.usage = "NAME [--map FILE] [--json]",
	.details =
		"Reads all of a device that was opened with --plain-reads, and loads a filter of\n"
		"the blocks that hold data. The device may be in use. FILE is the backing device's\n"
		"sparse image, or what 'qemu-img map --output=json' or 'nbdinfo --map --json'\n"
		"prints for it. Make it after 'open' or a reload: an outdated map hides data.",
	.example = "scan disk --map disk.img",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
