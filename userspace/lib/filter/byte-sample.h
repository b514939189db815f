/* SPDX-License-Identifier: MIT */
/* A sample of ranges of byte keys, sorted out against the keys, and the cuts that it suggests. */
#ifndef BYTE_SAMPLE_H
#define BYTE_SAMPLE_H

#include "core/keys/cuts.h"

#define GF_MAX_SUGGESTED 12

struct gf_byte_range_list {
	struct gf_byte_range *ranges;
	size_t count;
};

/* The lists have the ranges that are empty and within the bounds. */
struct gf_byte_sample {
	struct gf_byte_range_list choosing;
	struct gf_byte_range_list held_out;
	size_t nr_outside;
	size_t nr_occupied;
};

/**
 * gf_byte_sample_init() - sort out a sample
 * @sample: gets it. Free it with gf_byte_sample_free(), even after a failure.
 * @keys: sorted, and at least one
 * @nr_keys: how many
 * @ranges: the ranges, whose bytes must outlive @sample
 * @count: how many
 *
 * Return: 0, -ENOMEM, or an error of gf_byte_range_check().
 */
int gf_byte_sample_init(struct gf_byte_sample *sample, const struct gf_bytes *keys, size_t nr_keys,
			const struct gf_byte_range *ranges, size_t count);

void gf_byte_sample_free(struct gf_byte_sample *sample);

/* Gives up to GF_MAX_SUGGESTED @cuts that many choosing ranges could ask, or -ENOMEM. */
int gf_byte_sample_suggest(const struct gf_byte_sample *sample, struct gf_cut *cuts);

#endif
