// SPDX-License-Identifier: MIT
/* From a disk's labels to its table. */
#include <fcntl.h>
#include <grafite/disk.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "label.h"
#include "lib/abi.h"
#include "lib/store/device/device.h"
#include "mapper.h"

#define SECTOR_SIZE 512

static int check_use(const struct gf_disk *data, const struct grafite_map_options *options)
{
	const bool is_separate = gf_is_separate(&data->labels[0]);
	const char *name = data->io.name;

	if (!data->labels[0].version && data->header.version)
		return gf_fail(
			-ENODEV,
			"%s: holds the metadata of another device: open that one, and give this as --metadata",
			name);
	if (options->metadata && !is_separate)
		return gf_fail(-ENODEV, "%s: was not formatted with --metadata", name);
	/* A write that the area missed would make it wrong. */
	if (is_separate && !options->metadata && !(options->flags & GRAFITE_MAP_READ_ONLY))
		return gf_fail(
			-ENODEV,
			"%s: its metadata is on another device: give that as --metadata, or give --read-only to reach just the data",
			name);
	return 0;
}

/* @home is the device of the area, or NULL. */
static int create(const char *name, const struct gf_disk *data, const struct gf_disk *home,
		  const struct grafite_map_options *options)
{
	static const char *const plain_reads[] = { "off", "observe", "on" };
	const struct grafite_log_header *label = &data->labels[0];
	const uint64_t offset = le64toh(label->data_offset);
	char line[256], area[96] = "", users[48] = "";

	/* The module finds that a cut area is not the label's, and lets the data be read. */
	if (home)
		snprintf(area, sizeof(area), " metadata %u:%u %" PRIu64 " %" PRIu64,
			 major(home->number), minor(home->number),
			 le64toh(label->area_offset) / SECTOR_SIZE,
			 MIN(le64toh(label->area_size), home->size / GF_BLOCK * GF_BLOCK) /
				 SECTOR_SIZE);
	if (options->user_memory)
		snprintf(users, sizeof(users), " user_memory %" PRIu64, options->user_memory);
	snprintf(line, sizeof(line),
		 "%u:%u %" PRIu64 " %d max_memory %" PRIu64 " plain_reads %s files %s%s%s",
		 major(data->number), minor(data->number), offset / SECTOR_SIZE,
		 6 + (*users ? 2 : 0) + (*area ? 4 : 0), options->max_memory,
		 plain_reads[options->plain_reads],
		 options->flags & GRAFITE_MAP_FILES ? "on" : "off", users, area);
	return gf_mapper_create(name, (data->size - offset) / SECTOR_SIZE, line,
				options->flags & GRAFITE_MAP_READ_ONLY);
}

static int take_options(struct grafite_map_options *options,
			const struct grafite_map_options *given)
{
	if (gf_struct_in(options, sizeof(*options), given) || options->reserved ||
	    (options->flags & ~(GRAFITE_MAP_READ_ONLY | GRAFITE_MAP_FILES)) ||
	    options->plain_reads > GRAFITE_PLAIN_READS_ON)
		return gf_fail(-EOPNOTSUPP, "an option to map a disk is unknown");
	options->max_memory = options->max_memory ?: GRAFITE_DEFAULT_MAX_MEMORY;
	if (options->user_memory > (options->flags & GRAFITE_MAP_FILES ? options->max_memory : 0))
		return gf_fail(-EINVAL,
			       "--user-memory goes with --files, and takes a part of --max-memory");
	return 0;
}

int grafite_map(const char *path, const char *name, const struct grafite_map_options *given)
{
	struct gf_disk data = {}, metadata = {}, *home = NULL;
	struct grafite_map_options options;
	/* Programs that race for one disk could each find it busy with the other. */
	const int turn = gf_mapper_take_turn();
	int err = take_options(&options, given);

	if (!err)
		err = gf_disk_open(&data, path, O_RDONLY | O_EXCL);
	if (!err)
		err = check_use(&data, &options);
	if (!err && options.metadata) {
		home = &metadata;
		err = gf_disk_open_second(home, options.metadata, O_RDONLY | O_EXCL, &data);
	} else if (data.labels[0].version && !gf_is_separate(&data.labels[0])) {
		home = &data;
	}
	if (data.is_read_only || metadata.is_read_only)
		options.flags |= GRAFITE_MAP_READ_ONLY;
	if (!err && (!(options.flags & GRAFITE_MAP_READ_ONLY) ||
		     data.size <= le64toh(data.labels[0].data_offset)))
		err = gf_disk_check_size(&data, &(home ?: &data)->header);
	/* device-mapper claims them in its turn. */
	gf_disk_close(&metadata);
	gf_disk_close(&data);
	if (!err)
		err = create(name, &data, home, &options);
	if (turn >= 0)
		close(turn);
	if (!err && home && !(options.flags & (GRAFITE_MAP_READ_ONLY | GRAFITE_MAP_FILES)))
		gf_device_record_runs(name);
	return err;
}
