// SPDX-License-Identifier: GPL-2.0
#include "registry.h"

/* A listed catalog is kept alive by its owner, which also keeps the disk alive. */
static LIST_HEAD(catalogs);
static DEFINE_SPINLOCK(registry_lock);

static struct gf_catalog *lookup(const struct gendisk *disk)
{
	struct gf_catalog *catalog;

	lockdep_assert_held(&registry_lock);
	list_for_each_entry(catalog, &catalogs, link)
		if (catalog->disk == disk)
			return catalog;
	return NULL;
}

static void end(struct gf_catalog *catalog)
{
	lockdep_assert_held(&registry_lock);
	list_del(&catalog->link);
	catalog->owner = NULL;
	gf_catalog_end(catalog);
}

struct gf_catalog *gf_registry_find(const struct gendisk *disk)
{
	struct gf_catalog *catalog;

	spin_lock(&registry_lock);
	catalog = lookup(disk);
	if (catalog)
		gf_catalog_get(catalog);
	spin_unlock(&registry_lock);
	return catalog;
}

struct gf_catalog *gf_registry_take_over(const struct gendisk *disk,
					 const struct gf_settings *settings, const void *owner)
{
	struct gf_catalog *catalog;

	spin_lock(&registry_lock);
	catalog = lookup(disk);
	if (catalog && !gf_catalog_fits(catalog, settings)) {
		end(catalog);
		catalog = NULL;
	}
	if (catalog)
		gf_catalog_get(catalog)->owner = owner;
	spin_unlock(&registry_lock);
	return catalog;
}

void gf_registry_add(struct gendisk *disk, struct gf_catalog *catalog, const void *owner)
{
	spin_lock(&registry_lock);
	catalog->disk = disk;
	catalog->owner = owner;
	list_add(&catalog->link, &catalogs);
	spin_unlock(&registry_lock);
}

void gf_registry_release(struct gf_catalog *catalog, const void *owner)
{
	spin_lock(&registry_lock);
	if (catalog->owner == owner)
		end(catalog);
	spin_unlock(&registry_lock);
}
