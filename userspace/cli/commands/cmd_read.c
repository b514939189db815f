// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "device.h"
#include "../input/ranges.h"

static struct device device;
static struct range_source source;
static bool newline;

static const struct option_spec options[] = {
	GROUP_OPTION(source),
	KEYSPACE_OPTION(device),
	{ "newline", NULL, "add a newline to each span that ends without one", option_flag,
	  &newline },
	{},
};

static int by_id_and_offset(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void print_span(const struct grafite_span *span, const char *data, bool last)
{
	const char *bytes = data + span->buffer_offset;

	fwrite(bytes, 1, span->length, stdout);
	if (!span->length || bytes[span->length - 1] == '\n' || bytes[span->length - 1] == '\r')
		return;
	if (newline)
		putchar('\n');
	else if (!last && !memchr(bytes, '\0', span->length))
		note("%s: extent %" PRIu64
		     " ends without a newline, so its last row runs into the next span: give --newline to part them",
		     device.name, (uint64_t)span->id);
}

static enum status print_spans(const struct grafite_result *result)
{
	size_t count = result->nr_spans;
	struct grafite_span *spans;

	if (!count)
		return STATUS_OK;
	spans = calloc(count, sizeof(*spans));
	if (!spans)
		return fail_memory();
	memcpy(spans, result->spans, count * sizeof(*spans));
	qsort(spans, count, sizeof(*spans), by_id_and_offset);
	for (size_t i = 0; i < count; i++)
		print_span(&spans[i], result->data, i + 1 == count);
	free(spans);
	return STATUS_OK;
}

static enum status name_stale(const struct grafite_result *result)
{
	for (size_t i = 0; i < result->nr_spans; i++)
		if (result->spans[i].flags)
			note("%s: extent %" PRIu64
			     " is stale: it was written to after its filter was loaded; drop it, or load a new filter with --drop",
			     device.name, (uint64_t)result->spans[i].id);
	return STATUS_INCOMPLETE;
}

static enum status read_range(const struct grafite_range *range,
			      size_t count __attribute__((unused)), void *context)
{
	struct grafite_request request = { .size = sizeof(request), .keyspace = device.keyspace };
	struct grafite_result **result = context;
	int error = grafite_read(device.handle, &request, range, result);

	if (error == -EUCLEAN)
		return name_stale(*result);
	if (error == -E2BIG)
		return fail(
			STATUS_INPUT,
			"%s: one read takes at most %s in %u spans: narrow the range, or use 'grafitectl query'",
			device.name, format_size(GRAFITE_MAX_READ_SIZE).text,
			GRAFITE_MAX_READ_SPANS);
	return error ? device_fail(&device, error) : print_spans(*result);
}

static enum status run(char **operands)
{
	enum status status = device_open(&device, operands[0], O_RDONLY);
	struct grafite_result *result = NULL;
	struct key_types types;

	source.bounds = operands + 1;
	if (!status)
		status = device_types(&device, &types) ?:
				 ranges_read(&source, types, read_range, &result);
	grafite_result_free(result);
	device_close(&device);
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
	.min_operands = 3,
	.max_operands = 3,
	.run = run,
};
