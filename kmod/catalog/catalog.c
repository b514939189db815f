// SPDX-License-Identifier: GPL-2.0
#include "catalog.h"

static int set_up(struct gf_catalog *catalog, dev_t dev)
{
	const struct gf_settings *settings = &catalog->settings;
	int err;

	err = gf_pool_init(&catalog->pool, dev);
	if (err)
		return err;
	if (settings->plain_reads != GRAFITE_PLAIN_READS_OFF) {
		if (gf_occupancy_bitmap_size(settings->sectors) > settings->max_memory)
			return -EDQUOT;
		catalog->occupancy = gf_occupancy_create(settings->sectors);
		if (!catalog->occupancy)
			return -ENOMEM;
	}
	gf_quota_set_caps(&catalog->pool.quota, settings->max_memory, settings->max_user_memory);
	gf_quota_trade(&catalog->pool.quota, 0, gf_occupancy_memory(catalog->occupancy));
	return 0;
}

struct gf_catalog *gf_catalog_create(const struct gf_settings *settings, dev_t dev)
{
	struct gf_catalog *catalog = kzalloc(sizeof(*catalog), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	int err;

	if (!catalog)
		return ERR_PTR(-ENOMEM);
	kref_init(&catalog->ref);
	mutex_init(&catalog->lock);
	catalog->settings = *settings;
	catalog->files = settings->files;
	gf_namespace_init(&catalog->namespace, &catalog->pool, &catalog->pool.quota);

	err = set_up(catalog, dev);
	if (err) {
		gf_catalog_put(catalog);
		return ERR_PTR(err);
	}
	return catalog;
}

static void release(struct kref *ref)
{
	struct gf_catalog *catalog = container_of(ref, struct gf_catalog, ref);

	gf_namespace_destroy(&catalog->namespace);
	if (catalog->journal)
		catalog->free_journal(catalog->journal);
	gf_occupancy_destroy(catalog->occupancy);
	gf_pool_destroy(&catalog->pool);
	mutex_destroy(&catalog->lock);
	kfree(catalog);
}

void gf_catalog_put(struct gf_catalog *catalog)
{
	kref_put(&catalog->ref, release);
}

bool gf_catalog_fits(const struct gf_catalog *catalog, const struct gf_settings *settings)
{
	const struct gf_settings *old = &catalog->settings;

	if (settings->backing != old->backing || settings->start != old->start ||
	    settings->sectors < old->sectors || settings->files != old->files)
		return false;
	if (!settings->metadata.sectors && !old->metadata.sectors)
		return true;
	return settings->metadata.dev == old->metadata.dev &&
	       settings->metadata.start == old->metadata.start &&
	       settings->metadata.sectors == old->metadata.sectors &&
	       settings->read_only == old->read_only;
}

bool gf_catalog_reload(struct gf_catalog *catalog, struct gf_catalog *fresh)
{
	const struct gf_settings *new = &fresh->settings;
	const bool gave_zeros = catalog->settings.plain_reads == GRAFITE_PLAIN_READS_ON;
	struct gf_occupancy *spare;
	u64 old_memory;
	bool keep_bitmap;

	mutex_lock(&fresh->lock);
	spare = fresh->occupancy;
	fresh->occupancy = NULL;
	mutex_unlock(&fresh->lock);

	mutex_lock(&catalog->lock);
	old_memory = gf_occupancy_memory(catalog->occupancy);
	/* A bitmap stays good only if it covers the device and has missed no write. */
	keep_bitmap = spare && catalog->occupancy && new->sectors == catalog->settings.sectors;
	if (!keep_bitmap)
		swap(catalog->occupancy, spare);
	gf_quota_set_caps(&catalog->pool.quota, new->max_memory, new->max_user_memory);
	gf_quota_trade(&catalog->pool.quota, old_memory, gf_occupancy_memory(catalog->occupancy));
	catalog->settings = *new;
	mutex_unlock(&catalog->lock);

	gf_occupancy_destroy(spare);
	return gave_zeros && !(keep_bitmap && new->plain_reads == GRAFITE_PLAIN_READS_ON);
}

u64 gf_catalog_device_size(struct gf_catalog *catalog)
{
	sector_t sectors;

	mutex_lock(&catalog->lock);
	sectors = catalog->settings.sectors;
	mutex_unlock(&catalog->lock);
	return sectors << SECTOR_SHIFT;
}

void gf_catalog_info(struct gf_catalog *catalog, struct grafite_info *info)
{
	const struct gf_settings *settings = &catalog->settings;
	struct gf_pool *pool = &catalog->pool;
	const struct gf_cost used = gf_quota_used(&pool->quota);

	*info = (struct grafite_info){
		.interface_version = GRAFITE_INTERFACE_VERSION,
		.image_version = GF_IMAGE_VERSION,
		.max_keyspaces = GRAFITE_MAX_KEYSPACES,
		.max_extents = GRAFITE_MAX_EXTENTS,
		.max_holds = GRAFITE_MAX_HOLDS,
		.memory = used.bytes,
		.nr_keyspaces = used.keyspaces,
		.nr_holds = used.holds,
		.nr_extents = atomic_read(&pool->nr_live),
		.nr_staged = atomic_read(&pool->nr_staged),
		.nr_damaged = atomic_read(&pool->nr_damaged),
		.nr_stale = READ_ONCE(pool->watch.nr_stale),
		.queries = gf_pool_total(pool, GF_QUERIES),
		.ruled_out_by_bounds = gf_pool_total(pool, GF_RULED_OUT_BY_BOUNDS),
		.ruled_out_by_filter = gf_pool_total(pool, GF_RULED_OUT_BY_FILTER),
		.passed = gf_pool_total(pool, GF_PASSED),
		.bytes_read = gf_pool_total(pool, GF_BYTES_READ),
		.plain_bytes = gf_pool_total(pool, GF_PLAIN_BYTES),
		.plain_bytes_skipped = gf_pool_total(pool, GF_PLAIN_BYTES_SKIPPED),
		.plain_holes = gf_pool_total(pool, GF_PLAIN_HOLES),
	};

	mutex_lock(&catalog->lock);
	info->device_size = settings->sectors << SECTOR_SHIFT;
	info->backing_offset = settings->start << SECTOR_SHIFT;
	info->backing_size = settings->backing_sectors << SECTOR_SHIFT;
	info->plain_reads = settings->plain_reads;
	info->max_memory = settings->max_memory;
	info->max_user_memory = settings->max_user_memory;
	if (catalog->occupancy)
		gf_occupancy_info(catalog->occupancy, info);
	mutex_unlock(&catalog->lock);
}

int gf_catalog_swap_occupancy(struct gf_catalog *catalog, struct gf_filter **filter,
			      const u64 *epoch)
{
	int err = -EOPNOTSUPP;

	mutex_lock(&catalog->lock);
	if (catalog->occupancy)
		err = gf_occupancy_swap(catalog->occupancy, filter, epoch);
	mutex_unlock(&catalog->lock);

	if (!err && *filter)
		synchronize_rcu();
	return err;
}
