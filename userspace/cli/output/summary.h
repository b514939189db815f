/* SPDX-License-Identifier: MIT */
/* What a filter holds and promises. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include <grafite.h>

#include "../common/message.h"

/* In two lines on standard error, for a filter that was just built from this many rows. */
void summary_note(const struct grafite_filter *filter, size_t rows);

/* In full, as a record. */
enum status summary_report(const struct grafite_filter *filter);

#endif
