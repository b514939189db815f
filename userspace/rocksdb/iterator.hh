/* SPDX-License-Identifier: MIT */
#ifndef ITERATOR_HH
#define ITERATOR_HH

#include "indexer.hh"

namespace grafite
{
/*
 * Calls @make, which makes or refreshes iterators, and tells which sequence number they show.
 * RocksDB does not say, so it is known only if no write came between. Then a second try is cheap.
 */
template <class Make>
std::optional<SequenceNumber> sequence_of(DB &db, const Snapshot *snapshot, Make make)
{
	constexpr int MAX_TRIES = 4;

	for (int i = 0; i < MAX_TRIES; i++) {
		const SequenceNumber before = db.GetLatestSequenceNumber();

		if (!make())
			break;
		if (snapshot)
			return snapshot->GetSequenceNumber();
		if (db.GetLatestSequenceNumber() == before)
			return before;
	}
	return std::nullopt;
}

/* Whether an iterator with these options may gain by filters. If not, it counts the reason. */
bool is_worth_wrapping(const ReadOptions &options, Family &family, bool primary);

/* Takes RocksDB's own iterator, which was made with @options and shows @sequence. */
Iterator *wrap_iterator(std::unique_ptr<Own> own, const ReadOptions &options,
			std::optional<SequenceNumber> sequence, std::shared_ptr<Handle> handle,
			Indexer &indexer, bool primary);
} // namespace grafite

#endif
