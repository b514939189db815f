/* SPDX-License-Identifier: MIT */
/*
 * Whether filters pay in one column family. A filtered seek needs an iterator of its own, which
 * can cost more than to search a few cached blocks. So now and then some seeks are timed, half of
 * them filtered and half plain, and the faster way is kept until the next trial.
 */
#ifndef TRIAL_HH
#define TRIAL_HH

#include <atomic>
#include <chrono>
#include <mutex>

namespace grafite
{
class Trial
{
      public:
	using Clock = std::chrono::steady_clock;

	/* What one seek is to do. A sampled one tells the builders of filters about itself. */
	struct Turn {
		bool filtered, timed, sampled;
	};

	/* Unless it @runs, it never looks at the clock. */
	class Stopwatch
	{
	      public:
		explicit Stopwatch(bool is_running) : runs(is_running), start(now())
		{
		}

		template <class Work> void leave_out_if(bool condition, Work work)
		{
			const Clock::duration before = read();

			work();
			if (condition)
				start = now() - before;
		}

		Clock::duration read() const
		{
			return now() - start;
		}

	      private:
		Clock::time_point now() const
		{
			return runs ? Clock::now() : Clock::time_point();
		}

		bool runs;
		Clock::time_point start;
	};

	static constexpr unsigned int SAMPLE_EVERY = 8;

	/* Whether a new iterator is to be RocksDB's own. That counts as a turn. */
	bool takes_plain_iterator();
	Turn next_turn();
	void report(Turn turn, Clock::duration time);

      private:
	static constexpr int64_t FIRST_TURNS = 4096;

	/* The turns until the next trial, which lasts while this is not positive. */
	std::atomic<int64_t> turns_left = FIRST_TURNS;
	std::atomic<bool> filters_pay = true;

	std::mutex mutex;
	struct Tally {
		unsigned int seeks = 0;
		Clock::duration time = {};
	} plain, filtered;
};
} // namespace grafite

#endif
