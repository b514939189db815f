// SPDX-License-Identifier: MIT
/* One filter on two kinds of empty ranges: wide ones among the keys, and narrow ones after them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "experiment.h"

#define NR_GROUPS 100
#define NEAR_VALUES 32
#define RATE_GOAL 0.04

enum side { WIDE, NEAR, NR_SIDES };

/* Each group has keys of its own. Without groups there is one set, of group 0. */
struct table {
	const char *name;
	struct key_set sets[NR_GROUPS];
	size_t nr_groups;
	struct grafite_key *keys;
	size_t count;
	struct grafite_range *ranges[NR_SIDES];
	size_t nr_ranges;
};

struct outcome {
	double rates[NR_SIDES];
	struct grafite_filter_info info;
};

static const enum key_kind kinds[] = { KEYS_UNIFORM, KEYS_LOGNORMAL, KEYS_BURSTS, KEYS_REAL };

/* @count of the real keys, or all if there are no more: neighbours, or else a @sample. */
static struct key_set part_of(const struct key_set *real, size_t count, bool sample, uint64_t seed)
{
	struct key_set set = { workload_alloc(real->count, sizeof(uint64_t)), 0 };
	size_t first = 0;

	if (!sample && count < real->count)
		first = workload_below(&seed, real->count - count);
	for (size_t i = first; i < real->count && set.count < count; i++)
		if (!sample || workload_below(&seed, real->count - i) < count - set.count)
			set.keys[set.count++] = real->keys[i];
	return set;
}

static struct grafite_range draw_range(const struct key_set *set, enum side side, uint64_t *state)
{
	uint64_t key;

	if (side == WIDE)
		return workload_wide_range(set, state);
	do
		key = set->keys[workload_below(state, set->count)];
	while (workload_holds_key(set, key + 1, key + NEAR_VALUES));
	return grafite_range_of(0, key + 1, key + NEAR_VALUES);
}

static void draw_ranges(struct table *table)
{
	uint64_t state = 1;

	for (enum side side = 0; side < NR_SIDES; side++) {
		table->ranges[side] = workload_alloc(table->nr_ranges, sizeof(**table->ranges));
		for (size_t i = 0; i < table->nr_ranges; i++) {
			const uint64_t group = workload_below(&state, table->nr_groups);
			struct grafite_range range = draw_range(&table->sets[group], side, &state);

			range.lo.group = group;
			range.hi.group = group;
			table->ranges[side][i] = range;
		}
	}
}

static struct table table_create(const struct settings *settings, enum key_kind kind,
				 size_t nr_groups, const struct key_set *real, bool sample)
{
	struct table table = { .name = sample ? "sampled" : key_kind_names[kind],
			       .nr_groups = nr_groups,
			       .nr_ranges = 200000 };
	size_t count = 1000000 / nr_groups, room = 0;

	if (settings->quick) {
		table.nr_ranges = 20000;
		table.nr_groups = (nr_groups + 9) / 10;
		count = 100000 / table.nr_groups;
	}
	for (size_t group = 0; group < table.nr_groups; group++) {
		if (kind == KEYS_REAL)
			table.sets[group] = part_of(real, count, sample, group);
		else
			table.sets[group] = workload_keys(kind, count, group + 1);
		room += table.sets[group].count;
	}
	table.keys = workload_alloc(room, sizeof(*table.keys));
	for (size_t group = 0; group < table.nr_groups; group++)
		for (size_t i = 0; i < table.sets[group].count; i++)
			table.keys[table.count++] =
				(struct grafite_key){ group, table.sets[group].keys[i] };
	draw_ranges(&table);
	return table;
}

static void table_free(struct table *table)
{
	for (size_t group = 0; group < table->nr_groups; group++)
		free(table->sets[group].keys);
	for (enum side side = 0; side < NR_SIDES; side++)
		free(table->ranges[side]);
	free(table->keys);
}

static struct outcome measure(const struct table *table, uint32_t flags, unsigned int bits)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = flags | GRAFITE_BUILD_SEED,
		.bits = bits,
		.group_type = GRAFITE_GROUP_U64,
	};
	struct grafite_filter *filter;
	struct outcome outcome;

	require(grafite_build_grouped(table->keys, table->count, &options, &filter), "build");
	outcome.info = describe_filter(filter);
	for (enum side side = 0; side < NR_SIDES; side++) {
		size_t wrong = 0;

		for (size_t i = 0; i < table->nr_ranges; i++)
			wrong += grafite_probe(filter, &table->ranges[side][i]);
		outcome.rates[side] = (double)wrong / (double)table->nr_ranges;
	}
	grafite_filter_free(filter);
	return outcome;
}

static void print_heading(void)
{
	printf("%-9s %6s %-9s %4s %6s %8s %9s %9s\n", "keys", "groups", "filter", "bits", "size",
	       "segments", "wide", "near");
}

static struct outcome report(const struct table *table, const char *name, uint32_t flags,
			     unsigned int bits)
{
	const struct outcome outcome = measure(table, flags, bits);

	printf("%-9s %6zu %-9s %4u %6.2f %8llu %9.3g %9.3g%s\n", table->name, table->nr_groups,
	       name, bits, 8 * (double)outcome.info.image_bytes / (double)outcome.info.nr_keys,
	       (unsigned long long)outcome.info.nr_segments, outcome.rates[WIDE],
	       outcome.rates[NEAR], outcome.info.mode == GRAFITE_MODE_EXACT ? " exact" : "");
	return outcome;
}

/*
 * A sample of the real keys is full of clumps of two or three, which are too few to pay for
 * a segment. A clump shares a unit, and each other key in it may have a tail in the range.
 */
static void show_the_limit(const struct settings *settings, const struct key_set *real,
			   unsigned int bits)
{
	struct table table = table_create(settings, KEYS_REAL, NR_GROUPS, real, true);
	struct outcome fitted;

	report(&table, "hashed", GRAFITE_BUILD_HASH, bits);
	fitted = report(&table, "fitted", GRAFITE_BUILD_FIT, bits);
	expect(fitted.rates[WIDE] <= RATE_GOAL, "its rate on wide ranges is at most %.2f",
	       RATE_GOAL);
	if (fitted.rates[NEAR] > RATE_GOAL)
		printf("# a known limit: next to these keys its rate is above %.2f\n", RATE_GOAL);
	table_free(&table);
}

void run_fitted(const struct settings *settings)
{
	const unsigned int bits = 16;
	struct key_set real = workload_real_keys(settings->operands[0]);

	print_heading();
	for (size_t i = 0; i < 2 * ARRAY_SIZE(kinds); i++) {
		const enum key_kind kind = kinds[i / 2];
		struct table table = table_create(settings, kind, i % 2 ? NR_GROUPS : 1, &real,
						  false);
		struct outcome fitted;

		report(&table, "hashed", GRAFITE_BUILD_HASH, bits);
		if (table.nr_groups == 1)
			report(&table, "bucketing", GRAFITE_BUILD_BUCKETING, bits);
		fitted = report(&table, "fitted", GRAFITE_BUILD_FIT, bits);
		expect(fmax(fitted.rates[WIDE], fitted.rates[NEAR]) <= RATE_GOAL &&
			       8 * fitted.info.image_bytes <= bits * fitted.info.nr_keys,
		       "it fits %u bits, and both its rates are at most %.2f", bits, RATE_GOAL);
		table_free(&table);
	}
	show_the_limit(settings, &real, bits);
	free(real.keys);
}

void run_tailless(const struct settings *settings)
{
	static const unsigned int budgets[] = { 4, 6, 8, 10, 12 };
	struct key_set real = workload_real_keys(settings->operands[0]);

	print_heading();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct table table = table_create(settings, kinds[i], 1, &real, false);

		for (size_t j = 0; j < ARRAY_SIZE(budgets); j++) {
			const unsigned int bits = budgets[j];
			const bool uneven = kinds[i] == KEYS_LOGNORMAL || kinds[i] == KEYS_BURSTS;
			const double goal = uneven && bits == 10 ? 0.5 : 1.1;
			struct outcome bucketing, fitted;

			if (settings->quick && bits != 10)
				continue;
			bucketing = report(&table, "bucketing", GRAFITE_BUILD_BUCKETING, bits);
			fitted = report(&table, "tail-0", GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL,
					bits);
			expect(fitted.rates[WIDE] <= goal * bucketing.rates[WIDE],
			       "on wide ranges that is %.2f times Bucketing's rate (at most %.1f)",
			       fitted.rates[WIDE] / bucketing.rates[WIDE], goal);
		}
		table_free(&table);
	}
	free(real.keys);
}
