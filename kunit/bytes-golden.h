/* SPDX-License-Identifier: GPL-2.0 */
/* The images of byte keys in golden/, and how each was made. */
#ifndef GF_BYTES_GOLDEN_H
#define GF_BYTES_GOLDEN_H

#include "bytes-model.h"

struct bytes_golden {
	const char *name;
	struct grafite_cut cuts[3];
	u32 nr_cuts;
	u32 bits;
	u32 flags;
	u32 crc; /* as the image's header has it */
};

enum {
	BYTES_GOLDEN_WHOLE,
	BYTES_GOLDEN_CUTS,
	BYTES_GOLDEN_ALL,
	BYTES_GOLDEN_SCANS,
	BYTES_GOLDEN_AUTO,
	BYTES_GOLDEN_COUNTED,
	NR_BYTES_GOLDEN
};
extern const struct bytes_golden bytes_golden[NR_BYTES_GOLDEN];

/* The caller frees the model and the image. */
void bytes_golden_build(struct kunit *test, const struct bytes_golden *recipe,
			struct bytes_model *model, struct gf_filter *filter);

#endif
