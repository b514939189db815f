/* SPDX-License-Identifier: MIT */
/* What a filter holds and promises. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include <grafite.h>

#include "cli/common/message.h"

/*
 * On standard error, for a filter that was just built from @nr_rows rows, of which @nr_cut had a
 * string that was too long for a key.
 */
void summary_note(const struct grafite_filter *filter, uint64_t nr_rows, uint64_t nr_cut);

/* In full, as a record. */
enum status summary_report(const struct grafite_filter *filter);

#endif
