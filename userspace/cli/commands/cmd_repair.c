// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "commands.h"
#include "cli/store/indexer.h"
#include "cli/store/store.h"

static struct store store;
static struct indexer indexer;
static struct optional_u64 length;
static bool all;

static const struct option_spec options[] = {
	{ "all", NULL, "the stale extents, and every run that a lost log had", option_flag, &all },
	{ "unfiltered", NULL, "read no rows: make the extents \"maybe\" for every range",
	  option_flag, &indexer.unfiltered },
	{ "length", "BYTES", "the size of the rows that are on the device now, for one ID",
	  option_size, &length },
	KEYSPACE_OPTION(store),
	BUILD_OPTIONS(indexer.given),
	{},
};

static struct grafite_repair request = { .size = sizeof(request),
					 .index = index_rows,
					 .context = &indexer };

static enum status repair(struct store *keyspace)
{
	const int error = grafite_store_repair(keyspace->handle, &request);
	const struct indexed *run = indexer.indexed.items;

	for (size_t i = 0; i < indexer.indexed.count && !error; i++) {
		if (indexer.unfiltered)
			note("%s: extent %" PRIu64 " is \"maybe\" for every range", store.name,
			     run[i].id);
		else
			note("%s: extent %" PRIu64 " has %" PRIu64 " key%s", store.name, run[i].id,
			     run[i].nr_keys, plural(run[i].nr_keys));
	}
	return indexer_end(&indexer, error);
}

static enum status run(char **operands)
{
	struct array ids = {};
	enum status status = ids_parse(operands + 1, &ids);

	if (!status && all == !!ids.count)
		status = fail_usage("give the IDs to repair, or --all");
	if (!status && length.given && (ids.count != 1 || !length.value))
		status = fail_usage("--length takes a size above zero, and goes with one ID");
	request.ids = ids.items;
	request.nr_ids = ids.count;
	request.length = length.value;
	indexer.takes_all = all;
	indexer.flags = ids.count == 1 ? 0 : BUILD_QUIET;
	/* Ids, and options that say how rows are read, are those of one keyspace. */
	store.has_keyspace |= !all || row_options_are_given(&indexer.given);
	if (!status)
		status = store_each_keyspace(&store, operands[0], GRAFITE_STORE_WRITE, repair);
	free(ids.items);
	return status;
}

const struct command cmd_repair = {
	.name = "repair",
	.summary = "build stale extents' filters again",
	.usage = "STORE ID... [OPTION...]\n"
		 "STORE --all [OPTION...]",
	.details =
		"Builds each extent's filter from the rows that it holds now, in one commit for\n"
		"each keyspace. It writes no rows. An extent from add or sync knows its options;\n"
		"for any other, give all that build had, or --format text if it had none.",
	.example = "repair store --all\n"
		   "repair store 1 --unfiltered",
	.options = options,
	.min_operands = 1,
	.max_operands = INT_MAX,
	.run = run,
};
