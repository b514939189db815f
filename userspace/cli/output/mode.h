/* SPDX-License-Identifier: MIT */
/* What each mode of filter promises, in words. */
#ifndef MODE_H
#define MODE_H

#include <grafite.h>

/* The false-positive rate at which reports give the widest range. */
#define GUARDED_RATE 0.01

/**
 * struct mode_words - one mode
 * @name: its name
 * @wrong_maybe: when it wrongly says "maybe", in a word for a table
 * @guarantee: what it promises, besides that "empty" is never wrong
 * @lacks: what it does not; NULL if nothing
 */
struct mode_words {
	const char *name;
	const char *wrong_maybe;
	const char *guarantee;
	const char *lacks;
};

const struct mode_words *mode_words(enum grafite_mode mode, enum grafite_key_type type);

/* Whether the mode is one of the two that hash whole units, and so has a bound on its rate. */
static inline bool mode_is_hashed(enum grafite_mode mode)
{
	return mode == GRAFITE_MODE_HASHED || mode == GRAFITE_MODE_PREFIX;
}

/* Whether the filter answers ranges whose bounds are in different groups. */
static inline bool answers_across_groups(const struct grafite_filter_info *info)
{
	return info->nr_segments > 0;
}

static inline double total_bits(uint32_t bits, uint32_t millibits)
{
	return bits + (double)millibits / GRAFITE_MILLIBITS;
}

/* The most values that a range can have, and keep its bound within GUARDED_RATE. */
uint64_t guarded_range(const struct grafite_filter *filter);

#endif
