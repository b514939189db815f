// SPDX-License-Identifier: MIT
/*
 * Records a workload on dm-log-writes, and opens the device as a crash could have left it: after
 * each flush, and with random sectors of the writes that follow. CRASH_POINTS says how often.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "area.h"
#include "rng.h"

#define SECTOR 512
#define NR_KEYSPACES 3
#define NR_SLOTS 12
#define SLOT_SIZE (2 * PAGE)
#define NR_STEPS 60
#define AREA_SIZE (16 * BLOCK)
#define DATA_OFFSET (HEADERS + AREA_SIZE)
#define IMAGE_SIZE (DATA_OFFSET + NR_SLOTS * SLOT_SIZE)
#define LOG_SIZE (4 * MIB)

/* A slot of the data. The run's id is 0 while it is free. */
struct slot {
	struct run run;
	uint32_t keyspace;
	bool overwritten;
};

struct state {
	struct slot slots[NR_SLOTS];
	uint64_t versions[NR_KEYSPACES];
};

/* An entry of dm-log-writes. A mark's text follows it in its sector, and a write's data behind. */
struct entry {
	uint64_t sector;
	uint64_t nr_sectors;
	uint64_t flags;
	uint64_t text_size;
};

enum { FLUSH = 1, FUA = 2, MARK = 8 };

/* How to read the recording wrongly, as if the module had this fault. */
enum sabotage { NONE, NO_FLUSH_BEFORE_HEADER, DATA_BEFORE_MARK };

static struct state states[NR_STEPS + 2];
static const struct entry *entries[LOG_SIZE / SECTOR];
static size_t nr_entries;
static char recording[LOG_SIZE], blank[IMAGE_SIZE];
static uint64_t seed, last_id;

static void set_table(const char *device, const char *more)
{
	mapper_set(STORE, "0 %d grafite %s %d 6 metadata %s %d %d files %s",
		   NR_SLOTS * SLOT_SIZE / SECTOR, device, DATA_OFFSET / SECTOR, device,
		   HEADERS / SECTOR, AREA_SIZE / SECTOR, more);
}

static void stage_in_free_slot(struct state *state, uint32_t keyspace)
{
	const size_t index = rng_below(&seed, NR_SLOTS);
	struct slot *slot = &state->slots[index];

	if (slot->run.id)
		return;
	last_id++;
	*slot = (struct slot){ { last_id, index * SLOT_SIZE, 1000 * last_id, 3, 300 },
			       keyspace,
			       false };
	run_write(&slot->run);
	CHECK_EQ(run_stage(store.handle, &slot->run), 0);
}

static void make_commit(struct state *state, uint32_t flags)
{
	const struct state before = *state;
	uint64_t drops[NR_SLOTS];
	struct grafite_ioc_commit args = commit_args(drops, 0);

	args.keyspace = rng_below(&seed, NR_KEYSPACES);
	args.flags = flags;
	if (flags == GRAFITE_COMMIT_REMOVE && !state->versions[args.keyspace])
		return;
	for (int i = 0; i < 3 && flags != GRAFITE_COMMIT_REMOVE; i++)
		stage_in_free_slot(state, args.keyspace);
	for (size_t i = 0; i < NR_SLOTS; i++) {
		const struct slot *slot = &before.slots[i];

		if (!slot->run.id || slot->keyspace != args.keyspace)
			continue;
		if (!flags && !rng_one_in(&seed, 2))
			continue;
		drops[args.nr_drops++] = slot->run.id;
		state->slots[i] = (struct slot){};
	}
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &args), 0);
	state->versions[args.keyspace] = args.version;
}

static void take_step(struct state *state)
{
	const uint64_t dice = rng_below(&seed, 12);
	const size_t index = rng_below(&seed, NR_SLOTS);

	if (dice < 5) {
		overwrite(index * SLOT_SIZE + SECTOR, PAGE);
		state->slots[index].overwritten = true;
	} else if (dice == 5) {
		make_commit(state, GRAFITE_COMMIT_REMOVE);
	} else {
		make_commit(state, dice == 6 ? GRAFITE_COMMIT_REPLACE : 0);
	}
}

static void index_recording(void)
{
	const char *next = recording + SECTOR;

	device_get(OTHER_PATH, 0, recording, LOG_SIZE);
	nr_entries = ((const uint64_t *)recording)[2];
	for (size_t i = 0; i < nr_entries; i++) {
		CHECK(next < recording + LOG_SIZE);
		entries[i] = (const struct entry *)next;
		next += SECTOR + entries[i]->nr_sectors * SECTOR;
	}
}

static void record_workload(void)
{
	unsigned int switches = 0;
	uint64_t used = 0;

	memset(blank, 0, IMAGE_SIZE);
	device_put(DISK, 0, blank, IMAGE_SIZE);
	area_format(DISK, DISK,
		    (struct geometry){ DATA_OFFSET, NR_SLOTS * SLOT_SIZE, HEADERS, AREA_SIZE }, 1);
	device_get(DISK, 0, blank, IMAGE_SIZE);
	mapper_set(OTHER, "0 65536 linear " DISK " 1048576");
	mapper_set(BELOW, "0 %d log-writes " DISK " " OTHER_PATH, IMAGE_SIZE / SECTOR);
	set_table(BELOW_PATH, "off");
	store_open();

	for (size_t step = 1; step <= NR_STEPS; step++) {
		states[step] = states[step - 1];
		take_step(&states[step]);
		mapper_message(BELOW, "mark acknowledged");
		switches += info_of(store.handle).log_used < used;
		used = info_of(store.handle).log_used;
	}
	states[NR_STEPS + 1] = states[NR_STEPS];
	CHECK(switches >= 4);
	CHECK(!fsync(store.fd));
	store_close();
	mapper_remove(STORE);
	mapper_remove(BELOW);
	index_recording();
}

static bool has_its_rows(const struct run *run, const char *image)
{
	const struct row *rows = (const struct row *)(image + DATA_OFFSET + run->offset);

	for (size_t i = 0; i < run->count; i++)
		if (rows[i].key != run->first + i * run->step || rows[i].id != run->id)
			return false;
	return true;
}

static bool is_found(const struct slot *slot, uint64_t key)
{
	const struct grafite_range range = grafite_range_of(0, key, key);
	struct grafite_span spans[NR_SLOTS];
	struct grafite_ioc_query args = query_args(&range, 1, spans, NR_SLOTS);

	args.scope.keyspace = slot->keyspace;
	CHECK_EQ(call(store.handle, GRAFITE_IOC_QUERY, &args), 0);
	for (size_t i = 0; i < args.nr_spans; i++)
		if (spans[i].id == slot->run.id)
			return true;
	return false;
}

/* The keys that are on the device now must be found, whatever was written last. */
static bool extent_matches(const struct state *state, const struct grafite_extent *extent,
			   const char *image)
{
	const struct slot *slot = &state->slots[extent->offset / SLOT_SIZE];
	const struct row *rows = (const struct row *)(image + DATA_OFFSET + extent->offset);

	if (slot->run.id != extent->id || slot->overwritten != !!extent->flags)
		return false;
	if (!extent->flags && !has_its_rows(&slot->run, image))
		return false;
	return is_found(slot, rows[100].key);
}

static bool catalog_is(const struct state *state, const char *image)
{
	uint32_t wanted = 0;

	for (uint32_t keyspace = 0; keyspace < NR_KEYSPACES; keyspace++) {
		struct grafite_extent extents[NR_SLOTS];
		struct grafite_ioc_list list = list_args(extents, NR_SLOTS);

		list.keyspace = keyspace;
		call(store.handle, GRAFITE_IOC_LIST, &list);
		if (list.version != state->versions[keyspace])
			return false;
		for (uint32_t i = 0; i < list.nr_extents; i++)
			if (!extent_matches(state, &extents[i], image))
				return false;
	}
	for (size_t i = 0; i < NR_SLOTS; i++)
		wanted += !!state->slots[i].run.id;
	return info_of(store.handle).nr_extents == wanted;
}

static bool opens_well(const char *image, size_t acknowledged)
{
	static bool files;
	bool well;

	/* A table that differs in this option does not take the catalog over, and so replays. */
	files = !files;
	device_put(DISK, 0, image, IMAGE_SIZE);
	set_table(DISK, files ? "on" : "off");
	store.handle = open_handle(STORE_PATH, O_RDONLY);
	well = info_of(store.handle).log_state == GRAFITE_LOG_OK &&
	       (catalog_is(&states[acknowledged], image) ||
		catalog_is(&states[acknowledged + 1], image));
	close(store.handle);
	return well;
}

/* Each sector gets there with a chance of @eighths in 8. */
static void apply(char *image, const struct entry *entry, uint64_t eighths)
{
	for (uint64_t i = 0; i < entry->nr_sectors; i++)
		if (rng_below(&seed, 8) < eighths)
			memcpy(image + (entry->sector + i) * SECTOR,
			       (const char *)entry + (1 + i) * SECTOR, SECTOR);
}

static bool is_barrier(const struct entry *entry, enum sabotage sabotage)
{
	if (sabotage == NO_FLUSH_BEFORE_HEADER)
		return entry->flags & FUA;
	if (sabotage == DATA_BEFORE_MARK)
		return entry->flags & FLUSH;
	return entry->flags & (FLUSH | FUA);
}

/* Tries a crash among the entries from @first to the next barrier. */
static bool survives_crash(const char *durable, size_t first, size_t acknowledged,
			   enum sabotage sabotage, bool with_writes)
{
	static char image[IMAGE_SIZE];
	static const uint64_t fates[] = { 0, 4, 8, 8 };

	memcpy(image, durable, IMAGE_SIZE);
	for (size_t i = first; i < nr_entries; i++) {
		/* dm-log-writes logs a mark at once, but earlier writes at the next flush. */
		if (entries[i]->flags & MARK)
			acknowledged += acknowledged < NR_STEPS;
		else if (with_writes)
			apply(image, entries[i], fates[rng_below(&seed, COUNT(fates))]);
		if (is_barrier(entries[i], sabotage))
			break;
	}
	return opens_well(image, acknowledged);
}

/* Returns how many points it tried, or 0 as soon as one goes wrong. */
static uint64_t try_crashes(enum sabotage sabotage, uint64_t subsets)
{
	static char durable[IMAGE_SIZE];
	size_t acknowledged = 0;
	uint64_t points = 0;

	memcpy(durable, blank, IMAGE_SIZE);
	for (size_t i = 0; i < nr_entries; i++) {
		const bool at_barrier = !i || is_barrier(entries[i - 1], sabotage);

		for (uint64_t try = 0; at_barrier && try <= subsets; try++, points++) {
			if (survives_crash(durable, i, acknowledged, sabotage, try))
				continue;
			printf("# wrong at entry %zu, after step %zu\n", i, acknowledged);
			return 0;
		}
		if (entries[i]->flags & MARK)
			acknowledged += acknowledged < NR_STEPS;
		else
			apply(durable, entries[i], 8);
	}
	return points;
}

static void every_crash_leaves_an_acknowledged_catalog_or_the_next(void)
{
	const uint64_t wanted = setting("CRASH_POINTS", 1);
	uint64_t points = 0;

	if (on_kernel("6.1") && wanted == 1)
		tap_skip("slow; the other two kernels run it");
	seed = setting("SEED", 1);
	do {
		uint64_t more;

		record_workload();
		more = try_crashes(NONE, wanted > 1 ? 5 : !on_kernel("test"));
		CHECK(more);
		points += more;
		mapper_remove(STORE);
	} while (points < wanted);
	printf("# %" PRIu64 " crash points\n", points);
}

static void it_catches_a_missing_flush_and_a_late_mark(void)
{
	if (!on_kernel("6.12"))
		tap_skip("checks the test, so one kernel is enough");
	seed = 1;
	record_workload();
	CHECK(!try_crashes(NO_FLUSH_BEFORE_HEADER, 8));
	mapper_remove(STORE);
	CHECK(!try_crashes(DATA_BEFORE_MARK, 8));
}

static void cleanup(void)
{
	mapper_remove(STORE);
	mapper_remove(BELOW);
	mapper_remove(OTHER);
	area_unformat(DISK);
}

static const struct tap_case cases[] = {
	TAP_CASE(every_crash_leaves_an_acknowledged_catalog_or_the_next),
	TAP_CASE(it_catches_a_missing_flush_and_a_late_mark),
};

TAP_MAIN(cases, cleanup)
