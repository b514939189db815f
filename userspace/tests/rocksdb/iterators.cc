// SPDX-License-Identifier: MIT
/* That iterators do skip tables, and the turns that random calls would seldom or never take. */
#include <rocksdb/convenience.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/statistics.h>
#include <unistd.h>

#include "rocksdb/trial.hh"
#include "sample.hh"

TEST(every_kind_of_seek_skips_tables)
{
	const auto db = filled_sample();

	for (int kind = 0; kind < 4; kind++)
		CHECK(skips_tables([&](int list) {
			Bounds bounds(list);

			if (kind == 0)
				bounds.iterate_lower_bound = nullptr;
			if (kind == 1)
				bounds.iterate_upper_bound = nullptr;

			const Rows rows(db->NewIterator(bounds));

			if (kind == 0)
				rows->Seek(list_key(list));
			else if (kind == 1)
				rows->SeekForPrev(list_key(list, "9"));
			else
				kind == 2 ? rows->SeekToFirst() : rows->SeekToLast();
			return count_rows(*rows, kind % 2);
		}));
	CHECK_EQ(counter(*db, "seeks-filtered"), 4 * NR_LISTS);
	CHECK(counter(*db, "tables-skipped") > 4 * NR_LISTS * (NR_TABLES - 1));
	CHECK(counter(*db, "tables-read") >= NR_LISTS * NR_TABLES);
	CHECK(!skips_tables(*db->GetRootDB()));
}

TEST(one_iterator_serves_bounds_that_change_and_a_refresh)
{
	const auto db = filled_sample();
	Bounds bounds(0);
	const Rows rows(db->NewIterator(bounds));
	const auto rows_in = [&](int list) {
		bounds.set(list, list);
		rows->SeekToFirst();
		return count_rows(*rows);
	};

	CHECK_OK(db->Put({}, list_key(NR_LISTS), "new"));
	CHECK(skips_tables(rows_in));
	CHECK_EQ(rows_in(NR_LISTS), 0);
	CHECK_OK(db->Flush({}));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_OK(rows->Refresh());
	CHECK_EQ(rows_in(NR_LISTS), 1);
	CHECK(skips_tables(rows_in));
}

TEST(snapshots_and_several_iterators_at_once_skip_tables)
{
	const auto db = filled_sample();
	ManagedSnapshot before(db.get());

	CHECK(skips_tables([&](int list) {
		const Bounds bounds(list);
		std::vector<Iterator *> all;

		CHECK_OK(db->NewIterators(bounds, { db->DefaultColumnFamily() }, &all));

		const Rows rows(all[0]);

		rows->SeekToFirst();
		return count_rows(*rows);
	}));
	CHECK_OK(db->Put({}, list_key(3), "too late"));
	CHECK(skips_tables([&](int list) {
		Bounds bounds(list);

		bounds.snapshot = before.snapshot();

		const Rows rows(db->NewIterator(bounds));

		rows->SeekToFirst();
		return count_rows(*rows);
	}));
}

#if ROCKSDB_MAJOR >= 10
TEST(the_calls_of_later_versions_work)
{
	const auto db = filled_sample();
	ManagedSnapshot before(db.get());
	Bounds bounds(0);

	bounds.allow_unprepared_value = true;
	CHECK_OK(db->Put({}, list_key(3), "too late"));

	const Rows rows(db->NewIterator(bounds));

	CHECK_OK(rows->Refresh(before.snapshot()));
	CHECK(skips_tables([&](int list) {
		bounds.set(list, list);
		rows->SeekToFirst();
		CHECK(!rows->Valid() || (rows->PrepareValue() && rows->value() == "v"));
		return count_rows(*rows);
	}));

	MultiScanArgs scans(BytewiseComparator());

	bounds.set(1, 1);
	scans.insert(bounds.lower, bounds.upper);

	const Rows prepared(db->NewIterator(bounds));

	prepared->Prepare(scans);
	prepared->Seek(bounds.lower);
	CHECK_EQ(count_rows(*prepared), ROWS_PER_LIST);
	CHECK_EQ(counter(*db, "plain-read-options"), 1);
}
#endif

TEST(a_step_out_of_the_range_sees_all_tables)
{
	const auto db = filled_sample();
	Bounds bounds(0);
	const Rows rows(db->NewIterator(bounds));

	bounds.set(0, 41);
	rows->Seek(list_key(41));
	rows->Prev();
	CHECK(rows->Valid() && rows->key() == list_key(40, "2"));

	bounds.set(40, 40);
	rows->SeekToFirst();
	bounds.set(40, 42);
	CHECK_EQ(count_rows(*rows), 3 * ROWS_PER_LIST);
	CHECK_EQ(counter(*db, "plain-left-range"), 2);
}

TEST(a_prefix_is_a_range_until_the_extractor_changes)
{
	Options options = sample_options();
	ReadOptions same_prefix;

	options.prefix_extractor.reset(NewFixedPrefixTransform(LIST_LENGTH));
	same_prefix.prefix_same_as_start = true;

	const auto db = filled_sample(options);
	const auto rows_in = [&](int list) {
		const Rows rows(db->NewIterator(same_prefix));

		rows->Seek(list_key(list));
		return count_rows(*rows);
	};

	CHECK(skips_tables(rows_in));
	CHECK_OK(db->SetOptions({ { "prefix_extractor", "fixed:7" } }));
	CHECK_EQ(rows_in(0), 8 * ROWS_PER_LIST);
}

TEST(an_iterator_keeps_its_moment_when_a_compaction_filter_drops_its_rows)
{
	const auto db = filled_sample(sample_options(), "!expires");
	Bounds bounds(5);

	bounds.snapshot = db->GetSnapshot();

	const Rows rows(db->NewIterator(bounds));

	db->ReleaseSnapshot(bounds.snapshot);
	CHECK_OK(db->CompactRange({}, nullptr, nullptr));
	CHECK_EQ(rows_of(*db, 5), 0);
	rows->SeekToFirst();
	CHECK_EQ(count_rows(*rows), ROWS_PER_LIST);
	CHECK_EQ(counter(*db, "plain-outdated"), 1);
}

/* Each write changes two rows alike. One is read through filters, and one without. */
TEST(both_inner_iterators_show_one_moment_under_a_busy_writer)
{
	const auto db = filled_sample();
	std::atomic<bool> is_reading = true;
	std::thread writer([&] {
		for (int i = 0; is_reading; i++) {
			WriteBatch batch;

			CHECK_OK(batch.Put(list_key(0, "2"), std::to_string(i)));
			CHECK_OK(batch.Put(list_key(1, "0"), std::to_string(i)));
			CHECK_OK(db->Write({}, &batch));
		}
	});

	for (int i = 0; i < 2000; i++) {
		Bounds bounds(1);

		bounds.iterate_lower_bound = nullptr;

		const Rows rows(db->NewIterator(bounds));

		rows->Seek(list_key(1));

		const std::string value = rows->value().ToString();

		rows->Prev();
		CHECK(rows->value() == value);
	}
	is_reading = false;
	writer.join();
	CHECK(counter(*db, "seeks-filtered") > 0);
}

TEST(pinned_keys_outlive_later_seeks)
{
	const auto db = filled_sample();
	Bounds bounds(0);

	bounds.pin_data = true;

	const Rows rows(db->NewIterator(bounds));

	CHECK_OK(db->Put({}, list_key(0, "3"), "too late"));
	rows->SeekToFirst();

	const Slice value = rows->value();

	for (int list = 1; list < 3; list++) {
		bounds.set(list, list);
		rows->SeekToFirst();
		CHECK_EQ(count_rows(*rows), ROWS_PER_LIST);
	}
	CHECK(value == "v");
	CHECK_EQ(counter(*db, "plain-read-options"), 2);
}

TEST(a_skipped_table_still_deletes_its_ranges)
{
	const auto db = filled_sample();

	CHECK_OK(db->Put({}, list_key(0, "9"), "v"));
	CHECK_OK(db->DeleteRange({}, db->DefaultColumnFamily(), list_key(8), list_key(10)));
	CHECK_OK(db->Flush({}));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_EQ(rows_of(*db, 9), 0);
	CHECK_EQ(counter(*db, "tables-skipped"), NR_TABLES);
}

TEST(an_empty_scan_does_not_walk_through_a_level)
{
	Options options = sample_options();
	ReadOptions same_prefix;

	options.prefix_extractor.reset(NewFixedPrefixTransform(LIST_LENGTH));
	same_prefix.prefix_same_as_start = same_prefix.total_order_seek = true;

	const auto db = open_sample(options);
	const Bounds bounds(21);

	for (int list = 0; list < 40; list += 2) {
		CHECK_OK(db->Put({}, list_key(list), "v"));
		CHECK_OK(db->Flush({}));
	}
	CHECK_OK(db->PromoteL0(db->DefaultColumnFamily(), 1));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_EQ(counter(*db, "filters"), 20);
	Rows(db->NewIterator(bounds))->SeekToLast();
	Rows(db->NewIterator(same_prefix))->Seek(list_key(21));
	CHECK_EQ(counter(*db, "seeks-filtered"), 2);
	CHECK(counter(*db, "tables-skipped") <= 2);
}

TEST(what_is_not_understood_is_left_to_rocksdb)
{
	const auto db = filled_sample();
	Bounds tailing(1), filtering(1), cached(1);
	int nr_asked = 0;

	tailing.tailing = true;
	cached.read_tier = kBlockCacheTier;
	filtering.table_filter = [&](const TableProperties &) { return nr_asked++ < 0; };
	for (const ReadOptions *options : { &cached, &tailing, &filtering })
		Rows(db->NewIterator(*options))->Seek(list_key(1));
	Rows(db->NewIterator({}))->SeekToFirst();
	CHECK_EQ(nr_asked, NR_TABLES);
	CHECK_EQ(counter(*db, "plain-read-options"), 3);
	CHECK_EQ(counter(*db, "plain-no-range"), 1);
	CHECK_EQ(counter(*db, "seeks-filtered"), 0);

	Options reversed = sample_options();
	std::map<std::string, std::string> stats;
	ColumnFamilyHandle *family;
	std::string text;

	reversed.comparator = ReverseBytewiseComparator();
	CHECK_OK(db->CreateColumnFamily(reversed, "reversed", &family));
	delete db->NewIterator(Bounds(1), family);
	CHECK(db->GetMapProperty(family, "grafite.stats", &stats) &&
	      stats["plain-family-options"] == "1");
	CHECK(db->GetProperty(family, "grafite.stats", &text) &&
	      text.find("\nplain-family-options 1\n") != text.npos);
	CHECK(counter(*db, "filter-bytes") > 0);
	delete family;
}

TEST(some_seeks_are_plain_for_the_trial)
{
	const auto db = filled_sample();

	for (int i = 0; i < 4500; i++)
		rows_of(*db, 3);
	CHECK(counter(*db, "plain-no-gain") > 0);
}

#if ROCKSDB_MAJOR < 11
TEST(a_scan_makes_about_one_of_rocksdbs_iterators)
{
	Options options = sample_options();

	options.statistics = CreateDBStatistics();

	const auto db = filled_sample(options);

	CHECK(skips_tables(*db));
	CHECK(options.statistics->getTickerCount(NO_ITERATOR_CREATED) < NR_LISTS * 5 / 4);
}
#endif

/* A seek with no end goes to the own iterator, which the scan before has left as a spare. */
TEST(a_spare_has_the_rows_bounds_and_options_of_a_new_iterator)
{
	const auto db = filled_sample();
	const auto rows_before = [&](int list, bool ignores_range_deletions) {
		Bounds bounds(list - 1);

		bounds.iterate_lower_bound = nullptr;
		CHECK_OK(db->Put({}, list_key(0, "0"), "v"));
		Rows(db->NewIterator(bounds))->Seek(list_key(list - 1));
		CHECK_OK(db->DeleteRange({}, db->DefaultColumnFamily(), "", list_key(0, "1")));

		Bounds others(list);

		others.iterate_lower_bound = nullptr;
		others.ignore_range_deletions = ignores_range_deletions;

		const Rows rows(db->NewIterator(others));

		rows->SeekToFirst();
		return count_rows(*rows);
	};

	CHECK_EQ(rows_before(1, false), 2 * ROWS_PER_LIST - 1);
	CHECK_EQ(rows_before(2, false), 3 * ROWS_PER_LIST - 1);
	CHECK_EQ(rows_before(2, true), 3 * ROWS_PER_LIST);
}

TEST(a_spare_does_not_keep_dead_tables)
{
	const auto db = filled_sample();
	const auto nr_versions = [&] {
		uint64_t count = 0;

		CHECK(db->GetIntProperty("rocksdb.num-live-versions", &count));
		return count;
	};
	const Bounds bounds(0);
	Rows in_use(db->NewIterator(bounds));

	CHECK_EQ(rows_of(*db, 0), ROWS_PER_LIST);
	CHECK_OK(db->CompactRange({}, nullptr, nullptr));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_EQ(nr_versions(), 2);
	in_use.reset();
	CHECK_EQ(nr_versions(), 1);
	CHECK_EQ(rows_of(*db, 0), ROWS_PER_LIST);
	CHECK_OK(DeleteFilesInRange(db.get(), db->DefaultColumnFamily(), nullptr, nullptr));
	CHECK_EQ(nr_versions(), 1);
}

/* Whoever lets go of a super version last has to wait for that lock. */
TEST(a_scan_goes_on_while_the_log_is_locked)
{
	const auto db = filled_sample();

	alarm(60);
	CHECK_EQ(rows_of(*db, 0), ROWS_PER_LIST);
	CHECK_OK(db->SetOptions({ { "write_buffer_size", "9000000" } }));
	CHECK_OK(db->LockWAL());
	CHECK_EQ(rows_of(*db, 0), ROWS_PER_LIST);
	CHECK_OK(db->UnlockWAL());
}

TEST(a_new_iterator_does_not_have_the_error_of_the_last)
{
	Options options = sample_options();

	options.max_open_files = 20;
	options.level0_slowdown_writes_trigger = options.level0_stop_writes_trigger = 99;

	const auto db = open_sample(options);
	Bounds bounds(0);

	for (int i = 0; i < 10; i++)
		fill(*db, db->DefaultColumnFamily());
	CHECK_OK(grafite::WaitForFilters(db.get()));
	bounds.iterate_lower_bound = nullptr;
	fs::rename("db", "away");

	Rows rows(db->NewIterator(bounds));

	rows->Seek(list_key(0));
	fs::rename("away", "db");
	CHECK(!rows->status().ok());
	rows.reset();
	rows.reset(db->NewIterator(bounds));
	rows->SeekToFirst();
	CHECK_EQ(count_rows(*rows), ROWS_PER_LIST);
}

/* Later versions of RocksDB use the handle themselves at each seek. */
#if ROCKSDB_MAJOR < 9
TEST(an_iterator_outlives_its_familys_handle)
{
	const auto db = open_sample();
	const Bounds bounds(1);
	ColumnFamilyHandle *family;

	CHECK_OK(db->CreateColumnFamily(sample_options(), "brief", &family));
	fill(*db, family);
	CHECK_OK(grafite::WaitForFilters(db.get()));

	const Rows rows(db->NewIterator(bounds, family));

	CHECK_OK(db->DropColumnFamily(family));
	delete family;
	rows->SeekToFirst();
	CHECK_EQ(count_rows(*rows), ROWS_PER_LIST);
}
#endif

/* The share of turns that are filtered, in percent, if seeks take these microseconds. */
static int filtered_share(grafite::Trial &trial, int plain_time, int filtered_time)
{
	int filtered = 0;

	for (int i = 0; i < 1000000; i++) {
		const auto turn = trial.takes_plain_iterator() ? grafite::Trial::Turn() :
								 trial.next_turn();

		if (turn.timed)
			trial.report(turn, std::chrono::microseconds(turn.filtered ? filtered_time :
										     plain_time));
		filtered += turn.filtered;
	}
	return filtered / 10000;
}

TEST(a_family_goes_plain_while_filters_do_not_pay)
{
	grafite::Trial trial;

	CHECK_EQ(filtered_share(trial, 2, 3), 0);
	CHECK(filtered_share(trial, 9, 3) >= 97);
	CHECK(filtered_share(trial, 300, 302) >= 99);
}
