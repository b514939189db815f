/* SPDX-License-Identifier: MIT */
/*
 * Range filters for RocksDB. Call grafite::Open() in place of rocksdb::DB::Open(), and ordinary
 * iterators skip the tables that have no key in the range that they seek.
 *
 * Each function takes what RocksDB's own of that name takes, and gives the same status: trouble
 * with the filters costs only speed. The property "grafite.stats" tells what they did.
 */
#ifndef GRAFITE_ROCKSDB_HH
#define GRAFITE_ROCKSDB_HH

#include <memory>
#include <string>
#include <vector>

/* To use these, include <rocksdb/db.h> as ever. */
namespace rocksdb
{
class ColumnFamilyHandle;
class DB;
class Status;
struct ColumnFamilyDescriptor;
struct DBOptions;
struct Options;
} // namespace rocksdb

#pragma GCC visibility push(default)

namespace grafite
{
/* Where a call leaves the database: a rocksdb::DB ** or a std::unique_ptr<rocksdb::DB> *. */
struct OpenedDB {
	OpenedDB(rocksdb::DB **db) : raw(db)
	{
	}

	OpenedDB(std::unique_ptr<rocksdb::DB> *db) : owner(db)
	{
	}

	rocksdb::DB **raw = nullptr;
	std::unique_ptr<rocksdb::DB> *owner = nullptr;
};

rocksdb::Status Open(const rocksdb::Options &options, const std::string &name, OpenedDB db);
rocksdb::Status Open(const rocksdb::DBOptions &options, const std::string &name,
		     const std::vector<rocksdb::ColumnFamilyDescriptor> &families,
		     std::vector<rocksdb::ColumnFamilyHandle *> *handles, OpenedDB db);

/* These instances use the filters that a writer has left, and build none. */
rocksdb::Status OpenForReadOnly(const rocksdb::Options &options, const std::string &name,
				OpenedDB db, bool error_if_wal_file_exists = false);
rocksdb::Status OpenForReadOnly(const rocksdb::DBOptions &options, const std::string &name,
				const std::vector<rocksdb::ColumnFamilyDescriptor> &families,
				std::vector<rocksdb::ColumnFamilyHandle *> *handles, OpenedDB db,
				bool error_if_wal_file_exists = false);
rocksdb::Status OpenAsSecondary(const rocksdb::Options &options, const std::string &name,
				const std::string &secondary_path, OpenedDB db);
rocksdb::Status OpenAsSecondary(const rocksdb::DBOptions &options, const std::string &name,
				const std::string &secondary_path,
				const std::vector<rocksdb::ColumnFamilyDescriptor> &families,
				std::vector<rocksdb::ColumnFamilyHandle *> *handles, OpenedDB db);

/* Removes the filters too. RocksDB's own would leave them, and so the directory. */
rocksdb::Status DestroyDB(const std::string &name, const rocksdb::Options &options,
			  const std::vector<rocksdb::ColumnFamilyDescriptor> &families = {});

/*
 * Builds at full speed whatever filters are due, and returns when iterators use them. Otherwise
 * that happens in the background. Fails with the cause if the filters cannot be stored or loaded.
 */
rocksdb::Status WaitForFilters(rocksdb::DB *db);
} // namespace grafite

#pragma GCC visibility pop

#endif
