// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/input/build.h"
#include "cli/output/output.h"
#include "cli/output/report.h"
#include "cli/output/summary.h"

static struct given_recipe given;
static bool allow_empty;
static const char *output;

static const struct option_spec options[] = {
	{ "output", "FILTER", "where the filter goes", option_string, &output },
	BUILD_OPTIONS(given),
	ALLOW_EMPTY_OPTION(allow_empty),
	JSON_OPTION,
	{},
};

static enum status save(const struct built *built, int source)
{
	size_t size;
	const void *image = grafite_filter_image(built->filter, &size);
	enum status status = output_write(output, image, size, source);

	if (status)
		return status;
	summary_note(built->filter, built->nr_rows, built->nr_cut);
	return report_json ? summary_report(built->filter) : STATUS_OK;
}

/* Bounds are written as the keys were, so a filter must know if that was in a way of their own. */
static unsigned int flags_for(const struct grafite_recipe *recipe)
{
	return (recipe->encoding || *recipe->time_format ? BUILD_NOTE : 0) |
	       (allow_empty ? BUILD_ALLOW_EMPTY : 0);
}

static enum status run(char **operands)
{
	struct grafite_recipe recipe;
	struct built built = {};
	struct input input;
	enum status status;

	if (!output)
		return fail_usage("say where the filter goes, with -o FILTER");
	if (report_json && !strcmp(output, "-"))
		return fail_usage("--json and -o - would both write to standard output");
	status = recipe_resolve(&given, NULL, &recipe) ?: output_check(output, operands[0]);
	if (status)
		return status;
	status = input_open(&input, operands[0]);
	if (!status)
		status = build_from(&recipe, &input, flags_for(&recipe), &built);
	if (!status)
		status = save(&built, input.fd);
	input_close(&input);
	grafite_filter_free(built.filter);
	return status;
}

const struct command cmd_build = {
	.name = "build",
	.summary = "make a filter from a file of keys",
	.usage = "KEYS -o FILTER [OPTION...]",
	.details = "Makes a filter from a list of keys, a column of a CSV file, or binary keys.\n"
		   "They may be in any order, except with --fences. KEYS may be - for standard\n"
		   "input. With B hashed bits per key, an empty range of L values is \"maybe\" at\n"
		   "a rate of at most L / 2^(B-2). For wider ranges give --fit. Standard error\n"
		   "shows the first key, and what the filter serves.",
	.example = "build data.csv --key 1 --fences 4K -o data.grf\n"
		   "build log.csv --key at --type time --fit -o log.grf\n"
		   "build paths.txt --type bytes --cut / -o paths.grf",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
