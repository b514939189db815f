// SPDX-License-Identifier: GPL-2.0
/* The target maps like dm-linear, and shows each write to the catalog first. */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "catalog/registry.h"
#include "plain.h"
#include "table.h"
#include "target.h"

struct gf_target {
	struct dm_target *ti;
	struct dm_dev *dev;
	struct gf_settings settings;
	/* From the constructor, since resume cannot fail. Unused if an older one lives on. */
	struct gf_catalog *fresh;
	struct gf_catalog *catalog; /* NULL until the table goes live */
	struct work_struct event;
};

static struct gendisk *disk_of(const struct dm_target *ti)
{
	return dm_disk(dm_table_get_md(ti->table));
}

static void raise_event(struct work_struct *work)
{
	dm_table_event(container_of(work, struct gf_target, event)->ti->table);
}

static void grafite_dtr(struct dm_target *ti)
{
	struct gf_target *target = ti->private;

	flush_work(&target->event);
	if (target->catalog) {
		gf_registry_release(target->catalog, target);
		gf_catalog_put(target->catalog);
	}
	if (!IS_ERR_OR_NULL(target->fresh))
		gf_catalog_put(target->fresh);
	if (target->dev)
		dm_put_device(ti, target->dev);
	kfree(target);
}

static int grafite_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct gf_target *target = kzalloc(sizeof(*target), GFP_KERNEL);
	int err;

	if (!target) {
		ti->error = "Cannot allocate the target";
		return -ENOMEM;
	}
	target->ti = ti;
	INIT_WORK(&target->event, raise_event);
	ti->private = target;

	err = gf_table_parse(ti, argc, argv, &target->dev, &target->settings);
	if (err)
		goto bad;
	target->fresh = gf_catalog_create(&target->settings, disk_devt(disk_of(ti)));
	if (IS_ERR(target->fresh)) {
		err = PTR_ERR(target->fresh);
		ti->error = "Cannot allocate the catalog";
		if (err == -EDQUOT)
			ti->error = "max_memory is too small for the plain_reads bitmap";
		goto bad;
	}

	ti->num_flush_bios = 1;
	ti->num_discard_bios = 1;
	ti->num_secure_erase_bios = 1;
	ti->num_write_zeroes_bios = 1;
	ti->per_io_data_size = sizeof(struct gf_write);
	return 0;

bad:
	grafite_dtr(ti);
	return err;
}

static void grafite_resume(struct dm_target *ti)
{
	struct gf_target *target = ti->private;
	struct gendisk *disk = disk_of(ti);
	struct gf_catalog *catalog;

	if (target->catalog)
		return;
	catalog = gf_registry_claim(disk, target->fresh, target);
	/* The page cache may hold other blocks, or zeros from a filter that no longer applies. */
	if (catalog == target->fresh || gf_catalog_reload(catalog, target->fresh))
		invalidate_bdev(disk->part0);
	/* Pairs with reported_catalog(), which may run meanwhile. */
	smp_store_release(&target->catalog, catalog);
}

/* Discard, write-zeroes and secure erase are writes to op_is_write(). A bare flush is not. */
static void begin_write(struct gf_target *target, struct bio *bio)
{
	struct gf_write *write = dm_per_bio_data(bio, sizeof(*write));

	write->list = NULL;
	if (!bio_sectors(bio))
		return;
	write->first = bio->bi_iter.bi_sector;
	write->last = bio_end_sector(bio) - 1;
	write->polled = bio->bi_opf & REQ_POLLED;
	if (gf_watch_write_begin(&target->catalog->pool.watch, write, !(bio->bi_opf & REQ_NOWAIT)))
		schedule_work(&target->event);
}

static void end_write(struct gf_target *target, struct bio *bio)
{
	struct gf_write *write = dm_per_bio_data(bio, sizeof(*write));

	if (write->list)
		gf_watch_write_end(&target->catalog->pool.watch, write);
}

/* A singleton begins at sector 0, so a bio's sector is already the target's own. */
static int grafite_map(struct dm_target *ti, struct bio *bio)
{
	struct gf_target *target = ti->private;
	struct gf_catalog *catalog = target->catalog;

	if (op_is_write(bio_op(bio)))
		begin_write(target, bio);
	if (catalog->occupancy && bio_sectors(bio) && gf_plain_map(catalog, bio))
		return DM_MAPIO_SUBMITTED;

	bio_set_dev(bio, target->dev->bdev);
	bio->bi_iter.bi_sector += target->settings.start;
	return DM_MAPIO_REMAPPED;
}

static int grafite_end_io(struct dm_target *ti, struct bio *bio, blk_status_t *error)
{
	if (op_is_write(bio_op(bio)))
		end_write(ti->private, bio);
	return DM_ENDIO_DONE;
}

/* A table that is not live yet reports its own, empty catalog. */
static struct gf_catalog *reported_catalog(struct gf_target *target)
{
	/* Pairs with grafite_resume(). */
	struct gf_catalog *catalog = smp_load_acquire(&target->catalog);

	if (!catalog)
		return target->fresh;
	return catalog;
}

static void grafite_status(struct dm_target *ti, status_type_t type, unsigned int status_flags,
			   char *result, unsigned int maxlen)
{
	struct gf_target *target = ti->private;

	switch (type) {
	case STATUSTYPE_INFO:
		gf_table_print_status(reported_catalog(target), result, maxlen);
		break;
	case STATUSTYPE_TABLE:
		gf_table_print(target->dev, &target->settings, result, maxlen);
		break;
	case STATUSTYPE_IMA:
		gf_table_print_ima(ti, target->dev, &target->settings, result, maxlen);
		break;
	}
}

static int grafite_iterate_devices(struct dm_target *ti, iterate_devices_callout_fn fn, void *data)
{
	struct gf_target *target = ti->private;

	return fn(ti, target->dev, target->settings.start, ti->len, data);
}

/*
 * No prepare_ioctl and no DAX, which would write unseen. No integrity and no inline
 * crypto, which zero-filling would bypass.
 */
struct target_type gf_target_type = {
	.name = "grafite",
	.version = { 1, 1, 0 },
	.features = DM_TARGET_SINGLETON | DM_TARGET_IMMUTABLE | DM_TARGET_NOWAIT,
	.module = THIS_MODULE,
	.ctr = grafite_ctr,
	.dtr = grafite_dtr,
	.resume = grafite_resume,
	.map = grafite_map,
	.end_io = grafite_end_io,
	.status = grafite_status,
	.iterate_devices = grafite_iterate_devices,
};
