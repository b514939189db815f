// SPDX-License-Identifier: MIT
/* What a query costs in the model of a levelled store, by the filter that the levels have. */
#include <math.h>
#include <stdio.h>

#include "design.h"

#define TOLERANCE 0.1
#define MIXED_GOAL 4.05
#define ABSENT_GOAL 0.55
#define PLANNED_MIXED_GOAL 3.88
#define PLANNED_ABSENT_GOAL 0.29
#define PLANNED_IN_CLUSTERS_GOAL 4.1

#define SHORTEST_PREFIX 12
#define LONGEST_PREFIX 28

static size_t nr_queries(const struct settings *settings)
{
	return settings->quick ? 20000 : 100000;
}

static void print_heading(const char *first)
{
	printf("%-34s", first);
	for (enum load load = 0; load < NR_LOADS; load++)
		printf(" %6s", load_names[load]);
	printf(" %6s %6s\n", "mixed", "bits");
}

static void print_cost(const char *name, struct cost cost)
{
	printf("%-34s", name);
	for (enum load load = 0; load < NR_LOADS; load++)
		printf(" %6.2f", cost.transfers[load]);
	printf(" %6.2f %6.2f\n", cost.mixed, cost.bits_per_key);
}

/* Transfers for each load and then for their mix; NAN where there is no reference. */
static const struct reference {
	const char *name;
	enum design_kind kind;
	unsigned int prefix;
	double transfers[NR_LOADS + 1];
} references[] = {
	{ "none", DESIGN_NONE, 0, { 4.00, 4.10, 4.76, 6.52, 8.43, 5.95 } },
	{ "bloom", DESIGN_BLOOM, KEY_BITS, { 0.37, NAN, NAN, NAN, NAN, NAN } },
	{ "prefix-bloom-20", DESIGN_BLOOM, 20, { 1.03, 1.19, 2.41, 6.01, 8.41, 4.51 } },
	{ "prefix-bloom-22", DESIGN_BLOOM, 22, { 0.57, 0.86, 2.81, NAN, NAN, NAN } },
	{ "two-blooms-18-22", DESIGN_TWO_BLOOMS, 18, { NAN, NAN, NAN, NAN, NAN, 4.67 } },
	{ "hashed", DESIGN_NOMINAL, KEY_BITS, { 0.50, NAN, NAN, NAN, NAN, 5.95 } },
	{ "resolution-4096", DESIGN_NOMINAL, 20, { NAN, NAN, NAN, NAN, NAN, 4.48 } },
	{ "bucketing", DESIGN_BUCKETING, 0, { NAN, NAN, NAN, NAN, NAN, 3.98 } },
	{ "oracle", DESIGN_ORACLE, 0, { 0, 0.20, 1.58, 5.05, 8.22, 3.74 } },
};

static void compare_with(const struct reference *reference, const struct store *store)
{
	const struct design design = { reference->kind, reference->prefix, .no_bounds = true };
	const struct cost cost = store_cost(store, design);
	/* fmax() passes over a NAN. */
	double worst = fabs(cost.mixed - reference->transfers[NR_LOADS]);

	for (enum load load = 0; load < NR_LOADS; load++)
		worst = fmax(worst, fabs(cost.transfers[load] - reference->transfers[load]));
	print_cost(reference->name, cost);
	expect(worst <= TOLERANCE, "%s is within %.2f of its references (at most %.2f)",
	       reference->name, worst, TOLERANCE);
}

static struct cost planned_cost(const struct store *store, enum design_kind kind)
{
	return store_cost(store, (struct design){ .kind = kind, .planned = true });
}

static void compare_planned(const struct store *store, const char *name, enum design_kind kind)
{
	const struct cost cost = planned_cost(store, kind);

	print_cost(name, cost);
	expect(cost.bits_per_key <= BITS_PER_KEY && cost.mixed <= PLANNED_MIXED_GOAL &&
		       cost.transfers[LOAD_ABSENT] <= PLANNED_ABSENT_GOAL,
	       "in %.4f bits: %.3f on the mix (at most %.2f), %.3f on absent keys (%.2f)",
	       cost.bits_per_key, cost.mixed, PLANNED_MIXED_GOAL, cost.transfers[LOAD_ABSENT],
	       PLANNED_ABSENT_GOAL);
}

void run_store(const struct settings *settings)
{
	struct store store = store_create(SHAPE_UNIFORM, nr_queries(settings));
	const struct cost tuned = store_cost(&store, (struct design){ .kind = DESIGN_TUNED });

	print_heading("filter");
	for (size_t i = 0; i < ARRAY_SIZE(references); i++)
		compare_with(&references[i], &store);
	print_cost("tuned", tuned);
	expect(tuned.modes == 1U << GRAFITE_MODE_BUCKETING, "tune takes Bucketing for each level");
	expect(tuned.bits_per_key <= BITS_PER_KEY, "its images take %.4f bits per key (at most %d)",
	       tuned.bits_per_key, BITS_PER_KEY);
	expect(tuned.mixed <= MIXED_GOAL, "it costs %.3f on the mix (at most %.2f)", tuned.mixed,
	       MIXED_GOAL);
	expect(tuned.transfers[LOAD_ABSENT] <= ABSENT_GOAL,
	       "and %.3f on absent keys (at most %.2f)", tuned.transfers[LOAD_ABSENT], ABSENT_GOAL);
	printf("# the plan gives the levels %.2f, %.2f, %.2f and %.2f bits\n",
	       planned_bits(&store, 0), planned_bits(&store, 1), planned_bits(&store, 2),
	       planned_bits(&store, 3));
	compare_planned(&store, "bucketing-planned", DESIGN_BUCKETING);
	compare_planned(&store, "fitted-planned", DESIGN_FITTED);
	store_free(&store);
}

void run_prefixes(const struct settings *settings)
{
	static const unsigned int given[NR_LOADS] = { KEY_BITS, 22, 20, 18, 16 };
	struct store store = store_create(SHAPE_UNIFORM, nr_queries(settings));
	unsigned int best[NR_LOADS] = {};
	double least[NR_LOADS] = {};

	print_heading("prefix");
	for (unsigned int prefix = SHORTEST_PREFIX; prefix <= KEY_BITS; prefix += 2) {
		const struct design design = { DESIGN_BLOOM, prefix, .no_bounds = true };
		const struct cost cost = store_cost(&store, design);
		char name[16];

		snprintf(name, sizeof(name), "%u", prefix);
		print_cost(name, cost);
		for (enum load load = 0; load < NR_LOADS; load++) {
			if (best[load] && least[load] <= cost.transfers[load])
				continue;
			best[load] = prefix;
			least[load] = cost.transfers[load];
		}
	}
	for (enum load load = LOAD_TENTH; load < NR_LOADS; load++)
		expect(best[load] == given[load], "the best prefix for %s is %u (reference: %u)",
		       load_names[load], best[load], given[load]);
	store_free(&store);
}

/* A store costs the sum of its levels, so one sweep prices every choice of prefixes. */
struct sweep {
	struct cost costs[LONGEST_PREFIX + 1][NR_LEVELS];
};

struct choice {
	unsigned int prefixes[NR_LEVELS];
	struct cost cost;
};

/* The best prefixes that are longer than the first level's by these steps. */
static struct choice best_with_steps(const struct sweep *sweep, const unsigned int *steps)
{
	const unsigned int last = LONGEST_PREFIX - steps[NR_LEVELS - 1];
	struct choice best = { .cost.mixed = INFINITY };

	for (unsigned int first = SHORTEST_PREFIX; first <= last; first++) {
		struct choice choice = {};

		for (size_t level = 0; level < NR_LEVELS; level++) {
			choice.prefixes[level] = first + steps[level];
			cost_add(&choice.cost, sweep->costs[first + steps[level]][level]);
		}
		if (choice.cost.mixed < best.cost.mixed)
			best = choice;
	}
	return best;
}

static struct choice best_per_level(const struct sweep *sweep)
{
	struct choice choice = {};

	for (size_t level = 0; level < NR_LEVELS; level++) {
		unsigned int best = SHORTEST_PREFIX;

		for (unsigned int prefix = best; prefix <= LONGEST_PREFIX; prefix++)
			if (sweep->costs[prefix][level].mixed < sweep->costs[best][level].mixed)
				best = prefix;
		choice.prefixes[level] = best;
		cost_add(&choice.cost, sweep->costs[best][level]);
	}
	return choice;
}

static void print_row(enum shape shape, const char *filter, struct cost cost)
{
	char name[64];

	snprintf(name, sizeof(name), "%-11s %s", shape_names[shape], filter);
	print_cost(name, cost);
}

static void print_choice(enum shape shape, const char *filter, const char *rule,
			 struct choice choice)
{
	char name[32];

	snprintf(name, sizeof(name), "%s-%s", filter, rule);
	print_row(shape, name, choice.cost);
	printf("#             with prefixes of %u, %u, %u and %u bits\n", choice.prefixes[0],
	       choice.prefixes[1], choice.prefixes[2], choice.prefixes[3]);
}

/* Gives the least mixed cost that any choice of prefixes has. */
static double sweep_prefixes(const struct store *store, enum shape shape, enum design_kind kind,
			     const char *name)
{
	/* Two bits for four times the keys; the last level has only 2.7 times. */
	static const unsigned int by_density[NR_LEVELS] = { 0, 2, 4, 5 };
	static const unsigned int same[NR_LEVELS];
	struct sweep sweep;

	for (unsigned int prefix = SHORTEST_PREFIX; prefix <= LONGEST_PREFIX; prefix++)
		for (size_t level = 0; level < NR_LEVELS; level++)
			sweep.costs[prefix][level] = level_cost(
				store, level, (struct design){ .kind = kind, .prefix = prefix });
	print_choice(shape, name, "same", best_with_steps(&sweep, same));
	print_choice(shape, name, "by-density", best_with_steps(&sweep, by_density));
	print_choice(shape, name, "best-each", best_per_level(&sweep));
	return best_per_level(&sweep).cost.mixed;
}

/* Bucketing at the finest resolution that fits every level. */
static struct design same_resolution(const struct store *store)
{
	const struct grafite_options options = { .flags = GRAFITE_BUILD_BUCKETING,
						 .bits = BITS_PER_KEY };
	struct design design = { .kind = DESIGN_BUCKETING };

	for (size_t level = 0; level < NR_LEVELS; level++) {
		struct grafite_filter *filter = build_filter(&store->levels[level], options);
		const uint64_t resolution = describe_filter(filter).resolution;

		if (resolution > design.resolution)
			design.resolution = resolution;
		grafite_filter_free(filter);
	}
	return design;
}

static void compare_on(const struct store *store, enum shape shape)
{
	const struct cost bucketing = store_cost(store,
						 (struct design){ .kind = DESIGN_BUCKETING });
	const struct cost tuned = store_cost(store, (struct design){ .kind = DESIGN_TUNED });
	const struct cost planned = planned_cost(store, DESIGN_FITTED);
	double bloom, prefix;

	print_row(shape, "bounds-only", store_cost(store, (struct design){ .kind = DESIGN_NONE }));
	bloom = sweep_prefixes(store, shape, DESIGN_BLOOM, "bloom");
	prefix = sweep_prefixes(store, shape, DESIGN_PREFIX, "prefix");
	print_row(shape, "bucketing-same", store_cost(store, same_resolution(store)));
	print_row(shape, "bucketing", bucketing);
	print_row(shape, "fitted", store_cost(store, (struct design){ .kind = DESIGN_FITTED }));
	print_row(shape, "tuned", tuned);
	print_row(shape, "fitted-planned", planned);
	print_row(shape, "oracle", store_cost(store, (struct design){ .kind = DESIGN_ORACLE }));
	expect(tuned.mixed <= fmin(fmin(bloom, prefix), bucketing.mixed) + TOLERANCE,
	       "%s: no filter beats tune's by more than %.2f", shape_names[shape], TOLERANCE);
	if (shape == SHAPE_IN_CLUSTERS)
		expect(planned.mixed <= PLANNED_IN_CLUSTERS_GOAL,
		       "in clusters, the fitted mode with a plan costs %.3f (at most %.2f)",
		       planned.mixed, PLANNED_IN_CLUSTERS_GOAL);
}

void run_levels(const struct settings *settings)
{
	print_heading("keys        filter");
	for (enum shape shape = 0; shape < NR_SHAPES; shape++) {
		struct store store = store_create(shape, nr_queries(settings) / 2);

		compare_on(&store, shape);
		store_free(&store);
	}
}
