// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"
#include "cli/common/cut.h"
#include "cli/output/mode.h"
#include "cli/output/report.h"

/* Only JSON has room for the cells after these, and a directory's file. */
#define TEXT_CELLS 13U

static struct store store;

static const struct option_spec options[] = { KEYSPACE_OPTION(store), JSON_OPTION, {} };

/* Thousandths only where there are any, so that whole bits stay an integer in JSON. */
static struct cell bits_cell(const struct grafite_ioc_describe *details)
{
	if (details->millibits)
		return cell_real("bits", total_bits(details->extent.bits, details->millibits));
	return cell_count("bits", details->extent.bits);
}

static bool has_bounds(const struct grafite_extent *extent)
{
	const struct grafite_range *bounds = &extent->bounds;

	if (extent->mode != GRAFITE_MODE_NONE || extent->flags)
		return extent->nr_keys;
	/* An unfiltered extent that takes in every key has no first or last. */
	return bounds->lo.group || bounds->lo.key || bounds->hi.key != UINT64_MAX;
}

static struct text bound_text(struct grafite_bytes bytes, const struct label *number,
			      struct key_types types)
{
	if (types.key == GRAFITE_KEY_BYTES)
		return text_of_bytes(bytes);
	return text_of(number->text);
}

static enum status print_extent(struct table *table, const struct grafite_description *description,
				struct key_types types)
{
	const struct grafite_ioc_describe *details = description->details;
	const struct grafite_extent *extent = &details->extent;
	const struct mode_words *words = mode_words(extent->mode, types.key);
	const struct label first = format_key(extent->bounds.lo, types);
	const struct label last = format_key(extent->bounds.hi, types);
	const struct label cuts = format_cuts(details->cuts, details->nr_cuts);
	const bool stale = extent->flags & GRAFITE_SPAN_STALE;
	const struct cell cells[] = {
		cell_word("id", extent->id),
		cell_count("offset", extent->offset),
		cell_size("length", extent->length),
		cell_text("state", stale ? "stale" : "ok"),
		cell_count("keys", extent->nr_keys),
		cell_if(has_bounds(extent),
			cell_bytes("first", bound_text(description->first_key, &first, types))),
		cell_if(has_bounds(extent),
			cell_bytes("last", bound_text(description->last_key, &last, types))),
		cell_text("mode", words->name),
		cell_text("wrong_maybe", stale ? "always" : words->wrong_maybe),
		bits_cell(details),
		cell_word("resolution", extent->resolution),
		cell_count("fences", extent->nr_fences),
		cell_size("memory", extent->memory),
		cell_if(grafite_store_is_directory(store.handle),
			cell_bytes("file", text_of_bytes(description->label))),
		cell_count("version", extent->version),
		cell_if(!stale, cell_text("guarantee", words->guarantee)),
		cell_text("lacks",
			  stale ? "a filter that is known to describe its bytes" : words->lacks),
		cell_if(details->nr_cuts, cell_text("cuts", cuts.text)),
		cell_if(extent->mode == GRAFITE_MODE_FITTED, cell_count("tail", details->tail)),
	};

	return table_add(table, cells,
			 report_json ? ARRAY_SIZE(cells) :
				       TEXT_CELLS + grafite_store_is_directory(store.handle));
}

static enum status describe_and_print(struct table *table, const struct grafite_extent *extent,
				      struct key_types types)
{
	struct grafite_description *description = NULL;
	enum status status = checked(grafite_view_describe(store.view, extent->id, &description));

	if (!status)
		status = print_extent(table, description, types);
	grafite_description_free(description);
	return status;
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
		status = describe_and_print(&table, &listing->extents[i], types);
	return table_end(&table, status, keyspace, ARRAY_SIZE(keyspace));
}

static enum status run(char **operands)
{
	enum status status = store_open(&store, operands[0], 0);
	struct grafite_listing *listing = NULL;

	if (!status)
		status = store_look(&store);
	if (!status)
		status = checked(grafite_view_list(store.view, &listing));
	if (!status)
		status = print_listing(listing);
	grafite_listing_free(listing);
	store_close(&store);
	return status;
}

const struct command cmd_list = {
	.name = "list",
	.summary = "show the extents of a keyspace",
	.usage = "STORE [--keyspace N] [--json]",
	.details =
		"Prints one line for each extent: id, offset, length, state, keys, first, last,\n"
		"mode, wrong_maybe, bits, resolution, fences, memory and, in a directory, file.\n"
		"wrong_maybe is the filter's guarantee: see MODES in grafitectl(8).",
	.example = "list store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
