// SPDX-License-Identifier: MIT
#include "sample.h"

/* Enough ranges for an estimate within about half a percent. */
#define ENOUGH_RANGES 32768

/* Tries for each range next to a key: the gap after a random key may be too narrow. */
#define NEAR_TRIES 16

/* The index of the first key that is not below @key. */
static u32 lower_bound(const struct gf_keys *keys, struct grafite_key key)
{
	u32 lo = 0, hi = keys->count;

	while (lo < hi) {
		u32 middle = lo + (hi - lo) / 2;

		if (gf_key_less(gf_keys_at(keys, middle), key))
			lo = middle + 1;
		else
			hi = middle;
	}
	return lo;
}

static int compare_keys(struct grafite_key a, struct grafite_key b)
{
	return gf_key_less(b, a) - gf_key_less(a, b);
}

static int compare_ranges(const void *left, const void *right)
{
	const struct grafite_range *a = left, *b = right;

	return compare_keys(a->lo, b->lo) ?: compare_keys(a->hi, b->hi);
}

/*
 * Deals the sorted ranges out in turns, so that the halves are alike whatever the
 * order of the sample. Copies of a range stay together, or it would not be held out.
 */
static void deal(struct gf_sample *sample, const struct gf_keys *keys, size_t count)
{
	const struct grafite_range bounds = { gf_keys_at(keys, 0),
					      gf_keys_at(keys, keys->count - 1) };
	const struct grafite_range *sorted = sample->choosing.ranges;
	struct gf_range_list *half = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct grafite_range range = sorted[i];

		if (!gf_ranges_meet(&range, &bounds)) {
			sample->nr_outside++;
			continue;
		}
		if (!gf_key_less(range.hi, gf_keys_at(keys, lower_bound(keys, range.lo)))) {
			sample->nr_occupied++;
			continue;
		}
		if (!half || compare_ranges(&range, &half->ranges[half->count - 1]))
			half = half == &sample->choosing ? &sample->held_out : &sample->choosing;
		half->ranges[half->count++] = range;
	}
}

static void place_near_keys(struct gf_sample *sample, const struct gf_keys *keys)
{
	const struct gf_range_list *models = &sample->choosing;
	struct gf_range_list *near = &sample->near;
	u64 state = 0;

	/* An empty range within the bounds has a key on either side, so there are two. */
	for (u32 i = 0; models->count && i < ENOUGH_RANGES; i++) {
		const struct grafite_range *model =
			&models->ranges[gf_random(&state) % models->count];
		const u64 width = model->hi.key - model->lo.key;

		for (u32 try = 0; try < NEAR_TRIES && model->lo.group == model->hi.group; try++) {
			const u32 index = gf_random(&state) % (keys->count - 1);
			const struct grafite_key key = gf_keys_at(keys, index);
			const struct grafite_range range = { { key.group, key.key + 1 },
							     { key.group, key.key + 1 + width } };

			if (width < U64_MAX - key.key &&
			    gf_key_less(range.hi, gf_keys_at(keys, index + 1))) {
				near->ranges[near->count++] = range;
				break;
			}
		}
	}
}

int gf_sample_init(struct gf_sample *sample, const struct gf_keys *keys,
		   const struct grafite_range *ranges, size_t count)
{
	*sample = (struct gf_sample){
		.choosing.ranges = reallocarray(NULL, count, sizeof(*ranges)),
		.held_out.ranges = reallocarray(NULL, count, sizeof(*ranges)),
		.near.ranges = reallocarray(NULL, ENOUGH_RANGES, sizeof(*ranges)),
	};
	if (!sample->choosing.ranges || !sample->held_out.ranges || !sample->near.ranges)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		if (gf_key_less(ranges[i].hi, ranges[i].lo))
			return -EINVAL;
		sample->choosing.ranges[i] = ranges[i];
	}
	qsort(sample->choosing.ranges, count, sizeof(*ranges), compare_ranges);
	deal(sample, keys, count);
	place_near_keys(sample, keys);
	return 0;
}

void gf_sample_free(struct gf_sample *sample)
{
	free(sample->choosing.ranges);
	free(sample->held_out.ranges);
	free(sample->near.ranges);
}

/* What all keys are multiples of, such as a millisecond. */
static u64 grain_of(const struct gf_keys *keys, u64 zero)
{
	u64 grain = 0;

	for (u32 i = 0; i < keys->count && grain != 1; i++)
		grain = gf_gcd(grain, gf_key_distance(gf_keys_at(keys, i).key, zero));
	return grain ?: 1;
}

u64 gf_sample_alignment(const struct gf_sample *sample, const struct gf_keys *keys, u64 zero)
{
	const u64 grain = grain_of(keys, zero);
	u64 divisor = 0;

	for (size_t i = 0; i < sample->choosing.count && divisor != 1; i++) {
		const struct grafite_range *range = &sample->choosing.ranges[i];
		/* A range that ends on a possible key reaches up to the next. */
		const u64 step = gf_key_distance(range->hi.key, zero) % grain ? 1 : grain;

		/* An open end suits any divisor. */
		if (range->lo.key)
			divisor = gf_gcd(divisor, gf_key_distance(range->lo.key, zero));
		if (range->hi.key <= U64_MAX - step)
			divisor = gf_gcd(divisor, gf_key_distance(range->hi.key + step, zero));
	}
	return divisor;
}

/* The least shift that makes two keys one unit; 64 or more if none does. */
static unsigned int merging_shift(struct grafite_key a, struct grafite_key b)
{
	return a.group == b.group ? fls64(a.key ^ b.key) : 64;
}

/* For each shift: the chance that an empty unit collides with a key's. */
static void collision_rates(const struct gf_keys *keys, u64 budget, double rates[64])
{
	u64 merges[65] = { 0 }, nr_units = keys->count;

	for (u32 i = 1; i < keys->count; i++)
		merges[merging_shift(gf_keys_at(keys, i - 1), gf_keys_at(keys, i))]++;
	for (unsigned int shift = 0; shift < 64; shift++) {
		u64 bits;

		nr_units -= merges[shift];
		/* The index takes about a third of a bit for each unit. */
		bits = gf_bits_within(budget - nr_units / 3, nr_units);
		rates[shift] = (double)nr_units / (double)gf_hash_universe(nr_units, bits, 0);
	}
}

u64 gf_sample_best_prefix(const struct gf_sample *sample, const struct gf_keys *keys, u64 budget)
{
	const struct gf_range_list *list = &sample->choosing;
	double rates[64], spared[64] = { 0 };
	unsigned int best = 1;

	collision_rates(keys, budget, rates);
	for (size_t i = 0; i < list->count; i += list->count / ENOUGH_RANGES + 1) {
		const struct grafite_range *range = &list->ranges[i];
		const u32 next = lower_bound(keys, range->lo);
		const unsigned int limit = min(merging_shift(gf_keys_at(keys, next - 1), range->lo),
					       merging_shift(gf_keys_at(keys, next), range->hi));

		if (range->lo.group != range->hi.group)
			continue;
		for (unsigned int shift = 1; shift < limit; shift++) {
			const u64 units = (range->hi.key >> shift) - (range->lo.key >> shift) + 1;
			const double x = (double)units * rates[shift];

			/* Near enough to exp(-x), the chance that no unit collides. */
			spared[shift] += 1 / (1 + x + x * x / 2);
		}
	}
	for (unsigned int shift = 2; shift < 64; shift++)
		if (spared[shift] > spared[best])
			best = shift;
	return BIT_ULL(best);
}
