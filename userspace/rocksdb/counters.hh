/* SPDX-License-Identifier: MIT */
/* What the filters did for one column family, and why they did no more. */
#ifndef COUNTERS_HH
#define COUNTERS_HH

#include <atomic>
#include <cstdint>
#include <iterator>

namespace grafite
{
enum Counter {
	SEEKS_FILTERED,
	TABLES_SKIPPED,
	TABLES_READ,
	TABLES_WITHOUT_FILTER,
	PLAIN_NO_RANGE,
	PLAIN_NO_FILTERS,
	PLAIN_NO_GAIN,
	PLAIN_OUTDATED,
	PLAIN_LEFT_RANGE,
	PLAIN_READ_OPTIONS,
	PLAIN_FAMILY_OPTIONS,
	FILTERS_OF_NEW_TABLES,
	FILTERS_OF_OLD_TABLES,
	FILTERS_REBUILT,
	FILTERS_FAILED,
	NR_COUNTERS
};

inline constexpr const char *COUNTER_NAMES[] = {
	"seeks-filtered",	 "tables-skipped",	 "tables-read",
	"tables-without-filter", "plain-no-range",	 "plain-no-filters",
	"plain-no-gain",	 "plain-outdated",	 "plain-left-range",
	"plain-read-options",	 "plain-family-options", "filters-of-new-tables",
	"filters-of-old-tables", "filters-rebuilt",	 "filters-failed",
};
static_assert(std::size(COUNTER_NAMES) == NR_COUNTERS);

/* Threads count in different cache lines, so that scans do not wait for each other. */
class Counters
{
      public:
	void count(Counter counter)
	{
		static std::atomic<unsigned int> nr_threads;
		static thread_local const unsigned int shard = nr_threads++ % NR_SHARDS;

		shards[shard].values[counter].fetch_add(1, std::memory_order_relaxed);
	}

	uint64_t operator[](Counter counter) const
	{
		uint64_t sum = 0;

		for (const Shard &shard : shards)
			sum += shard.values[counter].load(std::memory_order_relaxed);
		return sum;
	}

      private:
	static constexpr unsigned int NR_SHARDS = 16;

	struct alignas(64) Shard {
		std::atomic<uint64_t> values[NR_COUNTERS] = {};
	} shards[NR_SHARDS];
};
} // namespace grafite

#endif
