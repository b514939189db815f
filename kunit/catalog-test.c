// SPDX-License-Identifier: GPL-2.0
/* A catalog against an array of extents, under random commits, writes and searches. */
#include "model.h"
#include "search.h"

#define NR_IDS 48
#define EXTENT_SECTORS 8

/* Extent i lies at sector EXTENT_SECTORS * i. Its exact filter has two keys. */
struct slot {
	bool live;
	bool stale;
	u64 keys[2];
};

struct fixture {
	struct gf_catalog *catalog;
	struct rb_root staged;
	struct gf_search search;
	struct slot slots[NR_IDS];
	u64 seed;
};

static int set_up(struct kunit *test)
{
	const struct gf_settings settings = { .sectors = EXTENT_SECTORS * NR_IDS,
					      .max_memory = 1 << 20 };
	struct fixture *fixture = model_alloc(test, sizeof(*fixture));

	fixture->catalog = gf_catalog_create(&settings, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, fixture->catalog);
	test->priv = fixture;
	return 0;
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	gf_catalog_discard_all(fixture->catalog, &fixture->staged);
	gf_catalog_put(fixture->catalog);
	gf_free(fixture);
}

static void stage(struct kunit *test, u64 id)
{
	struct fixture *fixture = test->priv;
	struct gf_extent *extent = gf_extent_alloc();
	struct slot *slot = &fixture->slots[id];

	KUNIT_ASSERT_NOT_NULL(test, extent);
	*slot = (struct slot){ .live = true, .keys[0] = model_below(&fixture->seed, 1000) };
	slot->keys[1] = slot->keys[0] + model_below(&fixture->seed, 300);
	model_build(test, &extent->filter, slot->keys, 2, &(struct gf_options){});
	extent->id = id;
	extent->offset = id * EXTENT_SECTORS << SECTOR_SHIFT;
	extent->length = (EXTENT_SECTORS << SECTOR_SHIFT) - 100;
	KUNIT_ASSERT_EQ(test, gf_catalog_charge(fixture->catalog, gf_extent_memory(extent), 1), 0);
	KUNIT_ASSERT_EQ(test, gf_watch_start(&fixture->catalog->watch, extent), 0);
	KUNIT_ASSERT_TRUE(test, gf_ids_insert(&fixture->staged, extent));
}

static int commit(struct fixture *fixture, u32 flags, const u64 *drops, u32 nr_drops)
{
	struct grafite_ioc_commit args = { .flags = flags, .nr_drops = nr_drops };

	return gf_catalog_commit(fixture->catalog, &fixture->staged, &args, drops);
}

static bool send_bio(struct fixture *fixture, blk_opf_t opf, sector_t sector, u32 sectors)
{
	const struct bio bio = {
		.bi_opf = opf,
		.bi_iter = { .bi_sector = sector, .bi_size = sectors << SECTOR_SHIFT },
	};
	struct gf_write write;
	bool marked = gf_watch_bio_begin(&fixture->catalog->watch, &write, &bio);

	gf_watch_bio_end(&fixture->catalog->watch, &write);
	return marked;
}

static void begin_search(struct gf_search *search, u64 lo, u64 hi)
{
	search->cursor = (struct grafite_cursor){};
	search->nr_ranges = 1;
	search->ranges[0] = (struct gf_range){ { 0, lo }, { 0, hi } };
	search->work = U32_MAX;
}

/* Searches in steps of @room spans, so that the cursor is used too. */
static void compare(struct kunit *test, u64 lo, u64 hi, u32 room)
{
	struct fixture *fixture = test->priv;
	struct gf_search *search = &fixture->search;
	u64 found[2] = {}, expected[2] = {};

	for (u32 id = 0; id < NR_IDS; id++) {
		const struct slot *slot = &fixture->slots[id];

		if (slot->live && (slot->stale || (slot->keys[0] >= lo && slot->keys[0] <= hi) ||
				   (slot->keys[1] >= lo && slot->keys[1] <= hi)))
			expected[slot->stale] |= BIT_ULL(id);
	}
	for (begin_search(search, lo, hi); !search->cursor.done;) {
		int count = gf_search_step(fixture->catalog, search, room);

		KUNIT_ASSERT_TRUE(test, count >= 0 && count <= room);
		for (const struct grafite_span *span = search->spans; count--; span++) {
			KUNIT_ASSERT_FALSE(test, (found[0] | found[1]) & BIT_ULL(span->id));
			found[span->flags == GRAFITE_SPAN_STALE] |= BIT_ULL(span->id);
		}
	}
	KUNIT_ASSERT_EQ(test, found[0], expected[0]);
	KUNIT_ASSERT_EQ(test, found[1], expected[1]);
}

static void random_commit(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	const bool replace = !model_below(&fixture->seed, 40);
	u64 drops[NR_IDS];
	u32 nr_drops = 0;

	for (u32 id = 0; id < NR_IDS; id++) {
		const u64 dice = model_below(&fixture->seed, 16);

		if (fixture->slots[id].live && dice < 3 && !replace)
			drops[nr_drops++] = id;
		if (dice < 3 || replace)
			fixture->slots[id].live = false;
		if (dice < 2)
			stage(test, id);
	}
	KUNIT_ASSERT_EQ(test,
			commit(fixture, replace ? GRAFITE_COMMIT_REPLACE : 0, drops, nr_drops), 0);
}

static void agrees_with_the_model(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	for (u32 round = 0; round < 200; round++) {
		const sector_t sector = model_below(&fixture->seed, EXTENT_SECTORS * (NR_IDS - 2));
		const u32 sectors = 1 + model_below(&fixture->seed, 2 * EXTENT_SECTORS);

		random_commit(test);
		send_bio(fixture, REQ_OP_WRITE, sector, sectors);
		for (sector_t at = sector; at < sector + sectors; at++)
			fixture->slots[at / EXTENT_SECTORS].stale = true;
		for (u32 i = 0; i < 10; i++) {
			u64 lo = model_below(&fixture->seed, 1400);

			compare(test, lo, lo + model_below(&fixture->seed, 1 << i),
				i & 1 ? GF_BATCH : 1 + i / 2);
		}
	}
}

static void every_kind_of_write_marks(struct kunit *test)
{
	static const enum req_op ops[] = { REQ_OP_WRITE, REQ_OP_DISCARD, REQ_OP_WRITE_ZEROES,
					   REQ_OP_SECURE_ERASE };
	struct fixture *fixture = test->priv;

	for (u32 id = 0; id < ARRAY_SIZE(ops); id++)
		stage(test, id);
	KUNIT_ASSERT_EQ(test, commit(fixture, 0, NULL, 0), 0);
	KUNIT_ASSERT_FALSE(test, send_bio(fixture, REQ_OP_READ, 0, 100));
	KUNIT_ASSERT_FALSE(test, send_bio(fixture, REQ_OP_WRITE | REQ_PREFLUSH, 1, 0));

	for (u32 id = 0; id < ARRAY_SIZE(ops); id++) {
		KUNIT_ASSERT_TRUE(test,
				  send_bio(fixture, ops[id], EXTENT_SECTORS * (id + 1) - 1, 1));
		fixture->slots[id].stale = true;
		compare(test, 5000, 5000, GF_BATCH);
	}
}

static void a_failed_commit_changes_nothing(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	static const u64 drops[] = { 0, 7 };

	stage(test, 0);
	KUNIT_ASSERT_EQ(test, commit(fixture, 0, NULL, 0), 0);
	stage(test, 1);
	fixture->slots[1].live = false;
	KUNIT_ASSERT_EQ(test, commit(fixture, 0, drops, 2), -ENOENT);
	KUNIT_ASSERT_EQ(test, commit(fixture, GRAFITE_COMMIT_IF_VERSION, drops, 1), -ECANCELED);
	send_bio(fixture, REQ_OP_WRITE, EXTENT_SECTORS, 1);
	KUNIT_ASSERT_EQ(test, commit(fixture, 0, drops, 1), -EBUSY);
	compare(test, 0, U64_MAX, GF_BATCH);

	gf_catalog_discard_all(fixture->catalog, &fixture->staged);
	KUNIT_ASSERT_EQ(test, commit(fixture, 0, drops, 1), 0);
	KUNIT_ASSERT_EQ(test, fixture->catalog->memory, sizeof(struct gf_keyspace));
}

static void a_change_ends_a_search(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct gf_search *search = &fixture->search;

	begin_search(search, 0, U64_MAX);
	KUNIT_ASSERT_EQ(test, gf_search_step(fixture->catalog, search, 1), -ENODATA);
	stage(test, 0);
	stage(test, 1);
	for (u32 by_write = 0; by_write < 2; by_write++) {
		KUNIT_ASSERT_EQ(test, commit(fixture, 0, NULL, 0), 0);
		begin_search(search, 0, U64_MAX);
		KUNIT_ASSERT_EQ(test, gf_search_step(fixture->catalog, search, 1), 1);
		KUNIT_ASSERT_TRUE(test, by_write ? send_bio(fixture, REQ_OP_WRITE, 0, 1) :
						   !commit(fixture, 0, NULL, 0));
		KUNIT_ASSERT_EQ(test, gf_search_step(fixture->catalog, search, 1), -EAGAIN);
	}
	gf_catalog_end(fixture->catalog);
	KUNIT_ASSERT_EQ(test, gf_search_step(fixture->catalog, search, 1), -ESTALE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(agrees_with_the_model),
	KUNIT_CASE(every_kind_of_write_marks),
	KUNIT_CASE(a_failed_commit_changes_nothing),
	KUNIT_CASE(a_change_ends_a_search),
	{},
};

static struct kunit_suite catalog_suite = {
	.name = "dm-grafite-catalog",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(catalog_suite);
