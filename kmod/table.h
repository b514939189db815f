/* SPDX-License-Identifier: GPL-2.0 */
/* The table line and the status line. */
#ifndef GF_TABLE_H
#define GF_TABLE_H

#include <linux/device-mapper.h>

#include "catalog.h"

/* Sets ti->error on failure. The caller puts *@dev if it is set, even then. */
int gf_table_parse(struct dm_target *ti, unsigned int argc, char **argv, struct dm_dev **dev,
		   struct gf_settings *settings);

void gf_table_print(const struct dm_dev *dev, const struct gf_settings *settings, char *result,
		    unsigned int maxlen);
void gf_table_print_ima(const struct dm_target *ti, const struct dm_dev *dev,
			const struct gf_settings *settings, char *result, unsigned int maxlen);
void gf_table_print_status(struct gf_catalog *catalog, char *result, unsigned int maxlen);

#endif
