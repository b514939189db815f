/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Builds the fitted mode's segments and codes. segments.h explains them. */
#ifndef GF_FIT_H
#define GF_FIT_H

#include "fit-codes.h"

/**
 * gf_fit_to_budget() - make the finest units at which an image fits a budget
 * @fit: the keys, and where the result goes
 * @tail: the hashed bits of a code
 * @budget: the bytes that the image may take
 * @overhead: those that it takes besides the table and the code set
 *
 * If not even the coarsest units fit, the headers are not counted.
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -EINTR.
 */
int gf_fit_to_budget(struct gf_fit *fit, unsigned int tail, u64 budget, u64 overhead);

/* Gives each key a unit that no other value shares. Context and return as above. */
int gf_fit_exactly(struct gf_fit *fit);

#endif
