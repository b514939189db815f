// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "../input/ranges.h"
#include "../store/hits.h"

static struct store store;
static struct range_source source;
static bool newline, take_stale;

static const struct option_spec options[] = {
	RANGE_OPTIONS(source),
	KEYSPACE_OPTION(store),
	{ "newline", NULL, "add a newline to each span that ends without one", option_flag,
	  &newline },
	{ "stale", NULL, "read all of each stale extent, instead of failing", option_flag,
	  &take_stale },
	{},
};

/* The context counts the spans that are left. */
static enum status print_span(const struct grafite_span *span, struct input *bytes, void *context)
{
	size_t *spans_left = context;
	bool is_text = true;
	char last = '\n';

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

	--*spans_left;
	if (last == '\n' || last == '\r')
		return STATUS_OK;
	if (newline)
		putchar('\n');
	else if (*spans_left && is_text)
		note("%s: extent %" PRIu64
		     " ends without a newline, so its last row runs into the next span: give --newline to part them",
		     store.name, (uint64_t)span->id);
	return STATUS_OK;
}

static enum status read_range(const struct range_batch *batch,
			      void *context __attribute__((unused)))
{
	struct hits hits = {};
	enum status status = batch->count ? hits_find(&hits, &store, batch->ranges, take_stale) :
					    STATUS_OK;
	size_t spans_left = hits.count;

	if (!status && batch->count)
		status = hits_read(&hits, print_span, &spans_left);
	hits_free(&hits);
	return status;
}

static enum status run(char **operands)
{
	enum status status = ranges_take_operands(&source, operands + 1);
	struct key_types types;

	if (!status)
		status = store_open(&store, operands[0], O_RDONLY);
	if (!status)
		status = store_types(&store, &types);
	if (!status)
		status = ranges_read(&source, types, read_range, NULL);
	store_close(&store);
	return status;
}

const struct command cmd_read = {
	.name = "read",
	.summary = "print the blocks that may hold keys of a range",
	.usage = "NAME LO HI [OPTION...]",
	.details = "Prints the exact bytes of each span, by extent id and offset, with nothing\n"
		   "between them. Spans are whole blocks, so rows outside the range come too. An\n"
		   "empty range prints nothing and costs no I/O. Fails if an extent is stale.",
	.example = "read store 1000 1999",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
