// SPDX-License-Identifier: GPL-2.0
#include "bytes-golden.h"

#define NR_ROWS 300

const struct bytes_golden bytes_golden[] = {
	{ .name = "bytes", .bits = 5, .crc = 0xd41d8c28 },
	{
		.name = "bytes-cuts",
		.cuts = { { GRAFITE_CUT_DELIMITER, '/', 0 },
			  { GRAFITE_CUT_DELIMITER, '/', 8 },
			  { GRAFITE_CUT_FIXED, 0, 12 } },
		.nr_cuts = 3,
		.bits = 24,
		.crc = 0x4fb49efb,
	},
	{
		.name = "bytes-all",
		.cuts = { { GRAFITE_CUT_ALL, 0, 0 } },
		.nr_cuts = 1,
		.bits = 64,
		.crc = 0x6a2a7441,
	},
	{
		.name = "bytes-scans",
		.cuts = { { GRAFITE_CUT_FIELD, '/', 2 }, { GRAFITE_CUT_FIXED, 0, 3 } },
		.nr_cuts = 2,
		.bits = 8,
		.flags = GRAFITE_BUILD_SCANS_ONLY,
		.crc = 0xb9f72b3a,
	},
	{ .name = "bytes-auto", .bits = 16, .flags = GRAFITE_BUILD_AUTO_CUTS, .crc = 0x9b3051a4 },
	{
		.name = "bytes-counted",
		.cuts = { { GRAFITE_CUT_COUNTED, 0, 1 } },
		.nr_cuts = 1,
		.bits = 16,
		.crc = 0x0cdfa535,
	},
};

/* A count from 1 to 4, and then 8 letters. */
static void add_counted(struct kunit *test, struct bytes_model *model)
{
	for (u64 seed = 2026; model->count < NR_ROWS;) {
		u8 key[9] = { 1 + model_below(&seed, 4) };

		for (u32 i = 1; i < sizeof(key); i++)
			key[i] = 'a' + model_below(&seed, 4);
		bytes_model_add(test, model, gf_bytes_of(key, sizeof(key)));
	}
}

void bytes_golden_build(struct kunit *test, const struct bytes_golden *recipe,
			struct bytes_model *model, struct gf_filter *filter)
{
	const struct gf_options options = {
		.bits = recipe->bits,
		.seed = 13,
		.cuts = recipe->cuts,
		.nr_cuts = recipe->nr_cuts,
		.flags = recipe->flags,
		.note = gf_bytes_of(recipe->name, strlen(recipe->name)),
	};

	bytes_model_init(test, model, NR_ROWS);
	if (recipe->cuts[0].kind == GRAFITE_CUT_COUNTED)
		add_counted(test, model);
	else
		bytes_model_add_paths(test, model, NR_ROWS, 5, 2026);
	bytes_model_build(test, model, options, filter);
}
