// SPDX-License-Identifier: MIT
#include "workload.h"

#include <err.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CLUSTER 2000
#define NEAR 64
#define EVEN_GAP 1000003
#define NEIGHBOURS 16
#define WIDE_SHARE 25
#define MAX_REAL_KEYS (1 << 22)

const char *const key_kind_names[] = {
	"uniform", "clustered", "even", "real", "lognormal", "bursts"
};
const char *const range_kind_names[] = { "uncorrelated", "adversarial", "non-empty" };

void *workload_alloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	if (!memory)
		err(EXIT_FAILURE, "%zu items of %zu bytes", count, size);
	return memory;
}

/* wyrand, which shares nothing with the filter's own hash. */
uint64_t workload_random(uint64_t *state)
{
	unsigned __int128 product;

	*state += 0xa0761d6478bd642f;
	product = (unsigned __int128)*state * (*state ^ 0xe7037ed1a0b428db);
	return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t workload_below(uint64_t *state, uint64_t limit)
{
	return (uint64_t)((unsigned __int128)workload_random(state) * limit >> 64);
}

/* Above 0, and at most 1. */
static double random_share(uint64_t *state)
{
	return (double)((workload_random(state) >> 11) + 1) * 0x1p-53;
}

/* Exponential gaps make uniform keys that come out sorted. */
static uint64_t random_gap(uint64_t *state, double mean)
{
	const double share = random_share(state);

	return 1 + (uint64_t)(-log(share) * mean) + workload_below(state, 1024);
}

static int compare_keys(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void workload_make_distinct(struct key_set *set)
{
	size_t count = 0;

	qsort(set->keys, set->count, sizeof(*set->keys), compare_keys);
	for (size_t i = 0; i < set->count; i++)
		if (!count || set->keys[i] != set->keys[count - 1])
			set->keys[count++] = set->keys[i];
	set->count = count;
}

static void draw_lognormal(struct key_set *set, uint64_t seed)
{
	for (size_t i = 0; i < set->count; i++) {
		const double radius = sqrt(-2 * log(random_share(&seed)));
		const double normal = radius * cos(2 * M_PI * random_share(&seed));

		set->keys[i] = (uint64_t)fmin(0x1p44 * exp(2 * normal), 0x1p63);
	}
	workload_make_distinct(set);
}

static void draw_bursts(struct key_set *set, uint64_t seed)
{
	uint64_t key = UINT64_C(1775000000) * 1000000000, left = 0;
	double mean = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (!left--) {
			key += random_gap(&seed, 60e9);
			left = workload_below(&seed, MAX_CLUSTER);
			mean = 1e4 * pow(1000, random_share(&seed));
		}
		key += random_gap(&seed, mean);
		set->keys[i] = key;
	}
}

static void draw_spread(struct key_set *set, enum key_kind kind, uint64_t seed)
{
	/* Leaves room for the gaps to add up to more than their mean. */
	const double mean = 0x1p64 / ((double)set->count + 100000) * 0.75;
	uint64_t key = 0, left = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (kind == KEYS_EVEN) {
			key += EVEN_GAP;
		} else if (kind == KEYS_UNIFORM) {
			key += random_gap(&seed, mean);
		} else if (left) {
			key += 1 + workload_below(&seed, NEAR);
			left--;
		} else {
			key += random_gap(&seed, mean * MAX_CLUSTER / 2);
			left = workload_below(&seed, MAX_CLUSTER);
		}
		if (i && key <= set->keys[i - 1])
			errx(EXIT_FAILURE, "the generated keys ran past 2^64");
		set->keys[i] = key;
	}
}

struct key_set workload_keys(enum key_kind kind, size_t count, uint64_t seed)
{
	struct key_set set = { workload_alloc(count, sizeof(uint64_t)), count };

	if (kind == KEYS_LOGNORMAL)
		draw_lognormal(&set, seed);
	else if (kind == KEYS_BURSTS)
		draw_bursts(&set, seed);
	else
		draw_spread(&set, kind, seed);
	return set;
}

struct key_set workload_real_keys(const char *path)
{
	struct key_set set = { workload_alloc(MAX_REAL_KEYS, sizeof(uint64_t)), 0 };
	FILE *file = fopen(path, "re");
	char line[1024];

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		uint64_t key = strtoull(line, NULL, 10);

		if (line[0] == '#')
			continue;
		if (set.count == MAX_REAL_KEYS || (set.count && key <= set.keys[set.count - 1]))
			errx(EXIT_FAILURE, "%s: too long, or not sorted, at %s", path, line);
		set.keys[set.count++] = key;
	}
	fclose(file);
	return set;
}

bool workload_holds_key(const struct key_set *set, uint64_t lo, uint64_t hi)
{
	const uint64_t *last = set->keys;

	if (!set->count)
		return false;
	for (size_t count = set->count; count > 1;) {
		size_t half = count / 2;

		count -= half;
		__builtin_prefetch(last + count / 2);
		__builtin_prefetch(last + half + count / 2);
		last += last[half] <= hi ? half : 0;
	}
	return *last >= lo && *last <= hi;
}

static uint64_t uncorrelated_start(const struct key_set *set, uint64_t length, uint64_t *state)
{
	const uint64_t span = set->keys[set->count - 1] - set->keys[0];
	uint64_t lo;

	do
		lo = set->keys[0] + workload_below(state, span);
	while (workload_holds_key(set, lo, lo + (length - 1)));
	return lo;
}

/* The keys that have room for an adversarial range after them. */
static struct key_set keys_before_gaps(const struct key_set *set, uint64_t length)
{
	struct key_set found = { workload_alloc(set->count, sizeof(uint64_t)), 0 };

	for (size_t i = 0; i < set->count; i++)
		if (i + 1 == set->count || set->keys[i + 1] - set->keys[i] >= length + NEAR)
			found.keys[found.count++] = set->keys[i];
	return found;
}

void workload_ranges(const struct key_set *set, enum range_kind kind, uint64_t length,
		     uint64_t seed, struct grafite_range *ranges, size_t count)
{
	struct key_set near = kind == RANGES_ADVERSARIAL ? keys_before_gaps(set, length) : *set;

	for (size_t i = 0; i < count; i++) {
		uint64_t lo = near.keys[workload_below(&seed, near.count)];

		if (kind == RANGES_UNCORRELATED)
			lo = uncorrelated_start(set, length, &seed);
		else if (kind == RANGES_ADVERSARIAL)
			lo += 1 + workload_below(&seed, NEAR - 1);
		else
			lo -= workload_below(&seed, length <= lo ? length : lo + 1);
		ranges[i] = grafite_range_of(0, lo, lo + (length - 1));
	}
	if (near.keys != set->keys)
		free(near.keys);
}

struct grafite_range workload_wide_range(const struct key_set *set, uint64_t *state)
{
	const size_t gaps = 2 * (size_t)NEIGHBOURS;

	for (;;) {
		const uint64_t *around = set->keys + workload_below(state, set->count - gaps);
		const uint64_t span = around[gaps] - around[0];
		const uint64_t lo = around[0] + workload_below(state, span);
		const uint64_t hi = lo + span / gaps / WIDE_SHARE;

		if (!workload_holds_key(set, lo, hi))
			return grafite_range_of(0, lo, hi);
	}
}

double workload_peak(void)
{
	FILE *file = fopen("/proc/self/status", "re");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "VmHWM:", 6)) {
			fclose(file);
			return 1024 * strtod(line + 6, NULL);
		}
	}
	errx(EXIT_FAILURE, "/proc/self/status has no VmHWM");
}

double workload_reset_peak(void)
{
	FILE *file = fopen("/proc/self/clear_refs", "we");

	malloc_trim(0);
	if (!file || fputs("5", file) < 0 || fclose(file))
		err(EXIT_FAILURE, "/proc/self/clear_refs");
	return workload_peak();
}
