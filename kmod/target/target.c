// SPDX-License-Identifier: GPL-2.0
/* The target maps like dm-linear, and shows each write to the catalog first. */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "catalog/registry.h"
#include "claim.h"
#include "files/directory.h"
#include "journal/journal.h"
#include "plain.h"
#include "table.h"
#include "target.h"

struct gf_target {
	struct dm_target *ti;
	struct gf_table table;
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

static void let_go(struct gf_target *target)
{
	struct gf_catalog *catalog = target->catalog;

	gf_registry_release(catalog, target);
	if (gf_pool_has_ended(&catalog->pool)) {
		gf_directory_end_all(catalog);
		/* The commits that wait give -ESTALE now, before any I/O. */
		if (catalog->journal)
			gf_journal_resume(catalog->journal);
	}
	gf_catalog_put(catalog);
}

static void grafite_dtr(struct dm_target *ti)
{
	struct gf_target *target = ti->private;

	flush_work(&target->event);
	if (target->catalog)
		let_go(target);
	if (!IS_ERR_OR_NULL(target->fresh))
		gf_catalog_put(target->fresh);
	gf_unclaim(&target->table);
	gf_table_close(&target->table, ti);
	kfree(target);
}

static int make_catalog(struct gf_target *target)
{
	const struct gf_table *table = &target->table;

	target->fresh = gf_catalog_create(&table->settings, disk_devt(disk_of(target->ti)));
	if (IS_ERR(target->fresh))
		return PTR_ERR(target->fresh);
	if (!table->metadata)
		return 0;
	return gf_journal_attach(target->fresh, table->backing->bdev, table->metadata->bdev);
}

static int grafite_ctr(struct dm_target *ti, unsigned int argc, char **argv)
{
	struct gf_target *target = kzalloc(sizeof(*target), GFP_KERNEL);
	struct dm_arg_set args = { .argc = argc, .argv = argv };
	int err;

	if (!target) {
		ti->error = "Cannot allocate the target";
		return -ENOMEM;
	}
	target->ti = ti;
	INIT_WORK(&target->event, raise_event);
	ti->private = target;

	err = gf_table_parse(&target->table, ti, &args);
	if (err)
		goto bad;
	err = gf_claim(&target->table, ti);
	if (err)
		goto bad;
	err = make_catalog(target);
	if (err) {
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

/* Returns a reference to the catalog that the table has from now on. */
static struct gf_catalog *go_live(struct gf_target *target)
{
	struct gendisk *disk = disk_of(target->ti);
	struct gf_catalog *catalog = gf_registry_take_over(disk, &target->table.settings, target);

	/* The page cache may hold other blocks, or zeros from a filter that no longer applies. */
	if (!catalog || gf_catalog_reload(catalog, target->fresh))
		invalidate_bdev(disk->part0);
	if (catalog)
		return catalog;

	/* Before anyone can bind, and see a state that the log has moved past. */
	if (target->fresh->journal)
		gf_journal_replay(target->fresh->journal);
	gf_registry_add(disk, target->fresh, target);
	return gf_catalog_get(target->fresh);
}

static void grafite_resume(struct dm_target *ti)
{
	struct gf_target *target = ti->private;

	if (!target->catalog) {
		/* Pairs with reported_catalog(), which may run meanwhile. */
		smp_store_release(&target->catalog, go_live(target));
	}
	if (target->catalog->journal)
		gf_journal_resume(target->catalog->journal);
}

static void grafite_postsuspend(struct dm_target *ti)
{
	struct gf_target *target = ti->private;

	if (target->catalog && target->catalog->journal)
		gf_journal_suspend(target->catalog->journal);
}

/*
 * Discard, write-zeroes and secure erase are writes to op_is_write(). A bare flush is not.
 * Returns whether the write has to wait for the journal.
 */
static bool begin_write(struct gf_target *target, struct bio *bio)
{
	struct gf_write *write = dm_per_bio_data(bio, sizeof(*write));
	struct gf_catalog *catalog = target->catalog;
	struct gf_impact impact;

	write->list = NULL;
	if (!bio_sectors(bio))
		return false;
	write->first = bio->bi_iter.bi_sector;
	write->last = bio_end_sector(bio) - 1;
	write->polled = bio->bi_opf & REQ_POLLED;
	impact = gf_watch_write_begin(&catalog->pool.watch, write, !(bio->bi_opf & REQ_NOWAIT));
	if (impact.news)
		schedule_work(&target->event);
	return catalog->journal && (impact.must_wait || gf_journal_is_unsure(catalog->journal));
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
	bool must_wait;

	/* The block layer does not stop a filesystem that was mounted under an earlier table. */
	if (unlikely(target->table.settings.read_only) && op_is_write(bio_op(bio)) &&
	    bio_sectors(bio))
		return DM_MAPIO_KILL;
	must_wait = op_is_write(bio_op(bio)) && begin_write(target, bio);
	if (catalog->occupancy && bio_sectors(bio) && gf_plain_map(catalog, bio))
		return DM_MAPIO_SUBMITTED;

	bio_set_dev(bio, target->table.backing->bdev);
	bio->bi_iter.bi_sector += target->table.settings.start;
	if (likely(!must_wait))
		return DM_MAPIO_REMAPPED;
	gf_journal_hold_back(catalog->journal, bio);
	return DM_MAPIO_SUBMITTED;
}

static int grafite_end_io(struct dm_target *ti, struct bio *bio, blk_status_t *error)
{
	struct gf_target *target = ti->private;

	if (op_is_write(bio_op(bio)) && !target->table.settings.read_only)
		end_write(target, bio);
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

/* Fields are only ever appended. */
static void print_status(struct gf_catalog *catalog, char *result, unsigned int maxlen)
{
	static const char *const log_states[] = {
		[GRAFITE_LOG_OK] = "ok",
		[GRAFITE_LOG_DAMAGED] = "damaged",
		[GRAFITE_LOG_LOST] = "lost",
		[GRAFITE_LOG_FAILING] = "failing",
		[GRAFITE_LOG_DETACHED] = "detached",
	};
	struct grafite_info info;
	unsigned int sz = 0;

	gf_catalog_info(catalog, &info);
	gf_journal_info(catalog->journal, &info);
	DMEMIT("%u %u %u %llu/%llu", info.nr_keyspaces, info.nr_extents, info.nr_stale, info.memory,
	       info.max_memory);
	DMEMIT(" %llu %llu %llu %llu %llu", info.queries, info.ruled_out_by_bounds,
	       info.ruled_out_by_filter, info.passed, info.bytes_read);
	DMEMIT(" %s %llu %llu %llu %llu", gf_plain_reads_names[info.plain_reads],
	       info.occupancy_size, info.plain_bytes, info.plain_bytes_skipped, info.plain_holes);
	if (catalog->journal)
		DMEMIT(" %s %llu/%llu %llu/%llu", log_states[info.log_state], info.log_used,
		       info.log_size, info.log_live, info.max_log_live);
}

static void grafite_status(struct dm_target *ti, status_type_t type, unsigned int status_flags,
			   char *result, unsigned int maxlen)
{
	struct gf_target *target = ti->private;

	switch (type) {
	case STATUSTYPE_INFO:
		print_status(reported_catalog(target), result, maxlen);
		break;
	case STATUSTYPE_TABLE:
		gf_table_print(&target->table, result, maxlen);
		break;
	case STATUSTYPE_IMA:
		gf_table_print_ima(&target->table, ti, result, maxlen);
		break;
	}
}

static int grafite_iterate_devices(struct dm_target *ti, iterate_devices_callout_fn fn, void *data)
{
	struct gf_target *target = ti->private;

	return fn(ti, target->table.backing, target->table.settings.start, ti->len, data);
}

/* A write goes down whole, even if it has to wait first. */
#ifdef DM_TARGET_ATOMIC_WRITES
#define ATOMIC_WRITES DM_TARGET_ATOMIC_WRITES
#else
#define ATOMIC_WRITES 0
#endif

/*
 * No prepare_ioctl and no DAX, which would write unseen. No integrity and no inline
 * crypto, which zero-filling would bypass.
 */
struct target_type gf_target_type = {
	.name = "grafite",
	.version = { 1, 2, 0 },
	.features = DM_TARGET_SINGLETON | DM_TARGET_IMMUTABLE | DM_TARGET_NOWAIT | ATOMIC_WRITES,
	.module = THIS_MODULE,
	.ctr = grafite_ctr,
	.dtr = grafite_dtr,
	.postsuspend = grafite_postsuspend,
	.resume = grafite_resume,
	.map = grafite_map,
	.end_io = grafite_end_io,
	.status = grafite_status,
	.iterate_devices = grafite_iterate_devices,
};
