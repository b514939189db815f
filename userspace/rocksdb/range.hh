/* SPDX-License-Identifier: MIT */
/* The keys that an iterator can reach from a seek, as long as it goes on in that direction. */
#ifndef RANGE_HH
#define RANGE_HH

#include <grafite.h>
#include <memory_resource>
#include <rocksdb/options.h>

namespace grafite
{
using namespace rocksdb;

/* It has copies of the keys, since a program may change its bounds under a live iterator. */
class Range
{
      public:
	explicit Range(std::pmr::memory_resource *memory) : lo(memory), hi(memory)
	{
	}

	/*
	 * @target is null for a seek to the first or last key, and @prefix unless the iterator
	 * keeps to the target's. Returns false if the range is open at one end, or holds nothing.
	 */
	bool set(const ReadOptions &options, bool backward, const Slice *target,
		 const Slice *prefix)
	{
		const Slice *lower = options.iterate_lower_bound;
		const Slice *upper = options.iterate_upper_bound;
		const Slice *from = greater(greater(lower, prefix), backward ? nullptr : target);
		const Slice *to = upper;

		end = GRAFITE_UPPER_EXCLUDED;
		if (backward && target && (!upper || target->compare(*upper) < 0)) {
			to = target;
			end = GRAFITE_UPPER_INCLUDED;
		} else if (prefix && (!upper || is_past(*upper, *prefix))) {
			to = prefix;
			end = GRAFITE_UPPER_PREFIX;
		}
		if (!from || !to)
			return false;
		lo.assign(from->data(), from->size());
		hi.assign(to->data(), to->size());
		starts_with_prefix = prefix && *from == *prefix;
		return !is_above(*from);
	}

	grafite_byte_range bytes() const
	{
		return grafite_byte_range_of(grafite_bytes_of(lo.data(), lo.size()),
					     grafite_bytes_of(hi.data(), hi.size()), end);
	}

	/* Whether a step in this direction stays within it, with the bounds as they are now. */
	bool holds_step(const ReadOptions &options, bool backward) const
	{
		const Slice *lower = options.iterate_lower_bound;
		const Slice *upper = options.iterate_upper_bound;

		if (backward)
			return starts_with_prefix || (lower && lower->compare(slice(lo)) >= 0);
		return end == GRAFITE_UPPER_PREFIX || (upper && upper->compare(slice(hi)) <= 0);
	}

	bool is_below(const Slice &key) const
	{
		return key.compare(slice(lo)) < 0;
	}

	bool is_above(const Slice &key) const
	{
		if (end == GRAFITE_UPPER_PREFIX)
			return is_past(key, slice(hi));
		return key.compare(slice(hi)) >= (end == GRAFITE_UPPER_INCLUDED);
	}

      private:
	static Slice slice(const std::pmr::string &key)
	{
		return { key.data(), key.size() };
	}

	static const Slice *greater(const Slice *a, const Slice *b)
	{
		return !a || (b && b->compare(*a) > 0) ? b : a;
	}

	static bool is_past(const Slice &key, const Slice &prefix)
	{
		return key.compare(prefix) > 0 && !key.starts_with(prefix);
	}

	std::pmr::string lo, hi;
	grafite_upper end = GRAFITE_UPPER_EXCLUDED;
	bool starts_with_prefix = false;
};
} // namespace grafite

#endif
