// SPDX-License-Identifier: GPL-2.0
/* A catalog against an array of extents, under random commits, writes, holds and searches. */
#include "catalog/catalog.h"
#include "catalog/commit.h"
#include "catalog/search.h"
#include "model.h"

#define NR_IDS 48
#define NR_HOLDS 3
#define EXTENT_SECTORS 8

/* Byte keys are this and a big-endian number. Their heads differ only in its top bits. */
#define STEM "fifteen bytes: "
#define KEY_SIZE (sizeof(STEM) - 1 + sizeof(u16))

/* Extent i lies at sector EXTENT_SECTORS * i, and has two keys. */
struct slot {
	bool live;
	bool stale;
	bool dropped; /* since the version that this slot is of */
	bool reused;
	u64 keys[2];
};

/* What one version has. */
struct state {
	struct gf_hold *hold;
	struct slot slots[NR_IDS];
};

struct fixture {
	struct gf_catalog *catalog;
	struct gf_staged staged;
	struct gf_search search;
	struct state latest;
	struct state held[NR_HOLDS];
	bool bytes;
	u8 bounds[2][KEY_SIZE];
	u64 seed;
};

static int set_up(struct kunit *test)
{
	const struct gf_settings settings = { .sectors = EXTENT_SECTORS * NR_IDS,
					      .max_memory = 1 << 20 };
	struct fixture *fixture = model_alloc(test, sizeof(*fixture));

	fixture->catalog = gf_catalog_create(&settings, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, fixture->catalog);
	gf_staged_init(&fixture->staged);
	test->priv = fixture;
	return 0;
}

static void release(struct state *state)
{
	if (state->hold)
		gf_hold_put(state->hold);
	state->hold = NULL;
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	for (u32 i = 0; i < NR_HOLDS; i++)
		release(&fixture->held[i]);
	if (fixture->search.view.keyspace)
		gf_keyspace_put(fixture->search.view.keyspace);
	gf_staged_discard_all(&fixture->staged, &fixture->catalog->pool);
	gf_catalog_put(fixture->catalog);
	gf_free(fixture);
}

static struct grafite_bytes spell(u8 *text, u16 number)
{
	memcpy(text, STEM, sizeof(STEM) - 1);
	put_unaligned_be16(number, text + sizeof(STEM) - 1);
	return gf_bytes_of(text, KEY_SIZE);
}

static void stage(struct kunit *test, u64 id)
{
	struct fixture *fixture = test->priv;
	struct gf_pool *pool = &fixture->catalog->pool;
	struct gf_extent *extent = gf_pool_new_extent(pool, &pool->quota);
	struct slot *slot = &fixture->latest.slots[id];
	u8 text[2][KEY_SIZE];

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, extent);
	*slot = (struct slot){ .live = true, .keys[0] = model_below(&fixture->seed, 1000) };
	slot->keys[1] = slot->keys[0] + model_below(&fixture->seed, 300);
	if (fixture->bytes)
		KUNIT_ASSERT_EQ(test, 0,
				gf_build_unfiltered(&extent->filter, spell(text[0], slot->keys[0]),
						    spell(text[1], slot->keys[1])));
	else
		model_build(test, &extent->filter, slot->keys, 2, &(struct gf_options){});
	extent->id = id;
	extent->offset = id * EXTENT_SECTORS << SECTOR_SHIFT;
	extent->length = (EXTENT_SECTORS << SECTOR_SHIFT) - 100;
	KUNIT_ASSERT_EQ(test, gf_quota_charge(&pool->quota, gf_cost_of_bytes(extent->filter.size)),
			0);
	KUNIT_ASSERT_EQ(test, gf_staged_add(&fixture->staged, pool, extent), 0);
}

static int commit(struct fixture *fixture, struct gf_change change)
{
	return gf_commit(&fixture->catalog->namespace, &fixture->staged, &change);
}

static bool write_sectors(struct fixture *fixture, sector_t first, u32 count)
{
	struct gf_watch *watch = &fixture->catalog->pool.watch;
	struct gf_write write = { .first = first, .last = first + count - 1 };
	const bool marked = gf_watch_write_begin(watch, &write, true).news;

	gf_watch_write_end(watch, &write);
	return marked;
}

static void begin_search(struct fixture *fixture, const struct state *state, u64 lo, u64 hi)
{
	struct gf_search *search = &fixture->search;

	if (!search->view.keyspace)
		search->view.keyspace = gf_namespace_find(&fixture->catalog->namespace, 0);
	search->view.hold = state->hold;
	search->cursor = (struct grafite_cursor){};
	search->nr_ranges = 1;
	search->work = U32_MAX;
	search->ranges[0] = (struct grafite_range){ { 0, lo }, { 0, hi } };
	if (fixture->bytes) {
		search->flags = GRAFITE_QUERY_BYTES;
		search->bytes[0].lo = spell(fixture->bounds[0], lo);
		search->bytes[0].hi = spell(fixture->bounds[1], hi);
		search->ranges[0] = gf_byte_range_heads(&search->bytes[0]);
	}
}

/* The filters of numbers are exact. Those of bytes know only their bounds. */
static bool is_hit(const struct fixture *fixture, const struct slot *slot, u64 lo, u64 hi)
{
	if (fixture->bytes)
		return slot->keys[0] <= hi && slot->keys[1] >= lo;
	return (slot->keys[0] >= lo && slot->keys[0] <= hi) ||
	       (slot->keys[1] >= lo && slot->keys[1] <= hi);
}

#define NO_SPAN U32_MAX

static u32 expected_flags(const struct fixture *fixture, const struct slot *slot, u64 lo, u64 hi)
{
	if (slot->live && slot->stale)
		return GRAFITE_SPAN_STALE;
	if (!slot->live || !is_hit(fixture, slot, lo, hi))
		return NO_SPAN;
	if (slot->reused)
		return GRAFITE_SPAN_STALE | GRAFITE_SPAN_DROPPED;
	return 0;
}

/* Searches in steps of @room spans, so that the cursor is used too. */
static void compare(struct kunit *test, const struct state *state, u64 lo, u64 hi, u32 room)
{
	struct fixture *fixture = test->priv;
	struct gf_search *search = &fixture->search;
	u32 found[NR_IDS];

	memset32(found, NO_SPAN, NR_IDS);
	for (begin_search(fixture, state, lo, hi); !search->cursor.done;) {
		int count = gf_search_step(search, room);

		KUNIT_ASSERT_TRUE(test, count >= 0 && count <= room);
		for (const struct grafite_span *span = search->spans; count--; span++) {
			KUNIT_ASSERT_EQ(test, found[span->id], NO_SPAN);
			found[span->id] = span->flags;
		}
	}
	for (u32 id = 0; id < NR_IDS; id++)
		if (found[id] != expected_flags(fixture, &state->slots[id], lo, hi))
			KUNIT_ASSERT_TRUE_MSG(test, false, "extent %u has flags %x", id, found[id]);
}

static void random_commit(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	u64 drops[NR_IDS];
	const bool replace = !model_below(&fixture->seed, 40);
	struct gf_change change = { .drops = drops, .kind = replace ? GF_REPLACE : GF_AMEND };

	for (u32 id = 0; id < NR_IDS; id++) {
		const u64 dice = model_below(&fixture->seed, 16);

		if (dice >= 3 && !replace)
			continue;
		if (fixture->latest.slots[id].live && !replace)
			drops[change.nr_drops++] = id;
		fixture->latest.slots[id].live = false;
		for (u32 i = 0; i < NR_HOLDS; i++)
			fixture->held[i].slots[id].dropped = true;
		if (dice < 2)
			stage(test, id);
	}
	KUNIT_ASSERT_EQ(test, commit(fixture, change), 0);
}

static void random_write(struct fixture *fixture)
{
	const sector_t first = model_below(&fixture->seed, EXTENT_SECTORS * (NR_IDS - 2));
	const u32 count = 1 + model_below(&fixture->seed, 2 * EXTENT_SECTORS);

	write_sectors(fixture, first, count);
	for (u32 id = first / EXTENT_SECTORS; id <= (first + count - 1) / EXTENT_SECTORS; id++) {
		fixture->latest.slots[id].stale = true;
		for (u32 i = 0; i < NR_HOLDS; i++) {
			struct slot *slot = &fixture->held[i].slots[id];

			slot->reused |= slot->dropped;
			slot->stale |= !slot->dropped;
		}
	}
}

static void hold_latest(struct kunit *test, struct state *state)
{
	struct fixture *fixture = test->priv;
	struct gf_keyspace *keyspace = gf_namespace_find(&fixture->catalog->namespace, 0);

	release(state);
	*state = fixture->latest;
	state->hold = gf_hold_take(keyspace, NULL);
	gf_keyspace_put(keyspace);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, state->hold);
}

static void run_against_the_model(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct gf_pool *pool = &fixture->catalog->pool;

	for (u32 round = 0; round < 150; round++) {
		struct state *held = &fixture->held[model_below(&fixture->seed, NR_HOLDS)];

		random_commit(test);
		if (!held->hold || !model_below(&fixture->seed, 4))
			hold_latest(test, held);
		random_write(fixture);
		for (u32 i = 0; i < 10; i++) {
			const u64 lo = model_below(&fixture->seed, 1400);
			const u64 hi = lo + model_below(&fixture->seed, 1 << i);
			const u32 room = i & 1 ? GF_BATCH : 1 + i / 2;

			compare(test, i % 3 ? &fixture->latest : held, lo, hi, room);
		}
	}

	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){ .kind = GF_REMOVE }), 0);
	for (u32 i = 0; i < NR_HOLDS; i++) {
		compare(test, &fixture->held[i], 0, 1400, GF_BATCH);
		release(&fixture->held[i]);
	}
	KUNIT_EXPECT_EQ(test, gf_quota_used(&pool->quota).bytes, 0);
	KUNIT_EXPECT_EQ(test, pool->watch.nr_stale + atomic_read(&pool->nr_live), 0);
	KUNIT_EXPECT_TRUE(test, RB_EMPTY_ROOT(&pool->watch.extents.rb_root));
}

static void numbers_agree_with_the_model(struct kunit *test)
{
	run_against_the_model(test);
}

static void bytes_with_equal_heads_agree_with_the_model(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->bytes = true;
	run_against_the_model(test);
}

/* Lockdep is the witness that it does not take the lock, since the test has that. */
static void a_write_between_extents_takes_no_shared_lock(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct gf_watch *watch = &fixture->catalog->pool.watch;
	bool marked = false;

	for (u32 id = 0; id < NR_IDS; id += 2)
		stage(test, id);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){}), 0);
	spin_lock_irq(&watch->lock);
	for (u32 id = 1; id < NR_IDS; id += 2)
		marked |= write_sectors(fixture, id * EXTENT_SECTORS, EXTENT_SECTORS);
	spin_unlock_irq(&watch->lock);
	KUNIT_ASSERT_FALSE(test, marked);

	for (u32 id = 0; id < NR_IDS; id += 2)
		KUNIT_ASSERT_TRUE(test, write_sectors(fixture, id * EXTENT_SECTORS + id % 8, 1));
}

static void a_failed_commit_changes_nothing(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct gf_pool *pool = &fixture->catalog->pool;
	static const u64 drops[] = { 0, 7 };
	const struct gf_change drop_both = { .drops = drops, .nr_drops = 2 };
	const struct gf_change drop_one = { .drops = drops, .nr_drops = 1 };

	stage(test, 0);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){}), 0);
	stage(test, 1);
	fixture->latest.slots[1].live = false;
	KUNIT_ASSERT_EQ(test, commit(fixture, drop_both), -ENOENT);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){ .if_version = true }),
			-ECANCELED);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){ .kind = GF_REMOVE }), -EINVAL);
	write_sectors(fixture, EXTENT_SECTORS, 1);
	KUNIT_ASSERT_EQ(test, commit(fixture, drop_one), -EBUSY);

	KUNIT_ASSERT_EQ(test, gf_staged_discard(&fixture->staged, pool, 1), 0);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){}), 0);
	compare(test, &fixture->latest, 0, U64_MAX, GF_BATCH);
	KUNIT_ASSERT_EQ(test, commit(fixture, drop_one), 0);
	KUNIT_ASSERT_EQ(test, gf_quota_used(&pool->quota).bytes, sizeof(struct gf_keyspace));
}

static void a_change_ends_only_a_search_with_no_hold(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct gf_search *search = &fixture->search;

	for (u32 id = 0; id < 3; id++)
		stage(test, id);
	KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){}), 0);
	hold_latest(test, &fixture->held[0]);

	for (u32 i = 0; i < 4; i++) {
		const bool held = i & 1, by_write = i & 2;

		begin_search(fixture, held ? &fixture->held[0] : &fixture->latest, 0, U64_MAX);
		KUNIT_ASSERT_EQ(test, gf_search_step(search, 1), 1);
		if (by_write)
			KUNIT_ASSERT_TRUE(test, write_sectors(fixture, held * EXTENT_SECTORS, 1));
		else
			KUNIT_ASSERT_EQ(test, commit(fixture, (struct gf_change){}), 0);
		KUNIT_ASSERT_EQ(test, gf_search_step(search, GF_BATCH), held ? 2 : -EAGAIN);
	}
	gf_catalog_end(fixture->catalog);
	KUNIT_ASSERT_EQ(test, gf_search_step(search, 1), -ESTALE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(numbers_agree_with_the_model),
	KUNIT_CASE_SLOW(bytes_with_equal_heads_agree_with_the_model),
	KUNIT_CASE(a_write_between_extents_takes_no_shared_lock),
	KUNIT_CASE(a_failed_commit_changes_nothing),
	KUNIT_CASE(a_change_ends_only_a_search_with_no_hold),
	{},
};

static struct kunit_suite catalog_suite = {
	.name = "dm-grafite-catalog",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(catalog_suite);
