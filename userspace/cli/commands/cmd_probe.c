// SPDX-License-Identifier: MIT
#include "commands.h"
#include "../input/filter-file.h"
#include "../input/ranges.h"
#include "../output/report.h"

static struct range_source source;
static struct table table = { .name = "ranges" };

static const struct option_spec options[] = {
	RANGES_OPTION(source),
	GROUP_OPTION(source),
	JSON_OPTION,
	{},
};

static enum status probe(const struct grafite_range *ranges, size_t count, void *filter)
{
	bool maybe[RANGE_BATCH];
	int error = grafite_probe_batch(filter, ranges, count, maybe);
	enum status status = error ? fail(STATUS_INPUT, "%s", grafite_strerror(error)) : STATUS_OK;

	for (size_t i = 0; i < count && !status; i++) {
		const struct cell answer = cell_text("answer", maybe[i] ? "maybe" : "empty");

		if (report_json)
			status = table_add(&table, &answer, 1);
		else
			puts(answer.text);
	}
	return status ?: report_flush();
}

static enum status run(char **operands)
{
	enum status status = ranges_take_operands(&source, operands + 1);
	struct filter_file file;

	if (status)
		return status;
	status = filter_file_open(&file, operands[0]) ?:
			 ranges_read(&source, file.types, probe, file.filter);
	filter_file_close(&file);
	return table_end(&table, status, NULL, 0);
}

const struct command cmd_probe = {
	.name = "probe",
	.summary = "ask a filter whether ranges are empty",
	.usage = "FILTER LO HI [--group G] [--json]\n"
		 "FILTER --ranges FILE [--group G] [--json]",
	.details =
		"Prints one line for each range: \"empty\", which is never wrong, or \"maybe\".\n"
		"Both bounds are included, and are written as the filter's keys were.\n"
		"A date alone is its midnight, as HI too. Negative bounds follow --.",
	.example = "probe data.grf 1000 1999\n"
		   "probe signed.grf -- -20 -10",
	.options = options,
	.min_operands = 1,
	.max_operands = 3,
	.run = run,
};
