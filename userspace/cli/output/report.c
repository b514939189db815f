// SPDX-License-Identifier: MIT
#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <libsmartcols/libsmartcols.h>
#include <math.h>
#include <unistd.h>

/* A terminal gets a long table in parts, so that it need not be held in memory. */
#define ALIGNED_ROWS 10000

bool report_json;

static bool for_people(void)
{
	static int terminal = -1;

	if (terminal < 0)
		terminal = isatty(STDOUT_FILENO);
	return terminal && !report_json;
}

static void put_cell(FILE *stream, const struct cell *cell)
{
	if (cell->type == CELL_NONE)
		fputc('-', stream);
	else if (cell->type == CELL_TEXT)
		text_escape(stream, cell->text, "\\");
	else if (cell->type == CELL_REAL)
		fprintf(stream, "%.6g", cell->real);
	else if (cell->type == CELL_SIZE && for_people())
		fputs(format_size(cell->number).text, stream);
	else
		fprintf(stream, "%" PRIu64, cell->number);
}

/* The caller frees it. NULL if memory ran out. */
static char *cell_string(const struct cell *cell)
{
	char *string = NULL;
	size_t length;
	FILE *stream = open_memstream(&string, &length);

	if (!stream)
		return NULL;
	put_cell(stream, cell);
	if (!fclose(stream))
		return string;
	free(string);
	return NULL;
}

static struct json_object *cell_json(const struct cell *cell)
{
	struct json_object *value;
	char *string;

	if (cell->type == CELL_COUNT || cell->type == CELL_SIZE)
		return json_object_new_uint64(cell->number);
	string = cell_string(cell);
	if (!string)
		return NULL;
	value = cell->type == CELL_REAL ? json_object_new_double_s(cell->real, string) :
					  json_object_new_string(string);
	free(string);
	return value;
}

static enum status put_member(const char *before, const struct cell *cell)
{
	bool null = cell->type == CELL_NONE || (cell->type == CELL_REAL && !isfinite(cell->real));
	struct json_object *value = null ? NULL : cell_json(cell);
	const char *json = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
	enum status status = json && (value || null) ? STATUS_OK : fail_memory();

	if (!status)
		printf("%s\"%s\":%s", before, cell->name, json);
	json_object_put(value);
	return status;
}

/* Ends an object, whose start or earlier members @first follows. */
static enum status put_members(const char *first, const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (put_member(i ? "," : first, &cells[i]))
			return STATUS_MEMORY;
	putchar('}');
	return STATUS_OK;
}

enum status report_record(const struct cell *cells, size_t count)
{
	int width = 0;

	if (report_json) {
		enum status status = put_members("{", cells, count);

		putchar('\n');
		return status;
	}
	for (size_t i = 0; i < count; i++)
		if ((int)strlen(cells[i].name) > width)
			width = (int)strlen(cells[i].name);
	for (size_t i = 0; i < count; i++) {
		if (for_people())
			printf("%-*s  ", width, cells[i].name);
		else
			printf("%s\t", cells[i].name);
		put_cell(stdout, &cells[i]);
		putchar('\n');
	}
	return STATUS_OK;
}

static bool begin_aligned(struct table *table, const struct cell *cells, size_t count)
{
	table->aligned = scols_new_table();
	if (!table->aligned)
		return false;
	/* Cells are escaped already, and must never be cut to the terminal's width. */
	scols_table_enable_noencoding(table->aligned, true);
	scols_table_set_termforce(table->aligned, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table->aligned, "  ");
	for (size_t i = 0; i < count; i++) {
		struct label heading = format_label("%s", cells[i].name);

		for (char *c = heading.text; *c; c++)
			*c = (char)toupper(*c);
		if (!scols_table_new_column(table->aligned, heading.text, 0,
					    cells[i].type > CELL_TEXT ? SCOLS_FL_RIGHT : 0))
			return false;
	}
	return true;
}

static enum status end_aligned(struct table *table)
{
	int error = table->aligned ? scols_print_table(table->aligned) : 0;

	scols_unref_table(table->aligned);
	table->aligned = NULL;
	return error ? fail_memory() : STATUS_OK;
}

static enum status add_aligned(struct table *table, const struct cell *cells, size_t count)
{
	struct libscols_line *line;

	if (!table->aligned && !begin_aligned(table, cells, count))
		return fail_memory();
	line = scols_table_new_line(table->aligned, NULL);
	if (!line)
		return fail_memory();
	for (size_t i = 0; i < count; i++) {
		char *string = cell_string(&cells[i]);

		if (!string || scols_line_refer_data(line, i, string)) {
			free(string);
			return fail_memory();
		}
	}
	return table->rows % ALIGNED_ROWS ? STATUS_OK : end_aligned(table);
}

enum status table_add(struct table *table, const struct cell *cells, size_t count)
{
	bool first = !table->rows++;

	if (report_json) {
		if (first)
			printf("{\"%s\":[", table->name);
		return put_members(first ? "{" : ",{", cells, count);
	}
	if (table->as_records) {
		if (!first)
			putchar('\n');
		return report_record(cells, count);
	}
	if (for_people())
		return add_aligned(table, cells, count);
	for (size_t i = 0; i < count; i++) {
		put_cell(stdout, &cells[i]);
		putchar(i + 1 < count ? '\t' : '\n');
	}
	return STATUS_OK;
}

enum status table_end(struct table *table, enum status status, const struct cell *cells,
		      size_t count)
{
	enum status printed = end_aligned(table);

	if (status || !report_json)
		return status ?: printed;
	if (!table->rows)
		printf("{\"%s\":[", table->name);
	putchar(']');
	status = put_members(",", cells, count);
	putchar('\n');
	return status;
}

enum status report_flush(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return STATUS_OK;
	return fail(STATUS_INCOMPLETE, "cannot write to standard output: %s", strerror(errno));
}
