/* SPDX-License-Identifier: MIT */
/* Keys as storage engines lay them out, and empty questions about them. */
#ifndef LAYOUTS_H
#define LAYOUTS_H

#include "keys.h"

#define NR_QUESTIONS 50000
#define MAX_LAYOUT_KEY 160

/* A key in the making. It has an outer prefix, such as a user, and an inner, such as a thread. */
struct draft {
	uint64_t outer;
	uint64_t inner; /* counts from 0 within the outer one */
	uint64_t row; /* likewise */
	size_t outer_end;
	size_t inner_end;
	size_t length;
	uint8_t bytes[MAX_LAYOUT_KEY];
};

struct layout {
	const char *name;
	void (*spell)(struct draft *draft);
	unsigned int fanout; /* the mean number of inner prefixes in an outer one */
	struct grafite_cut by_hand; /* the best for scans of inner prefixes */
};

/* The first known layouts, which the manual gives goals for. */
#define NR_ENGINES 7

/* Each list ends with a layout that has no name. */
extern const struct layout known_layouts[], further_layouts[];

enum question { INNER_SCAN, OUTER_SCAN, LOOKUP, NR_KINDS_OF_QUESTION };

/* The questions are empty, and within the bounds. There may be none of a kind. */
struct trial {
	struct byte_set keys;
	struct byte_set questions[NR_KINDS_OF_QUESTION];
};

/*
 * Half of all prefixes have keys, as in one of several runs, and the scans ask for the others.
 * A prefix has @rows on average, and a few have many times that. A lookup asks for an
 * absent row under a prefix that is there.
 */
struct trial trial_of_layout(const struct layout *layout, size_t count, unsigned int rows);

/*
 * The same for the lines of a file. With a @delimiter, half of the prefixes up to a line's last
 * one have keys. Otherwise half of the lines are keys, and the others are scanned as prefixes.
 * It takes lines in sorted order, until there are @most keys.
 */
struct trial trial_of_lines(const char *path, char delimiter, size_t most);

void trial_free(struct trial *trial);

struct grafite_byte_range trial_range(const struct trial *trial, enum question kind, size_t index);

#endif
