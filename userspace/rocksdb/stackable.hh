/* SPDX-License-Identifier: MIT */
/*
 * rocksdb::StackableDB forgets to pass some calls on, so that they fail or do nothing. This one
 * passes them all. A test compares the two classes' symbols, to find any that a version adds.
 */
#ifndef STACKABLE_HH
#define STACKABLE_HH

#include <rocksdb/utilities/stackable_db.h>
#include <rocksdb/version.h>

namespace grafite
{
using namespace rocksdb;

class WholeStackableDB : public StackableDB
{
      public:
	using StackableDB::DeleteRange;
	using StackableDB::KeyMayExist;
	using StackableDB::StackableDB;

	Status DeleteRange(const WriteOptions &options, ColumnFamilyHandle *family,
			   const Slice &begin, const Slice &end, const Slice &timestamp) override
	{
		return db_->DeleteRange(options, family, begin, end, timestamp);
	}

	bool KeyMayExist(const ReadOptions &options, ColumnFamilyHandle *family, const Slice &key,
			 std::string *value, std::string *timestamp, bool *found) override
	{
		return db_->KeyMayExist(options, family, key, value, timestamp, found);
	}

	void GetAllColumnFamilyMetaData(std::vector<ColumnFamilyMetaData> *metadata) override
	{
		db_->GetAllColumnFamilyMetaData(metadata);
	}

	Status GetStatsHistory(uint64_t start, uint64_t end,
			       std::unique_ptr<StatsHistoryIterator> *history) override
	{
		return db_->GetStatsHistory(start, end, history);
	}

	Status Resume() override
	{
		return db_->Resume();
	}

#if ROCKSDB_MAJOR >= 10
	Status WriteWithCallback(const WriteOptions &options, WriteBatch *batch,
				 UserWriteCallback *callback) override
	{
		return db_->WriteWithCallback(options, batch, callback);
	}

	Status IngestWriteBatchWithIndex(const WriteOptions &options,
					 std::shared_ptr<WriteBatchWithIndex> batch) override
	{
		return db_->IngestWriteBatchWithIndex(options, std::move(batch));
	}
#else
	using StackableDB::Get;
	using StackableDB::MultiGet;

	Status Get(const ReadOptions &options, ColumnFamilyHandle *family, const Slice &key,
		   PinnableSlice *value, std::string *timestamp) override
	{
		return db_->Get(options, family, key, value, timestamp);
	}

	std::vector<Status> MultiGet(const ReadOptions &options,
				     const std::vector<ColumnFamilyHandle *> &families,
				     const std::vector<Slice> &keys,
				     std::vector<std::string> *values,
				     std::vector<std::string> *timestamps) override
	{
		return db_->MultiGet(options, families, keys, values, timestamps);
	}

	void MultiGet(const ReadOptions &options, ColumnFamilyHandle *family, size_t count,
		      const Slice *keys, PinnableSlice *values, std::string *timestamps,
		      Status *statuses, bool sorted) override
	{
		db_->MultiGet(options, family, count, keys, values, timestamps, statuses, sorted);
	}

	void MultiGet(const ReadOptions &options, size_t count, ColumnFamilyHandle **families,
		      const Slice *keys, PinnableSlice *values, Status *statuses,
		      bool sorted) override
	{
		db_->MultiGet(options, count, families, keys, values, statuses, sorted);
	}

	void MultiGet(const ReadOptions &options, size_t count, ColumnFamilyHandle **families,
		      const Slice *keys, PinnableSlice *values, std::string *timestamps,
		      Status *statuses, bool sorted) override
	{
		db_->MultiGet(options, count, families, keys, values, timestamps, statuses, sorted);
	}
#endif
};
} // namespace grafite

#endif
