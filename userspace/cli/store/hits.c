// SPDX-License-Identifier: MIT
/*
 * One call of the library finds the spans and reads them together. It brings no bytes for a
 * stale extent, and none at all past its limit on size. Those are read here, piece by piece.
 */
#include "hits.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static int by_id_and_offset(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	if (a->id != b->id)
		return (a->id > b->id) - (a->id < b->id);
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static int search(struct hits *hits, const struct grafite_range *range)
{
	const struct store *store = hits->store;
	const struct grafite_request request = {
		.size = sizeof(request),
		.keyspace = store->keyspace,
	};
	int error = store->ops->read(store, range, &hits->result);

	if (error == -E2BIG)
		return grafite_query(store->handle, &request, range, 1, &hits->result);
	/* The spans' flags tell which extents are stale. */
	if (error == -EUCLEAN)
		return 0;
	return error;
}

static enum status refuse_stale(const struct hits *hits)
{
	const struct store *store = hits->store;
	enum status status = STATUS_OK;

	for (size_t i = 0; i < hits->count; i++) {
		const uint64_t id = hits->spans[i].id;

		if (hits->spans[i].flags)
			status = fail(
				STATUS_INCOMPLETE,
				"%s: extent %" PRIu64
				" is stale: it was written to, so its filter says nothing; give --stale to read all of it, or build its filter again with 'grafitectl repair'",
				store->name, id);
	}
	return status;
}

enum status hits_find(struct hits *hits, const struct store *store,
		      const struct grafite_range *range, bool take_stale)
{
	int error;

	hits->store = store;
	error = search(hits, range);
	if (error)
		return store_fail(store, error);
	if (!hits->result->nr_spans)
		return STATUS_OK;

	hits->spans = calloc(hits->result->nr_spans, sizeof(*hits->spans));
	if (!hits->spans)
		return fail_memory();
	hits->count = hits->result->nr_spans;
	memcpy(hits->spans, hits->result->spans, hits->count * sizeof(*hits->spans));
	qsort(hits->spans, hits->count, sizeof(*hits->spans), by_id_and_offset);
	if (take_stale)
		return STATUS_OK;
	return refuse_stale(hits);
}

static enum status read_span(const struct hits *hits, struct grafite_span span, span_reader *read,
			     void *context)
{
	const struct label name = format_label("extent %" PRIu64, (uint64_t)span.id);
	const char *data = hits->result->data;
	struct input bytes;
	enum status status;
	int fd = -1;

	if (data && !span.flags) {
		input_open_memory(&bytes, name.text,
				  (struct text){ data + span.buffer_offset, span.length });
	} else {
		status = hits->store->ops->open_data(hits->store, &span, &fd);
		if (status)
			return status;
		input_open_part(&bytes, name.text, fd, span.offset, span.length);
	}
	status = read(&span, &bytes, context);
	input_close(&bytes);
	if (fd >= 0)
		close(fd);
	return status;
}

/* A write marks an extent before it goes down, so looking afterwards misses none. */
static enum status confirm(const struct hits *hits)
{
	struct grafite_listing *listing = NULL;
	enum status status = store_list(hits->store, &listing);

	for (size_t i = 0; i < hits->count && !status; i++) {
		const struct grafite_span *span = &hits->spans[i];
		const struct grafite_extent *extent = listing_find(listing, span->id);
		const bool replaced = !extent || extent->version > hits->result->version;

		if (replaced || (extent->flags & ~span->flags & GRAFITE_SPAN_STALE))
			status =
				fail(STATUS_BUSY,
				     "%s: extent %" PRIu64
				     " changed while it was read, so the output is void: try again",
				     hits->store->name, (uint64_t)span->id);
	}
	grafite_listing_free(listing);
	return status;
}

enum status hits_read(const struct hits *hits, span_reader *read, void *context)
{
	bool read_here = false;

	for (size_t i = 0; i < hits->count; i++) {
		enum status status = read_span(hits, hits->spans[i], read, context);

		if (status)
			return status;
		if (!hits->result->data || hits->spans[i].flags)
			read_here = true;
	}
	if (read_here)
		return confirm(hits);
	return STATUS_OK;
}

void hits_free(struct hits *hits)
{
	free(hits->spans);
	grafite_result_free(hits->result);
}
