// SPDX-License-Identifier: MIT
/* Spans that overlap are joined, so that each block is parsed once for the whole batch. */
#include "select.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/sort/sorted-file.h"
#include "half-written.h"
#include "range-index.h"

/**
 * struct selection - one batch under way
 * @spans: its spans
 * @given: see print_rows()
 * @spelling: likewise
 * @ranges: its ranges
 * @rows: what they have, with the index of each range as the part
 * @error: a negative errno of the library that has ended it, and has not been reported
 * @run: the run that is being read
 * @recipe: how
 * @nr_taken: its rows that a first try has taken already
 */
struct selection {
	struct spans *spans;
	const struct given_recipe *given;
	const struct grafite_recipe *spelling;
	struct range_index ranges;
	struct sorter rows;
	int error;
	struct grafite_description *run;
	struct grafite_recipe recipe;
	uint64_t nr_taken;
};

static enum status unreported(struct selection *selection, int error)
{
	selection->error = error;
	return error ? STATUS_INCOMPLETE : STATUS_OK;
}

/* It lasts until the next call. */
static const char *name_of(const struct selection *selection, const struct grafite_span *span)
{
	const struct grafite_description *run = selection->run;
	static char name[GRAFITE_MAX_LABEL_SIZE + 64];
	int length;

	if (run->label.length)
		length = sprintf(name, "%s", (const char *)grafite_bytes_data(run->label));
	else
		length = sprintf(name, "extent %" PRIu64, (uint64_t)span->id);
	if (span->offset != run->details->extent.offset)
		sprintf(name + length, ", from offset %" PRIu64, (uint64_t)span->offset);
	return name;
}

/* On a device, a run that was written anew may be shorter than its extent. */
static enum status trim_padding(const struct selection *selection, struct input *input)
{
	if (selection->run->label.length || selection->recipe.format != GRAFITE_FORMAT_TEXT)
		return STATUS_OK;
	return input_trim_zeros(input);
}

/* A span may lie anywhere, but the header and the look of the first rows decide for all. */
static enum status settle_recipe(struct selection *selection)
{
	const struct grafite_extent *extent = &selection->run->details->extent;
	struct grafite_span whole = { .id = extent->id,
				      .offset = extent->offset,
				      .length = extent->length };
	const char *name = name_of(selection, &whole);
	const int fd = grafite_view_open(selection->spans->store->view, &whole);
	struct key_reader reader;
	enum status status;
	struct input start;

	if (fd < 0)
		return unreported(selection, fd);
	input_open_part(&start, name, fd, whole.offset, whole.length);
	status = trim_padding(selection, &start);
	if (!status) {
		key_reader_begin(&reader, &start, &selection->recipe, true);
		key_reader_next(&reader);
		selection->recipe = reader.recipe;
		status = reader.status;
		key_reader_end(&reader);
	}
	input_close(&start);
	close(fd);
	return status;
}

static enum status find_recipe(struct selection *selection, bool is_stale)
{
	const struct grafite_recipe *keyspace = selection->spans->store->recipe;
	const struct grafite_description *run = selection->run;
	struct given_recipe given = *selection->given;

	if (recipe_is_recorded(run) && !is_stale)
		return recipe_for_run(run, &given, &selection->recipe);
	if (recipe_is_recorded(run) || (keyspace && run->label.length && is_stale)) {
		/* Where it is not needed, this would only take a row from a file with no header. */
		if (keyspace && (!is_text_type(keyspace->key_type) || *keyspace->key.name ||
				 (keyspace->reading & GRAFITE_READ_NO_HEADER)))
			given.recipe.reading &= ~GRAFITE_READ_HEADER;
		/* That settles a doubt about backslashes. Any other is only the bounds'. */
		if (keyspace && !keyspace->encoding &&
		    selection->spelling->encoding == GRAFITE_ENCODING_RAW)
			given.recipe.encoding = GRAFITE_ENCODING_RAW;
		return recipe_for_changed(run, &given, keyspace, &selection->recipe);
	}
	given.recipe.reading |= selection->spelling->reading;
	given.recipe.encoding = selection->spelling->encoding;
	memcpy(given.recipe.time_format, selection->spelling->time_format,
	       sizeof(given.recipe.time_format));
	return recipe_for_run(run, &given, &selection->recipe) ?:
		       (is_stale ? STATUS_OK : settle_recipe(selection));
}

/* This catches most wrong options, which would otherwise leave rows out in silence. */
static enum status check_bounds(const struct selection *selection, const struct key_reader *reader,
				const struct key_row *row)
{
	const struct position position = { reader->input->name, row->line };
	const struct grafite_range *bounds = &selection->run->details->extent.bounds;

	if (selection->run->details->extent.flags ||
	    (!key_below(row->key.words, bounds->lo) && !key_below(bounds->hi, row->key.words)))
		return STATUS_OK;
	return fail_at(&position, "key '%s' is not among those that the filter was built from",
		       show_key(&row->key, reader->types).text);
}

static enum status take_rows(struct selection *selection, struct input *input, bool is_stale)
{
	const struct key_row *row;
	uint16_t found[RANGE_BATCH];
	struct key_reader reader;
	enum status status = key_reader_begin(&reader, input, &selection->recipe, true);

	while (!status && (row = key_reader_next(&reader))) {
		size_t count;

		if (reader.nr_rows <= selection->nr_taken)
			continue;
		selection->nr_taken++;
		if (!is_stale)
			status = check_bounds(selection, &reader, row);
		count = range_index_find(&selection->ranges, &row->key, found);
		for (size_t i = 0; i < count && !status; i++)
			status = sorter_add_row(&selection->rows, &reader, row, found[i]);
	}
	if (!status)
		status = reader.status;
	key_reader_end(&reader);
	return status;
}

/* Reads at most @limit bytes of it. */
static enum status read_span(struct selection *selection, struct grafite_span *span, uint64_t limit)
{
	const char *name = name_of(selection, span);
	struct input input;
	enum status status = unreported(selection, span_open(selection->spans, span, name, &input));

	if (status)
		return status;
	input.size = MIN(input.size, limit);
	input.is_span = true;
	input.mid_file = span->offset != selection->run->details->extent.offset;
	status = trim_padding(selection, &input) ?: take_rows(selection, &input, span->flags);
	/* A run that has changed says more than the error that this may have caused. */
	return unreported(selection, span_close(selection->spans, span, &input)) ?: status;
}

static uint64_t measure_half_row(struct selection *selection, struct grafite_span span)
{
	const uint64_t size = span.length;
	const int fd = grafite_view_open(selection->spans->store->view, &span);
	uint64_t length;

	if (fd < 0)
		return 0;
	length = half_written_length(fd, size, selection->recipe.format);
	close(fd);
	return length;
}

/* A file that is being written may end within a line. That is left out only if it is no row. */
static enum status read_growing(struct selection *selection, struct grafite_span *span)
{
	enum status status;
	uint64_t half_line;

	notes_are_muted = true;
	status = read_span(selection, span, UINT64_MAX);
	notes_are_muted = false;
	if (!status || selection->error)
		return status;
	if (status != STATUS_INPUT)
		return fail(status,
			    "%s: cannot be read and sorted: check it, and the room in $TMPDIR",
			    name_of(selection, span));
	half_line = measure_half_row(selection, *span);
	status = read_span(selection, span, span->length - half_line);
	if (!status && half_line)
		note("%s: ends within a line, which is no row yet", name_of(selection, span));
	if (status == STATUS_INPUT)
		note("an option for that file goes to 'grafitectl sync --keyspace %" PRIu32
		     "', and then holds for all new files; or, if it was added, to 'repair' there",
		     selection->spans->store->keyspace);
	return status;
}

static int by_place(const void *left, const void *right)
{
	const struct grafite_span *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	/* A run that turned stale during the search is read once, whole. */
	if (a->flags != b->flags)
		return a->flags > b->flags ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Joins the spans that overlap the first, and gives how many it has used. */
static size_t join(const struct grafite_span *spans, size_t count, struct grafite_span *joined)
{
	size_t used = 1;

	*joined = *spans;
	for (; used < count && spans[used].id == joined->id; used++) {
		const struct grafite_span *next = &spans[used];

		if (joined->flags)
			continue;
		if (next->offset >= joined->offset + joined->length)
			break;
		joined->length = MAX(joined->length, next->offset + next->length - joined->offset);
	}
	return used;
}

static enum status take_span(struct selection *selection, struct grafite_span *span)
{
	const struct store *store = selection->spans->store;
	enum status status = STATUS_OK;

	if (!selection->run || selection->run->details->extent.id != span->id) {
		grafite_description_free(selection->run);
		selection->run = NULL;
		status = unreported(selection,
				    grafite_view_describe(store->view, span->id, &selection->run));
		if (!status)
			status = find_recipe(selection, span->flags);
	}
	selection->nr_taken = 0;
	if (!status && span->flags && selection->run->label.length)
		status = read_growing(selection, span);
	else if (!status)
		status = read_span(selection, span, UINT64_MAX);
	if (status == STATUS_INPUT && !recipe_is_recorded(selection->run) &&
	    !(store->recipe && span->flags))
		note("extent %" PRIu64
		     " does not record how its rows are read: give the options that its filter was built with, such as --key",
		     (uint64_t)span->id);
	return status;
}

static enum status gather(struct selection *selection)
{
	const struct range_batch *batch = selection->ranges.batch;
	struct spans *spans = selection->spans;
	int error = spans_read(spans, batch, 0, batch->count);
	struct grafite_span *all;
	enum status status;

	sorter_free(&selection->rows);
	if (error == -E2BIG)
		error = spans_find(spans, batch, 0, batch->count);
	status = unreported(selection, error) ?: spans_check_stale(spans);
	all = spans->items.items;
	array_sort(&spans->items, sizeof(*all), by_place);
	for (size_t i = 0; i < spans->items.count && !status;) {
		struct grafite_span joined;

		i += join(all + i, spans->items.count - i, &joined);
		status = take_span(selection, &joined);
	}
	grafite_description_free(selection->run);
	selection->run = NULL;
	return status;
}

static enum status print_row(const struct record *record, void *stream)
{
	if (fwrite_unlocked(record->row.bytes, 1, record->row.length, stream) != record->row.length)
		return fail_file("standard output");
	return STATUS_OK;
}

enum status print_rows(struct spans *spans, const struct range_batch *batch,
		       const struct given_recipe *given, const struct grafite_recipe *spelling)
{
	struct selection selection = { spans, given, spelling, .rows.memory = spans->memory };
	unsigned int attempts = 0;
	enum status status;

	range_index_init(&selection.ranges, batch);
	do
		status = gather(&selection);
	while (store_looks_again(spans->store, selection.error, &attempts));
	if (selection.error)
		status = checked(selection.error);
	if (!status)
		status = sorter_drain(&selection.rows, print_row, stdout);
	sorter_free(&selection.rows);
	return status;
}
