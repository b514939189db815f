/* SPDX-License-Identifier: MIT */
/*
 * The iterator that RocksDB would have handed out, which the plug-in keeps for when there is doubt.
 * Most are never moved. Such a one becomes a spare, since to refresh it for the next scan costs a
 * fraction of making one.
 */
#ifndef OWN_HH
#define OWN_HH

#include <rocksdb/db.h>

#include "shards.hh"

namespace grafite
{
using namespace rocksdb;

class Own
{
      public:
	/* For an iterator that was made with the program's bounds, and so cannot outlive them. */
	explicit Own(Iterator *given) : rows(given)
	{
	}

	/* For one that renew() is to make. */
	explicit Own(const ReadOptions &given);

	/* Makes it show the present moment. */
	void renew(DB &db, ColumnFamilyHandle *family);
	/* Takes the bounds as they are now. It is due before each call that may look at them. */
	void follow(const ReadOptions &given);
	bool has_options(const ReadOptions &given) const;

	std::unique_ptr<Iterator> rows;
	/* To be cleared when it moves, after which it holds blocks and remembers its reads. */
	bool can_be_spare = false;
	/* How often the spares had been dropped when it was taken. */
	uint64_t round = 0;

      private:
	ReadOptions options;
	Slice lower, upper;
};

/* Those of one column family. A spare holds on to memtables and tables, so none may stay long. */
class Spares
{
      public:
	~Spares();

	/* A spare or a new one. Either needs renew(). */
	std::unique_ptr<Own> take(const ReadOptions &options);
	void offer(std::unique_ptr<Own> own);
	/* Those that are in use now will not be taken back either. */
	void drop();
	/* Drops them, and takes no more. */
	void close();

      private:
	Shards<std::atomic<Own *>> slots;
	std::atomic<uint64_t> round = 0;
	std::atomic<bool> closed = false;
};
} // namespace grafite

#endif
