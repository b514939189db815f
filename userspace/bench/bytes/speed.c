// SPDX-License-Identifier: MIT
/*
 * Usage: bytes-speed MILLIONS-OF-KEYS...
 *
 * Times builds from sorted keys, and lookups of absent keys right after real ones: for u64
 * keys, for 32-byte keys, and for those in RocksDB's Bloom filter. They take turns, and the
 * median counts. Fails on a wrong "empty".
 */
#include <err.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "bench/timing.h"
#include "bench/workload.h"
#include "bloom.h"
#include "keys.h"

#define ROUNDS 7
#define NR_LOOKUPS 500000
#define BATCH_SIZE 250

enum contender { NUMBERS, BYTES, BLOOM, NR_CONTENDERS };
enum job { BUILD, SINGLE, BATCH, NR_JOBS };

struct contest {
	struct key_set numbers;
	struct byte_set rows;
	struct grafite_filter *filters[BYTES + 1];
	struct bloom *bloom;
	struct grafite_range ranges[NR_LOOKUPS];
	struct grafite_byte_range lookups[NR_LOOKUPS];
	uint8_t keys[NR_LOOKUPS][FIXED_KEY_LENGTH];
	bool maybe[NR_LOOKUPS];
};

/* Copies of keys. The @absent ones have another last byte. */
static void make_lookups(struct contest *contest, bool absent)
{
	uint64_t state = 1;

	for (size_t i = 0; i < NR_LOOKUPS; i++) {
		const size_t row = workload_below(&state, contest->rows.count);
		const struct grafite_bytes key = grafite_bytes_of(contest->keys[i],
								  FIXED_KEY_LENGTH);

		memcpy(contest->keys[i], grafite_bytes_data(contest->rows.keys[row]), key.length);
		contest->keys[i][key.length - 1] ^= absent;
		contest->lookups[i] = grafite_byte_range_of(key, key, GRAFITE_UPPER_INCLUDED);
	}
	workload_ranges(&contest->numbers, absent ? RANGES_ADVERSARIAL : RANGES_NON_EMPTY, 1, 1,
			contest->ranges, NR_LOOKUPS);
}

static void drop_filter(struct contest *contest, enum contender who)
{
	if (who == BLOOM)
		bloom_free(contest->bloom);
	else
		grafite_filter_free(contest->filters[who]);
	/* Every build has to fault its own memory in. */
	malloc_trim(0);
}

static void build(struct contest *contest, enum contender who)
{
	const struct key_set *numbers = &contest->numbers;

	if (who == BLOOM)
		contest->bloom = bloom_build(contest->rows.keys, contest->rows.count, BLOOM_BITS);
	else if (who == BYTES)
		contest->filters[who] = byte_set_build(&contest->rows, NULL);
	else if (grafite_build(numbers->keys, numbers->count, NULL, &contest->filters[who]))
		errx(EXIT_FAILURE, "cannot make a filter of u64 keys");
}

static void look_up_singly(struct contest *contest, enum contender who)
{
	bool *maybe = contest->maybe;

	if (who == BLOOM)
		bloom_probe(contest->bloom, contest->lookups, NR_LOOKUPS, maybe);
	else if (who == BYTES)
		for (size_t i = 0; i < NR_LOOKUPS; i++)
			maybe[i] = grafite_probe_bytes(contest->filters[who], &contest->lookups[i]);
	else
		for (size_t i = 0; i < NR_LOOKUPS; i++)
			maybe[i] = grafite_probe(contest->filters[who], &contest->ranges[i]);
}

static void look_up_in_batches(struct contest *contest, enum contender who)
{
	for (size_t i = 0; i < NR_LOOKUPS; i += BATCH_SIZE) {
		bool *maybe = contest->maybe + i;

		if (who == BLOOM)
			bloom_probe_batch(contest->bloom, contest->lookups + i, BATCH_SIZE, maybe);
		else if (who == BYTES)
			grafite_probe_bytes_batch(contest->filters[who], contest->lookups + i,
						  BATCH_SIZE, maybe);
		else
			grafite_probe_batch(contest->filters[who], contest->ranges + i, BATCH_SIZE,
					    maybe);
	}
}

static void (*const jobs[NR_JOBS])(struct contest *contest, enum contender who) = {
	build,
	look_up_singly,
	look_up_in_batches,
};

static double share_of_maybe(const struct contest *contest)
{
	size_t sum = 0;

	for (size_t i = 0; i < NR_LOOKUPS; i++)
		sum += contest->maybe[i];
	return (double)sum / NR_LOOKUPS;
}

/* Prints one row, and leaves the last filters in @contest. */
static void report(struct contest *contest, const char *name, enum job job, bool present)
{
	const double items = job == BUILD ? (double)contest->rows.count : NR_LOOKUPS;
	double times[NR_CONTENDERS][ROUNDS], time[NR_CONTENDERS], rate[NR_CONTENDERS];

	for (size_t round = 0; round < ROUNDS; round++) {
		for (enum contender who = 0; who < NR_CONTENDERS; who++) {
			double start;

			if (job == BUILD && round)
				drop_filter(contest, who);
			start = nanoseconds();
			jobs[job](contest, who);
			times[who][round] = (nanoseconds() - start) / items;
			rate[who] = share_of_maybe(contest);
			if (present && rate[who] < 1)
				errx(EXIT_FAILURE, "a filter gave a wrong \"empty\"");
		}
	}
	printf("  bytes %9zu %-15s", contest->rows.count, name);
	for (enum contender who = 0; who < NR_CONTENDERS; who++) {
		time[who] = median(times[who], ROUNDS);
		printf(" %7.1f", time[who]);
	}
	printf(" %7.2f", time[BYTES] / time[NUMBERS]);
	if (job != BUILD && !present)
		printf(" %8.2e %8.2e", rate[BYTES], rate[BLOOM]);
	putchar('\n');
}

static void run(size_t count)
{
	struct contest *contest = workload_alloc(1, sizeof(*contest));

	contest->numbers = workload_keys(KEYS_UNIFORM, count, 1);
	contest->rows = byte_set_of_rows(contest->numbers.count);
	report(contest, "build", BUILD, false);
	make_lookups(contest, true);
	report(contest, "absent, single", SINGLE, false);
	report(contest, "absent, batch", BATCH, false);
	make_lookups(contest, false);
	report(contest, "present, single", SINGLE, true);
	report(contest, "present, batch", BATCH, true);

	for (enum contender who = 0; who < NR_CONTENDERS; who++)
		drop_filter(contest, who);
	byte_set_free(&contest->rows);
	free(contest->numbers.keys);
	free(contest);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(EXIT_FAILURE, "run this through `make bench-bytes`");
	puts("# nanoseconds per key; the ratio is 32-byte keys over u64; * is RocksDB's Bloom filter");
	puts("# bytes     count job                 u64   bytes  bytes*   ratio     rate    rate*");
	for (int i = 1; i < argc; i++)
		run(strtoul(argv[i], NULL, 10) * 1000000);
	return EXIT_SUCCESS;
}
