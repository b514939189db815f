// SPDX-License-Identifier: MIT
#include "store.h"

#include <stdlib.h>

#define NR_KEYS (1U << 20)
#define SAMPLE_SIZE 20000
#define NR_CLUSTERS 256
#define CLUSTER_WIDTH (1U << 20)
/* Each cluster lies somewhere in a zone of its own. */
#define ZONE_WIDTH ((UINT64_C(1) << KEY_BITS) / NR_CLUSTERS)

const char *const shape_names[] = { "uniform", "clustered", "in-clusters", "time", "late" };
const char *const load_names[] = { "absent", "k=0.1", "k=1", "k=10", "k=100" };

static const size_t level_sizes[NR_LEVELS] = { 16384, 65536, 262144, 704512 };

/* The start of @width values that lie within the space, or within a cluster. */
static uint64_t draw_start(bool in_cluster, uint64_t width, uint64_t *state)
{
	uint64_t zone, start;

	if (!in_cluster)
		return workload_below(state, (UINT64_C(1) << KEY_BITS) - width + 1);
	zone = workload_below(state, NR_CLUSTERS);
	start = zone * ZONE_WIDTH;
	start += workload_below(&zone, ZONE_WIDTH - CLUSTER_WIDTH);
	return start + workload_below(state, CLUSTER_WIDTH - width + 1);
}

/* Draws a few more than NR_KEYS, since some repeat. */
static struct key_set draw_keys(enum shape shape, uint64_t *state)
{
	const bool clustered = shape == SHAPE_CLUSTERED || shape == SHAPE_IN_CLUSTERS;
	struct key_set set = { .count = NR_KEYS + NR_KEYS / 256 };

	set.keys = workload_alloc(set.count, sizeof(*set.keys));
	for (size_t i = 0; i < set.count; i++)
		set.keys[i] = draw_start(clustered, 1, state);
	workload_make_distinct(&set);
	return set;
}

/* The level of each of @count sorted keys, or NR_LEVELS for those that are too many. */
static uint8_t *assign_levels(enum shape shape, size_t count, uint64_t *state)
{
	uint8_t *levels = workload_alloc(count, 1);
	size_t left = count;

	for (uint8_t level = 0; level <= NR_LEVELS; level++)
		for (size_t i = 0; left && (level == NR_LEVELS || i < level_sizes[level]); i++)
			levels[--left] = level;
	for (size_t i = 1; i < count && shape != SHAPE_TIME; i++) {
		const size_t other = workload_below(state, i + 1);
		const uint8_t level = levels[i];

		if (shape == SHAPE_LATE && workload_below(state, 100))
			continue;
		levels[i] = levels[other];
		levels[other] = level;
	}
	return levels;
}

static void fill_levels(struct store *store, enum shape shape, uint64_t *state)
{
	struct key_set all = draw_keys(shape, state);
	uint8_t *levels = assign_levels(shape, all.count, state);

	for (size_t level = 0; level < NR_LEVELS; level++) {
		struct key_set *set = &store->levels[level];

		set->keys = workload_alloc(level_sizes[level], sizeof(*set->keys));
		for (size_t i = 0; i < all.count; i++)
			if (levels[i] == level)
				set->keys[set->count++] = all.keys[i];
	}
	free(levels);
	free(all.keys);
}

static size_t count_below(const struct key_set *set, uint64_t key)
{
	size_t lo = 0, hi = set->count;

	while (lo < hi) {
		const size_t middle = lo + (hi - lo) / 2;

		if (set->keys[middle] < key)
			lo = middle + 1;
		else
			hi = middle;
	}
	return lo;
}

static struct query draw_query(const struct store *store, enum shape shape, enum load load,
			       uint64_t *state)
{
	static const uint64_t tenths[NR_LOADS] = { 0, 1, 10, 100, 1000 };
	const bool in_cluster = shape == SHAPE_IN_CLUSTERS;
	const uint64_t gap = in_cluster ? 256 : 4096;
	const uint64_t width = load == LOAD_ABSENT ? 1 : (gap * tenths[load] + 5) / 10;
	struct query query;
	uint32_t held;

	do {
		const uint64_t lo = draw_start(in_cluster, width, state);

		query.range = grafite_range_of(0, lo, lo + width - 1);
		held = 0;
		for (size_t level = 0; level < NR_LEVELS; level++) {
			const struct key_set *set = &store->levels[level];

			query.held[level] = count_below(set, lo + width) - count_below(set, lo);
			held += query.held[level];
		}
	} while (load == LOAD_ABSENT && held);
	return query;
}

struct store store_create(enum shape shape, size_t nr_queries)
{
	struct store store = { .nr_queries = nr_queries, .sample_size = SAMPLE_SIZE };
	uint64_t state = 1;

	fill_levels(&store, shape, &state);
	store.sample = workload_alloc(SAMPLE_SIZE, sizeof(*store.sample));
	for (size_t i = 0; i < SAMPLE_SIZE; i++)
		store.sample[i] = draw_query(&store, shape, LOAD_TENTH + i % 4, &state).range;
	for (enum load load = 0; load < NR_LOADS; load++) {
		store.queries[load] = workload_alloc(nr_queries, sizeof(struct query));
		for (size_t i = 0; i < nr_queries; i++)
			store.queries[load][i] = draw_query(&store, shape, load, &state);
	}
	return store;
}

void store_free(struct store *store)
{
	for (size_t level = 0; level < NR_LEVELS; level++)
		free(store->levels[level].keys);
	for (enum load load = 0; load < NR_LOADS; load++)
		free(store->queries[load]);
	free(store->sample);
}
