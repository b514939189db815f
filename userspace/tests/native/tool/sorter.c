// SPDX-License-Identifier: MIT
/* The sorter of rows: in memory, with one merge, and with several passes. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/sort/sorter.h"
#include "guest/rng.h"
#include "tap.h"

#define NR_RECORDS 6000
#define LONG_ROW 300000

/* A record is made from its number, with which its row starts. Many have equal keys. */
static struct record make_record(uint32_t number)
{
	static char key[3], row[LONG_ROW];
	uint64_t rng = number;
	struct record record = { .key.bytes = key, .row.bytes = row };

	record.head.group = rng_below(&rng, 2) * UINT64_MAX;
	record.head.key = rng_below(&rng, 3) << 62;
	record.key.length = rng_below(&rng, sizeof(key) + 1);
	for (size_t i = 0; i < record.key.length; i++)
		key[i] = "\x00\x01\xff"[rng_below(&rng, 3)];
	record.row.length = number % 2000 ? sizeof(number) + rng_below(&rng, 100) : LONG_ROW;
	memset(row, (int)number, record.row.length);
	memcpy(row, &number, sizeof(number));
	return record;
}

/* A number that orders the records, worked out apart from record_compare(). */
static uint64_t rank_of(const struct record *record, uint32_t number)
{
	uint64_t rank = (record->head.group & 1) << 2 | record->head.key >> 62;

	for (size_t i = 0; i < 3; i++) {
		rank <<= 9;
		if (i < record->key.length)
			rank += 1 + (unsigned char)record->key.bytes[i];
	}
	return (rank << 32 | number) + 1;
}

struct seen {
	uint64_t last_rank;
	size_t count;
};

static enum status check_next(const struct record *record, void *context)
{
	struct seen *seen = context;
	struct record original;
	uint32_t number;

	memcpy(&number, record->row.bytes, sizeof(number));
	original = make_record(number);
	CHECK_EQ(record->row.length, original.row.length);
	CHECK(!memcmp(record->row.bytes, original.row.bytes, original.row.length));
	CHECK(rank_of(&original, number) > seen->last_rank);
	seen->last_rank = rank_of(&original, number);
	seen->count++;
	return STATUS_OK;
}

static enum status add_all(struct sorter *sorter)
{
	enum status status = STATUS_OK;

	for (uint32_t number = 0; number < NR_RECORDS && !status; number++) {
		const struct record record = make_record(number);

		status = sorter_add(sorter, &record);
	}
	return status;
}

static void any_memory_gives_the_stable_order(void)
{
	const uint64_t memories[] = { 1 << 30, 1 << 20, 800000, 20000 };
	char folder[] = "/tmp/sorter-XXXXXX";

	CHECK(mkdtemp(folder) && !setenv("TMPDIR", folder, 1));
	for (size_t i = 0; i < ARRAY_SIZE(memories); i++) {
		struct sorter sorter = { .memory = memories[i] };
		struct seen seen = {};

		CHECK_EQ(add_all(&sorter), STATUS_OK);
		CHECK_EQ(sorter.spill.size > 0, i > 0);
		CHECK_EQ(sorter_drain(&sorter, check_next, &seen), STATUS_OK);
		CHECK_EQ(seen.count, NR_RECORDS);
		sorter_free(&sorter);
	}
	/* It is empty. */
	CHECK_EQ(rmdir(folder), 0);
}

static void a_full_folder_is_an_error(void)
{
	const struct rlimit limit = { 400000, 400000 };
	struct sorter sorter = { .memory = 20000 };

	signal(SIGXFSZ, SIG_IGN);
	CHECK(freopen("/dev/null", "w", stderr));
	CHECK_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
	CHECK_EQ(add_all(&sorter), STATUS_INCOMPLETE);
	sorter_free(&sorter);
}

static const struct tap_case cases[] = {
	TAP_CASE(any_memory_gives_the_stable_order),
	TAP_CASE(a_full_folder_is_an_error),
};

TAP_MAIN(cases, NULL)
