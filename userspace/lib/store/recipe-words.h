/* SPDX-License-Identifier: MIT */
/* A recipe's older form: words such as "--key=2", each ended by a NUL. It is only ever read. */
#ifndef LIB_RECIPE_WORDS_H
#define LIB_RECIPE_WORDS_H

#include <grafite/recipe.h>

/*
 * Fills a zeroed recipe, and leaves it to the caller to check its ranges. Fails as decoding does.
 */
int gf_recipe_from_words(const char *words, size_t size, struct grafite_recipe *recipe);

#endif
