// SPDX-License-Identifier: MIT
#include <errno.h>

#include "commands.h"
#include "cli/common/progress.h"
#include "cli/input/sample.h"
#include "cli/output/report.h"
#include "cli/output/tuning.h"

/* From this many keys, tuning takes long enough to be announced. */
#define MANY_KEYS 500000

static struct given_recipe given;
static struct grafite_recipe recipe;
static struct range_source source;
static double bits = GRAFITE_DEFAULT_BITS;
static struct optional_u64 seed;

static const struct option_spec options[] = {
	RANGE_FILE_OPTIONS(source),
	EXCLUSIVE_OPTION(source),
	{ "bits", "B", "the budget: bits per key for the whole image (default 16)", option_bits,
	  &bits },
	{ "seed", "N", "the seed of the hash (default: a fresh one)", option_u64, &seed },
	ROW_OPTIONS(given),
	JSON_OPTION,
	{},
};

/* Files of ranges, keys and prefixes may all be given, and make one sample. */
static enum status read_ranges(struct sample *sample)
{
	const struct range_source parts[] = {
		{ .ranges = source.ranges, .exclusive = source.exclusive },
		{ .keys = source.keys },
		{ .prefixes = source.prefixes },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		struct range_source part = parts[i];
		enum status status;

		part.spelling = recipe;
		status = ranges_path(&part) ? sample_read_ranges(sample, &part) : STATUS_OK;
		if (status)
			return status;
	}
	if (!sample->ranges.count && !sample->byte_ranges.count)
		return fail(STATUS_INPUT, "%s has no ranges: give a sample of your queries",
			    ranges_path(&source));
	return STATUS_OK;
}

static int tune(const struct sample *sample, struct grafite_tuning **tuning)
{
	const struct array *keys = &sample->keys, *ranges = &sample->ranges;
	struct grafite_options budget = {
		.size = sizeof(budget),
		.flags = seed.given ? GRAFITE_BUILD_SEED : 0,
		.key_type = sample->types.key,
		.group_type = sample->types.group,
		.seed = seed.value,
	};

	grafite_set_bits(&budget, bits);
	if (sample->types.key == GRAFITE_KEY_BYTES)
		return grafite_tune_bytes(sample->texts.items, sample->texts.count,
					  sample->byte_ranges.items, sample->byte_ranges.count,
					  &budget, tuning);
	if (sample->wide)
		return grafite_tune_grouped(keys->items, keys->count, ranges->items, ranges->count,
					    &budget, tuning);
	return grafite_tune(keys->items, keys->count, ranges->items, ranges->count, &budget,
			    tuning);
}

static enum status compare(struct sample *sample)
{
	const size_t nr_keys = sample->keys.count ?: sample->texts.count;
	struct tuning_report report = {
		.info.size = sizeof(report.info),
		.type = sample->types.key,
		.bits = bits,
	};
	struct grafite_tuning *tuning;
	enum status status;
	int error;

	if (!nr_keys)
		return fail(STATUS_INPUT, "there are no keys to tune for");
	if (nr_keys >= MANY_KEYS)
		progress_step(format_label("trying filters of %zu keys", nr_keys).text);
	error = tune(sample, &tuning);
	progress_clear();
	if (error == -ENOMEM)
		return fail_memory();
	if (error == -E2BIG)
		return fail(
			STATUS_INPUT,
			"a filter would pass a limit, of 2 GiB or of %u keys and cuts: tune on fewer keys",
			GRAFITE_MAX_KEYS);
	if (error)
		return fail(STATUS_INPUT, "cannot tune: %s", grafite_strerror(error));

	report.tuning = tuning;
	grafite_tuning_describe(tuning, &report.info);
	if (report.type == GRAFITE_KEY_STRING)
		report.nr_alike = report.info.nr_occupied - sample_count_occupied(sample);
	status = tuning_print(&report);
	grafite_tuning_free(tuning);
	return status;
}

static enum status run(char **operands)
{
	const char *path = ranges_path(&source);
	struct sample sample;
	enum status status;

	if (!path)
		return fail_usage(
			"give a sample of your queries, with --ranges FILE, --keys FILE or --prefixes FILE");
	if (source.exclusive && !source.ranges)
		return fail_usage("--exclusive is about HI, so it needs --ranges");
	if (!strcmp(path, "-") && !strcmp(operands[0], "-"))
		return fail_usage("the keys and the ranges cannot both be standard input");
	if (row_options_resolve(&given, NULL, &recipe))
		return STATUS_INPUT;
	status = sample_read_keys(&sample, operands[0], &recipe);
	if (!status)
		status = read_ranges(&sample);
	if (!status)
		status = compare(&sample);
	sample_free(&sample);
	return status;
}

const struct command cmd_tune = {
	.name = "tune",
	.summary = "find the best filter for a sample of ranges",
	.usage = "KEYS --ranges|--keys|--prefixes FILE [--bits B] [OPTION...]",
	.details = "Builds the filters that promise most within the budget, and prints a line for\n"
		   "each: mode, resolution, size, bits_per_key, rate, near_rate, spared and its\n"
		   "options for build. rate is how often a held-out empty range is \"maybe\", and\n"
		   "near_rate the same if ranges move next to keys. spared is the share of reads\n"
		   "that it saves. Standard error names the best, or says that no filter helps.",
	.example = "tune data.csv --key 1 --ranges queries.txt --bits 8\n"
		   "tune paths.txt --type bytes --keys opens.txt --prefixes scans.txt",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
