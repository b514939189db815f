// SPDX-License-Identifier: MIT
/*
 * False-positive rates, after Costa, Ferragina and Vinciguerra, "Grafite: Taming
 * Adversarial Queries with Optimal Range Filters", SIGMOD 2024.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "experiment.h"

#define MAX_RANGES 500000
#define MAX_SEEDS 200
#define LENGTH 32

/* A measured rate may be this many standard errors from its expectation. */
#define SIGMAS 5

static struct grafite_range ranges[MAX_RANGES];

struct estimate {
	double mean;
	double error; /* the standard error of the mean */
};

static struct estimate estimate_of(const double *values, size_t count)
{
	double mean = 0, squares = 0;

	for (size_t i = 0; i < count; i++)
		mean += values[i] / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return (struct estimate){ mean, sqrt(squares / (double)(count * (count - 1))) };
}

static double bound(unsigned int bits, uint64_t length)
{
	return fmin(1, ldexp((double)length, 2 - (int)bits));
}

static double expected_rate(unsigned int bits, uint64_t length)
{
	return -expm1(-ldexp((double)length, 2 - (int)bits));
}

/* The share of the first @count ranges that are "maybe". */
static double rate_of(const struct grafite_filter *filter, size_t count)
{
	static bool maybe[MAX_RANGES];
	size_t sum = 0;

	require(grafite_probe_batch(filter, ranges, count, maybe), "probe");
	for (size_t i = 0; i < count; i++)
		sum += maybe[i];
	return (double)sum / (double)count;
}

static double built_rate(const struct key_set *set, struct grafite_options options, size_t count)
{
	struct grafite_filter *filter = build_filter(set, options);
	double rate = rate_of(filter, count);

	grafite_filter_free(filter);
	return rate;
}

static struct grafite_options hashed(unsigned int bits, uint64_t seed)
{
	return (struct grafite_options){ .flags = GRAFITE_BUILD_HASH, .bits = bits, .seed = seed };
}

static struct grafite_options bucketing(unsigned int bits)
{
	return (struct grafite_options){ .flags = GRAFITE_BUILD_BUCKETING, .bits = bits };
}

static struct key_set keys_below_2_40(void)
{
	struct key_set set = { workload_alloc(50000, sizeof(uint64_t)), 50000 };
	uint64_t state = 1;

	for (size_t i = 0; i < set.count; i++)
		set.keys[i] = workload_random(&state) >> 24;
	workload_make_distinct(&set);
	return set;
}

/* Ranges near one key are not independent trials, so the noise is taken over seeds. */
static struct estimate rate_over_seeds(const struct settings *settings, const struct key_set *set,
				       enum range_kind kind, unsigned int bits, uint64_t length)
{
	const size_t nr_seeds = settings->quick ? 12 : 24, count = settings->quick ? 40000 : 200000;
	double rates[MAX_SEEDS];

	for (size_t seed = 0; seed < nr_seeds; seed++) {
		workload_ranges(set, kind, length, 1000 + seed, ranges, count);
		rates[seed] = built_rate(set, hashed(bits, seed), count);
	}
	return estimate_of(rates, nr_seeds);
}

static const struct reference {
	unsigned int bits;
	unsigned int length;
	double rates[2]; /* by enum range_kind */
} references[] = {
	{ 12, 1, { 9.9e-4, 1.1e-3 } },	  { 12, 32, { 3.1e-2, 3.2e-2 } },
	{ 12, 1024, { 0.632, 0.634 } },	  { 16, 32, { 2.1e-3, 2.0e-3 } },
	{ 16, 1024, { 6.1e-2, 5.9e-2 } },
};

static void compare_with(const struct reference *row, const struct settings *settings,
			 const struct key_set *set, bool *as_expected, bool *as_given)
{
	const double expected = expected_rate(row->bits, row->length);

	for (enum range_kind kind = RANGES_UNCORRELATED; kind <= RANGES_ADVERSARIAL; kind++) {
		struct estimate rate = rate_over_seeds(settings, set, kind, row->bits, row->length);
		const double given = row->rates[kind], noise = SIGMAS * rate.error;

		printf("%-9s %4u %6u %-12s %9.3e %9.1e %9.3g %9.3e %9.3e\n", "hashed", row->bits,
		       row->length, range_kind_names[kind], rate.mean, rate.error, given, expected,
		       bound(row->bits, row->length));
		*as_expected &= fabs(rate.mean - expected) <= noise;
		/* A reference has the noise of a single seed, and two digits. */
		*as_given &= fabs(rate.mean - given) <= noise + 0.12 * given;
	}
}

void run_rates(const struct settings *settings)
{
	static const double given[] = { 0, 0.976 };
	struct key_set set = keys_below_2_40();
	bool as_expected = true, as_given = true, collapses = true;

	printf("%-9s %4s %6s %-12s %9s %9s %9s %9s %9s\n", "mode", "bits", "length", "ranges",
	       "rate", "error", "reference", "estimate", "bound");
	for (size_t i = 0; i < ARRAY_SIZE(references); i++)
		compare_with(&references[i], settings, &set, &as_expected, &as_given);
	for (enum range_kind kind = RANGES_UNCORRELATED; kind <= RANGES_ADVERSARIAL; kind++) {
		double rate;

		workload_ranges(&set, kind, LENGTH, 1000, ranges, 200000);
		rate = built_rate(&set, bucketing(16), 200000);
		printf("%-9s %4u %6u %-12s %9.3e %9s %9.3g %9s %9s\n", "bucketing", 16, LENGTH,
		       range_kind_names[kind], rate, "-", given[kind], "-", "-");
		collapses &= fabs(rate - given[kind]) <= 0.01;
	}
	expect(as_expected, "each rate is within %d standard errors of the estimate", SIGMAS);
	expect(as_given, "and within that and 12%% of the reference");
	expect(collapses, "Bucketing is within 0.01 of the reference");
	free(set.keys);
}

/* Empty ranges that start at most @reach past a key. */
static void draw_correlated(const struct key_set *set, uint64_t reach, size_t count)
{
	uint64_t state = reach;

	for (size_t i = 0; i < count;) {
		const size_t index = workload_below(&state, set->count - 1);
		const uint64_t lo = set->keys[index] + 1 + workload_below(&state, reach);
		const uint64_t hi = lo + LENGTH - 1;

		if (hi < set->keys[index + 1] || !workload_holds_key(set, lo, hi))
			ranges[i++] = grafite_range_of(0, lo, hi);
	}
}

/* How far chance may take a rate, if its ranges lie next to @trials different keys. */
static double noise_of(double rate, size_t trials)
{
	return (SIGMAS * sqrt(rate * (double)trials) + 1) / (double)trials;
}

void run_correlation(const struct settings *settings)
{
	const size_t count = settings->quick ? 200000 : MAX_RANGES;
	const unsigned int bits = 20;
	const double expected = expected_rate(bits, LENGTH);
	struct key_set set = workload_keys(KEYS_UNIFORM, 1000000, 1);
	struct grafite_options prefix = hashed(bits, 1);
	double rates[3];
	struct grafite_filter *filters[ARRAY_SIZE(rates)];
	bool flat = true;

	prefix.resolution = 4096;
	filters[0] = build_filter(&set, hashed(bits, 1));
	filters[1] = build_filter(&set, bucketing(bits));
	filters[2] = build_filter(&set, prefix);
	printf("%11s %9s %9s %9s %9s\n", "correlation", "hashed", "bucketing", "prefix", "bound");
	for (int tenths = 0; tenths <= 10; tenths++) {
		draw_correlated(&set, UINT64_C(1) << (30 - 3 * tenths), count);
		for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
			rates[i] = rate_of(filters[i], count);
		printf("%11.1f %9.3e %9.3e %9.3e %9.3e\n", tenths / 10.0, rates[0], rates[1],
		       rates[2], bound(bits, LENGTH));
		flat &= fabs(rates[0] - expected) <= noise_of(expected, count);
	}
	expect(flat, "the hashed mode stays within %d standard errors of the estimate", SIGMAS);
	expect(rates[1] > 0.99 && rates[2] > 0.99, "Bucketing and the prefix mode end above 0.99");
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		grafite_filter_free(filters[i]);
	free(set.keys);
}

void run_bits(const struct settings *settings)
{
	static const uint64_t lengths[] = { 1, LENGTH, 1024 };
	const size_t count = settings->quick ? 50000 : MAX_RANGES;
	struct key_set set = keys_below_2_40();
	bool bounded = true;

	printf("%4s %9s %9s %9s %9s %9s\n", "bits", "hashed-1", "hashed-32", "hashed-1024",
	       "bucketing-far", "bucketing-near");
	for (unsigned int bits = 4; bits <= 20; bits += 2) {
		printf("%4u", bits);
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			const double limit = bound(bits, lengths[i]);
			double rate;

			workload_ranges(&set, RANGES_ADVERSARIAL, lengths[i], bits, ranges, count);
			rate = built_rate(&set, hashed(bits, bits), count);
			bounded &= rate <= limit + noise_of(limit, set.count);
			printf(" %9.3e", rate);
		}
		for (enum range_kind kind = RANGES_UNCORRELATED; kind <= RANGES_ADVERSARIAL;
		     kind++) {
			workload_ranges(&set, kind, LENGTH, bits, ranges, count);
			printf(" %13.3e", built_rate(&set, bucketing(bits), count));
		}
		putchar('\n');
	}
	expect(bounded, "no hashed rate passes its bound by %d standard errors", SIGMAS);
	free(set.keys);
}

static int compare_rates(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Each seed's rate as a multiple of the bound, in ascending order. Frees the keys. */
static void spread_over_seeds(struct key_set set, const char *name, size_t nr_seeds, double *ratios)
{
	const unsigned int bits = 12;
	const size_t count = 100000;
	struct estimate ratio;

	workload_ranges(&set, RANGES_ADVERSARIAL, LENGTH, 1, ranges, count);
	for (size_t seed = 0; seed < nr_seeds; seed++)
		ratios[seed] = built_rate(&set, hashed(bits, seed), count) / bound(bits, LENGTH);
	qsort(ratios, nr_seeds, sizeof(*ratios), compare_rates);
	ratio = estimate_of(ratios, nr_seeds);
	expect(ratio.mean <= 1 + SIGMAS * ratio.error && ratios[nr_seeds - 1] <= 1.5,
	       "%s keys: the mean is %.3f times the bound (at most 1), the worst seed %.3f (1.5)",
	       name, ratio.mean, ratios[nr_seeds - 1]);
	free(set.keys);
}

void run_seeds(const struct settings *settings)
{
	const size_t count = settings->quick ? 20 : MAX_SEEDS;
	double uniform[MAX_SEEDS], even[MAX_SEEDS], real[MAX_SEEDS];

	spread_over_seeds(keys_below_2_40(), "uniform", count, uniform);
	spread_over_seeds(workload_keys(KEYS_EVEN, 50000, 1), "evenly spaced", count, even);
	spread_over_seeds(workload_real_keys(settings->operands[0]), "real", count, real);
	printf("%4s %7s %7s %7s\n", "rank", "uniform", "even", "real");
	for (size_t i = 0; i < count; i++)
		printf("%4zu %7.3f %7.3f %7.3f\n", i + 1, uniform[i], even[i], real[i]);
}
