/* SPDX-License-Identifier: MIT */
/*
 * The thread that keeps the store in step with the database's tables. It stores the filters that
 * collectors made, builds those that are missing or poor, and hands iterators the newest view.
 */
#ifndef INDEXER_HH
#define INDEXER_HH

#include <condition_variable>
#include <set>
#include <thread>

#include "builder.hh"
#include "tables.hh"

namespace grafite
{
class Indexer
{
      public:
	Indexer(std::string directory, bool writes, const Families &families);

	/* Filters may come before the start, from the tables that recovery writes. */
	void start(DB &opened);
	/* Ends the thread, after which the database may close. */
	void stop();
	/* For a forked child, which keeps the filters that it has and stores none. */
	void forget_thread();
	/* Stores the filters that have come since. */
	void finish();

	/* The filter may be null. */
	void table_came(const std::string &path, Filter filter);
	void table_went(const std::string &path);
	/* Some table has no filter, or a poor one. Cheap enough for a seek to call. */
	void notice();
	/* Likewise, from a seek that has to read such a table now. */
	void miss();
	/* Does all that is due, at full speed. */
	Status catch_up();

	/* Null while there are no filters. */
	std::shared_ptr<const Tables> tables() const;
	/* Why there are none, or "". */
	std::string trouble() const;

      private:
	using Clock = std::chrono::steady_clock;
	using Filters = std::map<std::string, Filter>;

	void run();
	bool must_publish() const;
	bool publish();
	std::shared_ptr<const Tables> store_filters(Filters filters, const Tables *before);
	void build_due_filters();
	void build_filter(const std::string &name, Family &family, const Table *old);
	bool pace();
	bool is_here(const std::string &path) const;

	const std::string directory;
	bool writes;
	const Families &families;

	/* These belong to the thread while it runs. */
	DB *db = nullptr;
	std::shared_ptr<grafite_store> store;
	std::set<std::string> failed;
	Clock::time_point working_since, published;

	std::atomic<bool> noticed = true, missed = false;

	mutable std::mutex mutex;
	std::condition_variable wake, done;
	std::thread thread;
	Filters ready;
	bool changed = false, stopping = false;
	uint64_t rounds_asked = 0, rounds_done = 0;
	std::string last_trouble;

	/* Read and written with the atomic functions for shared pointers. */
	std::shared_ptr<const Tables> newest;
};
} // namespace grafite

#endif
