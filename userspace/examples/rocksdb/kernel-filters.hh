/* SPDX-License-Identifier: MIT */
/*
 * Filters that the module probes, for a database in a directory of a device that was opened with
 * --files. Each file's properties have a random id, which is that of its extent. The image is in
 * a file of its own, since RocksDB would load it into every process with the properties.
 */
#ifndef KERNEL_FILTERS_HH
#define KERNEL_FILTERS_HH

#include <filesystem>
#include <map>
#include <mutex>
#include <rocksdb/listener.h>

#include "filtered-scan.hh"

/* Threads may share it. It takes byte keys only. A writer also adds it to Options::listeners. */
struct KernelFilters : FileFilters, rocksdb::EventListener {
	/* Throws std::runtime_error if the directory cannot be a store. */
	explicit KernelFilters(const std::filesystem::path &directory);

	/*
	 * Makes the catalog that of the database's files, after a mount or a crash. The writer
	 * calls it once it has opened the database, before any flush or compaction.
	 */
	rocksdb::Status load(rocksdb::DB &db);

	void keep(const rocksdb::Slice &image,
		  rocksdb::UserCollectedProperties &properties) override;
	Verdict ask(rocksdb::DB &db, const grafite_byte_range &range) override;
	void OnTableFileCreated(const rocksdb::TableFileCreationInfo &info) override;
	void OnTableFileDeleted(const rocksdb::TableFileDeletionInfo &info) override;

      private:
	using Ids = std::vector<uint64_t>; /* sorted */
	using Transaction = std::unique_ptr<grafite_transaction, decltype(&grafite_end)>;

	Transaction begin();
	bool add(grafite_transaction *transaction, const std::filesystem::path &file,
		 const rocksdb::TableProperties &properties);
	std::shared_ptr<const Ids> ids_to_ask();
	void set_asked(uint64_t id, bool asked);

	const std::filesystem::path images;
	std::unique_ptr<grafite_device, decltype(&grafite_close)> device{ nullptr, grafite_close };
	std::mutex lock; /* for the rest */
	std::shared_ptr<const Ids> ids = std::make_shared<Ids>(); /* of the files that scans met */
	std::map<std::filesystem::path, uint64_t> added; /* by file name */
};

#endif
