// SPDX-License-Identifier: GPL-2.0
#include "model.h"

void *model_alloc(struct kunit *test, size_t size)
{
	void *memory = gf_alloc(size ? size : 1);

	KUNIT_ASSERT_TRUE(test, memory != NULL);
	return memset(memory, 0, size);
}

u64 model_below(u64 *seed, u64 limit)
{
	return mul_u64_u64_shr(gf_random(seed), limit, 64);
}

/* As likely to have few bits as many. */
static u64 any_size(u64 *seed)
{
	u64 bits = model_below(seed, 65);

	return bits ? gf_random(seed) >> (64 - bits) : 0;
}

static struct grafite_key draw_key(enum model_kind kind, u32 i, u64 base, u64 *seed)
{
	const u64 pick = gf_random(seed), noise = gf_random(seed);

	switch (kind) {
	case MODEL_DENSE:
		return (struct grafite_key){ 0, (base >> 1) + i };
	case MODEL_EVEN:
		return (struct grafite_key){ 0, (base >> 2) + 1000003ULL * i };
	case MODEL_CLUSTERED:
		return (struct grafite_key){ 0, gf_mix(base + (pick & 3)) +
							(noise >> (44 + 2 * (pick & 3))) };
	case MODEL_NESTED:
		return (struct grafite_key){ 0, (base >> 1) + (noise >>
							       (1 + 10 * model_below(seed, 6))) };
	case MODEL_ENDS:
		return (struct grafite_key){ 0, pick & 1 ? (i / 2) * (noise & 3) :
							   ~((i / 2) * (noise & 3)) };
	case MODEL_GROUPED:
		return (struct grafite_key){ (pick & 7) == 7 ? U64_MAX : pick & 7,
					     77 + 1000 * (noise >> 40) };
	default:
		return (struct grafite_key){ 0, noise };
	}
}

/* Shell sort: slow, and nothing like the builder's. */
static void sort_keys(struct grafite_key *keys, u32 count)
{
	for (u32 gap = count; gap > 1; gf_interrupted()) {
		gap = gap < 5 ? 1 : gap / 11 * 5 + 1;
		for (u32 i = gap; i < count; i++)
			for (u32 j = i; j >= gap && gf_key_less(keys[j], keys[j - gap]); j -= gap)
				swap(keys[j], keys[j - gap]);
	}
}

void model_init(struct kunit *test, struct model *model, enum model_kind kind, u32 count, u64 seed)
{
	const bool grouped = kind == MODEL_GROUPED;
	struct grafite_key *keys = model_alloc(test, count * sizeof(*keys));
	u64 *words = model_alloc(test, count * sizeof(*keys));
	const u64 base = gf_random(&seed);

	*model = (struct model){
		.keys = keys,
		.input = { words, count, grouped },
		.types.group = grouped ? GRAFITE_GROUP_U64 : GRAFITE_GROUP_NONE,
	};
	for (u32 i = 0; i < count; i++) {
		keys[i] = draw_key(kind, i, base, &seed);
		if (grouped)
			*words++ = keys[i].group;
		*words++ = keys[i].key;
	}
	sort_keys(keys, count);
	for (u32 i = 0; i < count; i++)
		if (!i || gf_key_less(keys[model->count - 1], keys[i]))
			keys[model->count++] = keys[i];
}

void model_free(struct model *model)
{
	gf_free(model->keys);
	gf_free(model->input.words);
}

bool model_holds(const struct model *model, const struct grafite_range *range)
{
	u32 first = 0, end = model->count;

	while (first < end) {
		u32 middle = first + (end - first) / 2;

		if (gf_key_less(model->keys[middle], range->lo))
			first = middle + 1;
		else
			end = middle;
	}
	return first < model->count && !gf_key_less(range->hi, model->keys[first]);
}

struct grafite_range model_range(const struct model *model, bool around_key, u64 *seed)
{
	const u64 dice = gf_random(seed);
	const u64 extra = (dice & 0xff) == 0 ? U64_MAX : any_size(seed) >> (dice & 0x100 ? 0 : 44);
	struct grafite_key lo = { 0, gf_random(seed) };
	struct grafite_range range;

	if (model->count && (around_key || dice & 0x600))
		lo = model->keys[model_below(seed, model->count)];
	if (around_key) {
		/* The key is the range's first value, its last, or any. */
		u64 before = dice & 0x200 ? model_below(seed, extra) : dice & 0x400 ? extra : 0;

		lo.key -= min(before, lo.key);
	} else {
		lo.key += dice & 0x800 ? 1 + (dice >> 58) : -extra - 1;
	}
	range = (struct grafite_range){ lo, { lo.group, lo.key + min(extra, ~lo.key) } };
	if (model->input.grouped && !(dice & 0xf000) && range.hi.group != U64_MAX)
		range.hi = (struct grafite_key){ range.hi.group + 1, any_size(seed) };
	return range;
}

void model_build(struct kunit *test, struct gf_filter *filter, const u64 *keys, u32 count,
		 const struct gf_options *options)
{
	const struct gf_keys input = { keys, count, false };

	KUNIT_ASSERT_EQ(test, gf_build(filter, &input, options), 0);
}
