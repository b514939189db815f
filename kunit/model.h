/* SPDX-License-Identifier: GPL-2.0 */
/* The naive model that the suites compare with: a sorted array, and seeded input for it. */
#ifndef GF_MODEL_H
#define GF_MODEL_H

#include <kunit/test.h>

#include "core/numbers/build.h"
#include "core/codes/load.h"
#include "core/image/image.h"

/* Emulated runs keep to small key sets, and few probes of each. */
#ifndef MODEL_MAX_KEYS
#define MODEL_MAX_KEYS 5000
#define MODEL_PROBES 128
#endif

enum model_kind {
	MODEL_UNIFORM,
	MODEL_DENSE,
	MODEL_EVEN,
	MODEL_CLUSTERED,
	MODEL_NESTED, /* clusters within clusters */
	MODEL_ENDS, /* at both ends of u64 */
	MODEL_GROUPED,
	MODEL_NR_KINDS
};

struct model {
	struct grafite_key *keys; /* sorted and distinct */
	u32 count;
	struct gf_keys input; /* the same keys as they were drawn, with any repeats */
	struct gf_types types;
};

void *model_alloc(struct kunit *test, size_t size);
u64 model_below(u64 *seed, u64 limit);

void model_init(struct kunit *test, struct model *model, enum model_kind kind, u32 count, u64 seed);
void model_free(struct model *model);

bool model_holds(const struct model *model, const struct grafite_range *range);

/* A range of 1 to 2^64 values that holds a key, or else lies near one or anywhere. */
struct grafite_range model_range(const struct model *model, bool around_key, u64 *seed);

/* Builds from keys of group 0. The caller frees the image. */
void model_build(struct kunit *test, struct gf_filter *filter, const u64 *keys, u32 count,
		 const struct gf_options *options);

static inline int model_probe(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct grafite_range range = { { 0, lo }, { 0, hi } };

	return gf_filter_probe(filter, &range);
}

#endif
