/* SPDX-License-Identifier: MIT */
/* Cuts of byte keys as text: 12, /, /+8, \x00+8, /@2, counted4+0 or all. */
#ifndef CUT_H
#define CUT_H

#include <grafite/recipe.h>

#include "number.h"

/* Among the flags of a recipe as it was given: --cut none. recipe_resolve() takes it out. */
#define CUT_NONE (1U << 31)

/* Adds a cut to the recipe at @target, unless it is there. Returns as in number.h. */
const char *option_cut(const char *text, void *target);

/* As option_cut() takes it. A delimiter that a shell would misread is written as 0xNN. */
struct label format_cut(struct grafite_cut cut);

/* All of them, with spaces between. */
struct label format_cuts(const struct grafite_cut *cuts, size_t count);

#endif
