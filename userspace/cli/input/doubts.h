/* SPDX-License-Identifier: MIT */
/*
 * Text that could be read in two ways, in a file of keys or of ranges. A key that is changed is a
 * false "empty", so each doubt is an error that names the options which settle it.
 */
#ifndef DOUBTS_H
#define DOUBTS_H

#include "key-fields.h"

/* For a field that is a key of text or the name of a group: its escapes, blanks and quotes. */
enum status doubt_spelling(const struct grafite_recipe *recipe, struct key_parser *parser,
			   const struct row *row, struct text field);

/* For a line with '#' in front, which could be a row. */
enum status refuse_comment(const struct position *position);

/* The rest are for files of keys. A comment before the first row is judged once that is known. */
enum status doubt_comment(struct key_text *reader, const struct row *row);

/* @row is the first, or NULL if there is none. */
enum status doubt_early_comments(const struct key_text *reader, const struct row *row);

/* @named: it is a header that has the key's name. @numbered: the recipe gave the key's column. */
enum status doubt_first(const struct key_text *reader, const struct row *row, bool named,
			bool numbered);
enum status doubt_folds(struct key_text *reader, const struct row *row);
enum status doubt_row(struct key_text *reader, const struct row *row);

/* What is wrong with a row's key, and the option that could be missing. */
struct sentence explain_key(struct key_text *reader, const struct row *row, const char *why);

#endif
