// SPDX-License-Identifier: MIT
#include "spill.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/input/input.h"

/* What the reader of one batch takes, unless a row is larger. */
#define READER_MEMORY (256 << 10)

/* Not /tmp, which is often memory itself. */
static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	if (folder && *folder)
		return folder;
	return "/var/tmp";
}

enum status fail_spill(void)
{
	enum status status = fail_file(temporary_folder());

	note("sorting needs room there for the rows: set TMPDIR to another folder, or raise --memory");
	return status;
}

FILE *create_temporary_file(void)
{
	char path[PATH_MAX];
	FILE *file;
	int fd;

	snprintf(path, sizeof(path), "%s/grafitectl-XXXXXX", temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	unlink(path);
	file = fdopen(fd, "w");
	if (!file)
		close(fd);
	return file;
}

static bool put(FILE *file, const void *bytes, size_t length)
{
	return !length || fwrite_unlocked(bytes, length, 1, file) == 1;
}

enum status spill_add(const struct record *record, void *context)
{
	const struct record_header header = record_header_of(record);
	struct spill *spill = context;

	if (!spill->file)
		spill->file = create_temporary_file();
	if (!spill->file || !put(spill->file, &header, sizeof(header)) ||
	    !put(spill->file, record->key.bytes, record->key.length) ||
	    !put(spill->file, record->row.bytes, record->row.length))
		return fail_spill();
	spill->size += record_packed_size(record);
	return STATUS_OK;
}

enum status spill_end_batch(struct spill *spill)
{
	if (spill->file && fflush(spill->file))
		return fail_spill();
	if (!array_append(&spill->ends, &spill->size, sizeof(spill->size)))
		return fail_memory();
	return STATUS_OK;
}

/* One batch during a merge. Its next record is at the start of the input's window. */
struct reader {
	struct input input;
	struct record next;
	bool done;
};

static enum status read_next(struct reader *reader)
{
	struct input *input = &reader->input;
	enum status status = input_want(input, sizeof(struct record_header));

	reader->done = !input->window.length;
	if (status || reader->done)
		return status;
	reader->next = record_unpack(input->window.bytes);
	status = input_want(input, record_packed_size(&reader->next));
	/* The window may have moved. */
	reader->next = record_unpack(input->window.bytes);
	return status;
}

/* The readers lie in the order of their batches, so their addresses break a tie. */
static bool goes_first(const struct reader *a, const struct reader *b)
{
	int order;

	if (a->done || b->done)
		return !a->done;
	order = record_compare(&a->next, &b->next);
	return order < 0 || (!order && a < b);
}

static void sift_down(struct reader **heap, size_t count, size_t at)
{
	struct reader *sinking = heap[at];

	for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
		if (child + 1 < count && goes_first(heap[child + 1], heap[child]))
			child++;
		if (!goes_first(heap[child], sinking))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = sinking;
}

static enum status drain_heap(struct reader **heap, size_t count, record_consumer *consume,
			      void *context)
{
	enum status status = STATUS_OK;

	for (size_t i = 0; i < count && !status; i++)
		status = read_next(heap[i]);
	for (size_t i = count / 2; i > 0 && !status; i--)
		sift_down(heap, count, i - 1);

	while (!status && !heap[0]->done) {
		struct reader *least = heap[0];

		status = consume(&least->next, context);
		input_consume(&least->input, record_packed_size(&least->next));
		if (!status)
			status = read_next(least);
		if (!status)
			sift_down(heap, count, 0);
	}
	return status;
}

static enum status merge_batches(const struct spill *spill, size_t first, size_t count,
				 record_consumer *consume, void *context)
{
	const uint64_t *ends = spill->ends.items;
	struct reader *readers = calloc(count, sizeof(*readers));
	struct reader **heap = calloc(count, sizeof(struct reader *));
	uint64_t start = first ? ends[first - 1] : 0;
	enum status status;

	if (!readers || !heap) {
		free(readers);
		free(heap);
		return fail_memory();
	}
	for (size_t i = 0; i < count; i++) {
		input_open_part(&readers[i].input, temporary_folder(), fileno(spill->file), start,
				ends[first + i] - start);
		start = ends[first + i];
		heap[i] = &readers[i];
	}
	status = drain_heap(heap, count, consume, context);
	for (size_t i = 0; i < count; i++)
		input_close(&readers[i].input);
	free(readers);
	free(heap);
	return status;
}

/* Merges each @width batches into one, in a file that then replaces this one. */
static enum status merge_pass(struct spill *spill, size_t width)
{
	const size_t count = spill->ends.count;
	enum status status = STATUS_OK;
	struct spill merged = {};

	for (size_t first = 0; first < count && !status; first += width) {
		status = merge_batches(spill, first, MIN(width, count - first), spill_add, &merged);
		if (!status)
			status = spill_end_batch(&merged);
	}
	spill_free(spill);
	*spill = merged;
	return status;
}

enum status spill_merge(struct spill *spill, uint64_t memory, record_consumer *consume,
			void *context)
{
	const size_t width = MAX(memory / READER_MEMORY, 2);

	while (spill->ends.count > width) {
		enum status status = merge_pass(spill, width);

		if (status)
			return status;
	}
	return merge_batches(spill, 0, spill->ends.count, consume, context);
}

void spill_free(struct spill *spill)
{
	if (spill->file)
		fclose(spill->file);
	free(spill->ends.items);
}
