/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef GF_BUILD_H
#define GF_BUILD_H

#include "image.h"
#include "sort.h"

/**
 * struct gf_options - how to build a filter
 * @types: recorded in the image
 * @bits: bits per key; zero for the default, or to follow @rate
 * @resolution: key values to a unit; zero means 1
 * @seed: for the hash
 * @force_hash: hash, with no stride, even if the identity would fit
 * @bucketing: use the identity, at the finest resolution at which the image fits
 * @rate: take the fewest bits that bound false positives by this share of 2^64
 * @range: with @rate: the values in a range
 * @run: fences and data
 */
struct gf_options {
	struct gf_types types;
	unsigned int bits;
	u64 resolution;
	u64 seed;
	bool force_hash;
	bool bucketing;
	u64 rate;
	u64 range;
	struct gf_run run;
};

/**
 * gf_build() - build a filter
 * @filter: gets it. The caller frees its image with gf_free().
 * @keys: in any order, repeats allowed. They must not change meanwhile.
 * @options: how
 *
 * Context: may sleep.
 * Return: 0, -EINVAL, -E2BIG, -ENOMEM, -EINTR, or -ERANGE if the rate is out of
 * reach or no resolution fits.
 */
int gf_build(struct gf_filter *filter, const struct gf_keys *keys,
	     const struct gf_options *options);

#endif
