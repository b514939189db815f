// SPDX-License-Identifier: MIT
#include "indexer.hh"

#include <csignal>
#include <filesystem>
#include <pthread.h>
#include <rocksdb/env.h>

namespace grafite
{
namespace fs = std::filesystem;

/* In the background, the thread rests this many times as long as it has read tables. */
static constexpr int REST_PER_WORK = 3;
static constexpr std::chrono::seconds MIN_PAUSE{ 1 }, MAX_PAUSE{ 64 };

/*
 * A program may exit with its database open. No indexer must then be using RocksDB's static
 * objects as they are destroyed. A forked child has none of the threads.
 */
class Running
{
      public:
	static Running &get()
	{
		static Running *const running = new Running;

		return *running;
	}

	void add(Indexer *indexer)
	{
		const std::lock_guard lock(mutex);

		indexers.insert(indexer);
	}

	void remove(Indexer *indexer)
	{
		const std::lock_guard lock(mutex);

		indexers.erase(indexer);
	}

      private:
	Running()
	{
		atexit([] { get().stop_all(); });
		pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); },
			       [] { get().forget_all(); });
	}

	void stop_all()
	{
		const std::lock_guard lock(mutex);

		while (!indexers.empty())
			(*indexers.begin())->stop();
	}

	void forget_all()
	{
		std::construct_at(&mutex);
		for (Indexer *indexer : std::exchange(indexers, {}))
			indexer->forget_thread();
	}

	std::recursive_mutex mutex;
	std::set<Indexer *> indexers;
};

Indexer::Indexer(std::string its_directory, bool may_write, const Families &its_families)
    : directory(std::move(its_directory)), writes(may_write), families(its_families)
{
}

void Indexer::start(DB &opened)
{
	sigset_t all, before;

	db = &opened;
	publish();
	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	thread = std::thread(&Indexer::run, this);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	pthread_setname_np(thread.native_handle(), "grafite");
	Running::get().add(this);
}

void Indexer::stop()
{
	Running::get().remove(this);

	std::unique_lock lock(mutex);
	std::thread ending = std::move(thread);

	stopping = true;
	lock.unlock();
	wake.notify_all();
	done.notify_all();
	if (ending.joinable())
		ending.join();
	db = nullptr;
}

/* The old ones may have the parent's threads as owners or waiters, so they are not destroyed. */
void Indexer::forget_thread()
{
	std::construct_at(&mutex);
	std::construct_at(&wake);
	std::construct_at(&done);
	std::construct_at(&thread);
	families.forget_threads();
	stopping = true;
	writes = false;
}

void Indexer::finish()
{
	std::unique_lock lock(mutex);
	const bool due = writes && (changed || !ready.empty());

	lock.unlock();
	if (due)
		publish();
}

/* Tables in other db_paths or cf_paths are not the store's. */
bool Indexer::is_here(const std::string &path) const
{
	std::error_code error;

	return fs::equivalent(fs::path(path).parent_path(), directory, error);
}

void Indexer::table_came(const std::string &path, Filter filter)
{
	if (!filter || !is_here(path))
		return notice();

	const std::lock_guard lock(mutex);

	ready[fs::path(path).filename()] = std::move(filter);
	changed = true;
	wake.notify_all();
}

void Indexer::table_went(const std::string &path)
{
	const std::lock_guard lock(mutex);

	ready.erase(fs::path(path).filename());
	changed = true;
	wake.notify_all();
}

void Indexer::notice()
{
	if (!noticed.load(std::memory_order_relaxed))
		noticed = true;
}

void Indexer::miss()
{
	notice();
	if (missed.load(std::memory_order_relaxed))
		return;

	const std::lock_guard lock(mutex);

	missed = true;
	wake.notify_all();
}

/* A commit syncs the disk, which holds up the database's writes. So it waits until it is needed. */
bool Indexer::must_publish() const
{
	return changed && (missed || Clock::now() - published >= MIN_PAUSE);
}

Status Indexer::catch_up()
{
	std::unique_lock lock(mutex);
	const uint64_t round = ++rounds_asked;

	wake.notify_all();
	done.wait(lock, [&] { return rounds_done >= round || stopping; });
	return last_trouble.empty() ? Status::OK() : Status::IOError(last_trouble);
}

std::shared_ptr<const Tables> Indexer::tables() const
{
	return std::atomic_load(&newest);
}

std::string Indexer::trouble() const
{
	const std::lock_guard lock(mutex);

	return last_trouble;
}

/* What iterators notice is looked into ever more rarely, as long as nothing comes of it. */
void Indexer::run()
{
	std::unique_lock lock(mutex);
	Clock::time_point next_look = Clock::now();
	auto pause = MIN_PAUSE;

	while (!stopping) {
		const uint64_t round = rounds_asked;
		const bool look = round > rounds_done || (Clock::now() >= next_look && noticed);

		if (!look && !must_publish()) {
			wake.wait_until(lock, (changed ? published : Clock::now()) + MIN_PAUSE);
			/* No listener hears of every change that leaves a spare outdated. */
			lock.unlock();
			families.drop_spares();
			lock.lock();
			continue;
		}
		lock.unlock();

		const auto before = tables();

		if (look)
			noticed = false;
		if (publish() && look && writes)
			build_due_filters();
		if (look) {
			const auto after = tables();
			const bool gained = after && (!before ||
						      after->filter_bytes != before->filter_bytes);

			pause = gained ? MIN_PAUSE : std::min(2 * pause, MAX_PAUSE);
			next_look = Clock::now() + pause;
		}
		lock.lock();
		rounds_done = round;
		done.notify_all();
	}
}

static int hand_over(void *context, const grafite_rows *rows, grafite_filter **filter)
{
	auto node = static_cast<std::map<std::string, Filter> *>(context)->extract(rows->name);

	*filter = node ? node.mapped().release() : nullptr;
	return 0;
}

/* After some kinds of damage the store cannot tell that all its runs were the pattern's. */
static int sync_or_start_again(grafite_store *store, const grafite_sync &sync)
{
	grafite_change *change = nullptr;
	int err = grafite_store_sync(store, &sync);

	if (err != -ENODATA)
		return err;
	err = grafite_change_begin(store, GRAFITE_COMMIT_REMOVE, &change) ?:
		      grafite_change_commit(change);
	grafite_change_end(change);
	return err ?: grafite_store_sync(store, &sync);
}

/* A sync asks for the files that have no filter. The filters that it leaves replace others. */
std::shared_ptr<const Tables> Indexer::store_filters(Filters filters, const Tables *before)
{
	grafite_sync sync = {};
	grafite_repair repair = {};
	std::vector<uint64_t> ids;

	sync.size = sizeof(sync);
	sync.flags = GRAFITE_SYNC_IMMUTABLE | GRAFITE_SYNC_ALLOW_EMPTY;
	sync.match = "*.sst";
	sync.key_type = GRAFITE_KEY_BYTES;
	sync.index = hand_over;
	sync.context = &filters;

	const auto synced = sync_or_start_again(store.get(), sync) ? nullptr :
								     Tables::load(store, before);

	for (const auto &[name, filter] : filters)
		if (synced && synced->by_name.count(name))
			ids.push_back(synced->by_name.at(name).id);
	if (ids.empty())
		return synced;
	repair.size = sizeof(repair);
	repair.nr_ids = ids.size();
	repair.ids = ids.data();
	repair.index = hand_over;
	repair.context = &filters;
	/* It fails if a compaction has just deleted one of the files. */
	return grafite_store_repair(store.get(), &repair) ? synced : Tables::load(store, before);
}

/* After a failure iterators keep the view that they have, and the next try opens the store anew. */
bool Indexer::publish()
{
	std::unique_lock lock(mutex);
	Filters filters = std::exchange(ready, {});

	changed = false;
	published = Clock::now();
	lock.unlock();

	const auto before = tables();
	std::shared_ptr<const Tables> after;
	const uint32_t flags = GRAFITE_STORE_COPY | (writes ? GRAFITE_STORE_WRITE : 0);
	grafite_store *opened;

	if (!store && !grafite_store_open(directory.c_str(), 0, flags, &opened))
		store.reset(opened, grafite_store_close);
	if (store)
		after = writes ? store_filters(std::move(filters), before.get()) :
				 Tables::load(store, before.get());

	const std::string trouble = after ? "" : grafite_last_error();

	if (after) {
		std::atomic_store(&newest, after);
		if (before)
			before->superseded = true;
	} else {
		store.reset();
	}
	lock.lock();
	missed = false;

	const bool is_news = std::exchange(last_trouble, trouble) != trouble;

	lock.unlock();
	if (db && !after && is_news)
		Warn(db->GetDBOptions().info_log, "[grafite] %s", trouble.c_str());
	return after != nullptr;
}

/* Rests, unless somebody waits. The filters of new tables do not wait for a long read. */
bool Indexer::pace()
{
	families.drop_spares();

	const auto until = Clock::now() + (Clock::now() - working_since) * REST_PER_WORK;
	std::unique_lock lock(mutex);

	while (!stopping && rounds_asked == rounds_done && Clock::now() < until) {
		if (must_publish()) {
			lock.unlock();
			publish();
			lock.lock();
		} else {
			wake.wait_until(lock, until);
		}
	}
	working_since = Clock::now();
	return !stopping && last_trouble.empty();
}

void Indexer::build_filter(const std::string &name, Family &family, const Table *old)
{
	const std::string path = directory + "/" + name;
	const DBOptions options = db->GetDBOptions();
	std::error_code error;
	Filter filter;
	const Status status = read_filter(
		path, family, options.use_direct_reads, [this] { return pace(); }, filter);

	if (status.IsAborted() || !fs::exists(path, error))
		return;
	if (!status.ok()) {
		failed.insert(name);
		family.counters.count(FILTERS_FAILED);
		Info(options.info_log, "[grafite] %s gets no new filter: %s", name.c_str(),
		     status.ToString().c_str());
		return;
	}
	family.counters.count(old ? FILTERS_REBUILT : FILTERS_OF_OLD_TABLES);
	if (old) {
		old->service->rebuilds++;
		old->service->asked = 0;
		old->service->doubted = 0;
	}

	const std::lock_guard lock(mutex);

	ready[name] = std::move(filter);
}

void Indexer::build_due_filters()
{
	std::vector<LiveFileMetaData> files;
	std::set<std::string> still_failed;

	/* A collector's filter is ready before its table is live, so this leaves none out. */
	db->GetLiveFilesMetaData(&files);
	if (!publish())
		return;

	const auto known = tables();
	const auto family_named = families.all();

	working_since = Clock::now();
	for (const LiveFileMetaData &file : files)
		still_failed.insert(failed.extract(file.relative_filename));
	failed = std::move(still_failed);

	for (const LiveFileMetaData &file : files) {
		const std::string &name = file.relative_filename;
		const auto family = family_named.find(file.column_family_name);
		const auto table = known->by_name.find(name);
		const Table *old = table == known->by_name.end() ? nullptr : &table->second;

		if (old && old->file_size == file.size && !old->deserves_new_filter())
			continue;
		if (family == family_named.end() || !family->second->understood ||
		    failed.count(name) || !is_here(file.directory + "/" + name))
			continue;
		build_filter(name, *family->second, old);
		if (!pace())
			return;
		if (Clock::now() - published >= MIN_PAUSE)
			publish();
	}
	finish();
}
} // namespace grafite
