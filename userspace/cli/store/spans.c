// SPDX-License-Identifier: MIT
#include "spans.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

/* More is read in pieces, which is as fast and keeps the rows in the processor's cache. */
#define MOST_AT_ONCE (UINT64_C(32) << 20)

static int keep(struct spans *spans, int error)
{
	spans->items.count = 0;
	/* The spans' flags tell which extents are stale. */
	if (error && error != -EUCLEAN)
		return error;
	for (size_t i = 0; i < spans->result->nr_spans; i++)
		if (!array_append(&spans->items, &spans->result->spans[i],
				  sizeof(struct grafite_span)))
			return -ENOMEM;
	return 0;
}

int spans_read(struct spans *spans, const struct range_batch *batch, size_t first, size_t count)
{
	struct grafite_view *view = spans->store->view;
	int error;

	grafite_view_limit(view, MIN(spans->memory, MOST_AT_ONCE));
	if (batch->types.key == GRAFITE_KEY_BYTES)
		error = grafite_view_read_bytes(view, batch->byte_ranges + first, count,
						&spans->result);
	else
		error = grafite_view_read(view, batch->ranges + first, count, &spans->result);
	return keep(spans, error);
}

int spans_find(struct spans *spans, const struct range_batch *batch, size_t first, size_t count)
{
	return keep(spans, store_query(spans->store, batch, first, count, &spans->result));
}

enum status spans_check_stale(const struct spans *spans)
{
	const struct grafite_span *span = spans->items.items;

	if (spans->take_stale || grafite_store_is_directory(spans->store->handle))
		return STATUS_OK;
	for (size_t i = 0; i < spans->items.count; i++)
		if (span[i].flags == GRAFITE_SPAN_STALE)
			return fail(
				STATUS_INCOMPLETE,
				"%s: extent %" PRIu64
				" is stale: its bytes are not known to be those of its filter; give --stale to read them as they are, or take them with 'grafitectl repair --all --keyspace %" PRIu32
				"'",
				spans->store->name, (uint64_t)span[i].id, spans->store->keyspace);
	return STATUS_OK;
}

bool span_is_in_memory(const struct spans *spans, const struct grafite_span *span)
{
	return spans->result->data &&
	       (!span->flags || grafite_store_is_directory(spans->store->handle));
}

int span_open(const struct spans *spans, struct grafite_span *span, const char *name,
	      struct input *input)
{
	int fd;

	if (span_is_in_memory(spans, span)) {
		input_open_memory(input, name,
				  (struct text){ spans->result->data + span->buffer_offset,
						 span->length });
		return 0;
	}
	fd = grafite_view_open(spans->store->view, span);
	if (fd < 0)
		return fd;
	input_open_part(input, name, fd, span->offset, span->length);
	return 0;
}

int span_close(const struct spans *spans, const struct grafite_span *span, struct input *input)
{
	const int fd = input->fd;

	input_close(input);
	if (span_is_in_memory(spans, span))
		return 0;
	close(fd);
	return grafite_view_check(spans->store->view, span, 1);
}

void spans_free(struct spans *spans)
{
	free(spans->items.items);
	grafite_result_free(spans->result);
}
