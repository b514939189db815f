// SPDX-License-Identifier: MIT
#include "design.h"

#include <err.h>
#include <stdlib.h>

#include "bloom.h"

/* A level is read if all that it has of these says "maybe". */
struct filters {
	struct bloom blooms[2];
	size_t nr_blooms;
	struct grafite_filter *grafite;
};

static struct grafite_filter *build_prefix(const struct key_set *set, unsigned int shift)
{
	const uint64_t budget = BITS_PER_KEY * set->count,
		       bits = budget / count_prefixes(set, shift);
	struct grafite_options options = {
		.flags = GRAFITE_BUILD_HASH,
		.bits = bits < GRAFITE_MAX_BITS ? bits : GRAFITE_MAX_BITS,
		.resolution = UINT64_C(1) << shift,
	};

	for (;; options.bits--) {
		struct grafite_filter *filter = build_filter(set, options);

		if (8 * describe_filter(filter).image_bytes <= budget)
			return filter;
		grafite_filter_free(filter);
	}
}

double planned_bits(const struct store *store, size_t level)
{
	uint64_t counts[NR_LEVELS];
	double split[NR_LEVELS];

	for (size_t i = 0; i < NR_LEVELS; i++)
		counts[i] = store->levels[i].count;
	require(grafite_plan(BITS_PER_KEY, counts, NR_LEVELS, split), "plan");
	return split[level];
}

static struct grafite_filter *build_tuned(const struct store *store, const struct key_set *set,
					  struct grafite_options options)
{
	struct grafite_tuning_info info = { .size = sizeof(info) };
	struct grafite_tuning *tuning;

	options.size = sizeof(options);
	options.flags = GRAFITE_BUILD_SEED;
	require(grafite_tune(set->keys, set->count, store->sample, store->sample_size, &options,
			     &tuning),
		"tune");
	require(grafite_tuning_describe(tuning, &info), "tune");
	require(grafite_tuning_options(tuning, info.best, &options), "tune");
	grafite_tuning_free(tuning);
	return build_filter(set, options);
}

static struct filters build_filters(const struct store *store, size_t level, struct design design)
{
	const struct key_set *set = &store->levels[level];
	const unsigned int shift = KEY_BITS - design.prefix;
	const uint64_t budget = BITS_PER_KEY * set->count;
	struct grafite_options options = { .bits = BITS_PER_KEY };

	if (design.planned)
		grafite_set_bits(&options, planned_bits(store, level));
	switch (design.kind) {
	case DESIGN_BLOOM:
		return (struct filters){ { bloom_build(set, shift, budget) }, 1, NULL };
	case DESIGN_TWO_BLOOMS:
		return (struct filters){
			.blooms = { bloom_build(set, shift, budget / 2),
				    bloom_build(set, shift - 4, budget / 2) },
			.nr_blooms = 2,
		};
	case DESIGN_NOMINAL:
		options.resolution = UINT64_C(1) << shift;
		return (struct filters){ .grafite = build_filter(set, options) };
	case DESIGN_PREFIX:
		return (struct filters){ .grafite = build_prefix(set, shift) };
	case DESIGN_BUCKETING:
		options.resolution = design.resolution;
		options.flags = design.resolution ? 0 : GRAFITE_BUILD_BUCKETING;
		return (struct filters){ .grafite = build_filter(set, options) };
	case DESIGN_FITTED:
		options.flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL;
		return (struct filters){ .grafite = build_filter(set, options) };
	case DESIGN_TUNED:
		return (struct filters){ .grafite = build_tuned(store, set, options) };
	default:
		return (struct filters){};
	}
}

static bool all_say_maybe(const struct filters *filters, const struct grafite_range *range)
{
	for (size_t i = 0; i < filters->nr_blooms; i++)
		if (!bloom_maybe(&filters->blooms[i], range))
			return false;
	return !filters->grafite || grafite_probe(filters->grafite, range);
}

static double transfers_per_query(const struct store *store, size_t level, enum load load,
				  struct design design, const struct filters *filters)
{
	const struct key_set *set = &store->levels[level];
	uint64_t sum = 0;

	for (size_t i = 0; i < store->nr_queries; i++) {
		const struct query *query = &store->queries[load][i];
		const uint32_t held = query->held[level];
		const bool in_bounds = query->range.hi.key >= set->keys[0] &&
				       query->range.lo.key <= set->keys[set->count - 1];

		if (design.kind == DESIGN_ORACLE && !held)
			continue;
		if ((in_bounds || design.no_bounds) && all_say_maybe(filters, &query->range))
			sum += transfers_for(held);
		else if (held)
			errx(EXIT_FAILURE, "a wrong \"empty\" for [%llu, %llu] in level %zu",
			     query->range.lo.key, query->range.hi.key, level);
	}
	return (double)sum / (double)store->nr_queries;
}

struct cost level_cost(const struct store *store, size_t level, struct design design)
{
	struct filters filters = build_filters(store, level, design);
	uint64_t bits = 0, nr_keys = 0;
	struct cost cost = {};

	for (enum load load = 0; load < NR_LOADS; load++) {
		cost.transfers[load] = transfers_per_query(store, level, load, design, &filters);
		if (load != LOAD_ABSENT)
			cost.mixed += cost.transfers[load] / (NR_LOADS - 1);
	}
	if (filters.grafite) {
		const struct grafite_filter_info info = describe_filter(filters.grafite);

		bits = 8 * info.image_bytes;
		cost.modes = 1U << info.mode;
		grafite_filter_free(filters.grafite);
	}
	for (size_t i = 0; i < filters.nr_blooms; i++) {
		bits += filters.blooms[i].nr_bits;
		free(filters.blooms[i].bytes);
	}
	for (size_t i = 0; i < NR_LEVELS; i++)
		nr_keys += store->levels[i].count;
	cost.bits_per_key = (double)bits / (double)nr_keys;
	return cost;
}

void cost_add(struct cost *sum, struct cost part)
{
	for (enum load load = 0; load < NR_LOADS; load++)
		sum->transfers[load] += part.transfers[load];
	sum->mixed += part.mixed;
	sum->bits_per_key += part.bits_per_key;
	sum->modes |= part.modes;
}

struct cost store_cost(const struct store *store, struct design design)
{
	struct cost sum = {};

	for (size_t level = 0; level < NR_LEVELS; level++)
		cost_add(&sum, level_cost(store, level, design));
	return sum;
}
