// SPDX-License-Identifier: MIT
#include "reading.h"

#include <unistd.h>

void gf_directory_end_view(struct grafite_view *public)
{
	struct gf_directory_view *view = gf_view_of(public);

	gf_release(gf_directory_of(public->store), &view->hold);
	gf_search_free(&view->search);
	gf_records_free(&view->edit.records);
	free(view);
}

int gf_directory_recipe(struct grafite_view *view, struct array *stored)
{
	const struct gf_head *head = &gf_view_of(view)->edit.records.head;

	if (!array_append_bytes(stored, grafite_bytes_data(head->recipe), head->recipe.length))
		return gf_fail_memory();
	return 0;
}

int gf_fail_changed(const struct grafite_view *view, const char *name)
{
	return gf_fail(-EAGAIN, "%s: '%s' changed while it was read: try again", view->store->name,
		       name);
}

static int by_place(const void *left, const void *right)
{
	const struct grafite_span *a = *(struct grafite_span *const *)left;
	const struct grafite_span *b = *(struct grafite_span *const *)right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Spans that overlap share their bytes. Gives the size of the buffer. */
static uint64_t lay_out(struct grafite_span **spans, size_t count)
{
	uint64_t size = 0, end = 0;

	for (size_t i = 0; i < count; i++) {
		struct grafite_span *span = spans[i];

		if (!i || span->id != spans[i - 1]->id || span->offset > end)
			end = span->offset;
		span->buffer_offset = size - (end - span->offset);
		if (span->offset + span->length > end) {
			size += span->offset + span->length - end;
			end = span->offset + span->length;
		}
	}
	return size;
}

/* For the spans of one file. @filled is how much of the buffer has been read. */
static int read_file(struct grafite_view *view, struct grafite_span **spans, size_t count,
		     char *buffer, uint64_t *filled)
{
	struct grafite_span first = **spans;
	const int fd = view->ops->open(view, &first);
	int err = min(fd, 0);

	for (size_t i = 0; i < count && !err; i++) {
		const uint64_t have = *filled - spans[i]->buffer_offset;
		ssize_t got;

		if (have >= spans[i]->length)
			continue;
		got = pread(fd, buffer + *filled, spans[i]->length - have,
			    (off_t)(spans[i]->offset + have));
		if (got < 0)
			err = gf_fail_errno(view->store->name);
		else if ((uint64_t)got != spans[i]->length - have)
			err = gf_fail_call(view->store->name, -EAGAIN);
		*filled += spans[i]->length - have;
	}
	if (fd >= 0)
		close(fd);
	return err ?: view->ops->check(view, *spans, 1);
}

static int read_spans(struct grafite_view *view, struct grafite_span **spans, size_t count,
		      struct gf_result *result)
{
	const uint64_t size = lay_out(spans, count);
	uint64_t filled = 0;
	int err = 0;

	if (size > view->max_read)
		return gf_fail(-E2BIG, "%s: that is too much for one read", view->store->name);
	if (gf_result_reserve_buffer(result, size + 1))
		return gf_fail_memory();
	for (size_t first = 0, end = 0; first < count && !err; first = end) {
		while (end < count && spans[end]->id == spans[first]->id)
			end++;
		err = read_file(view, spans + first, end - first, result->buffer, &filled);
	}
	return err;
}

int gf_directory_read(struct grafite_view *view, struct gf_range_array ranges,
		      struct grafite_result **public)
{
	int err = view->ops->query(view, ranges, public);
	struct grafite_span **spans;
	struct gf_result *result;
	size_t count;

	if (err)
		return err;
	result = gf_result_of(*public);
	count = result->public.nr_spans;
	spans = calloc(count + 1, sizeof(struct grafite_span *));
	for (size_t i = 0; spans && i < count; i++)
		spans[i] = &gf_spans_of(*public)[i];
	if (spans)
		qsort(spans, count, sizeof(struct grafite_span *), by_place);
	err = spans ? read_spans(view, spans, count, result) : gf_fail_memory();
	free(spans);
	if (err)
		result->public = (struct grafite_result){};
	else
		result->public.data = result->buffer;
	return err;
}
