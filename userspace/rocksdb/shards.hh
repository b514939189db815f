/* SPDX-License-Identifier: MIT */
/* Several of one thing, each in cache lines of its own, so that threads seldom share one. */
#ifndef SHARDS_HH
#define SHARDS_HH

#include <atomic>

namespace grafite
{
template <class T> class Shards
{
      public:
	T &mine()
	{
		static std::atomic<unsigned int> nr_threads;
		static thread_local const unsigned int index = nr_threads++ % NR_SHARDS;

		return shards[index].value;
	}

	template <class Visit> void for_each(Visit visit) const
	{
		for (Shard &shard : shards)
			visit(shard.value);
	}

      private:
	static constexpr unsigned int NR_SHARDS = 16;

	mutable struct alignas(64) Shard {
		T value = {};
	} shards[NR_SHARDS];
};
} // namespace grafite

#endif
