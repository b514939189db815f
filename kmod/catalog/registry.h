/* SPDX-License-Identifier: GPL-2.0 */
/* The live catalog of each disk, and the table that owns it. Nothing here sleeps. */
#ifndef GF_REGISTRY_H
#define GF_REGISTRY_H

#include "catalog.h"

/**
 * gf_registry_find() - look up a disk's catalog
 * @disk: the disk
 *
 * Return: a reference, or NULL.
 */
struct gf_catalog *gf_registry_find(const struct gendisk *disk);

/**
 * gf_registry_claim() - find the catalog for a table that goes live
 * @disk: its disk, which is suspended
 * @fresh: the table's own, unused catalog
 * @owner: stands for the table
 *
 * Return: a reference to the disk's present catalog if the table can take it over; the
 * caller then reloads it. Otherwise that one ends, and this is a reference to @fresh.
 */
struct gf_catalog *gf_registry_claim(struct gendisk *disk, struct gf_catalog *fresh,
				     const void *owner);

/**
 * gf_registry_release() - end a catalog, unless another table has claimed it
 * @catalog: the catalog
 * @owner: stands for the table that goes
 */
void gf_registry_release(struct gf_catalog *catalog, const void *owner);

#endif
