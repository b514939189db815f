// SPDX-License-Identifier: GPL-2.0
/* A catalog's life, its quota, and what it reports. */
#include "catalog.h"
#include "core/image.h"

static u64 occupancy_memory(const struct gf_occupancy *occupancy)
{
	return occupancy ? gf_occupancy_bitmap_size(occupancy->sectors) +
				   gf_occupancy_filter_size(occupancy) :
			   0;
}

struct gf_catalog *gf_catalog_create(const struct gf_settings *settings, dev_t dev)
{
	const bool plain = settings->plain_reads != GRAFITE_PLAIN_READS_OFF;
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	struct gf_catalog *catalog;

	if (plain && gf_occupancy_bitmap_size(settings->sectors) > settings->max_memory)
		return ERR_PTR(-EDQUOT);
	catalog = kzalloc(sizeof(*catalog), gfp);
	if (!catalog)
		return ERR_PTR(-ENOMEM);

	kref_init(&catalog->ref);
	catalog->dev = dev;
	catalog->settings = *settings;
	catalog->max_memory = settings->max_memory;
	init_rwsem(&catalog->lock);
	spin_lock_init(&catalog->quota_lock);
	gf_watch_init(&catalog->watch, dev);
	catalog->counters = alloc_percpu_gfp(struct gf_counters, gfp);
	catalog->occupancy = plain ? gf_occupancy_create(settings->sectors) : NULL;
	if (!catalog->counters || (plain && !catalog->occupancy)) {
		gf_catalog_put(catalog);
		return ERR_PTR(-ENOMEM);
	}
	catalog->memory = occupancy_memory(catalog->occupancy);
	return catalog;
}

static void release(struct kref *ref)
{
	struct gf_catalog *catalog = container_of(ref, struct gf_catalog, ref);
	struct gf_keyspace *keyspace, *next;

	rbtree_postorder_for_each_entry_safe(keyspace, next, &catalog->keyspaces, node) {
		gf_catalog_discard_all(catalog, &keyspace->ids);
		kfree(keyspace);
	}
	gf_occupancy_destroy(catalog->occupancy);
	free_percpu(catalog->counters);
	kfree(catalog);
}

void gf_catalog_put(struct gf_catalog *catalog)
{
	kref_put(&catalog->ref, release);
}

void gf_catalog_end(struct gf_catalog *catalog)
{
	down_write(&catalog->lock);
	WRITE_ONCE(catalog->ended, true);
	up_write(&catalog->lock);
}

bool gf_catalog_reload(struct gf_catalog *catalog, struct gf_catalog *fresh)
{
	const struct gf_settings *old = &catalog->settings, *new = &fresh->settings;
	struct gf_occupancy *spare;

	if (new->backing != old->backing || new->start != old->start || new->sectors < old->sectors)
		return false;

	down_write(&fresh->lock);
	spare = fresh->occupancy;
	fresh->occupancy = NULL;
	up_write(&fresh->lock);

	down_write(&catalog->lock);
	spin_lock(&catalog->quota_lock);
	/* A bitmap stays good only if it covers the device and has missed no write. */
	if (!spare || !catalog->occupancy || new->sectors != old->sectors) {
		catalog->memory += occupancy_memory(spare) - occupancy_memory(catalog->occupancy);
		swap(catalog->occupancy, spare);
	}
	catalog->max_memory = new->max_memory;
	spin_unlock(&catalog->quota_lock);
	catalog->settings = *new;
	up_write(&catalog->lock);

	gf_occupancy_destroy(spare);
	return true;
}

int gf_catalog_charge(struct gf_catalog *catalog, u64 bytes, u32 extents)
{
	int err = 0;

	spin_lock(&catalog->quota_lock);
	/* A reload may have set the cap below what is in use. */
	if (catalog->memory > catalog->max_memory ||
	    bytes > catalog->max_memory - catalog->memory) {
		err = -EDQUOT;
	} else if (extents > GRAFITE_MAX_EXTENTS - catalog->nr_charged) {
		err = -E2BIG;
	} else {
		catalog->memory += bytes;
		catalog->nr_charged += extents;
	}
	spin_unlock(&catalog->quota_lock);
	return err;
}

void gf_catalog_uncharge(struct gf_catalog *catalog, u64 bytes, u32 extents)
{
	spin_lock(&catalog->quota_lock);
	catalog->memory -= bytes;
	catalog->nr_charged -= extents;
	spin_unlock(&catalog->quota_lock);
}

void gf_catalog_discard(struct gf_catalog *catalog, struct gf_extent *extent)
{
	gf_watch_stop(&catalog->watch, extent);
	gf_catalog_uncharge(catalog, gf_extent_memory(extent), 1);
	gf_extent_free(extent);
	cond_resched();
}

void gf_catalog_discard_all(struct gf_catalog *catalog, struct rb_root *ids)
{
	struct gf_extent *extent, *next;

	rbtree_postorder_for_each_entry_safe(extent, next, ids, by_id)
		gf_catalog_discard(catalog, extent);
	*ids = RB_ROOT;
}

static int compare_number(const void *key, const struct rb_node *node)
{
	u32 wanted = *(const u32 *)key, number = rb_entry(node, struct gf_keyspace, node)->number;

	return (wanted > number) - (wanted < number);
}

struct gf_keyspace *gf_catalog_find(struct gf_catalog *catalog, u32 number)
{
	lockdep_assert_held(&catalog->lock);
	return rb_entry_safe(rb_find(&number, &catalog->keyspaces, compare_number),
			     struct gf_keyspace, node);
}

struct gf_keyspace *gf_catalog_enter(struct gf_catalog *catalog, u32 number)
{
	struct gf_keyspace *keyspace;

	down_read(&catalog->lock);
	keyspace = catalog->ended ? ERR_PTR(-ESTALE) : gf_catalog_find(catalog, number);
	if (IS_ERR_OR_NULL(keyspace))
		up_read(&catalog->lock);
	return keyspace ?: ERR_PTR(-ENODATA);
}

static struct grafite_extent describe(const struct gf_extent *extent)
{
	const struct gf_shape *shape = &extent->filter.shape;

	return (struct grafite_extent){
		.id = extent->id,
		.offset = extent->offset,
		.length = extent->length,
		.bounds.lo = { shape->bounds.lo.group, shape->bounds.lo.key },
		.bounds.hi = { shape->bounds.hi.group, shape->bounds.hi.key },
		.nr_keys = shape->nr_keys,
		.resolution = shape->resolution,
		.memory = gf_extent_memory(extent),
		.version = extent->version,
		.nr_fences = extent->filter.fences.count,
		.mode = gf_filter_mode(&extent->filter),
		.bits = shape->bits,
		.flags = gf_extent_is_stale(extent, U64_MAX) ? GRAFITE_SPAN_STALE : 0,
	};
}

int gf_catalog_list(struct gf_catalog *catalog, struct grafite_ioc_list *list,
		    struct grafite_extent *extents, u32 room)
{
	struct gf_keyspace *keyspace = gf_catalog_enter(catalog, list->keyspace);
	struct gf_extent *extent;

	if (IS_ERR(keyspace))
		return PTR_ERR(keyspace);
	list->total = keyspace->nr_extents;
	list->version = keyspace->version;
	list->key_type = keyspace->types.key;
	list->group_type = keyspace->types.group;

	extent = gf_ids_from(&keyspace->ids, list->first_id);
	for (list->nr_extents = 0; extent && list->nr_extents < room; list->nr_extents++) {
		extents[list->nr_extents] = describe(extent);
		extent = gf_extent_by_id(rb_next(&extent->by_id));
	}
	gf_catalog_leave(catalog);
	return 0;
}

static void add_counters(struct grafite_info *info, const struct gf_counters *counters)
{
	info->queries += READ_ONCE(counters->queries);
	info->ruled_out_by_bounds += READ_ONCE(counters->ruled_out_by_bounds);
	info->ruled_out_by_filter += READ_ONCE(counters->ruled_out_by_filter);
	info->passed += READ_ONCE(counters->passed);
	info->bytes_read += READ_ONCE(counters->bytes_read);
	info->plain_bytes += READ_ONCE(counters->plain_bytes);
	info->plain_bytes_skipped += READ_ONCE(counters->plain_bytes_skipped);
	info->plain_holes += READ_ONCE(counters->plain_holes);
}

int gf_catalog_info(struct gf_catalog *catalog, struct grafite_info *info)
{
	const struct gf_settings *settings = &catalog->settings;
	int cpu, err;

	down_read(&catalog->lock);
	err = catalog->ended ? -ESTALE : 0;
	*info = (struct grafite_info){
		.interface_version = GRAFITE_INTERFACE_VERSION,
		.image_version = GF_IMAGE_VERSION,
		.device_size = settings->sectors << SECTOR_SHIFT,
		.backing_offset = settings->start << SECTOR_SHIFT,
		.backing_size = settings->backing_sectors << SECTOR_SHIFT,
		.plain_reads = settings->plain_reads,
		.max_keyspaces = GRAFITE_MAX_KEYSPACES,
		.max_extents = GRAFITE_MAX_EXTENTS,
		.max_memory = settings->max_memory,
		.nr_keyspaces = catalog->nr_keyspaces,
		.nr_extents = catalog->nr_extents,
		.nr_stale = READ_ONCE(catalog->watch.nr_stale),
	};
	if (catalog->occupancy)
		gf_occupancy_info(catalog->occupancy, info);
	spin_lock(&catalog->quota_lock);
	info->memory = catalog->memory;
	info->nr_staged = catalog->nr_charged - catalog->nr_extents;
	spin_unlock(&catalog->quota_lock);
	up_read(&catalog->lock);

	for_each_possible_cpu(cpu)
		add_counters(info, per_cpu_ptr(catalog->counters, cpu));
	return err;
}

int gf_catalog_swap_occupancy(struct gf_catalog *catalog, struct gf_filter **filter,
			      const u64 *epoch)
{
	int err;

	down_write(&catalog->lock);
	if (catalog->ended)
		err = -ESTALE;
	else if (!catalog->occupancy)
		err = -EOPNOTSUPP;
	else
		err = gf_occupancy_swap(catalog->occupancy, filter, epoch);
	up_write(&catalog->lock);

	if (!err && *filter)
		synchronize_rcu();
	return err;
}
