/* SPDX-License-Identifier: GPL-2.0 */
/* device-mapper lets tables share a device. Ours would each miss the writes of the other. */
#ifndef GF_CLAIM_H
#define GF_CLAIM_H

#include "table.h"

/**
 * gf_claim() - make a table's sectors its dm device's own
 * @table: a parsed table
 * @ti: its target. A failure sets its error.
 *
 * Context: may sleep, and may read the backing device.
 * Return: 0; -EBUSY if another grafite device has some of them; -EINVAL if the table would write
 * to a formatted disk without its area; or -EIO or -ENOMEM if that cannot be told.
 */
int gf_claim(struct gf_table *table, struct dm_target *ti);

/* Takes any table, whether it has a claim or not. */
void gf_unclaim(struct gf_table *table);

#endif
