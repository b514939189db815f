/* SPDX-License-Identifier: MIT */
/* Telling which character stands between fields. */
#ifndef SEPARATOR_H
#define SEPARATOR_H

#include "text.h"

/* The bytes of a file that separator_of_sample() wants to see. */
#define SEPARATOR_SAMPLE (64 << 10)

/*
 * The candidate that most lines have outside quotes, or NO_SEPARATOR. The earlier
 * one wins a tie, and *rival is then the other; otherwise it is NO_SEPARATOR.
 */
char separator_of_sample(struct text sample, const char *candidates, char *rival);

/* The first candidate that the line has outside quotes, or else a space. */
char separator_of_line(struct text line, const char *candidates);

#endif
