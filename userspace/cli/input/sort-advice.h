/* SPDX-License-Identifier: MIT */
/* The shell command that would sort a key file. */
#ifndef SORT_ADVICE_H
#define SORT_ADVICE_H

#include "layout.h"

/* Prints it as a note, if sort(1) knows the keys' order. The first lines stay as they are. */
void advise_sort(const struct key_layout *settled, const char *path, uint64_t first_lines);

#endif
