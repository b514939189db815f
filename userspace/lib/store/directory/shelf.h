/* SPDX-License-Identifier: MIT */
/*
 * The log of filters, mapped. An image is validated when it is first asked. That log only grows,
 * so one shelf serves many generations of the records, and threads may share it.
 */
#ifndef DIRECTORY_SHELF_H
#define DIRECTORY_SHELF_H

#include "folder.h"

/* The shelf of this head, or NULL if this user cannot read one. A failed call leaves its errno. */
struct gf_shelf *gf_shelf_get(const struct gf_folder *folder, const struct gf_head *head);
void gf_shelf_put(struct gf_shelf *shelf);

/* It lives as long as the shelf. NULL if there is no such filter, or if its image is damaged. */
const struct grafite_filter *gf_shelf_filter(struct gf_shelf *shelf,
					     const struct gf_shelved *filter);

/* The image alone, which is not validated. NULL if it is not the right one. */
const void *gf_shelf_image(const struct gf_shelf *shelf, const struct gf_shelved *filter);

uint32_t gf_fingerprint(const void *image, size_t size);

#endif
