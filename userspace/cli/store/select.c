// SPDX-License-Identifier: MIT
#include "select.h"

#include <inttypes.h>
#include <search.h>
#include <unistd.h>

#include "cli/sort/sorted-file.h"
#include "recipe.h"

/* An extent that was hit before. The selector has a tree of these, by id. */
struct known_extent {
	struct grafite_extent extent;
	struct grafite_recipe recipe;
	bool is_recorded;
};

/* One range under way. */
struct selection {
	struct selector *selector;
	const struct hits *hits;
	size_t index;
	struct sorter rows;
};

static int by_id(const void *left, const void *right)
{
	const struct known_extent *a = left, *b = right;

	return (a->extent.id > b->extent.id) - (a->extent.id < b->extent.id);
}

/* A span may lie anywhere, but the header and the look of the first rows decide for all. */
static enum status settle_layout(const struct store *store, struct known_extent *known)
{
	const struct label name = format_label("extent %" PRIu64, (uint64_t)known->extent.id);
	struct grafite_span whole = span_of(&known->extent);
	struct key_reader reader;
	struct input start;
	int fd;
	enum status status = store->ops->open_data(store, &whole, &fd);

	if (status)
		return status;
	input_open_part(&start, name.text, fd, whole.offset, whole.length);
	if (known->recipe.format == GRAFITE_FORMAT_TEXT)
		status = input_trim_zeros(&start);
	if (!status) {
		key_reader_begin(&reader, &start, &known->recipe, true);
		key_reader_next(&reader);
		known->recipe = reader.recipe;
		status = reader.status;
		key_reader_end(&reader);
	}
	input_close(&start);
	close(fd);
	return status;
}

static void advise_options(const struct known_extent *known)
{
	if (!known->is_recorded)
		note("extent %" PRIu64
		     " does not record how its rows are read: give the options that its filter was built with, such as --key",
		     (uint64_t)known->extent.id);
}

static enum status learn_extent(const struct selection *selection, struct known_extent *known)
{
	const struct store *store = selection->hits->store;
	struct grafite_description *description;
	enum status status = store_describe(store, known->extent.id, &description);

	if (status)
		return status;
	status = recipe_find(description, &selection->selector->given, &known->recipe);
	known->extent = description->details->extent;

	known->is_recorded = recipe_is_recorded(description);
	grafite_description_free(description);
	if (status || known->is_recorded)
		return status;
	status = settle_layout(store, known);
	if (status)
		advise_options(known);
	return status;
}

static enum status find_extent(const struct selection *selection, uint64_t id,
			       const struct known_extent **found)
{
	const struct known_extent wanted = { .extent.id = id };
	void **tree = &selection->selector->extents;
	struct known_extent **node = tfind(&wanted, tree, by_id);
	struct known_extent *known;

	if (node) {
		*found = *node;
		return STATUS_OK;
	}
	known = malloc(sizeof(*known));
	if (known)
		*known = wanted;
	if (!known || !tsearch(known, tree, by_id)) {
		free(known);
		return fail_memory();
	}
	*found = known;
	return learn_extent(selection, known);
}

/* This catches most wrong options, which would otherwise leave rows out in silence. */
static enum status check_bounds(const struct known_extent *known, const struct key_reader *reader,
				const struct key_row *row)
{
	const struct position position = { reader->input->name, row->line };
	const struct grafite_range *bounds = &known->extent.bounds;

	if (!key_below(row->key.words, bounds->lo) && !key_below(bounds->hi, row->key.words))
		return STATUS_OK;
	return fail_at(&position, "key '%s' is not among those that the filter was built from",
		       show_key(&row->key, reader->types).text);
}

static enum status take_rows(struct selection *selection, const struct known_extent *known,
			     struct key_reader *reader, bool stale)
{
	const struct range_batch *batch = selection->hits->batch;

	for (;;) {
		const struct key_row *row = key_reader_next(reader);
		enum status status = STATUS_OK;

		if (!row)
			return reader->status;
		if (!stale)
			status = check_bounds(known, reader, row);
		if (!status && !range_batch_compare(batch, selection->index, &row->key))
			status = sorter_add_row(&selection->rows, reader, row);
		if (status)
			return status;
	}
}

static enum status take_span(const struct grafite_span *span, struct input *bytes, void *context)
{
	struct selection *selection = context;
	const struct known_extent *known;
	struct key_reader reader;
	enum status status = find_extent(selection, span->id, &known);

	if (!status && known->recipe.format == GRAFITE_FORMAT_TEXT)
		status = input_trim_zeros(bytes);
	if (status)
		return status;
	bytes->mid_file = span->offset != known->extent.offset;
	key_reader_begin(&reader, bytes, &known->recipe, true);
	status = take_rows(selection, known, &reader, span->flags & GRAFITE_SPAN_STALE);
	key_reader_end(&reader);
	if (status == STATUS_INPUT)
		advise_options(known);
	return status;
}

static enum status print_row(const struct record *record, void *stream)
{
	if (fwrite_unlocked(record->row.bytes, 1, record->row.length, stream) != record->row.length)
		return fail_file("standard output");
	return STATUS_OK;
}

enum status select_rows(struct selector *selector, const struct hits *hits, size_t index)
{
	struct selection selection = { selector, hits, index, { .memory = selector->memory } };
	enum status status = hits_read(hits, index, take_span, &selection);

	if (!status)
		status = sorter_drain(&selection.rows, print_row, stdout);
	sorter_free(&selection.rows);
	return status;
}

void selector_free(struct selector *selector)
{
	tdestroy(selector->extents, free);
}
