// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/input/filter-file.h"
#include "cli/output/report.h"
#include "cli/output/summary.h"

static const struct option_spec options[] = { JSON_OPTION, {} };

static enum status run(char **operands)
{
	struct filter_file file;
	enum status status = filter_file_open(&file, operands[0]) ?: summary_report(file.filter);

	filter_file_close(&file);
	return status;
}

const struct command cmd_dump = {
	.name = "dump",
	.summary = "show what a filter holds and promises",
	.usage = "FILTER [--json]",
	.details = "Checks a filter, and shows its mode, keys, size and bound, with the guarantee\n"
		   "that it has and the one that it lacks. In every mode \"empty\" is never wrong.",
	.example = "dump data.grf",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
