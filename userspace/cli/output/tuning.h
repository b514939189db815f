/* SPDX-License-Identifier: MIT */
/* What tuning found. */
#ifndef TUNING_H
#define TUNING_H

#include <grafite.h>

#include "cli/common/message.h"

/**
 * struct tuning_report - a tuning, and what it does not know itself
 * @tuning: the tuning
 * @info: its description
 * @type: of the keys
 * @bits: the budget
 * @nr_alike: ranges that hold no string, but do hold the first 16 bytes of one. The tuning
 *      counts them as occupied, though they are empty, and every filter gets them wrong.
 */
struct tuning_report {
	const struct grafite_tuning *tuning;
	struct grafite_tuning_info info;
	enum grafite_key_type type;
	double bits;
	uint64_t nr_alike;
};

/* The candidates as a table, and the verdict on standard error. */
enum status tuning_print(const struct tuning_report *report);

#endif
