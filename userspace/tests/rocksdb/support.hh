/* SPDX-License-Identifier: MIT */
/* What the plug-in's test cases share. Each runs in a process and an empty folder of its own. */
#ifndef ROCKSDB_SUPPORT_HH
#define ROCKSDB_SUPPORT_HH

#include <filesystem>
#include <grafite/rocksdb.hh>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/version.h>

extern "C" {
#include "tap.h"
}

using namespace rocksdb;
namespace fs = std::filesystem;

#define CHECK_OK(call)                                                        \
	do {                                                                  \
		const Status got = (call);                                    \
		if (!got.ok())                                                \
			tap_fail(got.ToString().c_str(), __FILE__, __LINE__); \
	} while (0)

inline std::vector<tap_case> all_cases;

#define TEST(name)                                                               \
	static void name();                                                      \
	static const tap_case name##_case = all_cases.emplace_back(#name, name); \
	static void name()

using Rows = std::unique_ptr<Iterator>;

struct Append : AssociativeMergeOperator {
	const char *Name() const override
	{
		return "append";
	}

	bool Merge(const Slice &, const Slice *old, const Slice &operand, std::string *merged,
		   Logger *) const override
	{
		*merged = (old ? old->ToString() : "") + operand.ToString();
		return true;
	}
};

/* Compactions drop the rows whose value starts with '!'. */
inline const struct Expire : CompactionFilter {
	const char *Name() const override
	{
		return "expire";
	}

	bool Filter(int, const Slice &, const Slice &value, std::string *, bool *) const override
	{
		return value.starts_with("!");
	}
} expire;

inline Options test_options()
{
	Options options;

	options.create_if_missing = true;
	options.create_missing_column_families = true;
	options.compression = kNoCompression;
	options.merge_operator = std::make_shared<Append>();
	options.compaction_filter = &expire;
	return options;
}

/* RocksDB's own way to open, which the plug-in knows nothing of. */
inline std::unique_ptr<DB> open_plain(const DBOptions &options, const std::string &name,
				      const std::vector<ColumnFamilyDescriptor> &families,
				      std::vector<ColumnFamilyHandle *> *handles)
{
#if ROCKSDB_MAJOR >= 10
	std::unique_ptr<DB> db;
#else
	DB *db;
#endif

	CHECK_OK(DB::Open(options, name, families, handles, &db));
	return std::unique_ptr<DB>(std::move(db));
}

inline uint64_t counter(DB &db, const std::string &name, ColumnFamilyHandle *family = nullptr)
{
	uint64_t value;

	CHECK(db.GetIntProperty(family ?: db.DefaultColumnFamily(), "grafite." + name, &value));
	return value;
}

#endif
