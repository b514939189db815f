/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef GF_FIT_CODES_H
#define GF_FIT_CODES_H

#include "fit-split.h"
#include "fit.h"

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
