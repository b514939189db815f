/* SPDX-License-Identifier: MIT */
/* Which tables have filters in one view of the store. */
#ifndef TABLES_HH
#define TABLES_HH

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

	bool operator==(const Identity &other) const
	{
		return !memcmp(this, &other, sizeof(*this));
	}

	struct Hash {
		size_t operator()(const Identity &identity) const noexcept;
	};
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
	uint64_t id;
	uint64_t file_size;
	uint64_t nr_entries;
	std::string name, first_key, last_key;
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
	bool query(const grafite_byte_range &range, std::vector<uint64_t> &ids) const;

	std::unordered_map<Identity, Table, Identity::Hash> by_identity;
	/* Files with the same bytes are one table, under the name and id of one of them. */
	std::unordered_map<std::string, const Table *> by_name;
	uint64_t filter_bytes = 0;
	/* There is a newer view. This one stays right, but lacks the latest filters. */
	mutable std::atomic<bool> superseded = false;

      private:
	void add(const grafite_extent &extent, const Tables *before);

	std::shared_ptr<grafite_store> store;
	Owned<grafite_view, grafite_view_end> view;
};
} // namespace grafite

#endif
