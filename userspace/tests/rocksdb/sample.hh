/* SPDX-License-Identifier: MIT */
/* A small database whose contents a case knows: lists of rows, dealt out among a few tables. */
#ifndef ROCKSDB_SAMPLE_HH
#define ROCKSDB_SAMPLE_HH

#include <rocksdb/perf_context.h>
#include <thread>

#include "support.hh"

/* Table t has the lists whose number is t modulo 4, so every fourth list is in none. */
inline constexpr int NR_LISTS = 400, NR_TABLES = 3, ROWS_PER_LIST = 3, LIST_LENGTH = 9;

inline std::string list_key(int list, const std::string &rest = "")
{
	return "list" + std::to_string(1000 + list) + "/" + rest;
}

inline Options sample_options()
{
	Options options = test_options();

	options.disable_auto_compactions = true;
	options.level_compaction_dynamic_level_bytes = false;
	return options;
}

inline void fill(DB &db, ColumnFamilyHandle *family, const char *value = "v", int shift = 0)
{
	for (int table = 0; table < NR_TABLES; table++) {
		for (int list = table + shift; list < NR_LISTS; list += NR_TABLES + 1)
			for (int row = 0; row < ROWS_PER_LIST; row++)
				CHECK_OK(db.Put({}, family, list_key(list, std::to_string(row)),
						value));
		CHECK_OK(db.Flush({}, family));
	}
}

inline std::unique_ptr<DB> open_sample(const Options &options = sample_options(),
				       const char *name = "db")
{
	std::unique_ptr<DB> db;

	CHECK_OK(grafite::Open(options, name, &db));
	return db;
}

inline std::unique_ptr<DB> filled_sample(const Options &options = sample_options(),
					 const char *value = "v")
{
	auto db = open_sample(options);

	fill(*db, db->DefaultColumnFamily(), value);
	CHECK_OK(grafite::WaitForFilters(db.get()));
	return db;
}

inline std::unique_ptr<DB> open_plain_sample(const char *name = "db")
{
	std::vector<ColumnFamilyHandle *> handles;
	auto db = open_plain(sample_options(), name,
			     { { kDefaultColumnFamilyName, sample_options() } }, &handles);

	delete handles[0];
	return db;
}

/* Read options with bounds around some lists. */
struct Bounds : ReadOptions {
	explicit Bounds(int list)
	{
		iterate_lower_bound = &lower;
		iterate_upper_bound = &upper;
		set(list, list);
	}

	void set(int first, int last)
	{
		lower = lower_key = list_key(first);
		upper_key = list_key(last);
		upper_key.back()++;
		upper = upper_key;
	}

	std::string lower_key, upper_key;
	Slice lower, upper;
};

inline int count_rows(Iterator &rows, bool backward = false)
{
	int count = 0;

	for (; rows.Valid(); backward ? rows.Prev() : rows.Next())
		count++;
	CHECK_OK(rows.status());
	return count;
}

inline int rows_of(DB &db, int list, ColumnFamilyHandle *family = nullptr)
{
	const Bounds bounds(list);
	const Rows rows(db.NewIterator(bounds, family ?: db.DefaultColumnFamily()));

	rows->SeekToFirst();
	return count_rows(*rows);
}

/* By RocksDB's own count, whether they were cached or not. */
template <class Work> uint64_t blocks_touched_by(Work work)
{
	SetPerfLevel(kEnableCount);
	get_perf_context()->Reset();
	work();
	return get_perf_context()->block_read_count + get_perf_context()->block_cache_hit_count;
}

/* Scans each list with @rows_in, which must find the right rows. Tells if tables were skipped. */
template <class Scan> bool skips_tables(Scan rows_in)
{
	const uint64_t blocks = blocks_touched_by([&] {
		for (int list = 0; list < NR_LISTS; list++)
			CHECK_EQ(rows_in(list), list % 4 < NR_TABLES ? ROWS_PER_LIST : 0);
	});

	/* With no filter each scan touches every table. */
	return blocks < NR_LISTS * 3 / 2;
}

inline bool skips_tables(DB &db, ColumnFamilyHandle *family = nullptr)
{
	return skips_tables([&](int list) { return rows_of(db, list, family); });
}

template <class Condition> void await(Condition holds)
{
	for (int i = 0; !holds(); i++) {
		CHECK(i < 600);
		std::this_thread::sleep_for(std::chrono::milliseconds(100));
	}
}

#endif
