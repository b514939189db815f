// SPDX-License-Identifier: MIT
#include "recipe.h"

#include <inttypes.h>

#include "cli/output/mode.h"
#include "run.h"

/* The types are the keyspace's, unless the user says otherwise. */
static enum status take_layout(const struct grafite_ioc_describe *extent,
			       const struct key_layout *given, struct key_layout *layout)
{
	*layout = *given;
	if (!given->type.given)
		layout->type.value = extent->key_type;
	if (extent->group_type && !given->group_type.given)
		layout->group_type.value = extent->group_type;
	if (extent->group_type && !column_is_given(given->group))
		return fail(
			STATUS_INPUT,
			"extent %" PRIu64
			" does not record how its rows are read: give --key and the groups' column, which is --group-column for read and --group for repair",
			(uint64_t)extent->id);
	return STATUS_OK;
}

static void take_filter(const struct grafite_ioc_describe *extent, struct build_settings *settings)
{
	settings->bits = total_bits(extent->extent.bits, extent->millibits);
	settings->bucketing = extent->extent.mode == GRAFITE_MODE_BUCKETING;
	settings->fit = extent->extent.mode == GRAFITE_MODE_FITTED;
	if (settings->fit)
		settings->tail = (struct optional_u64){ extent->tail, true };
	settings->cuts.count = extent->nr_cuts;
	memcpy(settings->cuts.items, extent->cuts, sizeof(extent->cuts));
}

bool recipe_is_recorded(const struct grafite_description *extent)
{
	return text_starts(text_of_bytes(extent->note), "--format=");
}

enum status recipe_find(const struct grafite_description *extent, const struct key_layout *layout,
			struct build_settings *settings)
{
	const struct option_spec options[] = { BUILD_OPTIONS(*settings), {} };

	*settings = (struct build_settings)BUILD_SETTINGS_DEFAULTS;
	settings->fences = (struct optional_u64){ DEFAULT_FENCES, true };
	if (recipe_is_recorded(extent))
		return options_parse_words(options, text_of_bytes(extent->note));
	take_filter(extent->details, settings);
	return take_layout(extent->details, layout, &settings->layout);
}

static bool chooses_filter(const struct build_settings *settings)
{
	return settings->bits || settings->rate || settings->range || settings->resolution ||
	       settings->bucketing || settings->hash || settings->fit || settings->exact ||
	       settings->tail.given || settings->seed.given || settings->cuts.count;
}

/* A default in place of a forgotten option could read other keys, and give a wrong "empty". */
static enum status check_complete(const struct grafite_description *extent,
				  const struct key_layout *given)
{
	const uint64_t id = extent->details->extent.id;

	if (!recipe_is_recorded(extent) && !layout_is_given(given))
		return fail(
			STATUS_INPUT,
			"extent %" PRIu64
			" does not record how its rows are read: give all the options that its filter was built with, or --format text if there were none; --unfiltered needs none",
			id);
	if (recipe_is_recorded(extent) && layout_is_given(given) && !given->format.given)
		return fail(
			STATUS_INPUT,
			"extent %" PRIu64
			" records how its rows are read: give no option for that or, if they are now written otherwise, --format and all others that they need",
			id);
	return STATUS_OK;
}

enum status recipe_amend(const struct grafite_description *extent,
			 const struct build_settings *given, struct build_settings *settings)
{
	struct build_settings recorded;
	enum status status = check_complete(extent, &given->layout);

	if (!status)
		status = recipe_find(extent, &given->layout, &recorded);
	if (status)
		return status;
	*settings = chooses_filter(given) ? *given : recorded;
	settings->fences = given->fences.given ? given->fences : recorded.fences;
	if (layout_is_given(&given->layout))
		return take_layout(extent->details, &given->layout, &settings->layout);
	settings->layout = recorded.layout;
	/* The new rows may have no header. Only among text keys is there no telling. */
	if (!is_text_type(recorded.layout.type.value))
		settings->layout.header = false;
	return STATUS_OK;
}
