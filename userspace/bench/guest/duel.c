// SPDX-License-Identifier: MIT
#include "duel.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 15 };

static int compare(const void *left, const void *right)
{
	const double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median(double *values, int count)
{
	qsort(values, count, sizeof(*values), compare);
	return values[count / 2];
}

void duel_heading(const char *title, const char *first, const char *second)
{
	printf("\n%-40s %13s %13s %6s  goal\n", title, first, second, "ratio");
}

void duel_in(int rounds, const char *label, struct side first, struct side second, const char *goal)
{
	double firsts[ROUNDS], seconds[ROUNDS], ratios[ROUNDS];

	first.round(first.context);
	second.round(second.context);
	for (int i = 0; i < rounds; i++) {
		firsts[i] = first.round(first.context);
		seconds[i] = second.round(second.context);
		ratios[i] = seconds[i] / firsts[i];
	}
	printf("%-40s %10.3f us %10.3f us %6.2f  %s\n", label, 1e6 * median(firsts, rounds),
	       1e6 * median(seconds, rounds), median(ratios, rounds), goal);
	fflush(stdout);
}

void duel(const char *label, struct side first, struct side second, const char *goal)
{
	duel_in(ROUNDS, label, first, second, goal);
}
