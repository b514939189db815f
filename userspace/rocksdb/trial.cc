// SPDX-License-Identifier: MIT
#include "trial.hh"

namespace grafite
{
/* A wrong "plain" can cost a read at each seek, and a wrong "filtered" only microseconds. */
static constexpr int64_t FILTERED_TURNS = 65536, PLAIN_TURNS = 16384;
static constexpr unsigned int SEEKS_EACH_WAY = 64;
/* Plain seeks that take this long in all are reading, and beside that a filter costs nothing. */
static constexpr std::chrono::milliseconds READING_TIME{ 2 };

bool Trial::takes_plain_iterator()
{
	return !filters_pay.load(std::memory_order_relaxed) &&
	       turns_left.load(std::memory_order_relaxed) > 0 &&
	       turns_left.fetch_sub(1, std::memory_order_relaxed) > 0;
}

Trial::Turn Trial::next_turn()
{
	const int64_t left = turns_left.fetch_sub(1, std::memory_order_relaxed);
	/* The product has no short period, which a program's own cycle of scans could share. */
	const uint32_t dice = static_cast<uint64_t>(left) * 0x9e3779b97f4a7c15 >> 32;

	if (left <= 0)
		return { dice > UINT32_MAX / 2, true, false };
	return { filters_pay.load(std::memory_order_relaxed), false,
		 dice <= UINT32_MAX / SAMPLE_EVERY };
}

void Trial::report(Turn turn, Clock::duration time)
{
	const std::lock_guard lock(mutex);
	Tally &tally = turn.filtered ? filtered : plain;

	if (turns_left > 0 || tally.seeks == SEEKS_EACH_WAY)
		return;
	tally.seeks++;
	tally.time += time;

	const bool reading = plain.time >= READING_TIME;

	if (!reading && plain.seeks + filtered.seeks < 2 * SEEKS_EACH_WAY)
		return;
	/* The margin is for what is not timed: to wrap the iterator, and to delete a second one. */
	filters_pay = reading || filtered.time * 5 < plain.time * 4;
	turns_left = filters_pay ? FILTERED_TURNS : PLAIN_TURNS;
	plain = filtered = {};
}
} // namespace grafite
