// SPDX-License-Identifier: MIT
/*
 * Splits one budget of bits among runs that every query asks.
 *
 * The sum of the runs' rates is least when one more bit, wherever it is spent, buys the
 * same fall in rate. So each run takes bits until the next would buy less than a common
 * price, and the price is the lowest that the budget can pay.
 */
#include "filter.h"

/* Sizes are in steps of a hundredth of a bit per key. */
#define STEPS_PER_BIT 100
#define FEWEST_STEPS (GRAFITE_MIN_BITS * STEPS_PER_BIT)
#define MOST_STEPS (GRAFITE_MAX_BITS * STEPS_PER_BIT)
#define CURVE_STEPS (MOST_STEPS + STEPS_PER_BIT)

/* What an image takes before its first code, and what a bucket takes with its directory. */
#define HEADER_BITS 1800
#define BUCKET_COST ((GF_MARKS + 16.25) / GF_BUCKETS)

/* The rate of an unhashed filter of evenly scattered keys, at each size of its codes. */
struct curve {
	double rates[CURVE_STEPS];
};

/* The share of units that hold a key, which is 1 - exp(-@load) at @load keys to a unit. */
static double occupied_share(double load)
{
	double sum = 0, term = load;

	for (int i = 2; sum + term != sum; i++) {
		sum += term;
		term *= -load / i;
	}
	return sum;
}

/* Sweeps from coarse units to fine ones. Keys that share a unit share a code. */
static void draw_curve(struct curve *curve)
{
	unsigned int step = 0, low_bits = 0;
	double units = 0.25, buckets = units; /* for each key */

	while (step < CURVE_STEPS) {
		const double rate = occupied_share(1 / units);
		const double codes = units * rate;
		double bits;

		if (buckets * BUCKET_COST / 2 > codes) {
			low_bits++;
			buckets /= 2;
		}
		bits = codes * (low_bits + 1) + buckets * BUCKET_COST;
		while (step < CURVE_STEPS && step <= bits * STEPS_PER_BIT)
			curve->rates[step++] = rate;
		units *= 1.001;
		buckets *= 1.001;
	}
}

/* The fall in rate over the bit around @step. A whole bit evens out the code's ripple. */
static double gain_at(const struct curve *curve, unsigned int step)
{
	return curve->rates[step - STEPS_PER_BIT / 2] - curve->rates[step + STEPS_PER_BIT / 2];
}

/* The size at which a run of @count keys stops buying, if each bit must gain @price. */
static unsigned int steps_at(const struct curve *curve, u64 count, double price)
{
	unsigned int worth = STEPS_PER_BIT, too_many = MOST_STEPS;
	u64 steps;

	while (too_many - worth > 1) {
		const unsigned int middle = (worth + too_many) / 2;

		if (gain_at(curve, middle) >= price * (double)count)
			worth = middle;
		else
			too_many = middle;
	}
	/* A run that is not worth even one bit for each key is not worth its header. */
	if (worth == STEPS_PER_BIT)
		return FEWEST_STEPS;
	steps = worth + (u64)HEADER_BITS * STEPS_PER_BIT / count;
	return min(max(steps, (u64)FEWEST_STEPS), (u64)MOST_STEPS);
}

/* The mean size of all keys at @price, less @budget, times their number. */
static double excess_at(const struct curve *curve, const uint64_t *counts, size_t nr_runs,
			double price, unsigned int budget)
{
	double excess = 0;

	for (size_t i = 0; i < nr_runs; i++)
		excess += ((double)steps_at(curve, counts[i], price) - budget) * (double)counts[i];
	return excess;
}

static double lowest_price(const struct curve *curve, const uint64_t *counts, size_t nr_runs,
			   unsigned int budget)
{
	/* No bit gains this much, so every run has the fewest, which any budget pays for. */
	double price = 1;

	while (price > 0x1p-100 && excess_at(curve, counts, nr_runs, price / 2, budget) <= 0)
		price /= 2;
	for (int i = 2; i < 16; i++) {
		const double lower = price - price / (1 << i);

		if (excess_at(curve, counts, nr_runs, lower, budget) <= 0)
			price = lower;
	}
	return price;
}

int grafite_plan(double bits, const uint64_t *counts, size_t nr_runs, double *split)
{
	unsigned int budget, spare;
	double price, nr_keys = 0;
	struct curve *curve;

	if (!(bits >= GRAFITE_MIN_BITS && bits <= GRAFITE_MAX_BITS) || !nr_runs)
		return -EINVAL;
	for (size_t i = 0; i < nr_runs; i++) {
		if (!counts[i])
			return -EINVAL;
		if (counts[i] > GRAFITE_MAX_KEYS)
			return -E2BIG;
		nr_keys += (double)counts[i];
	}
	curve = malloc(sizeof(*curve));
	if (!curve)
		return -ENOMEM;
	draw_curve(curve);

	/* A double may be a hair below the decimal that it stands for. */
	budget = (unsigned int)(bits * STEPS_PER_BIT + 1e-6);
	price = lowest_price(curve, counts, nr_runs, budget);
	spare = (unsigned int)(-excess_at(curve, counts, nr_runs, price, budget) / nr_keys);
	for (size_t i = 0; i < nr_runs; i++) {
		const unsigned int steps = steps_at(curve, counts[i], price) + spare;

		split[i] = (double)min(steps, (unsigned int)MOST_STEPS) / STEPS_PER_BIT;
	}
	free(curve);
	return 0;
}
