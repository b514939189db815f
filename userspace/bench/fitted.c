// SPDX-License-Identifier: MIT
/* The fitted mode's times, as multiples of the hashed mode's on the same keys. */
#include <stdio.h>

#include "contest.h"
#include "timing.h"

#define ROUNDS 5
#define NR_RANGES 500000
#define NEAR_VALUES 32

enum mode { HASHED, FITTED, NR_MODES };
enum task { BUILD, NEAR_SINGLE, NEAR_BATCH, WIDE_SINGLE, WIDE_BATCH, NR_TASKS };

struct bout {
	struct contest contests[NR_MODES];
	struct grafite_range near[NR_RANGES];
	struct grafite_range wide[NR_RANGES];
	bool maybe[NR_RANGES];
};

static double time_build(struct contest *contest, enum mode mode)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED | (mode == FITTED ? GRAFITE_BUILD_FIT : 0),
		.bits = BITS,
	};
	const struct key_set *set = &contest->set;
	double start;

	grafite_filter_free(contest->filter);
	start = nanoseconds();
	must(grafite_build(set->keys, set->count, &options, &contest->filter), "build");
	return (nanoseconds() - start) / (double)set->count;
}

/* The hash gives up on a wide range without looking, so its time is always that of near ones. */
static double time_probes(struct bout *bout, enum mode mode, enum task task)
{
	const bool wide = mode == FITTED && task >= WIDE_SINGLE;
	const bool batch = task == NEAR_BATCH || task == WIDE_BATCH;
	const double start = nanoseconds();

	contest_run(&bout->contests[mode], batch ? BATCH : SINGLE, wide ? bout->wide : bout->near,
		    NR_RANGES, bout->maybe);
	return (nanoseconds() - start) / NR_RANGES;
}

static void compare_on(struct bout *bout, enum key_kind kind, size_t nr_keys)
{
	const struct key_set set = workload_keys(kind, nr_keys, 1);
	double times[NR_TASKS][NR_MODES][ROUNDS];
	uint64_t state = 1;

	workload_ranges(&set, RANGES_ADVERSARIAL, NEAR_VALUES, 1, bout->near, NR_RANGES);
	for (size_t i = 0; i < NR_RANGES; i++)
		bout->wide[i] = workload_wide_range(&set, &state);
	for (enum mode mode = 0; mode < NR_MODES; mode++)
		bout->contests[mode] = (struct contest){ .set = set };

	for (unsigned int round = 0; round < ROUNDS; round++) {
		for (enum mode mode = 0; mode < NR_MODES; mode++) {
			times[BUILD][mode][round] = time_build(&bout->contests[mode], mode);
			for (enum task task = NEAR_SINGLE; task < NR_TASKS; task++)
				times[task][mode][round] = time_probes(bout, mode, task);
		}
	}
	printf("  fitted %-9s %9zu", key_kind_names[kind], set.count);
	for (enum task task = 0; task < NR_TASKS; task++) {
		const double fitted = median(times[task][FITTED], ROUNDS);

		printf(" %6.1f %4.2f", fitted, fitted / median(times[task][HASHED], ROUNDS));
	}
	putchar('\n');
	grafite_filter_free(bout->contests[HASHED].filter);
	contest_end(&bout->contests[FITTED]);
}

void compare_fitted(size_t nr_keys)
{
	struct bout *bout = workload_alloc(1, sizeof(*bout));

	printf("# nanoseconds, and the multiple of the hashed mode's time\n");
	printf("# fitted %-9s %9s %11s %11s %11s %11s %11s\n", "keys", "count", "build",
	       "near-single", "near-batch", "wide-single", "wide-batch");
	compare_on(bout, KEYS_UNIFORM, nr_keys);
	compare_on(bout, KEYS_LOGNORMAL, nr_keys);
	compare_on(bout, KEYS_BURSTS, nr_keys);
	free(bout);
}
