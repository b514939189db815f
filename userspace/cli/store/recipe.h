/* SPDX-License-Identifier: MIT */
/* How an extent's rows are read, and how its filter is built. */
#ifndef RECIPE_H
#define RECIPE_H

#include "cli/input/build-settings.h"

/* Whether the note is one that add or repair made. A daemon may keep anything in its own. */
bool recipe_is_recorded(const struct grafite_description *extent);

/*
 * The settings that add or repair recorded, if the extent has a note. Otherwise those that
 * its description shows, with @layout for the rest. They point into the description.
 */
enum status recipe_find(const struct grafite_description *extent, const struct key_layout *layout,
			struct build_settings *settings);

/*
 * The same, but options that the user gave replace the recorded ones: any that says how to read
 * rows replaces all of those, and likewise for those that choose the kind and size of filter.
 * Fails where defaults would stand in for options that the user may have forgotten.
 */
enum status recipe_amend(const struct grafite_description *extent,
			 const struct build_settings *given, struct build_settings *settings);

#endif
