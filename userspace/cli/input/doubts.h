/* SPDX-License-Identifier: MIT */
/*
 * Text that could be read in two ways, in a file of keys or of ranges. A key that is changed is a
 * false "empty", so each doubt is an error that names the options which settle it.
 */
#ifndef DOUBTS_H
#define DOUBTS_H

#include "cli/common/key-parse.h"
#include "rows.h"

/* For a field that is a key of text or the name of a group: its escapes, blanks and quotes. */
enum status doubt_spelling(const struct grafite_recipe *recipe, struct key_parser *parser,
			   const struct row *row, struct text field);

/* For a line with '#' in front, which could be a row. */
enum status refuse_comment(const struct position *position);

/* Whether the field after a time could say more of it: the time of day, or the offset. */
bool goes_on_in(enum time_detail detail, struct text next, bool is_first_row);

#endif
