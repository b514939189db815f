/* SPDX-License-Identifier: MIT */
/* Telling which character stands between a file's fields. */
#ifndef SEPARATOR_H
#define SEPARATOR_H

#include "rows.h"

/**
 * struct separator_guess - what the first rows suggest
 * @best: the candidate that most have outside quotes, or GRAFITE_NO_SEPARATOR. The earlier wins a
 * tie.
 * @rival: the other one in a tie; otherwise GRAFITE_NO_SEPARATOR
 * @unanimous: every row has @best
 * @starts_with_bar: the first row has one
 * @first: the first row
 */
struct separator_guess {
	char best;
	char rival;
	bool unanimous;
	bool starts_with_bar;
	struct position first;
};

/* The candidates are among tab, semicolon, comma, bar and GRAFITE_BLANKS. No row is consumed. */
enum status separator_of_file(struct rows *rows, const char *candidates,
			      struct separator_guess *guess);

/* The first of tab, comma and semicolon that the row at the start has, or else GRAFITE_BLANKS. */
char separator_of_row(struct rows *rows, struct text text);

#endif
