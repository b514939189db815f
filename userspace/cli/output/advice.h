/* SPDX-License-Identifier: MIT */
/* What a filter is good for, what it is no good for, and what would serve instead. */
#ifndef ADVICE_H
#define ADVICE_H

#include <grafite.h>

#include "cli/common/text.h"

/* As notes, in the keys' own units. */
void advice_note(const struct grafite_filter *filter, const struct grafite_filter_info *info);

/* The questions that a filter of byte keys answers. */
struct sentence advice_questions(const struct grafite_filter_info *info);

#endif
