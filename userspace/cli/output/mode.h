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

const struct mode_words *mode_words(enum grafite_mode mode);

/* The most values that a range can have, and keep its bound within GUARDED_RATE. */
uint64_t guarded_range(const struct grafite_filter *filter);

#endif
