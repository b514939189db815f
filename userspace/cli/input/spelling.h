/* SPDX-License-Identifier: MIT */
/* The options that say how keys are written, which key files and ranges share. */
#ifndef SPELLING_H
#define SPELLING_H

#include "cli/common/encoding.h"
#include "cli/common/options.h"
#include "rows.h"

/* Each flag settles a doubt. With neither of a pair, a file that raises it is refused. */
struct spelling {
	enum encoding encoding;
	bool quotes;
	bool no_quotes;
	bool comments;
	bool no_comments;
};

const char *option_encoding(const char *text, void *target); /* enum encoding */

/* clang-format off */
#define SPELLING_OPTIONS(spelling) { .target = (struct option_spec[]){ \
	{ "encoding", "HOW", "how keys are spelled: raw (the default), hex or escaped", \
	  option_encoding, &(spelling).encoding }, \
	{ "quotes", NULL, "a field that starts with \" is quoted, even over lines", \
	  option_flag, &(spelling).quotes }, \
	{ "no-quotes", NULL, "\" is a character like any other", \
	  option_flag, &(spelling).no_quotes }, \
	{ "comments", NULL, "every line that starts with # is a comment", \
	  option_flag, &(spelling).comments }, \
	{ "no-comments", NULL, "lines that start with # are rows", \
	  option_flag, &(spelling).no_comments }, \
	{}, \
} }
/* clang-format on */

enum status spelling_check(const struct spelling *spelling);

/* Sets up a reader for keys of this type. Call it again once the separator is known. */
void spelling_apply(const struct spelling *spelling, enum grafite_key_type type, struct rows *rows);

#endif
