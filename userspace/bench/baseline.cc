// SPDX-License-Identifier: MIT
// h(x) = (q(x / r) + x) mod r, with q linear modulo a prime.
#include "baseline.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <sdsl/sd_vector.hpp>
#include <vector>

struct baseline {
	static constexpr uint64_t prime = (UINT64_C(1) << 61) - 1;
	static constexpr uint64_t factor = 0x1234f00d9e3779b9, addend = 0x0badc0de7f4a7c15;

	uint64_t universe;
	uint64_t first_code;
	uint64_t last_code;
	sdsl::sd_vector<> codes;

	uint64_t hash(uint64_t key) const
	{
		unsigned __int128 product = (unsigned __int128)factor * (key / universe) + addend;
		uint64_t sum = ((uint64_t)product & prime) + (uint64_t)(product >> 61);
		uint64_t code = (sum < prime ? sum : sum - prime) % universe + key % universe;

		return code < universe ? code : code - universe;
	}

	// Finds the last code up to hi with one select, where rank(hi) - rank(lo) takes two.
	bool any(uint64_t lo, uint64_t hi) const
	{
		if (hi < first_code || lo > last_code)
			return false;
		hi = std::min(hi, last_code);

		const uint64_t bucket = hi >> codes.wl, mask = sdsl::bits::lo_set[codes.wl];
		uint64_t at = codes.high_0_select(bucket + 1), rank = at - bucket;

		while (rank && codes.high[at - 1] && codes.low[rank - 1] > (hi & mask)) {
			at--;
			rank--;
		}
		if (!rank)
			return false;
		if (!codes.high[at - 1] && lo >> codes.wl == bucket)
			return false;
		at = sdsl::bits::prev(codes.high.data(), at - 1);
		return ((at - (rank - 1)) << codes.wl | codes.low[rank - 1]) >= lo;
	}

	bool any_by_rank(uint64_t lo, uint64_t hi) const
	{
		const sdsl::sd_vector<>::rank_1_type rank(&codes);

		return lo <= last_code && rank(std::min(hi, last_code) + 1) > rank(lo);
	}

	using search = bool (baseline::*)(uint64_t, uint64_t) const;

	template <search find> bool probe_block(uint64_t lo, uint64_t hi) const
	{
		const uint64_t first = hash(lo), last = first + (hi - lo);

		return (this->*find)(first, last) ||
		       (last >= universe && (this->*find)(0, last - universe));
	}

	template <search find>
	void probe(const grafite_range *ranges, size_t count, bool *maybe) const
	{
		for (size_t i = 0; i < count; i++) {
			const uint64_t lo = ranges[i].lo.key, hi = ranges[i].hi.key;
			const uint64_t room = universe - 1 - lo % universe;

			if (hi - lo <= room)
				maybe[i] = probe_block<find>(lo, hi);
			else
				maybe[i] = hi - lo >= universe ||
					   probe_block<find>(lo, lo + room) ||
					   probe_block<find>(lo + room + 1, hi);
		}
	}
};

struct baseline *baseline_build(const uint64_t *keys, size_t count, unsigned int bits)
{
	auto *filter = new baseline;
	std::vector<uint64_t> codes(count);

	filter->universe = count << (bits - 2);
	std::transform(keys, keys + count, codes.begin(),
		       [filter](uint64_t key) { return filter->hash(key); });
	boost::sort::spreadsort::integer_sort(codes.begin(), codes.end());
	codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
	filter->first_code = codes.front();
	filter->last_code = codes.back();
	filter->codes = sdsl::sd_vector<>(codes.begin(), codes.end());
	return filter;
}

void baseline_free(struct baseline *filter)
{
	delete filter;
}

size_t baseline_bytes(const struct baseline *filter)
{
	return sdsl::size_in_bytes(filter->codes);
}

void baseline_probe(const struct baseline *filter, const struct grafite_range *ranges, size_t count,
		    bool *maybe)
{
	filter->probe<&baseline::any>(ranges, count, maybe);
}

void baseline_probe_dependent(const struct baseline *filter, const struct grafite_range *ranges,
			      size_t count, bool *maybe, size_t zero)
{
	bool answer = false;

	for (size_t i = 0; i < count; i++) {
		filter->probe<&baseline::any>(&ranges[i + (answer & zero)], 1, &answer);
		maybe[i] = answer;
	}
}

void baseline_probe_by_rank(const struct baseline *filter, const struct grafite_range *ranges,
			    size_t count, bool *maybe)
{
	filter->probe<&baseline::any_by_rank>(ranges, count, maybe);
}
