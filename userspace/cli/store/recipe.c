// SPDX-License-Identifier: MIT
#include "recipe.h"

#include <errno.h>
#include <inttypes.h>

/* The size of a run's blocks, unless --fences gives another. */
#define DEFAULT_FENCES 4096

static int decode_note(const struct grafite_description *run, struct grafite_recipe *recipe)
{
	recipe->size = sizeof(*recipe);
	return grafite_recipe_decode(grafite_bytes_data(run->note), run->note.length, recipe);
}

bool recipe_is_recorded(const struct grafite_description *run)
{
	struct grafite_recipe recipe;

	return decode_note(run, &recipe) != -ENOMSG;
}

/* The types are the extent's, and so is the filter unless the user chooses another. */
static enum status take_description(const struct grafite_ioc_describe *extent,
				    const struct given_recipe *given, struct grafite_recipe *recipe)
{
	const struct grafite_recipe *said = &given->recipe;
	struct given_recipe amended = *given;

	if (extent->group_type && !column_is_given(&said->group))
		return fail(
			STATUS_INPUT,
			"extent %" PRIu64
			" does not record how its rows are read: give --key and the groups' column, which is --group-column for read and --group for repair",
			(uint64_t)extent->id);
	amended.has_type = true;
	amended.recipe.key_type = given->has_type ? said->key_type : extent->key_type;
	amended.recipe.group_type = said->group_type ?: extent->group_type;
	amended.recipe.block_size = said->block_size ?: DEFAULT_FENCES;
	if (said->flags || said->millibits || said->nr_cuts || given->range || given->resolution)
		return recipe_resolve(&amended, NULL, recipe);

	amended.recipe.millibits = extent->extent.bits * GRAFITE_MILLIBITS + extent->millibits;
	if (extent->extent.mode == GRAFITE_MODE_BUCKETING)
		amended.recipe.flags = GRAFITE_BUILD_BUCKETING;
	if (extent->extent.mode == GRAFITE_MODE_FITTED) {
		amended.recipe.flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL;
		amended.recipe.tail = extent->tail;
	}
	amended.recipe.nr_cuts = extent->nr_cuts;
	memcpy(amended.recipe.cuts, extent->cuts, sizeof(extent->cuts));
	return recipe_resolve(&amended, NULL, recipe);
}

enum status recipe_for_run(const struct grafite_description *run, const struct given_recipe *given,
			   struct grafite_recipe *recipe)
{
	int error = decode_note(run, recipe);

	if (error == -ENOMSG)
		return take_description(run->details, given, recipe);
	if (error)
		return fail(STATUS_INPUT,
			    "the recipe of extent %" PRIu64
			    " is damaged, or needs a later grafitectl",
			    (uint64_t)run->details->extent.id);
	return STATUS_OK;
}

enum status recipe_for_new(const struct given_recipe *given, const struct grafite_recipe *keyspace,
			   struct grafite_recipe *recipe)
{
	const enum status status = recipe_resolve(given, keyspace, recipe);

	recipe->block_size = recipe->block_size ?: DEFAULT_FENCES;
	return status;
}

enum status recipe_for_changed(const struct grafite_description *run,
			       const struct given_recipe *given,
			       const struct grafite_recipe *keyspace, struct grafite_recipe *recipe)
{
	struct grafite_recipe recorded;

	if (run && recipe_is_recorded(run) && !given->has_format)
		return recipe_for_run(run, given, &recorded) ?:
			       recipe_for_new(given, &recorded, recipe);
	/*
	 * A file has a label. An extent of a device may have been loaded from rows of another kind.
	 */
	if (!run || (keyspace && run->label.length))
		return recipe_for_new(given, keyspace, recipe);
	/* A default in place of a forgotten option could read other keys than the right ones. */
	if (!row_options_are_given(given))
		return fail(
			STATUS_INPUT,
			"extent %" PRIu64
			" does not record how its rows are read: give all the options that its filter was built with, or --format text if there were none, and its --keyspace",
			(uint64_t)run->details->extent.id);
	return take_description(run->details, given, recipe);
}
