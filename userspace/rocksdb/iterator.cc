// SPDX-License-Identifier: MIT
/*
 * An iterator that skips tables.
 *
 * A scan's range is known only at the seek, and RocksDB does not ask table_filter again about a
 * table that an iterator has open. So there are two iterators inside. The "own" one is just what
 * RocksDB would have handed out. It keeps the tables of that moment, and serves whenever there is
 * any doubt. The "narrow" one is made at a seek, without the tables that have no key in the range.
 *
 * The two show the same rows within the range if they have the same sequence number and the same
 * super version, which is RocksDB's word for a set of memtables and tables. A snapshot would not
 * do: compaction filters, FIFO compaction and DeleteFilesInRange() pay no heed to one.
 */
#include "iterator.hh"

#include <algorithm>
#include <rocksdb/slice_transform.h>
#include <rocksdb/version.h>

#include "range.hh"

namespace grafite
{
/* Tells NewIterator() a sequence number. The own iterator keeps that moment's rows alive. */
struct Moment final : Snapshot {
	SequenceNumber GetSequenceNumber() const override
	{
		return sequence;
	}

	int64_t GetUnixTime() const override
	{
		return 0;
	}

	uint64_t GetTimestamp() const override
	{
		return 0;
	}

	SequenceNumber sequence = 0;
};

/* "" for an iterator that stands for an error. */
static std::string super_version_of(Iterator &iterator)
{
	std::string number;

	if (!iterator.GetProperty("rocksdb.iterator.super-version-number", &number).ok())
		number.clear();
	return number;
}

class SkippingIterator final : public Iterator
{
      public:
	SkippingIterator(std::unique_ptr<Own> given, const ReadOptions &given_options,
			 std::optional<SequenceNumber> sequence, std::shared_ptr<Handle> its_handle,
			 Indexer &its_indexer, bool is_primary)
	    : handle(std::move(its_handle)), family(*handle->family), indexer(its_indexer),
	      primary(is_primary), options(given_options), own(std::move(given)),
	      current(own->rows.get())
	{
		/* Other instances take no snapshot, and their sequence number seldom moves. */
		options.snapshot = primary ? &moment : nullptr;
		options.table_filter = [this](const TableProperties &table) {
			return admits(table);
		};
		show(sequence);
	}

	~SkippingIterator() override
	{
		/* It may have met the same error as it was made, and would keep that. */
		if (current->status().ok())
			handle->spares.offer(std::move(own));
	}

	void SeekToFirst() override
	{
		seek(false, nullptr, [&] { current->SeekToFirst(); });
	}

	void SeekToLast() override
	{
		seek(true, nullptr, [&] { current->SeekToLast(); });
	}

	void Seek(const Slice &target) override
	{
		seek(false, &target, [&] { current->Seek(target); });
	}

	void SeekForPrev(const Slice &target) override
	{
		seek(true, &target, [&] { current->SeekForPrev(target); });
	}

	void Next() override
	{
		if (prepare_step(false))
			current->Next();
	}

	void Prev() override
	{
		if (prepare_step(true))
			current->Prev();
	}

	bool Valid() const override
	{
		return current->Valid();
	}

	Slice key() const override
	{
		return current->key();
	}

	Slice value() const override
	{
		return current->value();
	}

	const WideColumns &columns() const override
	{
		return current->columns();
	}

	Slice timestamp() const override
	{
		return current->timestamp();
	}

	Status status() const override
	{
		return current->status();
	}

	Status GetProperty(std::string name, std::string *value) override
	{
		return current->GetProperty(std::move(name), value);
	}

	Status Refresh() override
	{
		return refresh(nullptr, [&] { return own->rows->Refresh(); });
	}

#if ROCKSDB_MAJOR >= 10
	Status Refresh(const Snapshot *snapshot) override
	{
		const Status status = refresh(snapshot,
					      [&] { return own->rows->Refresh(snapshot); });

		if (snapshot && !primary)
			super_version.clear();
		return status;
	}

	bool PrepareValue() override
	{
		return current->PrepareValue();
	}

	/* Such an iterator reads ahead for its ranges, and expects every seek. */
	void Prepare(const MultiScanArgs &scans) override
	{
		prepared = true;
		use_own();
		current->Prepare(scans);
	}
#endif

      private:
	void use_own()
	{
		own->follow(options);
		own->can_be_spare = false;
		current = own->rows.get();
	}

	void show(std::optional<SequenceNumber> sequence)
	{
		moment.sequence = sequence.value_or(0);
		super_version = sequence ? super_version_of(*own->rows) : "";
		reusable = false;
	}

	/* If RocksDB refuses, the iterator stays where it was. */
	template <class Call> Status refresh(const Snapshot *snapshot, Call call)
	{
		Status status;

		own->follow(options);

		const auto sequence = sequence_of(handle->db, snapshot,
						  [&] { return (status = call()).ok(); });

		if (status.IsNotSupported())
			return status;
		use_own();
		if (!options.pin_data)
			narrow.reset();
		show(sequence);
		return status;
	}

	template <class Call> void seek(bool backward, const Slice *target, Call call)
	{
		/* The target may be a key of the iterator that this seek replaces. */
		std::unique_ptr<Iterator> replaced;

		going_back = backward;
		if (!find_range(target)) {
			family.counters.count(PLAIN_NO_RANGE);
			use_own();
			return call();
		}

		const Trial::Turn turn = family.trial.next_turn();

		stopwatch = Trial::Stopwatch(turn.timed);
		sampled = turn.sampled;
		admitted.clear();

		const Counter outcome = turn.filtered ? narrow_down(replaced) : PLAIN_NO_GAIN;

		family.counters.count(outcome);
		if (outcome == SEEKS_FILTERED)
			current = narrow.get();
		else
			use_own();
		call();
		replaced.reset();
		if (turn.timed && (outcome == SEEKS_FILTERED || !turn.filtered))
			family.trial.report(turn, stopwatch.read());
		if (sampled)
			learn_from_seek();
		sampled = false;
	}

	bool find_range(const Slice *target)
	{
		if (!target || !options.prefix_same_as_start ||
		    !handle->has_prefixes(super_version) || !family.extractor->InDomain(*target))
			return range.set(options, going_back, target, nullptr);

		const Slice prefix = family.extractor->Transform(*target);

		return range.set(options, going_back, target, &prefix);
	}

	/* Makes the narrow iterator fit the range, or says why not. */
	Counter narrow_down(std::unique_ptr<Iterator> &replaced)
	{
		if (prepared)
			return PLAIN_READ_OPTIONS;
		if (super_version.empty())
			return PLAIN_OUTDATED;
		if (!tables || tables->superseded.load(std::memory_order_relaxed)) {
			tables = indexer.tables();
			reusable = false;
		}
		if (!tables || tables->by_name.empty() || !tables->query(range.bytes(), answer)) {
			indexer.miss();
			return PLAIN_NO_FILTERS;
		}
		/* A sampled seek wants to hear of every table. */
		if (reusable && answer == needed && (!sampled || options.pin_data))
			return SEEKS_FILTERED;
		/* Pinned keys must live as long as this iterator does. */
		if (narrow && options.pin_data)
			return PLAIN_READ_OPTIONS;

		needed.swap(answer);
		replaced = std::move(narrow);
		reusable = opening = true;
		/* If the own iterator is left as a spare, a scan makes this one in its place. */
		stopwatch.leave_out_if(own->can_be_spare && !replaced,
				       [&] { narrow = handle->new_iterator(options); });
		opening = false;
		if (narrow && super_version_of(*narrow) == super_version &&
		    (primary || handle->db.GetLatestSequenceNumber() == moment.sequence))
			return SEEKS_FILTERED;
		narrow.reset();
		super_version.clear();
		return PLAIN_OUTDATED;
	}

	/*
	 * RocksDB asks about level 0 when it makes the iterator, and about the rest as it gets
	 * there.
	 */
	bool admits(const TableProperties &properties)
	{
		const Table *table = tables->find(properties);

		if (!table) {
			family.counters.count(TABLES_WITHOUT_FILTER);
			indexer.miss();
			return true;
		}
		if (!opening && ends_search(*table)) {
			reusable = false;
			return true;
		}

		const bool is_needed = std::binary_search(needed.begin(), needed.end(), table->id);

		family.counters.count(is_needed ? TABLES_READ : TABLES_SKIPPED);
		if (sampled) {
			table->service->asked++;
			if (is_needed)
				admitted.push_back(table);
		}
		return is_needed;
	}

	/*
	 * RocksDB goes from table to table of a level until one has a key, and only an upper bound
	 * stops it sooner. So it gets the first table beyond the range, or it would open them all.
	 */
	bool ends_search(const Table &table) const
	{
		if (going_back)
			return range.is_below(table.last_key);
		return range.bytes().upper == GRAFITE_UPPER_PREFIX &&
		       range.is_above(table.first_key);
	}

	/* A read was in vain if the scan is empty, and may have been if the cuts were a guess. */
	void learn_from_seek()
	{
		const grafite_byte_range bytes = range.bytes();

		if (family.scans)
			grafite_scans_add(family.scans.get(), &bytes);
		for (const Table *table : admitted) {
			if (current->Valid() && table->saw_scans)
				continue;
			table->service->doubted++;
			if (table->deserves_new_filter())
				indexer.notice();
		}
	}

	/*
	 * A step that may leave the range needs all tables, so the own iterator takes over. Returns
	 * false if that has made the step already, because a bound has moved past the key.
	 */
	bool prepare_step(bool backward)
	{
		going_back = backward;
		if (current != narrow.get()) {
			own->follow(options);
			return true;
		}
		if (range.holds_step(options, backward) || !narrow->Valid())
			return true;
		family.counters.count(PLAIN_LEFT_RANGE);
		use_own();
		if (backward)
			current->SeekForPrev(narrow->key());
		else
			current->Seek(narrow->key());
		return current->Valid() && current->key() == narrow->key();
	}

	const std::shared_ptr<Handle> handle;
	Family &family;
	Indexer &indexer;
	const bool primary;

	/* The narrow iterator's options. Their bounds are the program's. */
	ReadOptions options;
	Moment moment;
	/* The own iterator's, or "" once no narrow one can match it. */
	std::string super_version;
	bool prepared = false;

	/* Most iterators seek once, and then need no more memory than this. */
	std::array<std::byte, 256> room;
	std::pmr::monotonic_buffer_resource memory{ room.data(), room.size(),
						    std::pmr::new_delete_resource() };

	Range range{ &memory };
	bool going_back = false;
	std::shared_ptr<const Tables> tables;
	/*
	 * The ids of the tables that the narrow iterator may open, and those of the latest query.
	 */
	std::pmr::vector<uint64_t> needed{ &memory }, answer{ &memory };
	/* The narrow iterator is being made; it can serve another range with the same answer. */
	bool opening = false, reusable = false;

	Trial::Stopwatch stopwatch{ false };
	bool sampled = false;
	std::vector<const Table *> admitted;

	std::unique_ptr<Own> own;
	std::unique_ptr<Iterator> narrow;
	Iterator *current;
};

/* With these, a status or a callback of the program's could tell that tables were skipped. */
static bool must_see_all_tables(const ReadOptions &options, bool primary)
{
#if ROCKSDB_MAJOR >= 10
	if (options.auto_refresh_iterator_with_snapshot)
		return true;
#endif
	return options.tailing || options.table_filter || options.timestamp ||
	       options.read_tier != kReadAllTier || options.max_skippable_internal_keys ||
	       (options.snapshot && !primary);
}

bool is_worth_wrapping(const ReadOptions &options, Family &family, bool primary)
{
	if (!options.iterate_lower_bound && !options.iterate_upper_bound &&
	    !(options.prefix_same_as_start && family.has_prefixes))
		family.counters.count(PLAIN_NO_RANGE);
	else if (!family.understood)
		family.counters.count(PLAIN_FAMILY_OPTIONS);
	else if (must_see_all_tables(options, primary))
		family.counters.count(PLAIN_READ_OPTIONS);
	else if (family.trial.takes_plain_iterator())
		family.counters.count(PLAIN_NO_GAIN);
	else
		return true;
	return false;
}

Iterator *wrap_iterator(std::unique_ptr<Own> own, const ReadOptions &options,
			std::optional<SequenceNumber> sequence, std::shared_ptr<Handle> handle,
			Indexer &indexer, bool primary)
{
	return new SkippingIterator(std::move(own), options, sequence, std::move(handle), indexer,
				    primary);
}
} // namespace grafite
