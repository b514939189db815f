// SPDX-License-Identifier: MIT
#include <errno.h>

#include "commands.h"
#include "cli/input/filter-file.h"
#include "cli/input/ranges.h"
#include "cli/output/report.h"

static struct range_source source;
static struct table table = { .name = "ranges" };
static uint64_t answered;

static const struct option_spec options[] = {
	RANGE_FILE_OPTIONS(source),
	RANGE_OPTIONS(source),
	JSON_OPTION,
	{},
};

static enum status print_answer(bool maybe)
{
	const char *answer = maybe ? "maybe" : "empty";
	const struct cell cell = cell_text("answer", answer);

	answered++;
	if (report_json)
		return table_add(&table, &cell, 1);
	puts(answer);
	return STATUS_OK;
}

static enum status probe(const struct range_batch *batch, void *filter)
{
	enum status status = STATUS_OK;
	bool maybe[RANGE_BATCH];
	size_t next = 0;
	int error;

	if (batch->types.key == GRAFITE_KEY_BYTES)
		error = grafite_probe_bytes_batch(filter, batch->byte_ranges, batch->count, maybe);
	else
		error = grafite_probe_batch(filter, batch->ranges, batch->count, maybe);
	if (error)
		return fail(STATUS_INPUT, "%s", grafite_strerror(error));

	while (!status && answered < batch->end) {
		/* A range that the batch left out holds no key. */
		const bool asked = next < batch->count && batch->numbers[next] == answered;

		status = print_answer(asked && maybe[next]);
		next += asked;
	}
	return status ?: report_flush();
}

static enum status take_recipe(const struct filter_file *file)
{
	static struct grafite_recipe recipe = { .size = sizeof(recipe) };
	size_t size;
	const void *note = grafite_filter_note(file->filter, &size);
	int error = grafite_recipe_decode(note, size, &recipe);

	if (error && error != -ENOMSG)
		return fail(STATUS_INPUT, "%s: its recipe is damaged, or needs a later grafitectl",
			    file->input.name);
	source.recipe = &recipe;
	return STATUS_OK;
}

static enum status run(char **operands)
{
	enum status status = ranges_take_operands(&source, operands + 1);
	struct filter_file file;

	if (status)
		return status;
	status = filter_file_open(&file, operands[0]);
	if (!status)
		status = take_recipe(&file);
	if (!status)
		status = ranges_read(&source, file.types, probe, file.filter);
	filter_file_close(&file);
	return table_end(&table, status, NULL, 0);
}

const struct command cmd_probe = {
	.name = "probe",
	.summary = "ask a filter whether ranges are empty",
	.usage = "FILTER LO HI [OPTION...]\n"
		 "FILTER --prefix P [OPTION...]\n"
		 "FILTER --ranges|--keys|--prefixes FILE [OPTION...]",
	.details =
		"Prints one line for each range: \"empty\", which is never wrong, or \"maybe\".\n"
		"Bounds are written as the filter's keys were. Both are included, unless you\n"
		"give --exclusive. As HI, 2026-04-03T10:07 covers its minute. Negative bounds\n"
		"follow --.",
	.example = "probe data.grf 1000 1999\n"
		   "probe log.grf 2026-04-03 2026-04-03\n"
		   "probe paths.grf --prefix /usr/share/\n"
		   "probe signed.grf -- -20 -10",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
