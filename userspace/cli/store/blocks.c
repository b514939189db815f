// SPDX-License-Identifier: MIT
#include "blocks.h"

#include <errno.h>

static int in_order(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	if (a->range != b->range)
		return a->range < b->range ? -1 : 1;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* A program's own rows have no recipe, and may be anything. */
static bool may_be_text(const struct store *store, struct text bytes)
{
	if (store->recipe)
		return store->recipe->format == GRAFITE_FORMAT_TEXT;
	return !memchr(bytes.bytes, '\0', bytes.length);
}

static enum status copy_out(struct block_printer *printer, struct input *bytes)
{
	bool is_text = true;
	char last = '\n';

	for (;;) {
		const enum status status = input_want(bytes, 1);
		const struct text piece = bytes->window;

		if (status)
			return status;
		if (!piece.length)
			break;
		if (printer->is_within_line)
			putchar('\n');
		printer->is_within_line = false;
		if (fwrite(piece.bytes, 1, piece.length, stdout) != piece.length)
			return fail_file("standard output");
		is_text &= may_be_text(printer->spans->store, piece);
		last = piece.bytes[piece.length - 1];
		input_consume(bytes, piece.length);
	}
	if (last != '\n' && last != '\r' && printer->ends_lines)
		putchar('\n');
	else if (last != '\n' && last != '\r')
		printer->is_within_line = is_text;
	return STATUS_OK;
}

static enum status print_span(struct block_printer *printer, struct grafite_span *span)
{
	const struct store *store = printer->spans->store;
	struct input bytes;
	enum status status = checked(span_open(printer->spans, span, store->name, &bytes));
	int error;

	if (status)
		return status;
	if (!span->offset && store->recipe && grafite_store_is_directory(store->handle))
		status = input_decompress(&bytes);
	if (!status)
		status = copy_out(printer, &bytes);
	error = span_close(printer->spans, span, &bytes);
	return status ?: checked(error);
}

/* Takes fewer ranges at a time until the library can read their blocks together. */
static int fetch(struct spans *spans, const struct range_batch *batch, size_t first, size_t *count)
{
	unsigned int attempts = 0;
	int error;

	do {
		while ((error = spans_read(spans, batch, first, *count)) == -E2BIG && *count > 1)
			*count /= 2;
		if (error == -E2BIG)
			error = spans_find(spans, batch, first, 1);
	} while (store_looks_again(spans->store, error, &attempts));
	return error;
}

enum status print_blocks(struct block_printer *printer, const struct range_batch *batch)
{
	struct spans *spans = printer->spans;
	enum status status = STATUS_OK;

	for (size_t first = 0, count = batch->count; first < batch->count && !status;
	     first += count) {
		struct grafite_span *span;

		if (count > batch->count - first)
			count = batch->count - first;
		status = checked(fetch(spans, batch, first, &count)) ?: spans_check_stale(spans);
		span = spans->items.items;
		array_sort(&spans->items, sizeof(*span), in_order);
		for (size_t i = 0; i < spans->items.count && !status; i++)
			status = print_span(printer, &span[i]);
	}
	return status;
}
