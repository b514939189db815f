/* SPDX-License-Identifier: MIT */
/* What the plug-in keeps for each column family, and for each handle of one. */
#ifndef FAMILY_HH
#define FAMILY_HH

#include <grafite.h>
#include <rocksdb/db.h>
#include <shared_mutex>

#include "counters.hh"
#include "own.hh"
#include "trial.hh"

namespace grafite
{
using namespace rocksdb;

/* Owns an object of the C library. */
template <auto release> struct Release {
	template <class T> void operator()(T *object) const
	{
		release(object);
	}
};
template <class T, auto release> using Owned = std::unique_ptr<T, Release<release>>;

struct Family {
	explicit Family(const ColumnFamilyOptions &options);

	/* Its keys are in bytewise order, in tables and memtables that can seek both ways. */
	const bool understood;
	const std::shared_ptr<const SliceTransform> extractor;
	/* The extractor is one of RocksDB's own, whose prefixes are a key's first bytes. */
	const bool has_prefixes;

	Counters counters;
	Trial trial;
	/* Null if there was no memory for it. */
	Owned<grafite_scans, grafite_scans_free> scans;
};

/* The program's handle, which it may delete while iterators that came from it live on. */
class Handle
{
      public:
	Handle(DB &base, ColumnFamilyHandle *given, std::shared_ptr<Family> its_family)
	    : db(base), family(std::move(its_family)), handle(given)
	{
	}

	/* Null once the handle is gone. */
	std::unique_ptr<Iterator> new_iterator(const ReadOptions &options);
	/* Whether iterators of this super version take their prefixes from family->extractor. */
	bool has_prefixes(const std::string &super_version);
	void drop_spares();
	void revoke();
	void forget_threads();

	DB &db;
	const std::shared_ptr<Family> family;
	Spares spares;

      private:
	ColumnFamilyHandle *const handle;
	std::shared_mutex in_use;
	std::atomic<bool> revoked = false, extractor_changed = false;
	std::atomic<uint64_t> checked_version = 0;
};

class Families
{
      public:
	void add(DB &db, ColumnFamilyHandle *handle, std::shared_ptr<Family> family);
	void forget(ColumnFamilyHandle *handle);
	/* Null for a handle that did not come through the plug-in. */
	std::shared_ptr<Handle> find(ColumnFamilyHandle *handle) const;
	std::map<std::string, std::shared_ptr<Family>> all() const;
	void drop_spares() const;
	void revoke_all() const;
	/* For a forked child: no lock is held any more. */
	void forget_threads() const;

      private:
	using Handles = std::unordered_map<ColumnFamilyHandle *, std::shared_ptr<Handle>>;

	Handles copy_handles() const;

	mutable std::shared_mutex mutex;
	Handles handles;
	/* A family's collector keeps it for as long as RocksDB has the family. */
	std::map<std::string, std::weak_ptr<Family>> names;
};
} // namespace grafite

#endif
