/* SPDX-License-Identifier: MIT */
/* Which tables have filters in one view of the store. */
#ifndef TABLES_HH
#define TABLES_HH

#include <memory_resource>
#include <optional>

#include "family.hh"

namespace grafite
{
/*
 * What tells a table from every other, whatever its file is called: the run of RocksDB that wrote
 * it, and its number in that run. The numbers are little-endian.
 */
struct Identity {
	char session[24];
	uint64_t number;
	uint64_t nr_entries;
	uint64_t data_size;

	/* Tables from before RocksDB 6.24 have none. */
	static std::optional<Identity> of(const TableProperties &table);
	bool is_of(const TableProperties &table) const;
};

/* A filter's note, as it is stored. */
struct Note {
	static constexpr char MAGIC[] = "rocksdb";

	char magic[sizeof(MAGIC)];
	Identity table;
	/* Its cuts were chosen by a sample of scans, and not by the keys alone. */
	uint8_t saw_scans;
	uint8_t reserved[7];
};
static_assert(sizeof(Note) == 64);

/* How well a table's filter has served the sampled seeks. It outlasts views and rebuilds. */
struct Service {
	std::atomic<uint64_t> asked = 0;
	/* Times that it let the table be read, where other cuts might not have. */
	std::atomic<uint64_t> doubted = 0;
	std::atomic<unsigned int> rebuilds = 0;
};

struct Table {
	Identity identity;
	uint64_t id;
	uint64_t file_size;
	std::string first_key, last_key;
	bool saw_scans;
	std::shared_ptr<Service> service;

	bool deserves_new_filter() const;
};

class Tables
{
      public:
	/* Null if the store has no view to give. @before may be null. */
	static std::shared_ptr<Tables> load(std::shared_ptr<grafite_store> store,
					    const Tables *before);

	/* Null if the table has no filter. */
	const Table *find(const TableProperties &table) const;
	/* Gives the ids of the tables that may have a key in the range, in ascending order. */
	bool query(const grafite_byte_range &range, std::pmr::vector<uint64_t> &ids) const;

	std::unordered_map<std::string, Table> by_name;
	uint64_t filter_bytes = 0;
	/* There is a newer view. This one stays right, but lacks the latest filters. */
	mutable std::atomic<bool> superseded = false;

      private:
	void add(const grafite_extent &extent, const Tables *before);
	size_t first_slot(uint64_t number) const;
	size_t next_slot(size_t slot) const;

	/* A hash table by the tables' numbers, with open addressing, and at most half full. */
	std::vector<const Table *> slots;
	std::shared_ptr<grafite_store> store;
	Owned<grafite_view, grafite_view_end> view;
};
} // namespace grafite

#endif
