/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What automatic cuts are chosen from: one pass over sorted keys, in bounded memory.
 *
 * A key "branches" at the first byte in which it differs from the key before. The survey
 * counts the keys that branch at each depth, and keeps a few examples of each depth, so
 * that a field in which few keys branch is seen as well as one in which most do.
 */
#ifndef GF_SURVEY_H
#define GF_SURVEY_H

#include "core/basics/buffer.h"
#include "core/keys/bytes.h"

/* Keys that branch deeper count as branching at the last depth, and get no cut there. */
#define GF_DEPTHS 256U
#define GF_EXAMPLES_PER_DEPTH 32U

/* The start of a key, and how many bytes it shares with the next. */
struct gf_example {
	u16 room; /* for @bytes */
	u16 length;
	u16 after;
	u8 bytes[];
};

/* In place of a number of shared bytes: the scan holds a key, or lies outside the keys. */
#define GF_NOT_EMPTY U32_MAX

/**
 * struct gf_survey - the keys so far
 * @nr_keys: distinct keys
 * @branches: how many branch at each depth. The first key does at 0.
 * @lengths: how many have each length
 * @examples: each a struct gf_example, one after the other
 * @after: that of the example which the previous key became, or else @no_example
 * @no_example: never read. It spares a branch that no CPU can predict.
 * @scans: a sample of scans, in the order of their lo
 * @nr_scans: how many
 * @nr_passed: how many of them the keys have reached
 * @places: for each depth, the offsets of its examples
 * @nearest: for each scan, how many bytes it shares with the nearest key, or GF_NOT_EMPTY
 */
struct gf_survey {
	u64 nr_keys;
	u32 branches[GF_DEPTHS];
	u32 lengths[GF_DEPTHS];
	struct gf_buffer examples;
	u16 *after;
	u16 no_example;
	const struct grafite_byte_range *scans;
	u32 nr_scans;
	u32 nr_passed;
	u32 places[GF_DEPTHS][GF_EXAMPLES_PER_DEPTH];
	u32 nearest[];
};

/* The @scans must outlive it. May sleep. NULL if memory ran out. */
struct gf_survey *gf_survey_new(const struct grafite_byte_range *scans, u32 nr_scans);

void gf_survey_free(struct gf_survey *survey);

/**
 * gf_survey_add() - take the next key
 * @survey: the survey
 * @previous: the key before, if there is one
 * @key: a key above that
 * @shared: how many bytes the two share
 *
 * Context: may sleep.
 * Return: 0 or -ENOMEM.
 */
int gf_survey_add(struct gf_survey *survey, struct grafite_bytes previous, struct grafite_bytes key,
		  size_t shared);

/*
 * Takes all the keys, repeats allowed. Unless @shares is NULL, it gets how many bytes each shares
 * with the one before. 0, -ENOMEM, -EINTR, or -EAGAIN if they are unsorted.
 */
int gf_survey_keys(struct gf_survey *survey, const struct grafite_bytes *keys, size_t count,
		   u16 *shares);

/* @index is below GF_EXAMPLES_PER_DEPTH, and below the count of branches at @depth. */
static inline struct gf_example *gf_survey_example(const struct gf_survey *survey, u32 depth,
						   u32 index)
{
	return survey->examples.bytes + survey->places[depth][index];
}

#endif
