/* SPDX-License-Identifier: MIT */
/* Telling which character stands between fields. */
#ifndef SEPARATOR_H
#define SEPARATOR_H

#include "input.h"

/* The start of a file, with at least one row that is no comment. Nothing is consumed. */
enum status separator_sample(struct input *input, struct text *sample);

/*
 * The candidate that most lines have outside quotes, or NO_SEPARATOR. The earlier
 * one wins a tie, and *rival is then the other; otherwise it is NO_SEPARATOR.
 */
char separator_of_sample(struct text sample, const char *candidates, char *rival);

/* The first candidate that the line has outside quotes, or else a space. */
char separator_of_line(struct text line, const char *candidates);

#endif
