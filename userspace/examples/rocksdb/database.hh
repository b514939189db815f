/* SPDX-License-Identifier: MIT */
/* A throwaway database with keys {series, time}, for the comparison and the tests. */
#ifndef DATABASE_HH
#define DATABASE_HH

#include <endian.h>
#include <filesystem>
#include <rocksdb/db.h>
#include <rocksdb/merge_operator.h>
#include <stdexcept>

inline void must(const rocksdb::Status &status)
{
	if (!status.ok())
		throw std::runtime_error(status.ToString());
}

/* Big-endian, so that bytes sort as the numbers do. */
inline std::string key_of(uint64_t series, uint64_t time)
{
	const uint64_t words[] = { htobe64(series), htobe64(time) };

	return { reinterpret_cast<const char *>(words), sizeof(words) };
}

struct Append : rocksdb::AssociativeMergeOperator {
	const char *Name() const override
	{
		return "append";
	}

	bool Merge(const rocksdb::Slice &, const rocksdb::Slice *old, const rocksdb::Slice &more,
		   std::string *merged, rocksdb::Logger *) const override
	{
		*merged = (old ? old->ToString() : "") + more.ToString();
		return true;
	}
};

struct Database {
	explicit Database(const rocksdb::Options &options)
	{
		if (!mkdtemp(path.data()))
			throw std::system_error(errno, std::generic_category(), path);
		reopen(options);
	}

	~Database()
	{
		db.reset();
		std::filesystem::remove_all(path);
	}

	void reopen(rocksdb::Options options)
	{
		rocksdb::DB *opened;

		db.reset();
		options.create_if_missing = true;
		options.merge_operator = std::make_shared<Append>();
		must(rocksdb::DB::Open(options, path, &opened));
		db.reset(opened);
	}

	std::string path = std::filesystem::temp_directory_path() / "grafite-rocksdb-XXXXXX";
	std::unique_ptr<rocksdb::DB> db;
};

#endif
