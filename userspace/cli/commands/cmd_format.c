// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <grafite.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#include "commands.h"
#include "cli/common/progress.h"
#include "cli/store/disk.h"
#include "cli/store/signature.h"

#define DATA_ALIGNMENT (UINT64_C(1) << 20)
/* By default the area takes this part of the device, and no more than max_memory could use. */
#define DEFAULT_PART 16
#define DEFAULT_MOST (GRAFITE_DEFAULT_MAX_MEMORY / 2 * 5)

static const char *metadata_path;
static struct optional_u64 area_size;
static bool force, keep_data;

static const struct option_spec options[] = {
	{ "metadata", "DEVICE2", "put the area on this device, instead of in front of the data",
	  option_string, &metadata_path },
	{ "metadata-size", "SIZE", "of the area (default: 1/16 of DEVICE, or all of DEVICE2)",
	  option_size, &area_size },
	{ "keep-data", NULL, "give a formatted DEVICE a new, empty area", option_flag, &keep_data },
	{ "force", NULL, "overwrite whatever is there", option_flag, &force },
	{},
};

static uint64_t whole_blocks(uint64_t bytes)
{
	return bytes / GRAFITE_LOG_BLOCK * GRAFITE_LOG_BLOCK;
}

static uint64_t choose_data_offset(const struct disk *data)
{
	uint64_t wanted = MIN(data->size / DEFAULT_PART, DEFAULT_MOST);

	if (keep_data)
		return data->layout.data_offset;
	if (metadata_path)
		return DATA_ALIGNMENT;
	if (area_size.given)
		wanted = LABELS_SIZE + MIN(area_size.value, data->size);
	return roundup(MAX(wanted, 1), DATA_ALIGNMENT);
}

/* @home is the device of the area, which may be @data. */
static enum status plan(const struct disk *data, const struct disk *home, struct layout *layout)
{
	uint64_t room = home->size;

	*layout = (struct layout){ .separate = home != data };
	layout->data_offset = choose_data_offset(data);
	if (layout->data_offset >= data->size || layout->data_offset < DATA_ALIGNMENT)
		return fail(STATUS_INPUT, "%s: its %s leave no room for data behind the first %s",
			    data->path, format_size(data->size).text,
			    format_size(layout->data_offset).text);
	layout->data_size = data->size - layout->data_offset;
	if (!layout->separate) {
		layout->area_offset = LABELS_SIZE;
		room = layout->data_offset - LABELS_SIZE;
	}
	layout->area_size = whole_blocks(area_size.given ? area_size.value : room);
	if (layout->area_size > room || layout->area_size < GRAFITE_LOG_MIN_AREA)
		return fail(STATUS_INPUT, "%s: an area needs at least %s, and there is room for %s",
			    home->path, format_size(GRAFITE_LOG_MIN_AREA).text,
			    format_size(room).text);
	if (getrandom(layout->uuid, sizeof(layout->uuid), 0) != sizeof(layout->uuid))
		return fail_file("getrandom");
	return STATUS_OK;
}

static enum status check_zeros(const struct disk *disk, uint64_t length)
{
	static char piece[1 << 20];
	static const char zeros[sizeof(piece)];

	for (uint64_t done = 0; done < length; done += sizeof(piece)) {
		const ssize_t size = (ssize_t)MIN(sizeof(piece), length - done);

		progress_update("checking", done, length);
		if (pread(disk->fd, piece, size, (off_t)done) != size)
			return fail(STATUS_DEVICE, "%s: cannot read: %m", disk->path);
		if (memcmp(piece, zeros, size) != 0)
			return fail(
				STATUS_INPUT,
				"%s: has data in its first %s, which would be lost: give --force only if you need none of it",
				disk->path, format_size(length).text);
	}
	progress_clear();
	return STATUS_OK;
}

static enum status check_unused(const struct disk *disk, uint64_t length)
{
	struct label signature;

	if (disk->read_only)
		return fail(STATUS_PERMISSION, "%s: the device is read-only", disk->path);
	if (force)
		return STATUS_OK;
	if (disk->use != DISK_UNFORMATTED)
		return fail(
			STATUS_INPUT,
			"%s: is formatted already: open it; give --force only if you need none of its runs",
			disk->path);
	signature = find_signature(disk->fd);
	if (signature.text[0])
		return fail(
			STATUS_INPUT,
			"%s: has a signature of %s, which would be lost: give --force only if you need none of it",
			disk->path, signature.text);
	return check_zeros(disk, length);
}

static enum status wipe(const struct disk *disk)
{
	if (force && !wipe_signatures(disk->fd))
		return fail(STATUS_DEVICE, "%s: cannot erase its signatures: %m", disk->path);
	return STATUS_OK;
}

static enum status format(const struct disk *data, const struct disk *home)
{
	struct layout layout;
	enum status status;

	if (keep_data && data->use != DISK_DATA)
		return fail(STATUS_INPUT,
			    "%s: has no label, so --keep-data cannot tell where its data starts",
			    data->path);
	status = plan(data, home, &layout);
	if (!status && !keep_data)
		status = check_unused(data, layout.data_offset);
	if (!status && home != data)
		status = check_unused(home, layout.area_size);
	if (!status && keep_data && data->has_records && !force)
		status = fail(
			STATUS_INPUT,
			"%s: its log would be lost, and only that says where the runs of 'add' are: give --force only if you have a manifest of every keyspace",
			data->path);
	if (!status && !keep_data)
		status = wipe(data);
	if (!status && home != data)
		status = wipe(home);

	/* The runs that are kept are in no log, so no byte may pass for free. */
	if (!status)
		status = disk_write_headers(home, &layout, keep_data ? GRAFITE_LOG_INCOMPLETE : 0);
	if (!status)
		status = disk_write_labels(data, &layout);
	if (!status)
		note("%s: %s for data, and a metadata area of %s", data->path,
		     format_size(layout.data_size).text, format_size(layout.area_size).text);
	return status;
}

static enum status run(char **operands)
{
	struct disk data, metadata = {};
	enum status status = disk_open(&data, operands[0], O_RDWR);

	if (!status && metadata_path)
		status = disk_open_second(&metadata, metadata_path, O_RDWR, &data);
	if (!status)
		status = format(&data, metadata_path ? &metadata : &data);
	disk_close(&metadata);
	disk_close(&data);
	return status;
}

const struct command cmd_format = {
	.name = "format",
	.summary = "give a block device an area that keeps its filters",
	.usage = "DEVICE [--metadata DEVICE2] [--metadata-size SIZE] [--force]\n"
		 "DEVICE --keep-data [--metadata DEVICE2]",
	.details =
		"Writes a label at the front of DEVICE, and makes an empty metadata area. Once it\n"
		"is opened, its commits and stale marks outlast a reboot or a crash. The area\n"
		"needs 2.3 times the bytes of all filters. --keep-data forgets all extents and\n"
		"where they are, so you need a manifest of each keyspace to load them again.",
	.example = "format /dev/vdb\n"
		   "format /dev/vdb --metadata /dev/nvme0n1p3",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
