/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef GF_FIT_CODES_H
#define GF_FIT_CODES_H

#include "fit-split.h"

/**
 * struct gf_fit - keys, and the segments and codes that are made of them
 * @shape: the keys, as surveyed
 * @keys: the keys in order, at least one
 * @codes: room for as many codes. Gets them, sorted and distinct.
 * @nr_codes: gets how many
 * @table: gets the segments as an image holds them. The caller frees it with gf_free(),
 *      even after a failure.
 * @table_size: gets their bytes
 */
struct gf_fit {
	const struct gf_shape *shape;
	struct gf_keys keys;
	u64 *codes;
	u32 nr_codes;
	u8 *table;
	u64 table_size;
};

/**
 * gf_fit_codes() - turn keys into the fitted mode's codes
 * @fit: has the keys and their table, and gets the codes
 * @split: the keys of each segment
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -EINTR.
 */
int gf_fit_codes(struct gf_fit *fit, const struct gf_split *split);

#endif
