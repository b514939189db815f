// SPDX-License-Identifier: GPL-2.0
/* The target maps like dm-linear, shows each write to the catalog, and zero-fills holes. */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "registry.h"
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
		ti->error = err == -EDQUOT ? "max_memory is too small for the plain_reads bitmap" :
					     "Cannot allocate the catalog";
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

	if (target->catalog)
		return;
	/* Pairs with grafite_status(), which may run meanwhile. */
	smp_store_release(&target->catalog, gf_registry_claim(disk, target->fresh, target));
	/* The page cache may hold zeros from an occupancy filter that no longer applies. */
	invalidate_bdev(disk->part0);
}

static void count_piece(struct gf_catalog *catalog, unsigned int sectors, bool hole)
{
	this_cpu_add(catalog->counters->plain_bytes, to_bytes(sectors));
	if (hole) {
		this_cpu_add(catalog->counters->plain_bytes_skipped, to_bytes(sectors));
		this_cpu_inc(catalog->counters->plain_holes);
	}
}

/* Counts what @bio would skip, and leaves it whole. */
static void observe_read(struct gf_catalog *catalog, const struct bio *bio)
{
	const sector_t end = bio_end_sector(bio);
	unsigned int count;
	bool hole;

	for (sector_t sector = bio->bi_iter.bi_sector; sector < end; sector += count) {
		count = gf_occupancy_piece(catalog->occupancy, sector, end - sector, &hole);
		count_piece(catalog, count, hole);
	}
}

/* Cuts @bio to its first piece, and completes it if that is a hole. The rest comes again. */
static bool skip_read(struct gf_catalog *catalog, struct bio *bio)
{
	bool hole;
	unsigned int count = gf_occupancy_piece(catalog->occupancy, bio->bi_iter.bi_sector,
						bio_sectors(bio), &hole);

	if (count < bio_sectors(bio))
		dm_accept_partial_bio(bio, count);
	count_piece(catalog, count, hole);
	if (hole) {
		zero_fill_bio(bio);
		bio_endio(bio);
	}
	return hole;
}

/* Returns whether it completed @bio. */
static bool plain_map(struct gf_catalog *catalog, struct bio *bio)
{
	if (bio_op(bio) == REQ_OP_WRITE)
		gf_occupancy_note_write(catalog->occupancy, bio->bi_iter.bi_sector,
					bio_sectors(bio));
	if (bio_op(bio) != REQ_OP_READ)
		return false;
	if (catalog->settings.plain_reads == GRAFITE_PLAIN_READS_ON)
		return skip_read(catalog, bio);
	observe_read(catalog, bio);
	return false;
}

static struct gf_write *write_of(struct bio *bio)
{
	return dm_per_bio_data(bio, sizeof(struct gf_write));
}

/* A singleton begins at sector 0, so a bio's sector is already the target's own. */
static int grafite_map(struct dm_target *ti, struct bio *bio)
{
	struct gf_target *target = ti->private;
	struct gf_catalog *catalog = target->catalog;

	if (op_is_write(bio_op(bio)) && gf_watch_bio_begin(&catalog->watch, write_of(bio), bio))
		schedule_work(&target->event);

	if (catalog->occupancy && bio_sectors(bio) && plain_map(catalog, bio))
		return DM_MAPIO_SUBMITTED;

	bio_set_dev(bio, target->dev->bdev);
	bio->bi_iter.bi_sector += target->settings.start;
	return DM_MAPIO_REMAPPED;
}

static int grafite_end_io(struct dm_target *ti, struct bio *bio, blk_status_t *error)
{
	struct gf_target *target = ti->private;

	if (op_is_write(bio_op(bio)))
		gf_watch_bio_end(&target->catalog->watch, write_of(bio));
	return DM_ENDIO_DONE;
}

static void grafite_status(struct dm_target *ti, status_type_t type, unsigned int status_flags,
			   char *result, unsigned int maxlen)
{
	struct gf_target *target = ti->private;

	switch (type) {
	case STATUSTYPE_INFO:
		/* Pairs with grafite_resume(). */
		gf_table_print_status(smp_load_acquire(&target->catalog) ?: target->fresh, result,
				      maxlen);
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
	.version = { 1, 0, 0 },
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
