// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "commands.h"
#include "../store/store.h"
#include "../output/mode.h"
#include "../output/report.h"

static struct store store;

static const struct option_spec options[] = { KEYSPACE_OPTION(store), JSON_OPTION, {} };

static enum status print_extent(struct table *table, const struct grafite_extent *extent,
				struct key_types types)
{
	const struct mode_words *words = mode_words(extent->mode, types.key);
	const struct label first = format_key(extent->bounds.lo, types);
	const struct label last = format_key(extent->bounds.hi, types);
	bool has_bounds = extent->nr_keys || extent->mode == GRAFITE_MODE_NONE;
	bool stale = extent->flags & GRAFITE_SPAN_STALE;
	const struct cell cells[] = {
		cell_word("id", extent->id),
		cell_count("offset", extent->offset),
		cell_size("length", extent->length),
		cell_text("state", stale ? "stale" : "ok"),
		cell_count("keys", extent->nr_keys),
		cell_if(has_bounds, cell_text("first", first.text)),
		cell_if(has_bounds, cell_text("last", last.text)),
		cell_text("mode", words->name),
		cell_text("wrong_maybe", stale ? "always" : words->wrong_maybe),
		cell_count("bits", extent->bits),
		cell_word("resolution", extent->resolution),
		cell_count("fences", extent->nr_fences),
		cell_size("memory", extent->memory),
		/* Only JSON has room for these three. */
		cell_count("version", extent->version),
		cell_if(!stale, cell_text("guarantee", words->guarantee)),
		cell_text("lacks", stale ? "a filter: its data was written to" : words->lacks),
	};

	return table_add(table, cells, ARRAY_SIZE(cells) - (report_json ? 0 : 3));
}

static enum status print_listing(const struct grafite_listing *listing)
{
	const struct key_types types = { listing->key_type, listing->group_type };
	const struct cell keyspace[] = {
		cell_count("keyspace", store.keyspace),
		cell_count("version", listing->version),
		cell_text("key_type", key_type_names[types.key]),
		cell_text("group_type", group_type_names[types.group]),
	};
	struct table table = { .name = "extents" };
	enum status status = STATUS_OK;

	for (size_t i = 0; i < listing->nr_extents && !status; i++)
		status = print_extent(&table, &listing->extents[i], types);
	return table_end(&table, status, keyspace, ARRAY_SIZE(keyspace));
}

static enum status run(char **operands)
{
	enum status status = store_open(&store, operands[0], O_RDONLY);
	struct grafite_listing *listing = NULL;

	if (!status)
		status = store_list(&store, &listing);
	if (!status)
		status = print_listing(listing);
	grafite_listing_free(listing);
	store_close(&store);
	return status;
}

const struct command cmd_list = {
	.name = "list",
	.summary = "show the extents of a keyspace",
	.usage = "NAME [--keyspace N] [--json]",
	.details =
		"Prints one line for each extent: id, offset, length, state, keys, first, last,\n"
		"mode, wrong_maybe, bits, resolution, fences and memory. wrong_maybe is the\n"
		"filter's guarantee: see MODES in grafitectl(8).",
	.example = "list store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
