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
 * gf_registry_take_over() - give a disk's catalog to a table that goes live, or else end it
 * @disk: the disk, which is suspended
 * @settings: the table's
 * @owner: stands for the table
 *
 * Return: a reference to the catalog, for the caller to reload, or NULL if the disk has
 * none now.
 */
struct gf_catalog *gf_registry_take_over(const struct gendisk *disk,
					 const struct gf_settings *settings, const void *owner);

/**
 * gf_registry_add() - make a catalog that of a disk
 * @disk: the disk, which is suspended and has none
 * @catalog: the catalog
 * @owner: stands for the table, which keeps a reference until gf_registry_release()
 */
void gf_registry_add(struct gendisk *disk, struct gf_catalog *catalog, const void *owner);

/**
 * gf_registry_release() - end a catalog, unless another table has claimed it
 * @catalog: the catalog
 * @owner: stands for the table that goes
 */
void gf_registry_release(struct gf_catalog *catalog, const void *owner);

#endif
