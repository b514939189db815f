// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "cli/output/report.h"
#include "cli/output/summary.h"
#include "cli/sort/sorter.h"
#include "cli/store/open.h"

static struct store store;
static struct optional_u64 id;
static struct given_recipe given;
static struct import import = {
	.memory = DEFAULT_SORT_MEMORY,
};

static const struct option_spec options[] = {
	{ "id", "N", "your name for the extent (default: above all others)", option_u64, &id },
	{ "at", "BYTES", "where on a device it goes; a formatted one finds room", option_size,
	  &import.at },
	MEMORY_OPTION(import.memory),
	KEYSPACE_OPTION(store),
	BUILD_OPTIONS(given),
	JSON_OPTION,
	{},
};

static enum status check_types(const struct grafite_listing *listing, struct key_types types)
{
	if (!listing->nr_extents ||
	    (types.key == listing->key_type && types.group == listing->group_type))
		return STATUS_OK;
	return fail(STATUS_INPUT,
		    "%s: the file differs from keyspace %" PRIu32
		    " in --type or --group-type, which are %s and %s there",
		    store.name, store.keyspace, key_type_names[listing->key_type],
		    group_type_names[listing->group_type]);
}

static enum status choose_id(const struct grafite_listing *listing, uint64_t *chosen)
{
	if (!id.given && listing->nr_extents)
		*chosen = listing->extents[listing->nr_extents - 1].id + 1;
	if (!id.given && !*chosen)
		return fail(STATUS_INPUT, "%s: the greatest id is taken: give --id", store.name);
	if (listing_find(listing, *chosen))
		return fail(STATUS_INPUT,
			    "%s: id %" PRIu64 " is taken: choose another, or leave out --id",
			    store.name, *chosen);
	return STATUS_OK;
}

/* Gives the run its id, and finds what would make the commit fail. */
static enum status fit_into_keyspace(struct run *run, bool *is_first)
{
	struct grafite_listing *listing;
	enum status status = store_list_if_any(&store, &listing);

	if (status)
		return status;
	run->place.id = id.given ? id.value : 1;
	*is_first = !listing;
	if (!listing)
		return STATUS_OK;
	status = check_types(listing, run->types);
	if (!status)
		status = choose_id(listing, &run->place.id);
	grafite_listing_free(listing);
	return status;
}

/* Sets @committed, unless another add took the id meanwhile. */
static enum status try_commit(const struct run *run, bool *committed)
{
	struct grafite_transaction *transaction;
	enum status status = store_begin(&store, &transaction);

	if (status)
		return status;
	status = store_stage(&store, transaction, run);
	/* First, so that no row that a query has found is gone after the next mount. */
	if (!status)
		status = store_record(&store, run);
	if (!status) {
		int error = grafite_commit(transaction, 0, NULL);

		*committed = !error;
		if (error)
			store_forget(&store, &run->place.id);
		if (error && error != -EEXIST)
			status = store_fail_commit(&store, transaction, error);
	}
	grafite_end(transaction);
	return status;
}

static enum status report(const struct run *run)
{
	const struct cell cells[] = {
		cell_count("keyspace", store.keyspace),	 cell_word("id", run->place.id),
		cell_count("offset", run->place.offset), cell_size("length", run->place.length),
		cell_count("rows", run->built.nr_rows),
	};

	summary_note(run->built.filter, run->built.nr_rows, run->built.nr_cut);
	note("%s: added extent %" PRIu64 ", of %s", store.name, run->place.id,
	     format_size(run->place.length).text);
	if (report_json)
		return report_record(cells, ARRAY_SIZE(cells));
	return STATUS_OK;
}

static enum status add(struct run *run)
{
	bool is_first, committed = false;
	enum status status = fit_into_keyspace(run, &is_first);

	if (!status)
		status = store.ops->import(&store, &import, run);
	if (!status)
		status = store_begin_change(&store);
	while (!status && !committed) {
		status = fit_into_keyspace(run, &is_first);
		if (!status)
			status = try_commit(run, &committed);
	}
	if (!status)
		status = report(run);
	if (!status && is_first)
		store_note_first_extent(&store);
	return status;
}

static enum status run(char **operands)
{
	struct run added = RUN_INIT;
	enum status status;

	import.path = operands[1];
	status = recipe_resolve(&given, NULL, &import.recipe);
	import.recipe.block_size = import.recipe.block_size ?: DEFAULT_FENCES;
	added.types = recipe_types(&import.recipe);
	if (!status)
		status = store_open(&store, operands[0], O_RDWR);
	if (!status)
		status = add(&added);
	run_free(&added);
	store_close(&store);
	return status;
}

const struct command cmd_add = {
	.name = "add",
	.summary = "store a file of rows, with its filter",
	.usage = "STORE FILE [OPTION...]",
	.details =
		"Makes an extent of a list of keys, a CSV file or binary keys, in one step. On a\n"
		"device it sorts the rows if need be, writes them where no extent is, and reads\n"
		"them back; FILE may be - for standard input. In a directory FILE itself is the\n"
		"run, and cannot be written to until it is dropped. Queries see all of the rows\n"
		"or none. The filter has a fence every 4K, and records how the rows are read.",
	.example = "add store orders.csv --key order_id\n"
		   "add store paths.txt --type bytes --cut / --at 64M\n"
		   "add /srv/db /srv/db/a.csv --key 1",
	.options = options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
