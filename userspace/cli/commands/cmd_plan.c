// SPDX-License-Identifier: MIT
#include <grafite.h>

#include "commands.h"
#include "cli/output/report.h"

static double bits;

static const struct option_spec options[] = {
	{ "bits", "B", "the budget: bits per key, over all the runs", option_bits, &bits },
	JSON_OPTION,
	{},
};

static enum status parse_counts(char **operands, uint64_t *counts)
{
	for (size_t i = 0; operands[i]; i++) {
		const char *why = parse_u64(text_of(operands[i]), &counts[i]);

		if (why)
			return fail(STATUS_INPUT, "count '%s' %s", operands[i], why);
		if (!counts[i] || counts[i] > GRAFITE_MAX_KEYS)
			return fail(STATUS_INPUT,
				    "count '%s' is not from 1 to %u, the limit of a filter's keys",
				    operands[i], GRAFITE_MAX_KEYS);
	}
	return STATUS_OK;
}

static enum status print_plan(const uint64_t *counts, size_t nr_runs, double *split)
{
	struct table table = { .name = "runs" };
	int error = grafite_plan(bits, counts, nr_runs, split);
	enum status status = STATUS_OK;

	if (error)
		return fail(STATUS_INPUT, "cannot plan: %s", grafite_strerror(error));
	for (size_t i = 0; i < nr_runs && !status; i++) {
		const struct cell cells[] = { cell_count("keys", counts[i]),
					      cell_real("bits", split[i]) };

		if (report_json)
			status = table_add(&table, cells, ARRAY_SIZE(cells));
		else
			printf("%g\n", split[i]);
	}
	return table_end(&table, status, NULL, 0);
}

static enum status run(char **operands)
{
	size_t nr_runs = 1;
	enum status status;
	uint64_t *counts;
	double *split;

	if (!bits)
		return fail_usage("give the budget, with --bits B");
	while (operands[nr_runs])
		nr_runs++;
	counts = calloc(nr_runs, sizeof(*counts));
	split = calloc(nr_runs, sizeof(*split));
	status = counts && split ? parse_counts(operands, counts) : fail_memory();
	if (!status)
		status = print_plan(counts, nr_runs, split);
	free(counts);
	free(split);
	return status;
}

const struct command cmd_plan = {
	.name = "plan",
	.summary = "share one budget of bits among the runs of a store",
	.usage = "--bits B COUNT... [--json]",
	.details =
		"For runs of these many keys, all of which a query asks, prints the --bits to\n"
		"build each with, one to a line. They come to B bits per key in all, and give\n"
		"the fewest wrong \"maybe\"s: a bit buys more in a small run than in a large one.",
	.example = "plan --bits 5 10000 100000 1000000",
	.options = options,
	.min_operands = 1,
	.max_operands = INT_MAX,
	.run = run,
};
