// SPDX-License-Identifier: MIT
/*
 * A file that is sorted already is copied as it is. Any other goes through the sorter, and its
 * filter is built from what the device then holds. Either way all rows have been read, and found
 * good, before the first is written.
 */
#include "import.h"

#include <sys/param.h>
#include <unistd.h>

#include "cli/sort/sorted-file.h"
#include "room.h"

/**
 * struct importer - an import under way
 * @store: the device
 * @import: what is asked
 * @file: the rows
 * @room: where they go
 * @run: what comes of it
 */
struct importer {
	const struct store *store;
	const struct import *import;
	struct input file;
	struct room room;
	struct run *run;
};

/* For a regular file: another pass over it, from where a redirection may have left it. */
static void open_pass(const struct importer *importer, struct input *pass)
{
	const struct input *file = &importer->file;
	const uint64_t start = lseek(file->fd, 0, SEEK_CUR);

	input_open_part(pass, file->name, file->fd, start, file->size - MIN(start, file->size));
}

static enum status copy_file(struct importer *importer)
{
	struct input pass;
	enum status status;

	open_pass(importer, &pass);
	status = room_reserve(&importer->room, importer->store, importer->import->at, pass.size);
	while (!status && !pass.ended) {
		status = input_want(&pass, 1);
		if (!status)
			status = room_write(&importer->room, pass.window);
		input_consume(&pass, pass.window.length);
	}
	input_close(&pass);
	if (!status)
		status = room_finish(&importer->room);
	return status;
}

static enum status import_as_it_is(struct importer *importer)
{
	struct input pass;
	enum status status;

	open_pass(importer, &pass);
	status = build_from(&importer->import->recipe, &pass, BUILD_ANY_ORDER | BUILD_NOTE,
			    &importer->run->built);
	input_close(&pass);
	if (!status)
		status = copy_file(importer);
	if (!status && pass.crc != importer->room.crc)
		status = fail(STATUS_BUSY, "%s: changed while it was read: add it once it is whole",
			      importer->file.name);
	return status;
}

static enum status write_row(const struct record *record, void *room)
{
	return room_write(room, record->row);
}

static enum status write_sorted(struct importer *importer, struct sorted_file *sorted)
{
	const struct text preamble = { sorted->preamble.items, sorted->preamble.count };
	struct room *room = &importer->room;
	enum status status = room_reserve(room, importer->store, importer->import->at,
					  preamble.length + sorted->rows.row_bytes);

	if (!status)
		status = room_write(room, preamble);
	if (!status)
		status = sorter_drain(&sorted->rows, write_row, room);
	if (!status)
		status = room_finish(room);
	return status;
}

static enum status build_from_device(struct importer *importer, const struct grafite_recipe *recipe,
				     uint64_t nr_rows)
{
	const struct store *store = importer->store;
	const struct room *room = &importer->room;
	struct grafite_span written = { .offset = room->offset, .length = room->length };
	struct built *built = &importer->run->built;
	struct input rows;
	int fd;
	enum status status = store->ops->open_data(store, &written, &fd);

	if (status)
		return status;
	input_open_part(&rows, "the sorted rows", fd, written.offset, written.length);
	status = build_from(recipe, &rows, BUILD_QUIET | BUILD_ANY_ORDER | BUILD_NOTE, built);
	input_close(&rows);
	close(fd);
	if (!status && (rows.crc != room->crc || built->nr_rows != nr_rows))
		status = fail(
			STATUS_INCOMPLETE,
			"%s: the rows do not read back as they were written, so nothing was added",
			store->name);
	return status;
}

static enum status import_sorting(struct importer *importer)
{
	const struct import *import = importer->import;
	struct sorted_file sorted;
	enum status status = sorted_file_read(&sorted, &importer->file, &import->recipe,
					      import->memory);

	if (!status)
		status = write_sorted(importer, &sorted);
	/* The builder gets the memory that the rows had. */
	sorted_file_free(&sorted);
	if (!status)
		status = build_from_device(importer, &sorted.recipe, sorted.nr_rows);
	return status;
}

static enum status import_file(struct importer *importer)
{
	bool sorted = false;

	if (importer->file.size) {
		struct input pass;
		enum status status;

		open_pass(importer, &pass);
		status = file_is_sorted(&pass, &importer->import->recipe, &sorted);
		input_close(&pass);
		if (status)
			return status;
	}
	if (sorted)
		return import_as_it_is(importer);
	return import_sorting(importer);
}

enum status import_to_device(const struct store *store, const struct import *import,
			     struct run *run)
{
	struct importer importer = { .store = store, .import = import, .run = run };
	enum status status = room_check_choice(store, import->at);

	if (status)
		return status;
	status = input_open(&importer.file, import->path);
	if (!status)
		status = import_file(&importer);
	input_close(&importer.file);

	if (!status) {
		run->place.offset = importer.room.offset;
		run->place.length = importer.room.length;
		run->fd = room_keep(&importer.room);
	}
	room_free(&importer.room);
	return status;
}
