// SPDX-License-Identifier: MIT
#include "mode.h"

#include "../common/array.h"

static const struct mode_words modes[] = {
	[GRAFITE_MODE_NONE] = {
		"none", "within-bounds",
		"a range outside the first and last key is \"empty\"",
		"a filter: every range that meets the bounds is \"maybe\"",
	},
	[GRAFITE_MODE_HASHED] = {
		"hashed", "bounded",
		"a wrong \"maybe\" has a bounded rate, for any keys and ranges",
		"exact answers: the bound grows with the width of the range",
	},
	[GRAFITE_MODE_EXACT] = {
		"exact", "never",
		"\"maybe\" is never wrong",
		NULL,
	},
	[GRAFITE_MODE_BUCKETING] = {
		"bucketing", "near-keys",
		"a range that touches no unit with a key in it is \"empty\"",
		"a bound: a range next to a key is nearly always \"maybe\"",
	},
	[GRAFITE_MODE_PREFIX] = {
		"prefix", "near-keys+bounded",
		"a wrong \"maybe\" has a bounded rate, for ranges that touch no unit with a key in it",
		"a bound next to keys: a range in a key's own unit is \"maybe\"",
	},
};

const struct mode_words *mode_words(enum grafite_mode mode)
{
	static const struct mode_words later = { "unknown", "unknown", "unknown", "unknown" };

	return mode < ARRAY_SIZE(modes) ? &modes[mode] : &later;
}

uint64_t guarded_range(const struct grafite_filter *filter)
{
	uint64_t range = 0;

	for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
		if (grafite_filter_bound(filter, range | bit) <= GUARDED_RATE)
			range |= bit;
	return range;
}
