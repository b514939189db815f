// SPDX-License-Identifier: MIT
/* An area that is damaged gives the right catalog or ENODATA, and never an older state. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "journaled.h"
#include "rng.h"

static const struct run runs[] = {
	{ 1, 0, 1000, 10, 500 },
	{ 2, MIB, 9000, 10, 500 },
	{ 3, 2 * MIB, 20000, 10, 500 },
};

static unsigned char good[AREA_SIZE] __attribute__((aligned(BLOCK)));
static unsigned char area[AREA_SIZE] __attribute__((aligned(BLOCK)));
static struct grafite_log_header *const header = (struct grafite_log_header *)area;
static uint32_t prints[2];
static uint64_t seed;

/* Keyspace 0 has had three versions and a mark, and keyspace 1 one version. */
static void create_history(void)
{
	journaled_create();
	runs_load(runs, 2);
	CHECK_EQ(stage_page(store.handle, 4000, 5, 6), 0);
	CHECK_EQ(commit_to(store.handle, 1, 0), 0);
	runs_load(runs + 2, 1);
	CHECK_EQ(commit_drop(store.handle, 1), 0);
	overwrite(MIB, PAGE);
	prints[0] = fingerprint(0);
	prints[1] = fingerprint(1);
	device_get(OTHER_PATH, 0, good, AREA_SIZE);
	memcpy(area, good, AREA_SIZE);
}

/* Opens the store on @area, by a table that makes it replay, and makes @area good again. */
static void open_on_area(void)
{
	static bool files;

	files = !files;
	store_close();
	device_put(OTHER_PATH, 0, area, AREA_SIZE);
	mapper_set(STORE, STORE_TABLE DISK " 2048 6" AREA_ARGUMENTS " files %s",
		   files ? "on" : "off");
	store_open();
	memcpy(area, good, AREA_SIZE);
}

/* Returns how many of the two keyspaces give ENODATA. */
static int check_right_or_missing(void)
{
	const struct grafite_span whole = { .id = 3, .offset = 2 * MIB, .length = PAGE };
	static char page[PAGE] __attribute__((aligned(PAGE)));
	int missing = 0;

	for (uint32_t keyspace = 0; keyspace < 2; keyspace++) {
		struct grafite_ioc_list list = list_args(NULL, 0);

		list.keyspace = keyspace;
		if (call(store.handle, GRAFITE_IOC_LIST, &list) == -ENODATA)
			missing++;
		else
			CHECK_EQ(fingerprint(keyspace), prints[keyspace]);
	}
	CHECK_EQ(pread(store.fd, page, PAGE, 2 * MIB), PAGE);
	run_check(&runs[2], &whole, page);
	return missing;
}

static enum grafite_log_state state(void)
{
	return info_of(store.handle).log_state;
}

static void one_bad_header_or_label_loses_nothing(void)
{
	static const char zeros[BLOCK];

	create_history();
	for (size_t i = 0; i < 2; i++) {
		area[i * BLOCK + offsetof(struct grafite_log_header, log_end) + 1] ^= 0x10;
		open_on_area();
		CHECK_EQ(check_right_or_missing(), 0);
		/* The open has mended it. */
		device_get(OTHER_PATH, 0, area, AREA_SIZE);
		CHECK(!memcmp(area, area + BLOCK, BLOCK));
	}
	for (size_t i = 0; i < 2; i++) {
		device_put(DISK, i * BLOCK, zeros, BLOCK);
		open_on_area();
		CHECK_EQ(check_right_or_missing(), 0);
	}
	area_unformat(DISK);
	open_on_area();
	CHECK_EQ(check_right_or_missing(), 2);
}

static void flipped_bits_never_give_an_older_state(void)
{
	int outcomes[3] = {};

	seed = setting("SEED", 1);
	create_history();
	for (uint64_t i = 0; i < setting("FLIPS", 40); i++) {
		/* Each batch has a block, and its records lie at the start of that. */
		const uint64_t block = rng_below(&seed, header->log_end / BLOCK);

		area[block * BLOCK + rng_below(&seed, 600)] ^= 1 << rng_below(&seed, 8);
		open_on_area();
		outcomes[check_right_or_missing()]++;
	}
	CHECK(outcomes[0] && outcomes[1] && outcomes[2]);
}

static void a_bad_image_damages_one_keyspace_until_it_is_replaced(void)
{
	struct grafite_keyspace_list *list;
	struct grafite_ioc_commit heal = commit_args(NULL, 0);

	create_history();
	area[HEADERS + 200] ^= 1;
	open_on_area();
	CHECK_EQ(check_right_or_missing(), 1);
	CHECK_EQ(state(), GRAFITE_LOG_DAMAGED);
	CHECK_EQ(grafite_list_keyspaces(store.device, &list), 0);
	CHECK(list->keyspaces[0].flags == GRAFITE_KEYSPACE_DAMAGED && !list->keyspaces[1].flags);
	CHECK_EQ(run_stage(store.handle, &runs[2]), 0);
	CHECK_EQ(commit(store.handle), -ENODATA);

	/* A write records the damage first: the bit may read well the next time. */
	overwrite(0, PAGE);
	device_put(OTHER_PATH, HEADERS, good + HEADERS, BLOCK);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(check_right_or_missing(), 1);

	CHECK_EQ(run_stage(store.handle, &runs[2]), 0);
	heal.flags = GRAFITE_COMMIT_REPLACE;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &heal), 0);
	CHECK(heal.version > 3);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(state(), GRAFITE_LOG_OK);
	CHECK_EQ(count_spans(store.handle, 20000, 20000), 1);
}

static void a_bad_record_leaves_every_keyspace_in_doubt(void)
{
	create_history();
	memset(area + HEADERS + BLOCK, 0, BLOCK);
	open_on_area();
	CHECK_EQ(check_right_or_missing(), 2);
	CHECK_EQ(commit_to(store.handle, 1, 0), -ENODATA);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(state(), GRAFITE_LOG_LOST);
	CHECK_EQ(commit_to(store.handle, 1, 0), -ENODATA);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_COMPLETE), 0);
	journaled_reopen(JOURNALED_TABLE);
	CHECK_EQ(state(), GRAFITE_LOG_OK);
	CHECK_EQ(commit_to(store.handle, 1, 0), 0);
}

static void check_detached(void)
{
	static char page[PAGE] __attribute__((aligned(PAGE)));
	static unsigned char before[AREA_SIZE], after[AREA_SIZE];

	device_get(OTHER_PATH, 0, before, AREA_SIZE);
	CHECK_EQ(check_right_or_missing(), 2);
	CHECK_EQ(state(), GRAFITE_LOG_DETACHED);
	CHECK(pwrite(store.fd, page, PAGE, 8 * MIB) < 0 && errno == EIO);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), -EIO);
	device_get(OTHER_PATH, 0, after, AREA_SIZE);
	CHECK(!memcmp(before, after, AREA_SIZE));
}

static void change_headers(size_t at, unsigned char value)
{
	area[at] = value;
	seal_header((union header_block *)area);
	memcpy(area + BLOCK, area, BLOCK);
}

static void a_zeroed_foreign_later_or_cut_area_is_left_alone(void)
{
	create_history();
	memset(area, 0, AREA_SIZE);
	open_on_area();
	check_detached();
	change_headers(offsetof(struct grafite_log_header, uuid), 2);
	open_on_area();
	check_detached();
	change_headers(offsetof(struct grafite_log_header, version), GRAFITE_LOG_VERSION + 1);
	open_on_area();
	check_detached();

	open_on_area();
	CHECK_EQ(check_right_or_missing(), 0);
	journaled_reopen(STORE_TABLE DISK " 2048 4 metadata " OTHER_PATH " 0 256");
	check_detached();
	journaled_reopen("0 65536 grafite " DISK " 2048 4" AREA_ARGUMENTS);
	check_detached();
}

static void a_zeroed_area_in_front_of_the_data_starts_anew(void)
{
	const char *table = STORE_TABLE DISK " 2048 4 metadata " DISK " 16 272";

	area_format(DISK, DISK, (struct geometry){ MIB, STORE_SIZE, HEADERS, AREA_SIZE }, 1);
	store_create_from(table);
	runs_load(runs, 1);
	device_put(DISK, HEADERS, area, AREA_SIZE);
	journaled_reopen(table);
	CHECK_EQ(state(), GRAFITE_LOG_LOST);
	CHECK_EQ(count_spans(store.handle, 1000, 1000), -ENODATA);
	CHECK_EQ(run_stage(store.handle, &runs[0]), 0);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	journaled_reopen(table);
	CHECK_EQ(count_spans(store.handle, 1000, 1000), 1);
}

static void spoil_record(struct grafite_log_record *record, void *context)
{
	static const uint8_t values[] = { 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 32, 0x80, 0xff };
	static const uint8_t fields[] = { 0, 0, 0, 1, 2, 3, 4, 8, 16, 23, 24, 31, 32, 39, 40, 43 };
	const uint64_t *odds = context;

	if (rng_one_in(&seed, *odds))
		((uint8_t *)record)[fields[rng_below(&seed, COUNT(fields))]] =
			values[rng_below(&seed, COUNT(values))];
}

/* The checksums are right, so any catalog may come of it. It must be one that works, and lasts. */
static void crafted_logs_do_no_harm(void)
{
	const double end = seconds_now() + setting("FUZZ_SECONDS", 2);
	uint64_t rounds = 0, odds = UINT64_MAX;
	static char labels[HEADERS];

	seed = setting("SEED", 1);
	create_history();
	device_get(DISK, 0, labels, HEADERS);
	area_rewrite(area, spoil_record, &odds);
	CHECK(!memcmp(area, good, AREA_SIZE));
	for (; rounds < 10 || seconds_now() < end; rounds++) {
		struct grafite_info before;

		device_put(DISK, 0, labels, HEADERS);
		odds = 2 + rng_below(&seed, 20);
		area_rewrite(area, spoil_record, &odds);
		if (rng_one_in(&seed, 8))
			change_headers(offsetof(struct grafite_log_header, sequence) +
					       rng_below(&seed, 40),
				       rng_next(&seed));
		open_on_area();
		count_spans(store.handle, 0, UINT64_MAX);
		overwrite(MIB, PAGE * (state() != GRAFITE_LOG_DETACHED));
		before = info_of(store.handle);
		CHECK(!before.nr_staged && before.log_live <= before.log_size);

		device_get(OTHER_PATH, 0, area, AREA_SIZE);
		open_on_area();
		CHECK_EQ(info_of(store.handle).nr_extents, before.nr_extents);
		CHECK_EQ(info_of(store.handle).nr_stale, before.nr_stale);
	}
	printf("# %llu logs\n", (unsigned long long)rounds);
}

static const struct tap_case cases[] = {
	TAP_CASE(one_bad_header_or_label_loses_nothing),
	TAP_CASE(flipped_bits_never_give_an_older_state),
	TAP_CASE(a_bad_image_damages_one_keyspace_until_it_is_replaced),
	TAP_CASE(a_bad_record_leaves_every_keyspace_in_doubt),
	TAP_CASE(a_zeroed_foreign_later_or_cut_area_is_left_alone),
	TAP_CASE(a_zeroed_area_in_front_of_the_data_starts_anew),
	TAP_CASE(crafted_logs_do_no_harm),
};

TAP_MAIN(cases, journaled_cleanup)
