/* SPDX-License-Identifier: MIT */
/* What the filters did for one column family, and why they did no more. */
#ifndef COUNTERS_HH
#define COUNTERS_HH

#include <array>
#include <cstdint>

#include "shards.hh"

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

class Counters
{
      public:
	void count(Counter counter)
	{
		shards.mine()[counter].fetch_add(1, std::memory_order_relaxed);
	}

	uint64_t operator[](Counter counter) const
	{
		uint64_t sum = 0;

		shards.for_each([&](const Values &values) { sum += values[counter]; });
		return sum;
	}

      private:
	using Values = std::array<std::atomic<uint64_t>, NR_COUNTERS>;

	Shards<Values> shards;
};
} // namespace grafite

#endif
