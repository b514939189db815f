/* SPDX-License-Identifier: GPL-2.0 */
/* The naive model for byte keys: a sorted run with one key to a row, and a row to a byte. */
#ifndef GF_BYTES_MODEL_H
#define GF_BYTES_MODEL_H

#include "model.h"

#define BYTES_BLOCK_ROWS 3

struct bytes_model {
	struct grafite_bytes *rows; /* sorted, with any repeats */
	struct grafite_bytes *drawn; /* the same, in the order in which they were added */
	u32 count;
};

/* The order of keys, written without the core's help. */
int bytes_model_compare(struct grafite_bytes a, struct grafite_bytes b);

void bytes_model_init(struct kunit *test, struct bytes_model *model, u32 room);
void bytes_model_free(struct bytes_model *model);

/* Copies @key, to memory that ends where it does. */
void bytes_model_add(struct kunit *test, struct bytes_model *model, struct grafite_bytes key);

/* Adds @count keys of up to @parts short names, with a slash after each but the last. */
void bytes_model_add_paths(struct kunit *test, struct bytes_model *model, u32 count, u32 parts,
			   u64 seed);

/* Builds from the keys as they were drawn, with fences. The caller frees the image. */
void bytes_model_build(struct kunit *test, const struct bytes_model *model,
		       struct gf_options options, struct gf_filter *filter);

/*
 * Asks about @range in every way, and checks the answer and the hits against the rows.
 * Returns 1 for a "maybe" that is wrong, 0 for an "empty", and otherwise -1.
 */
int bytes_model_check(struct kunit *test, const struct bytes_model *model, struct gf_filter *filter,
		      const struct grafite_byte_range *range);

#endif
