// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/input/ranges.h"
#include "cli/output/report.h"
#include "cli/sort/sorter.h"
#include "cli/store/blocks.h"
#include "cli/store/recipe.h"
#include "cli/store/select.h"

static struct store store;
static struct range_source source;
static struct given_recipe given;
static struct spans spans = { .store = &store, .memory = DEFAULT_SORT_MEMORY };
static struct block_printer printer = { .spans = &spans };
static bool rows;

static const struct option_spec options[] = {
	{ "rows", NULL, "print only the rows within the range, in key order", option_flag, &rows },
	{ "newline", NULL, "add a newline to each span that ends without one", option_flag,
	  &printer.ends_lines },
	{ "stale", NULL, "on a device: read all of each stale extent, instead of failing",
	  option_flag, &spans.take_stale },
	RANGE_FILE_OPTIONS(source),
	RANGE_OPTIONS(source),
	KEYSPACE_OPTION(store),
	MEMORY_OPTION(spans.memory),
	KEY_COLUMN_OPTIONS(given),
	{ "group-column", "COL", "the column of the keys' groups", option_column,
	  &given.recipe.group },
	{},
};

static enum status read_batch(const struct range_batch *batch,
			      void *context __attribute__((unused)))
{
	if (!batch->count)
		return STATUS_OK;
	if (rows)
		return print_rows(&spans, batch, &given, &source.spelling) ?: report_flush();
	return print_blocks(&printer, batch) ?: report_flush();
}

/* They are for runs that have no recipe. To any other, another column would find nothing. */
static enum status check_options(void)
{
	struct grafite_listing *listing = NULL;
	enum status status = checked(grafite_view_list(store.view, &listing));
	const bool is_device = !grafite_store_is_directory(store.handle);
	struct grafite_recipe recipe;
	bool lacks_recipe = false;

	for (size_t i = 0; !status && is_device && !lacks_recipe && i < listing->nr_extents; i++) {
		struct grafite_description *run = NULL;

		status = checked(grafite_view_describe(store.view, listing->extents[i].id, &run));
		lacks_recipe = !status && !recipe_is_recorded(run);
		grafite_description_free(run);
	}
	grafite_listing_free(listing);
	return status || lacks_recipe ? status : recipe_for_new(&given, store.recipe, &recipe);
}

static enum status run(char **operands)
{
	enum status status;

	if (!rows && row_options_are_given(&given))
		return fail_usage("the options that say where the keys are go with --rows");
	/* The blocks that are read and the rows that are sorted each get half. */
	spans.memory /= 2;
	status = ranges_take_operands(&source, operands + 1);
	if (!status)
		status = store_open(&store, operands[0], 0);
	if (!status)
		status = store_look(&store);
	if (!status)
		status = store_find_recipe(&store);
	if (!status && store.recipe && row_options_are_given(&given))
		status = check_options();
	/* Such options settle a doubt about the file of ranges or, with none, about a stale run. */
	if (!ranges_path(&source))
		given.recipe.reading |= source.spelling.reading;
	source.recipe = store.recipe;
	if (!status)
		status = ranges_read(&source, store_types(&store), read_batch, NULL);
	spans_free(&spans);
	store_close(&store);
	return status;
}

const struct command cmd_read = {
	.name = "read",
	.summary = "print the rows of a range, or the blocks that may hold them",
	.usage = "STORE LO HI [--rows] [OPTION...]\n"
		 "STORE --prefix P [--rows] [OPTION...]\n"
		 "STORE --ranges|--keys|--prefixes FILE [--rows] [OPTION...]",
	.details =
		"With --rows, prints the rows of each range, merged in key order. An extent\n"
		"from add or sync knows how its rows are read; for others, give --key and so on.\n"
		"Without, prints the exact bytes of each span, by extent id and offset. Spans\n"
		"are whole blocks, so rows outside the range come too. An empty range prints\n"
		"nothing and costs no I/O. A stale file is searched whole; a stale extent of a\n"
		"device is an error.",
	.example = "read store 1000 1999 --rows\n"
		   "read store --keyspace 7 --prefix /usr/share/ --rows",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
