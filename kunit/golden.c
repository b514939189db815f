// SPDX-License-Identifier: GPL-2.0
#include "golden.h"

#define NR_FENCES 5

const struct golden golden[] = {
	{ "empty", MODEL_UNIFORM, 0, {}, false, 0x408c227c },
	{ "hashed", MODEL_UNIFORM, 300, { .seed = 1 }, true, 0x344730ac },
	{ "hashed-wide",
	  MODEL_ENDS,
	  200,
	  { .seed = 2, .bits = 64, .flags = GRAFITE_BUILD_HASH },
	  false,
	  0xebfbadbd },
	{ "grouped",
	  MODEL_GROUPED,
	  300,
	  { .seed = 3, .rate = BIT_ULL(54), .range = 1, .types.key = GRAFITE_KEY_TIME },
	  true,
	  0xa9255285 },
	{ "exact-stride",
	  MODEL_EVEN,
	  9000,
	  { .bits = 3, .types.key = GRAFITE_KEY_I64 },
	  false,
	  0x4248d9fe },
	{ "exact-nested", MODEL_NESTED, 1500, { .bits = 64 }, false, 0x63d9915d },
	{ "bucketing",
	  MODEL_UNIFORM,
	  1000,
	  { .bits = 8, .resolution = BIT_ULL(50) + 1 },
	  false,
	  0x82bff031 },
	{ "bucketing-coarse",
	  MODEL_CLUSTERED,
	  300,
	  { .bits = 64, .resolution = 4096 },
	  true,
	  0x2601b3be },
	{ "prefix",
	  MODEL_UNIFORM,
	  300,
	  { .seed = 4, .bits = 5, .resolution = 1000, .types.key = GRAFITE_KEY_TIME },
	  false,
	  0xafd55772 },
	{ "fitted",
	  MODEL_NESTED,
	  1500,
	  { .seed = 5, .bits = 14, .millibits = 250, .flags = GRAFITE_BUILD_FIT },
	  true,
	  0xc3850860 },
	{ "fitted-groups",
	  MODEL_GROUPED,
	  600,
	  { .seed = 6, .bits = 12, .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL, .tail = 3 },
	  false,
	  0x97e943df },
	{ "exact-groups", MODEL_GROUPED, 200, { .flags = GRAFITE_BUILD_EXACT }, false, 0x8da96b44 },
	{ "hashed-fraction",
	  MODEL_UNIFORM,
	  300,
	  { .seed = 7, .bits = 9, .millibits = 625 },
	  false,
	  0x3fdac07c },
	{ "times",
	  MODEL_CLUSTERED,
	  600,
	  { .seed = 8, .bits = 6, .types.key = GRAFITE_KEY_TIME },
	  false,
	  0xfbbf5779 },
};

void golden_build(struct kunit *test, const struct golden *recipe, struct model *model,
		  struct gf_filter *filter)
{
	struct gf_options options = recipe->options;
	struct grafite_fence fences[NR_FENCES];

	model_init(test, model, recipe->kind, recipe->count, 2026);
	options.types.group = model->types.group;
	if (recipe->fences) {
		for (u32 i = 0; i < NR_FENCES; i++)
			fences[i] = (struct grafite_fence){
				model->keys[i * (model->count / NR_FENCES)], 4096 * i
			};
		options.run = (struct gf_run){ { 20000, 0xc0ffee, true }, fences, NR_FENCES, NULL };
	}
	KUNIT_ASSERT_EQ(test, gf_build(filter, &model->input, &options), 0);
}
