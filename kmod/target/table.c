// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite-log.h>

#include "base/compat.h"
#include "table.h"

#define LOG_BLOCK_SECTORS (GRAFITE_LOG_BLOCK >> SECTOR_SHIFT)
#define LABEL_SECTORS (GRAFITE_LOG_COPIES * LOG_BLOCK_SECTORS)

const char *const gf_plain_reads_names[] = {
	[GRAFITE_PLAIN_READS_OFF] = "off",
	[GRAFITE_PLAIN_READS_OBSERVE] = "observe",
	[GRAFITE_PLAIN_READS_ON] = "on",
};

static const char *const switch_names[] = { "off", "on" };

static int refuse(struct dm_target *ti, char *reason)
{
	ti->error = reason;
	return -EINVAL;
}

static bool shift_number(struct dm_arg_set *args, u64 *number)
{
	return args->argc && !kstrtou64(dm_shift_arg(args), 10, number);
}

/* Returns the index of the next argument among @count names, or -EINVAL. */
static int shift_choice(struct dm_arg_set *args, const char *const *names, size_t count)
{
	if (!args->argc)
		return -EINVAL;
	return match_string(names, count, dm_shift_arg(args));
}

static int parse_metadata(struct gf_table *table, struct dm_target *ti, struct dm_arg_set *args)
{
	struct gf_place *area = &table->settings.metadata;
	const char *path = dm_shift_arg(args);
	int err;

	if (table->metadata || !shift_number(args, &area->start) ||
	    !shift_number(args, &area->sectors))
		return refuse(ti, "Invalid metadata: expected one device, an offset and a size");
	err = dm_get_device(ti, path, dm_table_get_mode(ti->table), &table->metadata);
	if (err)
		ti->error = "Metadata device lookup failed";
	return err;
}

static int parse_option(struct gf_table *table, struct dm_target *ti, struct dm_arg_set *args)
{
	struct gf_settings *settings = &table->settings;
	const char *name = dm_shift_arg(args);
	int choice;

	if (!strcasecmp(name, "max_memory")) {
		if (!shift_number(args, &settings->max_memory) || !settings->max_memory)
			return refuse(ti, "Invalid max_memory: expected a number of bytes above 0");
	} else if (!strcasecmp(name, "user_memory")) {
		if (!shift_number(args, &settings->max_user_memory) || !settings->max_user_memory)
			return refuse(ti,
				      "Invalid user_memory: expected a number of bytes above 0");
	} else if (!strcasecmp(name, "plain_reads")) {
		choice = shift_choice(args, gf_plain_reads_names, ARRAY_SIZE(gf_plain_reads_names));
		if (choice < 0)
			return refuse(ti, "Invalid plain_reads: expected off, observe or on");
		settings->plain_reads = choice;
	} else if (!strcasecmp(name, "files")) {
		choice = shift_choice(args, switch_names, ARRAY_SIZE(switch_names));
		if (choice < 0)
			return refuse(ti, "Invalid files: expected off or on");
		settings->files = choice;
	} else if (!strcasecmp(name, "metadata")) {
		return parse_metadata(table, ti, args);
	} else {
		return refuse(ti, "Unknown optional argument");
	}
	return 0;
}

static int parse_options(struct gf_table *table, struct dm_target *ti, struct dm_arg_set *args)
{
	static const struct dm_arg group = { 0, 12, "Invalid number of optional arguments" };
	unsigned int count;
	int err;

	if (!args->argc)
		return 0;
	err = dm_read_arg_group(&group, args, &count, &ti->error);
	if (err)
		return err;
	if (count != args->argc)
		return refuse(ti, group.error);
	while (args->argc && !err)
		err = parse_option(table, ti, args);
	return err;
}

static u64 default_user_memory(const struct gf_settings *settings)
{
	return settings->max_memory / GRAFITE_USER_SHARE;
}

static int check_user_memory(struct gf_settings *settings, struct dm_target *ti)
{
	if (settings->max_user_memory && !settings->files)
		return refuse(ti, "user_memory needs files on");
	if (settings->max_user_memory > settings->max_memory)
		return refuse(ti, "user_memory is above max_memory");
	if (settings->files && !settings->max_user_memory)
		settings->max_user_memory = default_user_memory(settings);
	return 0;
}

static bool lies_within(sector_t start, sector_t sectors, sector_t device_sectors)
{
	return start <= device_sectors && sectors <= device_sectors - start;
}

static int check_backing(struct gf_table *table, struct dm_target *ti)
{
	struct block_device *bdev = table->backing->bdev;
	const unsigned int block_size = bdev_logical_block_size(bdev);
	struct gf_settings *settings = &table->settings;

	settings->backing = bdev->bd_dev;
	settings->backing_sectors = bdev_nr_sectors(bdev);
	if (bdev_is_zoned(bdev))
		return refuse(ti, "Zoned devices are not supported");
	if (!lies_within(settings->start, settings->sectors, settings->backing_sectors))
		return refuse(ti, "Offset and length reach past the end of the device");
	if (!IS_ALIGNED(settings->start | settings->sectors, block_size >> SECTOR_SHIFT))
		return refuse(ti, "Offset or length is not a whole number of logical blocks");
	if (settings->plain_reads != GRAFITE_PLAIN_READS_OFF &&
	    block_size > GRAFITE_OCCUPANCY_BLOCK)
		return refuse(ti, "plain_reads needs logical blocks of at most 4096 bytes");
	return 0;
}

static int check_metadata(struct gf_table *table, struct dm_target *ti)
{
	struct block_device *bdev = table->metadata->bdev, *backing = table->backing->bdev;
	struct gf_settings *settings = &table->settings;
	struct gf_place *area = &settings->metadata;

	area->dev = bdev->bd_dev;
	if (bdev_is_zoned(bdev))
		return refuse(ti, "Zoned metadata devices are not supported");
	if (max(bdev_logical_block_size(bdev), bdev_logical_block_size(backing)) >
	    GRAFITE_LOG_BLOCK)
		return refuse(ti, "metadata needs logical blocks of at most 4096 bytes");
	if (!lies_within(area->start, area->sectors, bdev_nr_sectors(bdev)))
		return refuse(ti, "The metadata area reaches past the end of its device");
	if (!IS_ALIGNED(area->start | area->sectors, LOG_BLOCK_SECTORS) ||
	    area->sectors < GRAFITE_LOG_MIN_AREA >> SECTOR_SHIFT)
		return refuse(ti,
			      "The metadata area must be at least 16 whole blocks of 4096 bytes");
	if (settings->start < LABEL_SECTORS)
		return refuse(ti, "With metadata, the data must start behind the labels");
	if (bdev == backing &&
	    (area->start < LABEL_SECTORS || area->start + area->sectors > settings->start))
		return refuse(ti, "The metadata area must lie between the labels and the data");
	return 0;
}

/* <device> <offset> [<#opt args> <opt args>] */
int gf_table_parse(struct gf_table *table, struct dm_target *ti, struct dm_arg_set *args)
{
	struct gf_settings *settings = &table->settings;
	const char *path;
	int err;

	settings->sectors = ti->len;
	settings->max_memory = GRAFITE_DEFAULT_MAX_MEMORY;
	settings->read_only = !(dm_table_get_mode(ti->table) & GF_TABLE_WRITES);
	if (args->argc < 2)
		return refuse(ti, "Invalid argument count: expected a device and an offset");
	path = dm_shift_arg(args);
	if (!shift_number(args, &settings->start))
		return refuse(ti, "Invalid offset: expected a number of sectors");
	err = parse_options(table, ti, args);
	if (err)
		return err;
	err = check_user_memory(settings, ti);
	if (err)
		return err;

	err = dm_get_device(ti, path, dm_table_get_mode(ti->table), &table->backing);
	if (err) {
		ti->error = "Device lookup failed";
		return err;
	}
	err = check_backing(table, ti);
	if (!err && table->metadata)
		err = check_metadata(table, ti);
	return err;
}

void gf_table_close(struct gf_table *table, struct dm_target *ti)
{
	if (table->backing)
		dm_put_device(ti, table->backing);
	if (table->metadata)
		dm_put_device(ti, table->metadata);
}

void gf_table_print(const struct gf_table *table, char *result, unsigned int maxlen)
{
	const struct gf_settings *settings = &table->settings;
	const bool capped = settings->max_memory != GRAFITE_DEFAULT_MAX_MEMORY;
	const bool plain = settings->plain_reads != GRAFITE_PLAIN_READS_OFF;
	const bool users_capped = settings->files &&
				  settings->max_user_memory != default_user_memory(settings);
	unsigned int count = 2 * (capped + plain + settings->files + users_capped);
	unsigned int sz = 0;

	if (table->metadata)
		count += 4;
	DMEMIT("%s %llu", table->backing->name, settings->start);
	if (count)
		DMEMIT(" %u", count);
	if (capped)
		DMEMIT(" max_memory %llu", settings->max_memory);
	if (plain)
		DMEMIT(" plain_reads %s", gf_plain_reads_names[settings->plain_reads]);
	if (settings->files)
		DMEMIT(" files on");
	if (users_capped)
		DMEMIT(" user_memory %llu", settings->max_user_memory);
	if (table->metadata)
		DMEMIT(" metadata %s %llu %llu", table->metadata->name, settings->metadata.start,
		       settings->metadata.sectors);
}

void gf_table_print_ima(const struct gf_table *table, const struct dm_target *ti, char *result,
			unsigned int maxlen)
{
	const struct gf_settings *settings = &table->settings;
	unsigned int sz = 0;

	DMEMIT_TARGET_NAME_VERSION(ti->type);
	DMEMIT(",device_name=%s,start=%llu,max_memory=%llu,plain_reads=%s", table->backing->name,
	       settings->start, settings->max_memory, gf_plain_reads_names[settings->plain_reads]);
	if (settings->files)
		DMEMIT(",files=on,user_memory=%llu", settings->max_user_memory);
	if (table->metadata)
		DMEMIT(",metadata_name=%s,metadata_start=%llu,metadata_sectors=%llu",
		       table->metadata->name, settings->metadata.start, settings->metadata.sectors);
	DMEMIT(";");
}
