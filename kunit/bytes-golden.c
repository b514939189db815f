// SPDX-License-Identifier: GPL-2.0
#include "bytes-golden.h"

#define NR_ROWS 300

const struct bytes_golden bytes_golden[] = {
	{ .name = "bytes", .bits = 5, .crc = 0xd41d8c28 },
	{
		.name = "bytes-cuts",
		.cuts = { { GF_CUT_DELIMITER, '/', 0 },
			  { GF_CUT_DELIMITER, '/', 8 },
			  { GF_CUT_FIXED, 0, 12 } },
		.nr_cuts = 3,
		.bits = 24,
		.crc = 0x4fb49efb,
	},
	{
		.name = "bytes-all",
		.cuts = { { GF_CUT_ALL, 0, 0 } },
		.nr_cuts = 1,
		.bits = 64,
		.crc = 0x6a2a7441,
	},
};

void bytes_golden_build(struct kunit *test, const struct bytes_golden *recipe,
			struct bytes_model *model, struct gf_filter *filter)
{
	const struct gf_options options = {
		.bits = recipe->bits,
		.seed = 13,
		.cuts = recipe->cuts,
		.nr_cuts = recipe->nr_cuts,
		.note = gf_bytes_of(recipe->name, strlen(recipe->name)),
	};

	bytes_model_init(test, model, NR_ROWS);
	bytes_model_add_paths(test, model, NR_ROWS, 5, 2026);
	bytes_model_build(test, model, options, filter);
}
