/* SPDX-License-Identifier: MIT */
/* Emulated times say little alone, so each figure is the ratio of two from the same run. */
#ifndef DUEL_H
#define DUEL_H

struct side {
	/* Does one round, and returns its seconds for each unit of work. */
	double (*round)(void *context);
	void *context;
};

/* Names the two columns. */
void duel_heading(const char *title, const char *first, const char *second);

/* Alternates the sides. Prints their medians, and the median of second / first by round. */
void duel(const char *label, struct side first, struct side second, const char *goal);

/* The same in fewer rounds, for sides that take long. */
void duel_in(int rounds, const char *label, struct side first, struct side second,
	     const char *goal);

#endif
