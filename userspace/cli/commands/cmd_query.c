// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"
#include "cli/input/ranges.h"
#include "cli/output/report.h"

static struct store store;
static struct range_source source;
static struct table table = { .name = "spans" };
static uint64_t answered;

static const struct option_spec options[] = {
	RANGE_FILE_OPTIONS(source), RANGE_OPTIONS(source), KEYSPACE_OPTION(store), JSON_OPTION, {},
};

static enum status print_span(const struct range_batch *batch, const struct grafite_span *span)
{
	const struct cell cells[] = {
		cell_count("range", batch->numbers[span->range] + 1),
		cell_word("id", span->id),
		cell_count("offset", span->offset),
		cell_count("length", span->length),
		cell_text("state", span->flags & GRAFITE_SPAN_STALE ? "stale" : "maybe"),
	};

	return table_add(&table, cells, ARRAY_SIZE(cells));
}

static enum status query(const struct range_batch *batch, void *context)
{
	struct grafite_result **result = context;
	unsigned int attempts = 0;
	enum status status;
	int error;

	do
		error = store_query(&store, batch, 0, batch->count, result);
	while (store_looks_again(&store, error, &attempts));
	status = checked(error);
	for (size_t i = 0; !status && i < (*result)->nr_spans; i++)
		status = print_span(batch, &(*result)->spans[i]);
	answered = batch->end;
	if (!status)
		status = report_flush();
	return status;
}

static enum status run(char **operands)
{
	enum status status = ranges_take_operands(&source, operands + 1);
	struct grafite_result *result = NULL;
	struct cell total;

	if (!status)
		status = store_open(&store, operands[0], 0);
	if (!status)
		status = store_look(&store);
	if (!status)
		status = store_find_recipe(&store);
	source.recipe = store.recipe;
	if (!status)
		status = ranges_read(&source, store_types(&store), query, &result);
	grafite_result_free(result);
	store_close(&store);
	total = cell_count("ranges", answered);
	return table_end(&table, status, &total, 1);
}

const struct command cmd_query = {
	.name = "query",
	.summary = "find the bytes that may hold keys of ranges, with no I/O",
	.usage = "STORE LO HI [OPTION...]\n"
		 "STORE --prefix P [OPTION...]\n"
		 "STORE --ranges|--keys|--prefixes FILE [OPTION...]",
	.details =
		"Prints one line for each span: the range's number from 1, the extent's id, the\n"
		"offset and length in the device or file, and \"maybe\" or \"stale\". An empty\n"
		"range prints nothing. A stale extent has changed, and comes whole for any range.",
	.example = "query store 1000 1999\n"
		   "query store --keys wanted.txt",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
