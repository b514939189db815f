// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "commands.h"
#include "cli/input/key-reader.h"
#include "cli/output/report.h"
#include "cli/store/indexer.h"
#include "cli/store/store.h"

static struct store store;
static struct indexer indexer = { .flags = BUILD_QUIET };
static struct grafite_sync request = { .size = sizeof(request),
				       .index = index_rows,
				       .context = &indexer };

static const struct option_spec options[] = {
	{ "match", "GLOB", "the files to search, now and in future, such as '*.log*'",
	  option_string, &request.match },
	BIT_OPTION("immutable", "your word that no file is ever changed in place", request.flags,
		   GRAFITE_SYNC_IMMUTABLE),
	BIT_OPTION("allow-empty", "take a pattern that no file matches yet", request.flags,
		   GRAFITE_SYNC_ALLOW_EMPTY),
	KEYSPACE_OPTION(store),
	BUILD_OPTIONS(indexer.given),
	JSON_OPTION,
	{},
};

static enum status print_counts(const struct grafite_listing *files, size_t nr_indexed)
{
	size_t nr_whole = 0;

	for (size_t i = 0; i < files->nr_extents; i++)
		nr_whole += !!files->extents[i].flags;
	if (report_json) {
		const struct cell cells[] = {
			cell_count("keyspace", store.keyspace),
			cell_count("files", files->nr_extents),
			cell_count("indexed", nr_indexed),
			cell_count("stale", nr_whole),
		};

		return report_record(cells, ARRAY_SIZE(cells));
	}
	note("%s: %zu file%s: %zu newly indexed, %zu to be searched whole", store.name,
	     files->nr_extents, plural(files->nr_extents), nr_indexed, nr_whole);
	return STATUS_OK;
}

static enum status sync_files(void)
{
	struct grafite_listing *files = NULL;
	struct grafite_recipe recipe;
	enum status status = recipe_for_new(&indexer.given, store.recipe, &recipe);
	size_t nr_indexed;
	int error;

	if (status && store.recipe)
		note("if all its runs are files of the pattern, 'grafitectl drop --all --keyspace %" PRIu32
		     "' lets you start again",
		     store.keyspace);
	if (status)
		return status;
	/* Another sync may record one while this waits for the lock. */
	if ((!store.recipe && request.match) || row_options_are_given(&indexer.given))
		request.recipe = &recipe;
	error = grafite_store_sync(store.handle, &request);
	nr_indexed = indexer.indexed.count;
	status = indexer_end(&indexer, error);
	if (!status)
		status = store_look(&store);
	if (!status)
		status = checked(grafite_view_list(store.view, &files));
	if (!status)
		status = print_counts(files, nr_indexed);
	grafite_listing_free(files);
	return status;
}

static enum status run(char **operands)
{
	enum status status;

	if (operands[1])
		return fail_usage(
			"give one DIRECTORY, and put the pattern in quotes to keep it from the shell");
	status = store_open(&store, operands[0], GRAFITE_STORE_WRITE);
	if (!status)
		status = store_find_recipe(&store);
	if (!status)
		status = sync_files();
	store_close(&store);
	return status;
}

const struct command cmd_sync = {
	.name = "sync",
	.summary = "make a directory's files fast to search",
	.usage = "DIRECTORY [--match GLOB] [--immutable] [OPTION...]",
	.details =
		"The first call records which files to search, and how their rows are read. Each\n"
		"call builds the filters that are missing. Between calls, read is right all the\n"
		"same: it searches a new, growing or changed file whole. It needs no root and\n"
		"no module, and never refuses a blocking writer.",
	.example = "sync logs --match '*.log*' --type time --key 1 --separator space --ragged\n"
		   "sync logs",
	.options = options,
	.min_operands = 1,
	.max_operands = INT_MAX,
	.run = run,
};
