/* SPDX-License-Identifier: GPL-2.0 */
/* The live catalog of each disk, and the table that owns it. All of this may sleep. */
#ifndef GF_REGISTRY_H
#define GF_REGISTRY_H

#include "catalog.h"

/* Returns a reference, or NULL. */
struct gf_catalog *gf_registry_find(const struct gendisk *disk);

/*
 * For a table that goes live on its suspended @disk. Returns a reference to the
 * disk's present catalog if the table can take it over. Otherwise ends that, and
 * returns a reference to @fresh.
 */
struct gf_catalog *gf_registry_claim(struct gendisk *disk, struct gf_catalog *fresh,
				     const void *owner);

/* Ends @catalog, unless another table has claimed it. */
void gf_registry_release(struct gf_catalog *catalog, const void *owner);

#endif
