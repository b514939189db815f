// SPDX-License-Identifier: MIT
/*
 * Usage: bench REAL-KEYS [MILLIONS-OF-KEYS...]   every workload, at each size
 *        bench --headline [MILLIONS-OF-KEYS]     one workload
 *        bench --fitted [MILLIONS-OF-KEYS]       the fitted mode beside the hashed one
 *        bench --text                            ten million keys in random order
 */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "contest.h"

#define MILLION 1000000UL
#define HEADLINE_KEYS (10 * MILLION)
#define HEADLINE_LENGTH 32
#define FEW_KEYS 100000

static const uint64_t lengths[] = { 1, HEADLINE_LENGTH, 1024 };
#define NR_LENGTHS (sizeof(lengths) / sizeof(*lengths))

struct results {
	struct build_result build;
	struct probe_result probes[NR_RANGE_KINDS][NR_LENGTHS];
};

static void print_legend(void)
{
	printf("# %d bits per key; nanoseconds per key or range; * is the baseline\n", BITS);
	printf("# build %-9s %9s %7s %7s %7s %7s %7s %7s\n", "keys", "count", "build", "load",
	       "build*", "bits", "bits*", "scratch");
	printf("# probe %-9s %9s %-12s %4s %7s %7s %7s %7s %7s %7s %8s %8s\n", "keys", "count",
	       "ranges", "l", "single", "batch", "probe*", "ranks*", "search", "limit", "rate",
	       "rate*");
}

static struct build_result report_build(struct contest *contest, const char *name,
					const uint64_t *keys)
{
	struct build_result result = contest_build(contest, keys);

	printf("  build %-9s %9zu %7.1f %7.2f %7.1f %7.3f %7.3f %7.1f\n", name, contest->set.count,
	       result.build, result.load, result.baseline_build, result.bits, result.baseline_bits,
	       result.scratch_bytes);
	return result;
}

static struct build_result report_shuffled(struct contest *contest)
{
	const struct key_set *set = &contest->set;
	uint64_t *keys = workload_alloc(set->count, sizeof(*keys));
	struct build_result result;
	uint64_t state = 1;

	for (size_t i = 0; i < set->count; i++) {
		const size_t other = workload_below(&state, i + 1);

		keys[i] = keys[other];
		keys[other] = set->keys[i];
	}
	result = report_build(contest, "shuffled", keys);
	free(keys);
	return result;
}

static struct probe_result report_probe(const struct contest *contest, enum key_kind keys,
					enum range_kind kind, uint64_t length, size_t count)
{
	struct probe_result result = contest_probe(contest, kind, length, count);

	printf("  probe %-9s %9zu %-12s %4" PRIu64, key_kind_names[keys], contest->set.count,
	       range_kind_names[kind], length);
	for (enum contender who = 0; who <= LIMIT; who++)
		printf(" %7.1f", result.time[who]);
	if (kind == RANGES_NON_EMPTY)
		printf(" %8s %8s\n", "-", "-");
	else
		printf(" %8.2e %8.2e\n", result.rate, result.baseline_rate);
	return result;
}

static struct results run_workloads(struct key_set set, enum key_kind keys)
{
	struct contest contest = { .set = set, .rounds = 3 };
	struct results results = { .build = report_build(&contest, key_kind_names[keys],
							 set.keys) };

	for (enum range_kind kind = 0; kind < NR_RANGE_KINDS; kind++)
		for (size_t i = 0; i < NR_LENGTHS; i++)
			results.probes[kind][i] = report_probe(&contest, keys, kind, lengths[i],
							       MILLION / 2);
	contest_end(&contest);
	return results;
}

/* Keeps the greatest ratio to the same ranges on uniform keys. */
static void note_worst(double *worst, const struct results *other, const struct results *uniform)
{
	for (enum range_kind kind = 0; kind < NR_RANGE_KINDS; kind++) {
		for (size_t i = 0; i < NR_LENGTHS; i++) {
			for (enum contender who = SINGLE; who <= BATCH; who++) {
				double ratio = other->probes[kind][i].time[who] /
					       uniform->probes[kind][i].time[who];

				worst[who] = ratio > worst[who] ? ratio : worst[who];
			}
		}
	}
}

/* Returns the time to build from uniform keys. */
static double run_size(size_t count)
{
	struct results uniform = run_workloads(workload_keys(KEYS_UNIFORM, count, 1), KEYS_UNIFORM);
	double worst[BATCH + 1] = { 0 };

	for (enum key_kind keys = KEYS_CLUSTERED; keys < KEYS_REAL; keys++) {
		struct results other = run_workloads(workload_keys(keys, count, 1), keys);

		note_worst(worst, &other, &uniform);
	}
	printf("worst keys over uniform keys, of %zu: single %.2f batch %.2f\n", count,
	       worst[SINGLE], worst[BATCH]);
	return uniform.build.build * (double)count;
}

/* The greatest ratio of a batch's time to that of single probes. */
static double worst_batch(const struct results *results)
{
	double worst = 0;

	for (enum range_kind kind = 0; kind < NR_RANGE_KINDS; kind++)
		for (size_t i = 0; i < NR_LENGTHS; i++)
			worst = fmax(worst, results->probes[kind][i].time[BATCH] /
						    results->probes[kind][i].time[SINGLE]);
	return worst;
}

/* The real keys are few enough for their filter to fit the cache. */
static void run_real(const char *path)
{
	const struct key_set set = workload_real_keys(path);
	const struct results real = run_workloads(set, KEYS_REAL);
	const struct results uniform = run_workloads(workload_keys(KEYS_UNIFORM, set.count, 1),
						     KEYS_UNIFORM);
	double worst[BATCH + 1] = { 0 };

	note_worst(worst, &real, &uniform);
	printf("real keys over as many uniform keys, at worst: single %.2f batch %.2f\n",
	       worst[SINGLE], worst[BATCH]);
	printf("batch over single in the cache, at worst: real %.2f uniform %.2f\n",
	       worst_batch(&real), worst_batch(&uniform));
}

static void run_all(const char *real, char *const *sizes, int nr_sizes)
{
	struct contest few = { .set = workload_keys(KEYS_UNIFORM, FEW_KEYS, 1), .rounds = 3 };
	double earlier = 0;

	report_build(&few, "uniform", few.set.keys);
	contest_end(&few);
	run_real(real);
	for (int i = 0; i < nr_sizes; i++) {
		double time = run_size(strtoul(sizes[i], NULL, 10) * MILLION);

		if (i)
			printf("build time, %sM keys over %sM: %.1f\n", sizes[i], sizes[i - 1],
			       time / earlier);
		earlier = time;
	}
}

static void run_headline(size_t count)
{
	struct contest contest = {
		.set = workload_keys(KEYS_UNIFORM, count, 1),
		.rounds = count > HEADLINE_KEYS ? 3 : 7,
		.dependent = true,
	};
	struct build_result shuffled = report_shuffled(&contest);
	struct build_result build = report_build(&contest, "uniform", contest.set.keys);
	struct probe_result probe = report_probe(&contest, KEYS_UNIFORM, RANGES_ADVERSARIAL,
						 HEADLINE_LENGTH, MILLION);

	printf("dependent probe: %.1f, the baseline's %.1f, and one such load %.1f\n",
	       probe.time[DEPENDENT], probe.time[BASELINE_DEPENDENT], probe.time[LIMIT_DEPENDENT]);
	printf("build time over load time: %.1f\n", build.build / build.load);
	printf("speedup over two ranks: single %.1f batch %.1f\n",
	       probe.time[RANKS] / probe.time[SINGLE], probe.time[RANKS] / probe.time[BATCH]);
	printf("speedup over baseline: dependent %.1f shuffled %.1f\n",
	       probe.time[BASELINE_DEPENDENT] / probe.time[DEPENDENT],
	       shuffled.baseline_build / shuffled.build);
	printf("speedup over baseline: single %.1f batch %.1f build %.1f\n",
	       probe.time[BASELINE] / probe.time[SINGLE], probe.time[BASELINE] / probe.time[BATCH],
	       build.baseline_build / build.build);
	contest_end(&contest);
}

int main(int argc, char **argv)
{
	size_t count = HEADLINE_KEYS;
	uint64_t state = 1;

	if (argc < 2)
		errx(EXIT_FAILURE, "run this through `make bench`");
	if (!strcmp(argv[1], "--text")) {
		for (size_t i = 0; i < HEADLINE_KEYS; i++)
			printf("%" PRIu64 "\n", workload_random(&state));
		return EXIT_SUCCESS;
	}

	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc > 2)
		count = strtoul(argv[2], NULL, 10) * MILLION;
	if (!strcmp(argv[1], "--fitted")) {
		compare_fitted(count);
		return EXIT_SUCCESS;
	}
	print_legend();
	if (strcmp(argv[1], "--headline") != 0) {
		run_all(argv[1], argv + 2, argc - 2);
		count = HEADLINE_KEYS;
		compare_fitted(count);
	}
	run_headline(count);
	return EXIT_SUCCESS;
}
