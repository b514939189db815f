/* SPDX-License-Identifier: MIT */
/* Which recipe reads a run's rows: its own, the keyspace's, or what the user's options say. */
#ifndef RECIPE_H
#define RECIPE_H

#include "cli/input/build.h"

/* Whether the note is a recipe. A daemon may keep anything in its own. */
bool recipe_is_recorded(const struct grafite_description *run);

/* For a new file. @keyspace may be NULL. Unlike recipe_resolve(), it always asks for fences. */
enum status recipe_for_new(const struct given_recipe *given, const struct grafite_recipe *keyspace,
			   struct grafite_recipe *recipe);

/* For a run as it was indexed: its own or, if it has none, what the options and its filter show. */
enum status recipe_for_run(const struct grafite_description *run, const struct given_recipe *given,
			   struct grafite_recipe *recipe);

/* For a run whose bytes may have changed. @run and @keyspace may be NULL. */
enum status recipe_for_changed(const struct grafite_description *run,
			       const struct given_recipe *given,
			       const struct grafite_recipe *keyspace,
			       struct grafite_recipe *recipe);

#endif
