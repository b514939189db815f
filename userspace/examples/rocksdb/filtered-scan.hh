/* SPDX-License-Identifier: MIT */
/* Range filters for RocksDB's SST files. docs/rocksdb.md explains the rules. */
#ifndef FILTERED_SCAN_HH
#define FILTERED_SCAN_HH

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <rocksdb/db.h>
#include <rocksdb/table_properties.h>

/* The table property that holds a file's image. */
constexpr char IMAGE_PROPERTY[] = "grafite.image";

/* Add this to Options::table_properties_collector_factories. */
std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> new_filter_collector(uint32_t bits);

using RowVisitor = std::function<void(const rocksdb::Slice &key, const rocksdb::Slice &value)>;

/* Bounded scans of a database's default column family. Threads may share one. */
struct FilteredScanner {
	explicit FilteredScanner(rocksdb::DB &database);

	/*
	 * Visits the rows of [begin, end) in order. The iterator stays inside, because
	 * RocksDB does not ask again about a skipped file when an iterator seeks.
	 */
	rocksdb::Status scan(rocksdb::ReadOptions options, const rocksdb::Slice &begin,
			     const rocksdb::Slice &end, const RowVisitor &visit);

      private:
	struct File;
	/* The number that a file was made with, and the session that made it. */
	using FileId = std::pair<uint64_t, std::string_view>;
	using Files = std::map<FileId, std::shared_ptr<const File>>;

	std::shared_ptr<const Files> current_files();

	rocksdb::DB &db;
	const bool bytewise;
	std::atomic<bool> outdated{ true };
	std::mutex lock; /* for files */
	std::shared_ptr<const Files> files = std::make_shared<Files>();
};

#endif
