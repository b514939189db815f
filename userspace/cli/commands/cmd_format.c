// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"

static struct grafite_format_options format = { .size = sizeof(format) };
static struct optional_u64 area_size;
static bool force, keep_data;

static const struct option_spec options[] = {
	{ "metadata", "DEVICE2", "put the area on this device, instead of in front of the data",
	  option_string, &format.metadata },
	{ "metadata-size", "SIZE", "of the area (default: 1/16 of DEVICE, or all of DEVICE2)",
	  option_size, &area_size },
	{ "keep-data", NULL, "move a formatted DEVICE's log to a new area", option_flag,
	  &keep_data },
	{ "force", NULL, "erase whatever is there", option_flag, &force },
	{},
};

static enum status run(char **operands)
{
	enum status status;

	if (area_size.given && !area_size.value)
		return fail_usage("--metadata-size takes a size above zero, such as 256M");
	format.area_size = area_size.value;
	format.flags = (force ? GRAFITE_FORMAT_FORCE : 0) |
		       (keep_data ? GRAFITE_FORMAT_KEEP_DATA : 0);
	status = checked(grafite_format(operands[0], &format));
	if (!status)
		note("%s: %s for data, and a metadata area of %s", operands[0],
		     format_size(format.data_size).text, format_size(format.area_size).text);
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
		"needs 2.3 times the bytes of all filters. --keep-data keeps the runs, and carries\n"
		"their log over from the old area, on whichever device that is.",
	.example = "format /dev/vda\n"
		   "format /dev/vdb --metadata /dev/vdc",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
