// SPDX-License-Identifier: GPL-2.0
#include "claim.h"
#include "journal/header.h"

static LIST_HEAD(tables);
static DEFINE_MUTEX(tables_lock);

/* Sectors of a whole disk, so that a partition can be compared with it. */
struct stretch {
	const struct gendisk *disk;
	sector_t start;
	sector_t end;
};

static struct stretch stretch_of(const struct dm_dev *dev, sector_t start, sector_t end)
{
	const sector_t base = get_start_sect(dev->bdev);

	return (struct stretch){ dev->bdev->bd_disk, base + start, base + end };
}

/* The data, with the labels if there is an area; or else the area. */
static struct stretch part_of(const struct gf_table *table, bool is_area)
{
	const struct gf_settings *settings = &table->settings;
	const struct gf_place *area = &settings->metadata;

	if (is_area && table->metadata)
		return stretch_of(table->metadata, area->start, area->start + area->sectors);
	return stretch_of(table->backing, table->metadata ? 0 : settings->start,
			  settings->start + settings->sectors);
}

static bool clash(const struct gf_table *table, const struct gf_table *other)
{
	if (table->settings.read_only && other->settings.read_only)
		return false;
	for (u32 i = 0; i < 4; i++) {
		const struct stretch a = part_of(table, i & 1), b = part_of(other, i & 2);

		if (a.disk == b.disk && a.start < b.end && b.start < a.end)
			return true;
	}
	return false;
}

static bool writes_without_area(const struct gf_table *table)
{
	return !table->metadata && !table->settings.read_only;
}

/* Returns 1 if the labels have to be looked for, 0 if not, or -EBUSY. */
static int enlist(struct gf_table *table, const struct mapped_device *owner)
{
	int ret = writes_without_area(table);
	const struct gf_table *other;

	lockdep_assert_held(&tables_lock);
	list_for_each_entry(other, &tables, link) {
		if (other->owner != owner && clash(table, other))
			return -EBUSY;
		/* A reload must not wait for a backing device that is stuck. */
		if (other->owner == owner && other->backing->bdev == table->backing->bdev &&
		    writes_without_area(other))
			ret = 0;
	}
	table->owner = owner;
	list_add(&table->link, &tables);
	return ret;
}

int gf_claim(struct gf_table *table, struct dm_target *ti)
{
	int ret;

	mutex_lock(&tables_lock);
	ret = enlist(table, dm_table_get_md(ti->table));
	mutex_unlock(&tables_lock);
	if (ret < 0) {
		ti->error = "Another grafite device has these sectors";
		return ret;
	}
	if (ret)
		ret = gf_is_formatted(table->backing->bdev);
	if (ret < 0)
		ti->error = "Cannot read whether the device is formatted";
	if (ret <= 0)
		return ret;
	ti->error = "The device is formatted: give its metadata, or make the table read-only";
	return -EINVAL;
}

void gf_unclaim(struct gf_table *table)
{
	if (!table->owner)
		return;
	mutex_lock(&tables_lock);
	list_del(&table->link);
	mutex_unlock(&tables_lock);
}
