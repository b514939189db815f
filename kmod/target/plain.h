/* SPDX-License-Identifier: GPL-2.0 */
/* Plain reads: ordinary reads of the device, whose holes are zero-filled with no I/O. */
#ifndef GF_PLAIN_H
#define GF_PLAIN_H

#include <linux/bio.h>

#include "catalog/catalog.h"

/**
 * gf_plain_map() - record a write, or deal with the first piece of a read
 * @catalog: one that has an occupancy
 * @bio: one with sectors, in map(). A read may be cut short; dm sends the rest again.
 *
 * Return: true if the bio was a hole, and is completed.
 */
bool gf_plain_map(struct gf_catalog *catalog, struct bio *bio);

#endif
