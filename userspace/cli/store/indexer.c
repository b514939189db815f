// SPDX-License-Identifier: MIT
#include "indexer.h"

#include <errno.h>
#include <inttypes.h>

#include "store.h"

/* If the user has named no run, options about rows are for those whose own recipe will not do. */
static struct given_recipe options_for(const struct indexer *indexer,
				       const struct grafite_rows *rows)
{
	struct given_recipe given = indexer->given;

	if (rows->is_foreign)
		return (struct given_recipe){};
	if (indexer->takes_all && rows->was && recipe_is_recorded(rows->was) &&
	    (given.has_format || rows->is_unchanged)) {
		/* The options of the filter are the last members of a recipe. */
		memset(&given.recipe, 0, offsetof(struct grafite_recipe, flags));
		given.has_format = given.has_type = false;
	}
	return given;
}

static enum status build(const struct indexer *indexer, const struct grafite_rows *rows,
			 struct built *built)
{
	const struct label extent = format_label("extent %" PRIu64, rows->id);
	const unsigned int flags = BUILD_ANY_ORDER | BUILD_NOTE | BUILD_ALLOW_EMPTY;
	const struct given_recipe options = options_for(indexer, rows), *given = &options;
	struct grafite_recipe recipe;
	enum status status = recipe_for_changed(rows->was, given, rows->recipe, &recipe);
	struct input input;

	/* The same bytes need no guess about their header. */
	if (!status && rows->is_unchanged && recipe_is_recorded(rows->was) &&
	    !row_options_are_given(given)) {
		struct grafite_recipe own;

		status = recipe_for_run(rows->was, given, &own);
		recipe.reading = own.reading;
	}
	if (status)
		return status;
	input_open_part(&input, rows->name ?: extent.text, rows->fd, rows->offset, rows->length);
	if (!rows->name && recipe.format == GRAFITE_FORMAT_TEXT)
		status = input_trim_zeros(&input);
	if (!status)
		status = build_from(&recipe, &input, indexer->flags | flags, built);
	input_close(&input);
	return status;
}

int index_rows(void *context, const struct grafite_rows *rows, struct grafite_filter **filter)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct indexer *indexer = context;
	struct indexed indexed = { .id = rows->id };
	struct built built = {};

	indexer->status = indexer->unfiltered ? STATUS_OK : build(indexer, rows, &built);
	if (indexer->status)
		return -EINVAL;
	if (built.filter)
		grafite_filter_describe(built.filter, &info);
	indexed.nr_keys = info.nr_keys;
	*filter = built.filter;
	return array_append(&indexer->indexed, &indexed, sizeof(indexed)) ? 0 : -ENOMEM;
}

enum status indexer_end(struct indexer *indexer, int error)
{
	const enum status status = checked(error);

	free(indexer->indexed.items);
	indexer->indexed = (struct array){};
	return status && indexer->status ? indexer->status : status;
}
