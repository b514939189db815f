// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "registry.h"

/* A listed catalog is kept alive by its owner, which also keeps the disk alive. */
static LIST_HEAD(catalogs);
static DEFINE_MUTEX(registry_lock);

static struct gf_catalog *lookup(const struct gendisk *disk)
{
	struct gf_catalog *catalog;

	list_for_each_entry(catalog, &catalogs, link)
		if (catalog->disk == disk)
			return catalog;
	return NULL;
}

static void end(struct gf_catalog *catalog)
{
	list_del(&catalog->link);
	catalog->owner = NULL;
	gf_catalog_end(catalog);
}

struct gf_catalog *gf_registry_find(const struct gendisk *disk)
{
	struct gf_catalog *catalog;

	mutex_lock(&registry_lock);
	catalog = lookup(disk);
	if (catalog)
		gf_catalog_get(catalog);
	mutex_unlock(&registry_lock);
	return catalog;
}

struct gf_catalog *gf_registry_claim(struct gendisk *disk, struct gf_catalog *fresh,
				     const void *owner)
{
	struct gf_catalog *catalog;

	mutex_lock(&registry_lock);
	catalog = lookup(disk);
	if (!catalog || !gf_catalog_reload(catalog, fresh)) {
		if (catalog)
			end(catalog);
		catalog = fresh;
		catalog->disk = disk;
		list_add(&catalog->link, &catalogs);
	}
	catalog->owner = owner;
	gf_catalog_get(catalog);
	mutex_unlock(&registry_lock);
	return catalog;
}

void gf_registry_release(struct gf_catalog *catalog, const void *owner)
{
	mutex_lock(&registry_lock);
	if (catalog->owner == owner)
		end(catalog);
	mutex_unlock(&registry_lock);
}
