// SPDX-License-Identifier: MIT
#include "mode.h"

#include "lib/array.h"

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
	[GRAFITE_MODE_FITTED] = {
		"fitted", "unbounded",
		"a range that touches no unit with a key in it is \"empty\", and units follow the keys' density",
		"a bound: its rates are for wide ranges and for narrow ones next to keys, with no worst case",
	},
};

/* A string's key is its first 16 bytes, so no mode can tell strings apart by the rest. */
static const struct mode_words exact_strings = {
	"exact",
	"past-16-bytes",
	"\"maybe\" is wrong only where a string or a bound has more than 16 bytes",
	"the bytes past the 16th: strings that share their first 16 are one key",
};

static const struct mode_words hashed_strings = {
	"hashed",
	"past-16-bytes+bounded",
	"a wrong \"maybe\" has a bounded rate, for ranges within bytes 9 to 16 of a string",
	"the bytes past the 16th: strings that share their first 16 are one key",
};

static const struct mode_words hashed_bytes = {
	"hashed",
	"uncut+bounded",
	"a wrong \"maybe\" has a bounded rate, for the lookups, prefixes and ranges that it answers",
	"an answer to other ranges: those are \"maybe\" between the first and last key",
};

const struct mode_words *mode_words(enum grafite_mode mode, enum grafite_key_type type)
{
	static const struct mode_words later = { "unknown", "unknown", "unknown", "unknown" };

	if (type == GRAFITE_KEY_STRING && mode == GRAFITE_MODE_EXACT)
		return &exact_strings;
	if (type == GRAFITE_KEY_STRING && mode == GRAFITE_MODE_HASHED)
		return &hashed_strings;
	if (type == GRAFITE_KEY_BYTES && mode == GRAFITE_MODE_HASHED)
		return &hashed_bytes;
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
