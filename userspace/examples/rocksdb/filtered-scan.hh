/* SPDX-License-Identifier: MIT */
/* Range filters for RocksDB's SST files. docs/rocksdb.md explains the rules. */
#ifndef FILTERED_SCAN_HH
#define FILTERED_SCAN_HH

#include <functional>
#include <grafite.h>
#include <memory>
#include <rocksdb/db.h>
#include <rocksdb/table_properties.h>

using Filter = std::unique_ptr<grafite_filter, decltype(&grafite_filter_free)>;

/* Which filter each file gets. */
struct FilterRecipe {
	double bits = 16;
	std::vector<grafite_cut> cuts;
	/* In place of byte keys: the fitted mode, on the first 16 bytes of each key. */
	bool fit = false;
};

/* Where the files' filters are kept: see image-filters.hh and kernel-filters.hh. */
struct FileFilters {
	/* Whether a file may have a key of some range. */
	using Verdict = std::function<bool(const rocksdb::TableProperties &file)>;

	virtual ~FileFilters() = default;

	/* Keeps the image of a file that is being finished. */
	virtual void keep(const rocksdb::Slice &image,
			  rocksdb::UserCollectedProperties &properties) = 0;

	/* The range must outlive the verdict. */
	virtual Verdict ask(rocksdb::DB &db, const grafite_byte_range &range) = 0;
};

/* Add this to Options::table_properties_collector_factories. */
std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> new_filter_collector(
	FilterRecipe recipe, std::shared_ptr<FileFilters> filters);

using RowVisitor = std::function<void(const rocksdb::Slice &key, const rocksdb::Slice &value)>;

/*
 * Visits the rows of [begin, end) of the default column family, in order. The iterator stays
 * inside, because RocksDB does not ask again about a skipped file when an iterator seeks.
 */
rocksdb::Status filtered_scan(rocksdb::DB &db, FileFilters &filters, rocksdb::ReadOptions options,
			      const rocksdb::Slice &begin, const rocksdb::Slice &end,
			      const RowVisitor &visit);

#endif
