/* SPDX-License-Identifier: GPL-2.0 */
/* The images in golden/, and how each was made. Every later version must read them. */
#ifndef GF_GOLDEN_H
#define GF_GOLDEN_H

#include "model.h"

struct golden {
	const char *name;
	enum model_kind kind;
	u32 count;
	struct gf_options options;
	bool fences;
	u32 crc; /* as the image's header has it */
};

#define NR_GOLDEN 14
extern const struct golden golden[NR_GOLDEN];

/* The caller frees the model and the image. */
void golden_build(struct kunit *test, const struct golden *recipe, struct model *model,
		  struct gf_filter *filter);

#endif
