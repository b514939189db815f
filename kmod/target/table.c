// SPDX-License-Identifier: GPL-2.0
#include "table.h"

static const char *const plain_reads_names[] = {
	[GRAFITE_PLAIN_READS_OFF] = "off",
	[GRAFITE_PLAIN_READS_OBSERVE] = "observe",
	[GRAFITE_PLAIN_READS_ON] = "on",
};

static int refuse(struct dm_target *ti, char *reason)
{
	ti->error = reason;
	return -EINVAL;
}

static int parse_option(struct dm_target *ti, const char *name, const char *value,
			struct gf_settings *settings)
{
	if (!strcasecmp(name, "max_memory")) {
		if (kstrtou64(value, 10, &settings->max_memory) || !settings->max_memory)
			return refuse(ti, "Invalid max_memory: expected a number of bytes above 0");
	} else if (!strcasecmp(name, "plain_reads")) {
		int mode = match_string(plain_reads_names, ARRAY_SIZE(plain_reads_names), value);

		if (mode < 0)
			return refuse(ti, "Invalid plain_reads: expected off, observe or on");
		settings->plain_reads = mode;
	} else {
		return refuse(ti, "Unknown optional argument: expected max_memory or plain_reads");
	}
	return 0;
}

static int parse_options(struct dm_target *ti, struct dm_arg_set *args,
			 struct gf_settings *settings)
{
	static const struct dm_arg group = { 0, 4, "Invalid number of optional arguments" };
	unsigned int count;
	int err;

	if (!args->argc)
		return 0;
	err = dm_read_arg_group(&group, args, &count, &ti->error);
	if (err)
		return err;
	if (count != args->argc || count % 2)
		return refuse(ti, group.error);

	while (args->argc && !err) {
		const char *name = dm_shift_arg(args);

		err = parse_option(ti, name, dm_shift_arg(args), settings);
	}
	return err;
}

static int check_backing(struct dm_target *ti, struct block_device *bdev,
			 struct gf_settings *settings)
{
	const unsigned int block_size = bdev_logical_block_size(bdev);

	settings->backing = bdev->bd_dev;
	settings->backing_sectors = bdev_nr_sectors(bdev);
	if (bdev_is_zoned(bdev))
		return refuse(ti, "Zoned devices are not supported");
	if (settings->start > settings->backing_sectors ||
	    settings->sectors > settings->backing_sectors - settings->start)
		return refuse(ti, "Offset and length reach past the end of the device");
	if (!IS_ALIGNED(settings->start | settings->sectors, block_size >> SECTOR_SHIFT))
		return refuse(ti, "Offset or length is not a whole number of logical blocks");
	if (settings->plain_reads != GRAFITE_PLAIN_READS_OFF &&
	    block_size > GRAFITE_OCCUPANCY_BLOCK)
		return refuse(ti, "plain_reads needs logical blocks of at most 4096 bytes");
	return 0;
}

/* <device> <offset> [<#opt args> <opt args>] */
int gf_table_parse(struct dm_target *ti, unsigned int argc, char **argv, struct dm_dev **dev,
		   struct gf_settings *settings)
{
	struct dm_arg_set args = { .argc = argc, .argv = argv };
	const char *path;
	int err;

	*settings = (struct gf_settings){
		.sectors = ti->len,
		.max_memory = GRAFITE_DEFAULT_MAX_MEMORY,
	};
	if (argc < 2)
		return refuse(ti, "Invalid argument count: expected a device and an offset");
	path = dm_shift_arg(&args);
	if (kstrtou64(dm_shift_arg(&args), 10, &settings->start))
		return refuse(ti, "Invalid offset: expected a number of sectors");
	err = parse_options(ti, &args, settings);
	if (err)
		return err;

	err = dm_get_device(ti, path, dm_table_get_mode(ti->table), dev);
	if (err) {
		ti->error = "Device lookup failed";
		return err;
	}
	return check_backing(ti, (*dev)->bdev, settings);
}

void gf_table_print(const struct dm_dev *dev, const struct gf_settings *settings, char *result,
		    unsigned int maxlen)
{
	const bool capped = settings->max_memory != GRAFITE_DEFAULT_MAX_MEMORY;
	const bool plain = settings->plain_reads != GRAFITE_PLAIN_READS_OFF;
	unsigned int sz = 0;

	DMEMIT("%s %llu", dev->name, settings->start);
	if (capped || plain)
		DMEMIT(" %u", 2 * (capped + plain));
	if (capped)
		DMEMIT(" max_memory %llu", settings->max_memory);
	if (plain)
		DMEMIT(" plain_reads %s", plain_reads_names[settings->plain_reads]);
}

void gf_table_print_ima(const struct dm_target *ti, const struct dm_dev *dev,
			const struct gf_settings *settings, char *result, unsigned int maxlen)
{
	unsigned int sz = 0;

	DMEMIT_TARGET_NAME_VERSION(ti->type);
	DMEMIT(",device_name=%s,start=%llu,max_memory=%llu,plain_reads=%s;", dev->name,
	       settings->start, settings->max_memory, plain_reads_names[settings->plain_reads]);
}

/* Fields are only ever appended. */
void gf_table_print_status(struct gf_catalog *catalog, char *result, unsigned int maxlen)
{
	struct grafite_info info;
	unsigned int sz = 0;

	gf_catalog_info(catalog, &info);
	DMEMIT("%u %u %u %llu/%llu", info.nr_keyspaces, info.nr_extents, info.nr_stale, info.memory,
	       info.max_memory);
	DMEMIT(" %llu %llu %llu %llu %llu", info.queries, info.ruled_out_by_bounds,
	       info.ruled_out_by_filter, info.passed, info.bytes_read);
	DMEMIT(" %s %llu %llu %llu %llu", plain_reads_names[info.plain_reads], info.occupancy_size,
	       info.plain_bytes, info.plain_bytes_skipped, info.plain_holes);
}
