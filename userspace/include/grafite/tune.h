/* SPDX-License-Identifier: MIT */
/* Tuning: which filter suits these keys and these ranges. */
#ifndef GRAFITE_TUNE_H
#define GRAFITE_TUNE_H

#include <grafite/filter.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grafite_tuning;

/*
 * Try the modes and resolutions that promise most, at a budget of options->bits
 * per distinct key for the whole image less its fences. Of the options, only the
 * bits, the types, and the seed with its flag may be set. Half of the sample's
 * empty ranges choose, and the other half is held out to measure the rates.
 * -EINVAL if there is no key or no range, or if some lo is above its hi.
 */
int grafite_tune(const uint64_t *keys, size_t count, const struct grafite_range *sample,
		 size_t nr_ranges, const struct grafite_options *options,
		 struct grafite_tuning **tuning);

int grafite_tune_grouped(const struct grafite_key *keys, size_t count,
			 const struct grafite_range *sample, size_t nr_ranges,
			 const struct grafite_options *options, struct grafite_tuning **tuning);

/*
 * The same for byte keys. The candidates have no cuts, those that the keys suggest, and
 * those that the sample does. A cut guards ranges next to keys as it does any others, so
 * their near_rate is NaN. The cuts that
 * grafite_tuning_options() points to live as long as the tuning does.
 */
int grafite_tune_bytes(const struct grafite_bytes *keys, size_t count,
		       const struct grafite_byte_range *sample, size_t nr_ranges,
		       const struct grafite_options *options, struct grafite_tuning **tuning);

void grafite_tuning_free(struct grafite_tuning *tuning);

/* A filter helps if it spares this share of the reads that the bounds leave. */
#define GRAFITE_TUNE_MIN_SPARED 0.05

/**
 * enum grafite_verdict - whether a filter helps, or why none does
 * @GRAFITE_VERDICT_HELPS: the best candidate does
 * @GRAFITE_VERDICT_FEW_EMPTY: nearly all ranges hold a key, or lie outside the bounds
 * @GRAFITE_VERDICT_FEW_BITS: each candidate says "maybe" to too many empty ranges
 * @GRAFITE_VERDICT_NO_FIT: there is no candidate, since no image fits the budget
 */
enum grafite_verdict {
	GRAFITE_VERDICT_HELPS = 0,
	GRAFITE_VERDICT_FEW_EMPTY = 1,
	GRAFITE_VERDICT_FEW_BITS = 2,
	GRAFITE_VERDICT_NO_FIT = 3,
};

/**
 * struct grafite_tuning_info - what tuning found
 * @size: sizeof(struct grafite_tuning_info), set by the caller
 * @verdict: enum grafite_verdict
 * @nr_candidates: how many filters were measured
 * @best: the index of the best one, if there is any. It is the smallest of those
 *      with about the lowest rate, once one range in a hundred is taken to lie next
 *      to a key. For byte keys, fewer cuts come before a smaller size.
 * @nr_keys: distinct keys
 * @budget_bytes: what an image may take
 * @nr_outside: ranges that the first and last key answer, with no filter
 * @nr_occupied: ranges that hold a key
 * @nr_empty: the other ranges. Every rate is a share of such ranges.
 * @nr_held_out: those of them that had no say in the choice
 */
struct grafite_tuning_info {
	uint32_t size;
	uint32_t verdict;
	uint32_t nr_candidates;
	uint32_t best;
	uint64_t nr_keys;
	uint64_t budget_bytes;
	uint64_t nr_outside;
	uint64_t nr_occupied;
	uint64_t nr_empty;
	uint64_t nr_held_out;
};

int grafite_tuning_describe(const struct grafite_tuning *tuning, struct grafite_tuning_info *info);

/**
 * struct grafite_candidate - one filter that was built and measured
 * @size: sizeof(struct grafite_candidate), set by the caller
 * @mode: enum grafite_mode
 * @resolution: key values to a unit
 * @image_bytes: the size of its image, with no fences
 * @rate: how often it says "maybe" to the held-out ranges; NaN if there are none
 * @near_rate: the same for empty ranges as wide that start right after a key
 * @spared: the share of all the ranges within the bounds to which it says "empty"
 * @tail: in the fitted mode, the hashed bits of each code
 * @reserved: zero
 */
struct grafite_candidate {
	uint32_t size;
	uint32_t mode;
	uint64_t resolution;
	uint64_t image_bytes;
	double rate;
	double near_rate;
	double spared;
	uint32_t tail;
	uint32_t reserved;
};

/* This and the next give -ENOENT for an index past the last candidate. */
int grafite_tuning_candidate(const struct grafite_tuning *tuning, uint32_t index,
			     struct grafite_candidate *candidate);

/* The options that build that very filter from the same keys. The caller sets options->size. */
int grafite_tuning_options(const struct grafite_tuning *tuning, uint32_t index,
			   struct grafite_options *options);

#ifdef __cplusplus
}
#endif

#endif
