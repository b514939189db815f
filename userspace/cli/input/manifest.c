// SPDX-License-Identifier: MIT
#include "manifest.h"

#include <inttypes.h>

#include "cli/common/number.h"
#include "rows.h"

enum { FIELD_ID, FIELD_OFFSET, FIELD_FILTER, NR_FIELDS };

/* What follows the id, since a path may hold anything. */
static char separator_of_entry(struct rows *rows __attribute__((unused)), struct text text)
{
	const char *next = text.bytes + strspn(text.bytes, " \t");

	next += strcspn(next, " \t,;\r\n");
	next += strspn(next, " ");
	return *next == ',' || *next == ';' ? *next : GRAFITE_BLANKS;
}

/* Always with a folder, so that "-" is a file. */
static char *resolve(const char *manifest, struct text filter)
{
	const char *slash = strrchr(manifest, '/');
	struct text folder = slash ? (struct text){ manifest, slash + 1 - manifest } :
				     text_of("./");
	char *path;

	if (filter.bytes[0] == '/')
		folder.length = 0;
	if (asprintf(&path, "%.*s%.*s", (int)folder.length, folder.bytes, (int)filter.length,
		     filter.bytes) < 0)
		return NULL;
	return path;
}

static enum status add_entry(struct array *entries, const char *manifest, const struct row *row)
{
	struct manifest_entry entry = { .position = row->position };
	const struct text *fields = row->fields;
	const char *why;

	if (row_filled(row) != NR_FIELDS)
		return fail_at(
			&row->position,
			"'%s' is not 'ID BYTES FILTER', such as '1 64M run.grf' or '1,64M,\"a,b.grf\"'",
			shown(row->text).text);
	why = parse_u64(fields[FIELD_ID], &entry.place.id);
	if (why)
		return fail_at(&row->position, "id '%s' %s", shown(fields[FIELD_ID]).text, why);
	why = parse_size(fields[FIELD_OFFSET], &entry.place.offset);
	if (why)
		return fail_at(&row->position, "offset '%s' %s", shown(fields[FIELD_OFFSET]).text,
			       why);
	if (entries->count == GRAFITE_MAX_EXTENTS)
		return fail_at(&row->position, "more than %u extents, the limit of a device",
			       GRAFITE_MAX_EXTENTS);
	entry.filter = resolve(manifest, fields[FIELD_FILTER]);
	if (entry.filter && array_append(entries, &entry, sizeof(entry)))
		return STATUS_OK;
	free(entry.filter);
	return fail_memory();
}

static enum status take_rows(struct array *entries, const char *manifest, struct rows *rows)
{
	rows->separator_of = separator_of_entry;
	rows->dialect.last_field = NR_FIELDS;
	for (;;) {
		const struct row *row = rows_next(rows);
		enum status status = STATUS_OK;

		if (!row)
			return rows->status;
		if (!entries->count && text_is(row->fields[FIELD_ID], "id"))
			note_at(&row->position, "skipped the header");
		else if (!row->comment)
			status = add_entry(entries, manifest, row);
		if (status)
			return status;
	}
}

static int by_id(const void *left, const void *right)
{
	const struct manifest_entry *a = left, *b = right;

	if (a->place.id != b->place.id)
		return a->place.id < b->place.id ? -1 : 1;
	return (a->position.line > b->position.line) - (a->position.line < b->position.line);
}

static enum status sort_entries(struct manifest_entry *entries, size_t count)
{
	if (count)
		qsort(entries, count, sizeof(*entries), by_id);
	for (size_t i = 1; i < count; i++)
		if (entries[i].place.id == entries[i - 1].place.id)
			return fail_at(&entries[i].position,
				       "id %" PRIu64 " is on line %" PRIu64
				       " too: each extent needs its own",
				       entries[i].place.id, entries[i - 1].position.line);
	return STATUS_OK;
}

enum status manifest_read(struct array *entries, const char *path)
{
	struct input input;
	struct rows rows;
	enum status status = input_open(&input, path);

	if (!status) {
		status = rows_begin(&rows, &input);
		if (!status)
			status = take_rows(entries, path, &rows);
		rows_end(&rows);
	}
	input_close(&input);
	return status ?: sort_entries(entries->items, entries->count);
}

void manifest_free(struct array *entries)
{
	struct manifest_entry *entry = entries->items;

	for (size_t i = 0; i < entries->count; i++)
		free(entry[i].filter);
	free(entries->items);
}
