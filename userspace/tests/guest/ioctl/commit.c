// SPDX-License-Identifier: MIT
/* STAGE, COMMIT and LIST, raw and as the library's transactions. */
#include <stdlib.h>
#include <string.h>

#include "rng.h"
#include "store.h"

static struct grafite_listing *listing_of(uint32_t keyspace)
{
	struct grafite_listing *listing;

	CHECK_EQ(grafite_list(store.device, keyspace, &listing), 0);
	return listing;
}

/* Keyspace 0's ids, as the digits of one number. */
static uint64_t ids(void)
{
	const struct grafite_listing *listing = listing_of(0);
	uint64_t digits = 0;

	for (size_t i = 0; i < listing->nr_extents; i++)
		digits = 10 * digits + listing->extents[i].id;
	return digits;
}

static void create_with_ids_1_2_3(void)
{
	store_create();
	for (uint64_t id = 3; id; id--)
		CHECK_EQ(stage_page(store.handle, id, 10, 20), 0);
	CHECK_EQ(commit(store.handle), 0);
}

static void check_blames(struct grafite_ioc_commit args, int err, uint64_t culprit)
{
	const struct grafite_info before = info_of(store.handle);
	struct grafite_info after;

	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &args), err);
	CHECK_EQ(args.culprit, culprit);
	after = info_of(store.handle);
	CHECK(!memcmp(&before, &after, sizeof(before)));
	CHECK_EQ(ids(), 123);
	CHECK_EQ(listing_of(0)->version, 1);
}

static void no_commit_is_not_the_same_as_no_keys(void)
{
	store_create();
	CHECK_EQ(stage_page(store.handle, 1, 10, 20), 0);
	CHECK_EQ(count_spans(store.handle, 10, 20), -ENODATA);
	CHECK_EQ(commit_to(store.handle, UINT32_MAX, 0), 0);
	CHECK_EQ(count_spans(store.handle, 10, 20), -ENODATA);
	CHECK_EQ(commit_drop(store.handle, 1), -ENOENT);
	CHECK_EQ(count_spans(store.handle, 10, 20), -ENODATA);
	CHECK_EQ(commit(store.handle), 0);
	CHECK_EQ(count_spans(store.handle, 10, 20), 0);
	CHECK_EQ(listing_of(UINT32_MAX)->nr_extents, 1);
}

static void a_commit_is_all_or_nothing(void)
{
	const uint64_t missing[] = { 1, 2, 7 }, twice[] = { 2, 2 }, both[] = { 1, 2 };
	struct grafite_ioc_commit args = commit_args(both, 2);

	create_with_ids_1_2_3();
	CHECK_EQ(stage_page(store.handle, 4, 10, 20), 0);
	CHECK_EQ(stage_page(store.handle, 2, 30, 40), 0);
	check_blames(commit_args(missing, 3), -ENOENT, 7);
	check_blames(commit_args(twice, 2), -ENOENT, 2);
	check_blames(commit_args(both, 1), -EEXIST, 2);
	CHECK_EQ(call(store.handle, GRAFITE_IOC_COMMIT, &args), 0);
	CHECK_EQ(args.version, 2);
	CHECK_EQ(ids(), 234);
	CHECK_EQ(count_spans(store.handle, 30, 30), 1);
	CHECK_EQ(info_of(store.handle).nr_staged, 0);
}

static void a_write_to_a_staged_extent_fails_the_commit(void)
{
	create_with_ids_1_2_3();
	CHECK_EQ(stage_page(store.handle, 4, 10, 20), 0);
	CHECK_EQ(stage_page(store.handle, 5, 10, 20), 0);
	overwrite(6 * PAGE - 512, 512);
	check_blames(commit_args(NULL, 0), -EBUSY, 5);
}

static void a_keyspace_has_one_set_of_types(void)
{
	const struct grafite_range bounds = grafite_range_of(0, 1, 2);
	struct grafite_ioc_stage args = bounds_args(4, 0, &bounds);
	enum grafite_group_type group_type;
	enum grafite_key_type key_type;

	create_with_ids_1_2_3();
	args.key_type = GRAFITE_KEY_TIME;
	args.group_type = GRAFITE_GROUP_NAME;
	CHECK_EQ(stage(store.handle, args), 0);
	check_blames(commit_args(NULL, 0), -EDOM, 4);
	CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
	CHECK_EQ(ids(), 4);
	CHECK_EQ(grafite_keyspace_types(store.device, 0, &key_type, &group_type), 0);
	CHECK(key_type == GRAFITE_KEY_TIME && group_type == GRAFITE_GROUP_NAME);

	CHECK_EQ(stage(store.handle, args), 0);
	CHECK_EQ(stage_page(store.handle, 5, 1, 2), 0);
	CHECK_EQ(commit_to(store.handle, 1, 0), -EDOM);
}

static void conditional_commits_need_the_version(void)
{
	const struct grafite_range bounds = grafite_range_of(0, 1, 2);
	const struct grafite_place place = { 9, 0, 100 };
	struct grafite_transaction *transaction;
	uint64_t version = 0;

	create_with_ids_1_2_3();
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	CHECK_EQ(grafite_add_unfiltered(transaction, &place, &bounds, 0, 0), 0);
	CHECK_EQ(grafite_drop(transaction, 2), 0);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_IF_VERSION, NULL), -EINVAL);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_IF_VERSION, &version), -ECANCELED);
	CHECK(version == 1 && ids() == 123);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_IF_VERSION, &version), 0);
	CHECK(version == 2 && ids() == 139);
	CHECK_EQ(grafite_commit(transaction, 0, &version), 0);
	CHECK(version == 3 && ids() == 139);
	CHECK_EQ(grafite_drop(transaction, 2), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), -ENOENT);
	CHECK_EQ(grafite_culprit(transaction), 2);
	CHECK_EQ(commit_to(store.handle, 1, GRAFITE_COMMIT_IF_VERSION), 0);
	CHECK_EQ(commit_to(store.handle, 1, GRAFITE_COMMIT_IF_VERSION), -ECANCELED);
}

static void a_failed_add_fails_its_transaction(void)
{
	const struct run run = { 1, MIB, 100, 10, 100000 };
	const struct grafite_place place = { run.id, run.offset, 0 };
	struct grafite_filter *filter = run_filter(&run);
	struct grafite_transaction *transaction;

	store_create();
	run_write(&run);
	CHECK_EQ(grafite_begin(store.device, 0, &transaction), 0);
	CHECK_EQ(grafite_add(transaction, &place, filter, GRAFITE_ADD_VERIFY), 0);
	CHECK_EQ(grafite_commit(transaction, 0, NULL), 0);

	overwrite(run.offset + run.count * sizeof(struct row) - 512, 512);
	CHECK_EQ(grafite_add(transaction, &place, filter, GRAFITE_ADD_VERIFY), -EILSEQ);
	CHECK_EQ(grafite_commit(transaction, GRAFITE_COMMIT_REPLACE, NULL), -EILSEQ);
	grafite_end(transaction);
	CHECK(listing_of(0)->version == 1 && !info_of(store.handle).nr_staged);
}

static void list_describes_every_extent_across_pages(void)
{
	const struct run run = { UINT64_MAX, 8 * MIB, 100, 10, 120 };
	const struct grafite_listing *listing;
	const struct grafite_extent *last;

	store_create();
	for (uint64_t id = 0; id < 600; id++)
		CHECK_EQ(stage_page(store.handle, id, id, id + 1), 0);
	CHECK_EQ(commit(store.handle), 0);
	runs_load(&run, 1);
	listing = listing_of(0);
	CHECK(listing->version == 2 && listing->nr_extents == 601);
	for (uint64_t id = 0; id < 600; id++) {
		const struct grafite_extent *extent = &listing->extents[id];

		CHECK(extent->id == id && extent->offset == id * PAGE && extent->length == PAGE);
		CHECK(extent->bounds.hi.key == id + 1 && extent->version == 1);
		CHECK_EQ(extent->mode, GRAFITE_MODE_NONE);
	}
	last = &listing->extents[600];
	CHECK(last->id == run.id && last->length == 120 * sizeof(struct row) && !last->flags);
	CHECK(last->bounds.lo.key == 100 && last->bounds.hi.key == 1290 && last->version == 2);
	CHECK(last->nr_keys == 120 && last->nr_fences == 3 && last->resolution == 1);
	CHECK(last->mode == GRAFITE_MODE_EXACT && last->bits == GRAFITE_DEFAULT_BITS);
}

enum { NR_KEYS = 3000 };

/* The kernel's filter is extent 1, and the library's is extent 2. */
static void check_twins(const struct grafite_filter *filter, const struct grafite_key *keys,
			enum grafite_mode mode)
{
	const struct grafite_extent *extents = listing_of(0)->extents;
	static struct grafite_range ranges[NR_KEYS];
	struct grafite_result *result = NULL;
	size_t next = 0;

	CHECK(extents[0].mode == mode && extents[1].mode == mode);
	CHECK_EQ(extents[0].memory, extents[1].memory);
	for (size_t i = 0; i < NR_KEYS; i++)
		ranges[i] = grafite_range_of(keys[i].group, keys[i].key + i % 3 * i,
					     keys[i].key + i % 3 * i + i % 50);
	CHECK_EQ(grafite_query(store.device, NULL, ranges, NR_KEYS, &result), 0);
	for (size_t i = 0; i < NR_KEYS; i++)
		for (int twin = 0; twin < 2 && grafite_probe(filter, &ranges[i]); twin++)
			CHECK(next < result->nr_spans && result->spans[next++].range == i);
	CHECK_EQ(result->nr_spans, next);
	CHECK(next >= 2 * NR_KEYS / 3 && next < 2 * NR_KEYS);
}

static void raw_keys_give_the_filter_that_the_library_builds(void)
{
	static const struct {
		enum grafite_mode mode;
		uint32_t flags, bits, groups;
		uint64_t resolution, universe;
	} kinds[] = {
		{ GRAFITE_MODE_HASHED, 0, 8, 1, 0, 1ULL << 60 },
		{ GRAFITE_MODE_HASHED, 0, 10, 7, 0, 1 << 20 },
		{ GRAFITE_MODE_HASHED, GRAFITE_BUILD_HASH, 0, 1, 0, 1 << 20 },
		{ GRAFITE_MODE_EXACT, 0, 0, 1, 0, 1 << 20 },
		{ GRAFITE_MODE_BUCKETING, GRAFITE_BUILD_BUCKETING, 8, 1, 0, 1 << 24 },
		{ GRAFITE_MODE_PREFIX, 0, 8, 1, 100, 1ULL << 60 },
	};
	static struct grafite_key keys[NR_KEYS];
	static uint64_t bare[NR_KEYS];
	uint64_t rng = 1;

	store_create();
	for (size_t k = 0; k < COUNT(kinds); k++) {
		const bool grouped = kinds[k].groups > 1;
		struct grafite_ioc_stage args = keys_args(1, 0, grouped ? (void *)keys : bare,
							  NR_KEYS);
		struct grafite_options options = { .size = sizeof(options) };
		struct grafite_filter *filter;
		const void *image;
		size_t size;

		for (size_t i = 0; i < NR_KEYS; i++) {
			bare[i] = rng_below(&rng, kinds[k].universe);
			keys[i] = (struct grafite_key){ i % kinds[k].groups, bare[i] };
		}
		args.stride = grouped ? sizeof(*keys) : sizeof(*bare);
		args.flags = options.flags = kinds[k].flags | GRAFITE_BUILD_SEED;
		args.seed = options.seed = rng_next(&rng);
		args.bits = options.bits = kinds[k].bits;
		args.resolution = options.resolution = kinds[k].resolution;
		args.group_type = options.group_type = grouped ? GRAFITE_GROUP_U64 : 0;
		CHECK_EQ(grafite_build_grouped(keys, NR_KEYS, &options, &filter), 0);
		image = grafite_filter_image(filter, &size);
		CHECK_EQ(stage(store.handle, args), 0);
		CHECK_EQ(stage(store.handle, image_args(2, 0, image, size)), 0);
		CHECK_EQ(commit_to(store.handle, 0, GRAFITE_COMMIT_REPLACE), 0);
		check_twins(filter, keys, kinds[k].mode);
	}
}

static int steps_left, *reached;

static void step(void)
{
	if (steps_left--)
		return;
	*reached = true;
	pause();
}

static void daemon_compacts(void)
{
	const struct run run = { 4, MIB, 100, 10, 5000 };
	const int handle = open_handle(STORE_PATH, O_RDWR);

	step();
	run_write(&run);
	step();
	CHECK_EQ(run_stage(handle, &run), 0);
	step();
	CHECK_EQ(stage_page(handle, 5, 1, 2), 0);
	step();
	CHECK_EQ(commit_drop(handle, 7), -ENOENT);
	step();
	CHECK_EQ(commit_drop(handle, 1), 0);
	step();
}

static void daemon_stages_for_ever(void)
{
	const size_t count = 1 << 20;
	uint64_t *keys = map_pages(count * sizeof(*keys)), rng = 1;
	const int handle = open_handle(STORE_PATH, O_RDWR);

	for (size_t i = 0; i < count; i++)
		keys[i] = rng_next(&rng);
	for (uint64_t id = 0;; id++)
		CHECK_EQ(stage(handle, keys_args(id, 0, keys, count)), 0);
}

static void a_killed_daemon_leaves_the_last_commit(void)
{
	const int steps = 6;
	uint64_t memory;
	pid_t daemon;

	create_with_ids_1_2_3();
	memory = info_of(store.handle).memory;
	daemon = spawn(daemon_stages_for_ever);
	WAIT_UNTIL(info_of(store.handle).nr_staged);
	kill_and_join(daemon);

	for (steps_left = 0; steps_left < steps; steps_left++) {
		CHECK(ids() == 123 && info_of(store.handle).memory == memory);
		reached = map_pages(sizeof(*reached));
		daemon = spawn(daemon_compacts);
		WAIT_UNTIL(*reached);
		kill_and_join(daemon);
		CHECK_EQ(info_of(store.handle).nr_staged, 0);
	}
	CHECK_EQ(ids(), 2345);
}

static const struct tap_case cases[] = {
	TAP_CASE(no_commit_is_not_the_same_as_no_keys),
	TAP_CASE(a_commit_is_all_or_nothing),
	TAP_CASE(a_write_to_a_staged_extent_fails_the_commit),
	TAP_CASE(a_keyspace_has_one_set_of_types),
	TAP_CASE(conditional_commits_need_the_version),
	TAP_CASE(a_failed_add_fails_its_transaction),
	TAP_CASE(list_describes_every_extent_across_pages),
	TAP_CASE(raw_keys_give_the_filter_that_the_library_builds),
	TAP_CASE(a_killed_daemon_leaves_the_last_commit),
};

TAP_MAIN(cases, store_cleanup)
