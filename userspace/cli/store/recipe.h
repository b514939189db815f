/* SPDX-License-Identifier: MIT */
/* How an extent's rows are read, and how its filter is built. */
#ifndef RECIPE_H
#define RECIPE_H

#include "cli/input/build-settings.h"

/* Whether the note is a recipe. A daemon may keep anything in its own. */
bool recipe_is_recorded(const struct grafite_description *extent);

/* The recorded recipe. If there is none: what the description shows, and the user's options. */
enum status recipe_find(const struct grafite_description *extent, const struct given_recipe *given,
			struct grafite_recipe *recipe);

/* The same for rows that have changed. */
enum status recipe_amend(const struct grafite_description *extent, const struct given_recipe *given,
			 struct grafite_recipe *recipe);

#endif
