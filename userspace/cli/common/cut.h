/* SPDX-License-Identifier: MIT */
/* Cuts of byte keys as text: 12, /, /+8, \x00+8 or all. */
#ifndef CUT_H
#define CUT_H

#include <grafite/recipe.h>

#include "number.h"

/* Adds a cut to the recipe at @target, unless it is there. Returns as in number.h. */
const char *option_cut(const char *text, void *target);

/* As option_cut() takes it. A delimiter that a shell would misread is written as \xNN. */
struct label format_cut(struct grafite_cut cut);

/* All of them, with spaces between. */
struct label format_cuts(const struct grafite_cut *cuts, size_t count);

#endif
