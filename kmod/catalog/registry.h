/* SPDX-License-Identifier: GPL-2.0 */
/* The live catalog of each disk, and the table that owns it. Nothing here sleeps. */
#ifndef GF_REGISTRY_H
#define GF_REGISTRY_H

#include "catalog.h"

/* Returns a reference, or NULL. */
struct gf_catalog *gf_registry_find(const struct gendisk *disk);

/*
 * Gives a suspended disk's catalog to the table @owner that goes live, or ends the catalog if it
 * does not fit. Returns a reference for the caller to reload, or NULL if none is left.
 */
struct gf_catalog *gf_registry_take_over(const struct gendisk *disk,
					 const struct gf_settings *settings, const void *owner);

/* Gives a suspended disk that has no catalog one. The table @owner keeps a reference to it. */
void gf_registry_add(struct gendisk *disk, struct gf_catalog *catalog, const void *owner);

/* Ends a catalog as the table @owner goes, unless another table has taken it over. */
void gf_registry_release(struct gf_catalog *catalog, const void *owner);

#endif
