// SPDX-License-Identifier: MIT
/*
 * One call of the library finds the spans and reads them together. It brings no bytes for a
 * stale extent, and none at all past its limit on size. Those are read here, piece by piece.
 */
#include "hits.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static int in_order(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	if (a->range != b->range)
		return (a->range > b->range) - (a->range < b->range);
	if (a->id != b->id)
		return (a->id > b->id) - (a->id < b->id);
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static int search(struct hits *hits)
{
	int error = store_read(hits->store, hits->batch, &hits->result);

	if (error == -E2BIG || error == -EIDRM)
		return store_query(hits->store, hits->batch, &hits->result);
	/* The spans' flags tell which extents are stale. */
	if (error == -EUCLEAN)
		return 0;
	return error;
}

static enum status fail_changed(const struct hits *hits, uint64_t id)
{
	return fail(STATUS_BUSY,
		    "%s: extent %" PRIu64
		    " changed while it was read, so the output is void: try again",
		    hits->store->name, id);
}

static enum status check_flags(const struct hits *hits, bool take_stale)
{
	enum status status = STATUS_OK;

	for (size_t i = 0; i < hits->count; i++) {
		const struct grafite_span *span = &hits->spans[i];

		/* Each range has them all. */
		if (status && span->range != span[-1].range)
			break;
		if (span->flags & GRAFITE_SPAN_DROPPED)
			return fail_changed(hits, span->id);
		if (span->flags && !take_stale)
			status = fail(
				STATUS_INCOMPLETE,
				"%s: extent %" PRIu64
				" is stale: it was written to, so its filter says nothing; give --stale to read all of it, or build its filter again with 'grafitectl repair'",
				hits->store->name, (uint64_t)span->id);
	}
	return status;
}

enum status hits_find(struct hits *hits, const struct store *store, const struct range_batch *batch,
		      bool take_stale)
{
	enum status status;
	int error;

	hits->store = store;
	hits->batch = batch;
	if (!batch->count)
		return STATUS_OK;
	error = search(hits);
	if (error)
		return store_fail(store, error);
	status = store_confirm(store);
	if (status || !hits->result->nr_spans)
		return status;

	hits->spans = calloc(hits->result->nr_spans, sizeof(*hits->spans));
	if (!hits->spans)
		return fail_memory();
	hits->count = hits->result->nr_spans;
	memcpy(hits->spans, hits->result->spans, hits->count * sizeof(*hits->spans));
	qsort(hits->spans, hits->count, sizeof(*hits->spans), in_order);
	return check_flags(hits, take_stale);
}

static enum status read_span(const struct hits *hits, struct grafite_span span, span_reader *read,
			     void *context)
{
	const struct label name = format_label("extent %" PRIu64 ", from offset %" PRIu64,
					       (uint64_t)span.id, (uint64_t)span.offset);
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
static enum status confirm(const struct hits *hits, size_t first, size_t end)
{
	struct grafite_listing *listing = NULL;
	enum status status = store_list(hits->store, &listing);

	for (size_t i = first; i < end && !status; i++) {
		const struct grafite_span *span = &hits->spans[i];
		const struct grafite_extent *extent = listing_find(listing, span->id);

		if (!extent || extent->version > hits->result->version ||
		    (extent->flags & ~span->flags))
			status = fail_changed(hits, span->id);
	}
	grafite_listing_free(listing);
	return status;
}

/* The first span whose range is at this index or later. */
static size_t first_span(const struct hits *hits, size_t index)
{
	size_t low = 0, high = hits->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (hits->spans[middle].range < index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

enum status hits_read(const struct hits *hits, size_t index, span_reader *read, void *context)
{
	const size_t first = first_span(hits, index), end = first_span(hits, index + 1);
	bool read_here = false;

	for (size_t i = first; i < end; i++) {
		enum status status = read_span(hits, hits->spans[i], read, context);

		if (status)
			return status;
		if (!hits->result->data || hits->spans[i].flags)
			read_here = true;
	}
	if (read_here)
		return confirm(hits, first, end);
	return STATUS_OK;
}

void hits_free(struct hits *hits)
{
	free(hits->spans);
	grafite_result_free(hits->result);
}
