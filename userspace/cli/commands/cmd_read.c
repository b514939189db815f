// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "cli/input/ranges.h"
#include "cli/output/report.h"
#include "cli/sort/sorter.h"
#include "cli/store/select.h"
#include "cli/store/open.h"

static struct store store;
static struct range_source source;
static struct selector selector = {
	.memory = DEFAULT_SORT_MEMORY,
};
static bool rows, newline, take_stale;

/* The extent whose text was printed last, if that ended with no newline. */
static struct optional_u64 unended;

static const struct option_spec options[] = {
	{ "rows", NULL, "print only the rows within the range, in key order", option_flag, &rows },
	{ "newline", NULL, "add a newline to each span that ends without one", option_flag,
	  &newline },
	{ "stale", NULL, "read all of each stale extent, instead of failing", option_flag,
	  &take_stale },
	RANGE_FILE_OPTIONS(source),
	RANGE_OPTIONS(source),
	KEYSPACE_OPTION(store),
	MEMORY_OPTION(selector.memory),
	KEY_COLUMN_OPTIONS(selector.given),
	{ "group-column", "COL", "the column of the keys' groups", option_column,
	  &selector.given.recipe.group },
	{},
};

static enum status print_span(const struct grafite_span *span, struct input *bytes,
			      void *context __attribute__((unused)))
{
	bool is_text = true;
	char last = '\n';

	if (unended.given)
		note("%s: extent %" PRIu64
		     " ends without a newline, so its last row runs into the next span: give --newline to part them",
		     store.name, unended.value);
	unended.given = false;

	for (;;) {
		enum status status = input_want(bytes, 1);
		const struct text piece = bytes->window;

		if (status)
			return status;
		if (!piece.length)
			break;
		if (fwrite(piece.bytes, 1, piece.length, stdout) != piece.length)
			return fail_file("standard output");
		if (memchr(piece.bytes, '\0', piece.length))
			is_text = false;
		last = piece.bytes[piece.length - 1];
		input_consume(bytes, piece.length);
	}

	if (last == '\n' || last == '\r')
		return STATUS_OK;
	if (newline)
		putchar('\n');
	else
		unended = (struct optional_u64){ span->id, is_text };
	return STATUS_OK;
}

static enum status read_batch(const struct range_batch *batch,
			      void *context __attribute__((unused)))
{
	struct hits hits = {};
	enum status status = hits_find(&hits, &store, batch, take_stale);

	for (size_t i = 0; i < batch->count && !status; i++) {
		if (rows)
			status = select_rows(&selector, &hits, i);
		else
			status = hits_read(&hits, i, print_span, NULL);
	}
	hits_free(&hits);
	if (!status)
		status = report_flush();
	return status;
}

static enum status run(char **operands)
{
	struct key_types types;
	enum status status;

	if (!rows && row_options_are_given(&selector.given))
		return fail_usage("the options that say where the keys are go with --rows");
	selector.given.recipe.encoding = source.spelling.encoding;
	selector.given.recipe.reading |= source.spelling.reading;

	status = ranges_take_operands(&source, operands + 1);
	if (!status)
		status = store_open(&store, operands[0], O_RDONLY);
	/* Rows are read by their extent's note, which must be of the same version. */
	if (!status && rows)
		store_hold(&store);
	if (!status)
		status = store_types(&store, &types);
	if (!status)
		status = ranges_read(&source, types, read_batch, NULL);
	selector_free(&selector);
	store_close(&store);
	return status;
}

const struct command cmd_read = {
	.name = "read",
	.summary = "print the rows of a range, or the blocks that may hold them",
	.usage = "STORE LO HI [--rows] [OPTION...]\n"
		 "STORE --prefix P [--rows] [OPTION...]\n"
		 "STORE --ranges|--keys|--prefixes FILE [--rows] [OPTION...]",
	.details = "With --rows, prints the rows of each range, merged in key order. An extent\n"
		   "from add knows how its rows are read; for others, give --key and the like.\n"
		   "Without, prints the exact bytes of each span, by extent id and offset. Spans\n"
		   "are whole blocks, so rows outside the range come too. An empty range prints\n"
		   "nothing and costs no I/O. Fails if an extent is stale.",
	.example = "read store 1000 1999 --rows\n"
		   "read store --prefix /usr/share/ --rows",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
