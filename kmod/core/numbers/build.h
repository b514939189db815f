/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Building filters. */
#ifndef GF_BUILD_H
#define GF_BUILD_H

#include "core/image/filter.h"
#include "core/keys/sort.h"

/**
 * struct gf_options - how to build a filter
 * @types: recorded in the image
 * @bits: bits per key; zero for the default, or to follow @rate
 * @millibits: thousandths of a bit on top of @bits
 * @resolution: key values to a unit; zero means 1
 * @seed: for the hash
 * @flags: enum grafite_build_flags
 * @tail: with GRAFITE_BUILD_TAIL: the hashed bits of a code
 * @rate: take the fewest bits that bound false positives by this share of 2^64
 * @range: with @rate: the values in a range
 * @run: fences and data
 * @cuts: for byte keys: the cuts
 * @nr_cuts: how many
 * @scans: with automatic cuts: checked ranges to choose by, in the order of their lo
 * @nr_scans: how many
 * @note: bytes to keep in the image
 */
struct gf_options {
	struct gf_types types;
	unsigned int bits;
	unsigned int millibits;
	u64 resolution;
	u64 seed;
	u32 flags;
	unsigned int tail;
	u64 rate;
	u64 range;
	struct gf_run run;
	const struct grafite_cut *cuts;
	size_t nr_cuts;
	const struct grafite_byte_range *scans;
	u32 nr_scans;
	struct grafite_bytes note;
};

/* Whether @options have GRAFITE_BUILD_##@flag. */
#define gf_wants(options, flag) (!!((options)->flags & GRAFITE_BUILD_##flag))

/* Whether @options agree with each other. Every builder checks this itself. */
bool gf_options_valid(const struct gf_options *options);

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

/**
 * gf_build_bytes() - build a filter of byte keys
 * @filter: gets it. The caller frees its image with gf_free().
 * @keys: in any order, repeats allowed. They must not change meanwhile.
 * @count: how many
 * @options: how. Their key type is not used.
 *
 * Context: may sleep.
 * Return: 0, -EINVAL, -E2BIG, -ENOMEM, -EINTR, or -ERANGE if the rate is out of
 * reach or an entry would get less than GRAFITE_MIN_BITS.
 */
int gf_build_bytes(struct gf_filter *filter, const struct grafite_bytes *keys, size_t count,
		   const struct gf_options *options);

/**
 * gf_build_unfiltered() - build a filter of byte keys that knows only its bounds
 * @filter: gets it. The caller frees its image with gf_free().
 * @first: its first key
 * @last: its last
 *
 * Context: may sleep.
 * Return: 0, -EINVAL, -E2BIG, -ENOMEM or -EINTR.
 */
int gf_build_unfiltered(struct gf_filter *filter, struct grafite_bytes first,
			struct grafite_bytes last);

#endif
