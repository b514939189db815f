// SPDX-License-Identifier: MIT
#include "own.hh"

#include <rocksdb/version.h>

namespace grafite
{
/* RocksDB 11 puts off the work for an iterator until it moves, so there a spare saves nothing. */
static constexpr bool SPARES_PAY = ROCKSDB_MAJOR < 11;

/* All the options that an iterator heeds, but for those with which it is not wrapped. */
static auto settings_of(const ReadOptions &options)
{
	return std::tuple(
#if ROCKSDB_MAJOR >= 10
		options.auto_readahead_size, options.allow_unprepared_value,
		options.table_index_factory, options.io_activity, options.request_id,
#endif
#if ROCKSDB_MAJOR < 11
		options.managed,
#endif
		options.snapshot, !options.iterate_lower_bound, !options.iterate_upper_bound,
		options.total_order_seek, options.auto_prefix_mode, options.prefix_same_as_start,
		options.ignore_range_deletions, options.iter_start_ts, options.pin_data,
		options.verify_checksums, options.fill_cache, options.readahead_size,
		options.adaptive_readahead, options.async_io, options.rate_limiter_priority,
		options.deadline, options.io_timeout, options.background_purge_on_iterator_cleanup);
}

Own::Own(const ReadOptions &given) : can_be_spare(SPARES_PAY && !given.snapshot), options(given)
{
	if (given.iterate_lower_bound)
		options.iterate_lower_bound = &lower;
	if (given.iterate_upper_bound)
		options.iterate_upper_bound = &upper;
}

void Own::renew(DB &db, ColumnFamilyHandle *family)
{
	if (!rows || !can_be_spare || !rows->Refresh().ok())
		rows.reset(db.NewIterator(options, family));
}

void Own::follow(const ReadOptions &given)
{
	if (given.iterate_lower_bound)
		lower = *given.iterate_lower_bound;
	if (given.iterate_upper_bound)
		upper = *given.iterate_upper_bound;
}

bool Own::has_options(const ReadOptions &given) const
{
	return settings_of(options) == settings_of(given);
}

Spares::~Spares()
{
	drop();
}

std::unique_ptr<Own> Spares::take(const ReadOptions &options)
{
	std::unique_ptr<Own> own(slots.mine().exchange(nullptr));

	if (!own || !own->has_options(options))
		own = std::make_unique<Own>(options);
	own->round = round;
	own->follow(options);
	return own;
}

void Spares::offer(std::unique_ptr<Own> own)
{
	const uint64_t its_round = own->round;
	std::atomic<Own *> &slot = slots.mine();

	if (!own->can_be_spare)
		return;
	own.reset(slot.exchange(own.release()));
	/* Checked afterwards, since a drop may pass this slot at any moment. */
	if (round != its_round || closed)
		delete slot.exchange(nullptr);
}

void Spares::drop()
{
	round++;
	slots.for_each([](std::atomic<Own *> &slot) { delete slot.exchange(nullptr); });
}

void Spares::close()
{
	closed = true;
	drop();
}
} // namespace grafite
