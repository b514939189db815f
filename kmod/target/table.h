/* SPDX-License-Identifier: GPL-2.0 */
/* The table line and the status line. */
#ifndef GF_TABLE_H
#define GF_TABLE_H

#include <linux/device-mapper.h>

#include "catalog/catalog.h"

/**
 * gf_table_parse() - read a table line, and open its backing device
 * @ti: the target. A failure sets its error.
 * @argc: how many arguments
 * @argv: the arguments
 * @dev: gets the device. If this is set, the caller puts it, even after a failure.
 * @settings: gets the rest
 *
 * Return: 0 or a negative errno.
 */
int gf_table_parse(struct dm_target *ti, unsigned int argc, char **argv, struct dm_dev **dev,
		   struct gf_settings *settings);

/**
 * gf_table_print() - print the arguments of a line that loads again
 * @dev: the backing device
 * @settings: the rest
 * @result: where to
 * @maxlen: room there
 */
void gf_table_print(const struct dm_dev *dev, const struct gf_settings *settings, char *result,
		    unsigned int maxlen);

/**
 * gf_table_print_ima() - print the same for IMA to measure
 * @ti: the target
 * @dev: the backing device
 * @settings: the rest
 * @result: where to
 * @maxlen: room there
 */
void gf_table_print_ima(const struct dm_target *ti, const struct dm_dev *dev,
			const struct gf_settings *settings, char *result, unsigned int maxlen);

/**
 * gf_table_print_status() - print the status line
 * @catalog: what it is about
 * @result: where to
 * @maxlen: room there
 */
void gf_table_print_status(struct gf_catalog *catalog, char *result, unsigned int maxlen);

#endif
