// SPDX-License-Identifier: MIT
#include "contest.h"

#include <err.h>
#include <string.h>

#include "timing.h"

#define BATCH_SIZE 256
/* The slowest contenders get a share of the ranges. */
#define SLOW_SHARE 4
#define PREFETCH_LEAD 32

void must(int error, const char *what)
{
	if (error)
		errx(EXIT_FAILURE, "%s: %s", what, grafite_strerror(error));
}

static double time_load(const struct grafite_filter *filter)
{
	struct grafite_filter *loaded;
	size_t size;
	const void *image = grafite_filter_image(filter, &size);
	double time = nanoseconds();

	must(grafite_filter_open(image, size, &loaded, NULL), "load");
	time = nanoseconds() - time;
	grafite_filter_free(loaded);
	return time;
}

struct build_result contest_build(struct contest *contest, const uint64_t *keys)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = BITS,
		.seed = 1,
	};
	const struct key_set *set = &contest->set;
	const double count = (double)set->count;
	double ours[MAX_ROUNDS], loads[MAX_ROUNDS], theirs[MAX_ROUNDS], peak = 0, start;
	size_t size;

	for (unsigned int round = 0; round < contest->rounds; round++) {
		baseline_free(contest->baseline);
		grafite_filter_free(contest->filter);
		peak = workload_reset_peak();
		start = nanoseconds();
		must(grafite_build(keys, set->count, &options, &contest->filter), "build");
		ours[round] = nanoseconds() - start;
		peak = workload_peak() - peak;
		loads[round] = time_load(contest->filter);

		workload_reset_peak();
		start = nanoseconds();
		contest->baseline = baseline_build(keys, set->count, BITS);
		theirs[round] = nanoseconds() - start;
	}
	grafite_filter_image(contest->filter, &size);
	return (struct build_result){
		.build = median(ours, contest->rounds) / count,
		.load = median(loads, contest->rounds) / count,
		.baseline_build = median(theirs, contest->rounds) / count,
		.bits = 8 * (double)size / count,
		.baseline_bits = 8 * (double)baseline_bytes(contest->baseline) / count,
		.scratch_bytes = (peak - (double)size) / count,
	};
}

/* One random byte of the image for each range, fetched well ahead. */
static void load_at_random(const struct grafite_filter *filter, size_t count, bool *out)
{
	size_t size, places[PREFETCH_LEAD] = { 0 };
	const uint8_t *image = grafite_filter_image(filter, &size);
	uint64_t state = count;

	for (size_t i = 0; i < count; i++) {
		size_t *place = &places[i % PREFETCH_LEAD];

		out[i] = image[*place];
		state = state * 6364136223846793005 + 1442695040888963407;
		*place = (size_t)((__uint128_t)state * size >> 64);
		__builtin_prefetch(image + *place);
	}
}

/* No compiler knows this to be zero, so an address that it masks an answer into must wait. */
static volatile size_t opaque_zero;

/* One random byte of the image for each range, whose place waits for the byte before. */
static void load_dependent(const struct grafite_filter *filter, size_t count, bool *out)
{
	const size_t zero = opaque_zero;
	size_t size, byte = 0;
	const uint8_t *image = grafite_filter_image(filter, &size);
	uint64_t state = count;

	for (size_t i = 0; i < count; i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		byte = image[(size_t)((__uint128_t)state * size >> 64) + (byte & zero)];
		out[i] = byte;
	}
}

static void probe_dependent(const struct grafite_filter *filter, const struct grafite_range *ranges,
			    size_t count, bool *maybe)
{
	const size_t zero = opaque_zero;
	size_t answer = 0;

	for (size_t i = 0; i < count; i++) {
		answer = grafite_probe(filter, &ranges[i + (answer & zero)]);
		maybe[i] = answer;
	}
}

void contest_run(const struct contest *contest, enum contender who,
		 const struct grafite_range *ranges, size_t count, bool *maybe)
{
	const struct grafite_filter *filter = contest->filter;

	switch (who) {
	case SINGLE:
		for (size_t i = 0; i < count; i++)
			maybe[i] = grafite_probe(filter, &ranges[i]);
		break;
	case BATCH:
		for (size_t i = 0; i < count; i += BATCH_SIZE)
			must(grafite_probe_batch(filter, ranges + i,
						 count - i < BATCH_SIZE ? count - i : BATCH_SIZE,
						 maybe + i),
			     "probe");
		break;
	case BASELINE:
		baseline_probe(contest->baseline, ranges, count, maybe);
		break;
	case RANKS:
		baseline_probe_by_rank(contest->baseline, ranges, count, maybe);
		break;
	case SEARCH:
		for (size_t i = 0; i < count; i++)
			maybe[i] = workload_holds_key(&contest->set, ranges[i].lo.key,
						      ranges[i].hi.key);
		break;
	case DEPENDENT:
		probe_dependent(filter, ranges, count, maybe);
		break;
	case BASELINE_DEPENDENT:
		baseline_probe_dependent(contest->baseline, ranges, count, maybe, opaque_zero);
		break;
	case LIMIT_DEPENDENT:
		load_dependent(filter, count, maybe);
		break;
	default:
		load_at_random(filter, count, maybe);
	}
}

static double share_of(const bool *maybe, size_t count)
{
	size_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += maybe[i];
	return (double)sum / (double)count;
}

static void check(bool *const *maybe, size_t count, bool hold_keys)
{
	if (memcmp(maybe[SINGLE], maybe[BATCH], count) != 0)
		errx(EXIT_FAILURE, "single and batched probes disagree");
	if (memcmp(maybe[BASELINE], maybe[RANKS], count / SLOW_SHARE) != 0)
		errx(EXIT_FAILURE, "the baseline's two probes disagree");
	if (share_of(maybe[SEARCH], count / SLOW_SHARE) != hold_keys)
		errx(EXIT_FAILURE, "binary search gave a wrong answer");
	if (hold_keys && share_of(maybe[SINGLE], count) < 1)
		errx(EXIT_FAILURE, "the filter gave a wrong \"empty\"");
	if (hold_keys && share_of(maybe[BASELINE], count) < 1)
		errx(EXIT_FAILURE, "the baseline gave a wrong \"empty\"");
}

struct probe_result contest_probe(const struct contest *contest, enum range_kind kind,
				  uint64_t length, size_t count)
{
	struct grafite_range *ranges = workload_alloc(count, sizeof(*ranges));
	const enum contender end = contest->dependent ? NR_CONTENDERS : DEPENDENT;
	double times[NR_CONTENDERS][MAX_ROUNDS];
	struct probe_result result = { .rate = 0 };
	bool *maybe[NR_CONTENDERS];

	workload_ranges(&contest->set, kind, length, length + kind, ranges, count);
	for (enum contender who = 0; who < end; who++)
		maybe[who] = workload_alloc(count, sizeof(bool));

	for (unsigned int round = 0; round < contest->rounds; round++) {
		for (enum contender who = 0; who < end; who++) {
			size_t its = who == RANKS || who == SEARCH ? count / SLOW_SHARE : count;
			double start = nanoseconds();

			contest_run(contest, who, ranges, its, maybe[who]);
			times[who][round] = (nanoseconds() - start) / (double)its;
		}
		check(maybe, count, kind == RANGES_NON_EMPTY);
		if (contest->dependent &&
		    (memcmp(maybe[SINGLE], maybe[DEPENDENT], count) != 0 ||
		     memcmp(maybe[BASELINE], maybe[BASELINE_DEPENDENT], count) != 0))
			errx(EXIT_FAILURE, "dependent and independent probes disagree");
	}

	if (kind != RANGES_NON_EMPTY) {
		result.rate = share_of(maybe[SINGLE], count);
		result.baseline_rate = share_of(maybe[BASELINE], count);
	}
	for (enum contender who = 0; who < end; who++) {
		result.time[who] = median(times[who], contest->rounds);
		free(maybe[who]);
	}
	free(ranges);
	return result;
}

void contest_end(struct contest *contest)
{
	baseline_free(contest->baseline);
	grafite_filter_free(contest->filter);
	free(contest->set.keys);
}
