/* SPDX-License-Identifier: GPL-2.0 */
/* The table line. */
#ifndef GF_TABLE_H
#define GF_TABLE_H

#include <linux/device-mapper.h>

#include "catalog/catalog.h"

/**
 * struct gf_table - a table line
 * @backing: the backing device
 * @metadata: that of the metadata area, or NULL
 * @settings: the rest
 * @owner: the dm device, once the table has claimed its sectors
 * @link: among the tables that have
 */
struct gf_table {
	struct dm_dev *backing;
	struct dm_dev *metadata;
	struct gf_settings settings;
	const struct mapped_device *owner;
	struct list_head link;
};

/* The words for enum grafite_plain_reads. */
extern const char *const gf_plain_reads_names[];

/**
 * gf_table_parse() - read a table line, and open its devices
 * @table: zeroed; gets it. Call gf_table_close() even after a failure.
 * @ti: the target. A failure sets its error.
 * @args: the arguments
 *
 * Return: 0 or a negative errno.
 */
int gf_table_parse(struct gf_table *table, struct dm_target *ti, struct dm_arg_set *args);

/**
 * gf_table_close() - close a table's devices
 * @table: the table
 * @ti: its target
 */
void gf_table_close(struct gf_table *table, struct dm_target *ti);

/**
 * gf_table_print() - print the arguments of a line that loads again
 * @table: the table
 * @result: where to
 * @maxlen: room there
 */
void gf_table_print(const struct gf_table *table, char *result, unsigned int maxlen);

/**
 * gf_table_print_ima() - print the same for IMA to measure
 * @table: the table
 * @ti: its target
 * @result: where to
 * @maxlen: room there
 */
void gf_table_print_ima(const struct gf_table *table, const struct dm_target *ti, char *result,
			unsigned int maxlen);

#endif
