/* SPDX-License-Identifier: MIT */
/* Filters that the library probes, in each file's own properties. This needs no module. */
#ifndef IMAGE_FILTERS_HH
#define IMAGE_FILTERS_HH

#include <atomic>
#include <map>
#include <mutex>

#include "filtered-scan.hh"

/* The table property that holds a file's image. */
constexpr char IMAGE_PROPERTY[] = "grafite.image";

/* For one database. Threads may share it. */
struct ImageFilters : FileFilters {
	void keep(const rocksdb::Slice &image,
		  rocksdb::UserCollectedProperties &properties) override;
	Verdict ask(rocksdb::DB &db, const grafite_byte_range &range) override;

      private:
	struct File;
	/* The number that a file was made with, and the session that made it. */
	using FileId = std::pair<uint64_t, std::string_view>;
	using Files = std::map<FileId, std::shared_ptr<const File>>;

	std::shared_ptr<const Files> current_files(rocksdb::DB &db);

	std::atomic<bool> outdated{ true };
	std::mutex lock; /* for files */
	std::shared_ptr<const Files> files = std::make_shared<Files>();
};

#endif
