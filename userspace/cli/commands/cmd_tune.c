// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "commands.h"
#include "../input/key-file.h"
#include "../output/mode.h"
#include "../common/progress.h"
#include "../input/ranges.h"
#include "../output/report.h"

/* From this many keys, tuning takes long enough to be announced. */
#define MANY_KEYS 500000

/* With fewer ranges than this held out, a rate may be off by a tenth. */
#define FEW_RANGES 100

static struct key_layout layout = KEY_LAYOUT_DEFAULTS;
static struct grafite_options budget = { .size = offsetof(struct grafite_options, millibits),
					 .bits = GRAFITE_DEFAULT_BITS };
static struct range_source source;
static struct optional_u64 seed;

static const struct option_spec options[] = {
	RANGES_OPTION(source),
	{ "bits", "B", "the budget: bits per key for the whole image (default 16)", option_bits,
	  &budget.bits },
	{ "seed", "N", "the seed of the hash (default: a fresh one)", option_u64, &seed },
	KEY_LAYOUT_OPTIONS(layout),
	JSON_OPTION,
	{},
};

static const char *const verdict_names[] = {
	[GRAFITE_VERDICT_HELPS] = "helps",
	[GRAFITE_VERDICT_FEW_EMPTY] = "few-empty",
	[GRAFITE_VERDICT_FEW_BITS] = "few-bits",
	[GRAFITE_VERDICT_NO_FIT] = "no-fit",
};

static enum status collect(const struct grafite_range *ranges, size_t count, void *sample)
{
	for (size_t i = 0; i < count; i++)
		if (!array_append(sample, &ranges[i], sizeof(*ranges)))
			return fail_memory();
	return STATUS_OK;
}

static enum status compare(const struct key_file *file, const struct array *sample,
			   struct grafite_tuning **tuning)
{
	const struct array *keys = &file->keys;
	int error;

	if (!keys->count)
		return fail(STATUS_INPUT, "there are no keys to tune for");
	if (!sample->count)
		return fail(STATUS_INPUT, "%s has no ranges: give a sample of your queries",
			    source.path);
	budget.key_type = file->types.key;
	budget.group_type = file->types.group;
	budget.flags = seed.given ? GRAFITE_BUILD_SEED : 0;
	budget.seed = seed.value;
	if (keys->count >= MANY_KEYS)
		progress_step(format_label("trying filters of %zu keys", keys->count).text);
	error = file->wide ? grafite_tune_grouped(keys->items, keys->count, sample->items,
						  sample->count, &budget, tuning) :
			     grafite_tune(keys->items, keys->count, sample->items, sample->count,
					  &budget, tuning);
	progress_clear();
	if (error == -ENOMEM)
		return fail_memory();
	return error ? fail(STATUS_INPUT, "cannot tune: %s", grafite_strerror(error)) : STATUS_OK;
}

static struct grafite_candidate candidate_at(const struct grafite_tuning *tuning, uint32_t index)
{
	struct grafite_candidate candidate = { .size = sizeof(candidate) };

	grafite_tuning_candidate(tuning, index, &candidate);
	return candidate;
}

/* The seed moves a hashed filter's size a little, so only with it is the budget certain. */
static struct label build_options(const struct grafite_tuning *tuning, uint32_t index)
{
	struct grafite_options build = { .size = sizeof(build) };
	enum grafite_mode mode = candidate_at(tuning, index).mode;
	struct label label;

	grafite_tuning_options(tuning, index, &build);
	label = format_label("--bits %" PRIu32 "%s%s", build.bits,
			     build.flags & GRAFITE_BUILD_BUCKETING ? " --bucketing" : "",
			     build.flags & GRAFITE_BUILD_HASH ? " --hash" : "");
	if (build.resolution)
		label = format_label("%s --resolution %s", label.text,
				     format_distance(build.resolution, build.key_type).text);
	if (mode == GRAFITE_MODE_HASHED || mode == GRAFITE_MODE_PREFIX)
		label = format_label("%s --seed %" PRIu64, label.text, build.seed);
	return label;
}

/* Further digits would be noise. */
static struct cell cell_rounded(const char *name, double value)
{
	return cell_if(!isnan(value),
		       cell_real(name, strtod(format_label("%.3g", value).text, NULL)));
}

static enum status print_candidate(struct table *table, const struct grafite_tuning *tuning,
				   const struct grafite_tuning_info *info, uint32_t index)
{
	const struct grafite_candidate candidate = candidate_at(tuning, index);
	const struct label build = build_options(tuning, index);
	const struct cell cells[] = {
		cell_text("mode", mode_words(candidate.mode)->name),
		cell_word("resolution", candidate.resolution),
		cell_size("size", candidate.image_bytes),
		cell_rounded("bits_per_key",
			     8.0 * (double)candidate.image_bytes / (double)info->nr_keys),
		cell_rounded("rate", candidate.rate),
		cell_rounded("near_rate", candidate.near_rate),
		cell_rounded("spared", candidate.spared),
		cell_text("options", build.text),
	};

	return table_add(table, cells, ARRAY_SIZE(cells));
}

static enum status print_candidates(const struct grafite_tuning *tuning,
				    const struct grafite_tuning_info *info)
{
	const bool helps = info->verdict == GRAFITE_VERDICT_HELPS;
	const struct label build = helps ? build_options(tuning, info->best) : (struct label){ "" };
	const struct cell cells[] = {
		cell_text("verdict", verdict_names[info->verdict]),
		cell_if(helps, cell_count("best", info->best)),
		cell_if(helps, cell_text("options", build.text)),
		cell_count("keys", info->nr_keys),
		cell_size("budget", info->budget_bytes),
		cell_count("outside", info->nr_outside),
		cell_count("occupied", info->nr_occupied),
		cell_count("empty", info->nr_empty),
		cell_count("held_out", info->nr_held_out),
	};
	struct table table = { .name = "candidates" };
	enum status status = STATUS_OK;

	for (uint32_t i = 0; i < info->nr_candidates && !status; i++)
		status = print_candidate(&table, tuning, info, i);
	return table_end(&table, status, cells, ARRAY_SIZE(cells)) ?: report_flush();
}

static void recommend(const struct grafite_tuning *tuning, const struct grafite_tuning_info *info)
{
	const struct grafite_candidate best = candidate_at(tuning, info->best);
	const struct mode_words *words = mode_words(best.mode);

	note("the %s filter is best: it spares %.0f%% of the reads", words->name,
	     100 * best.spared);
	if (best.resolution > 1)
		note("it lacks %s", words->lacks);
	note("build it with: %s", build_options(tuning, info->best).text);
}

static void note_verdict(const struct grafite_tuning *tuning,
			 const struct grafite_tuning_info *info)
{
	const double percent = 100 * GRAFITE_TUNE_MIN_SPARED;

	note("ranges: %" PRIu64 " outside the first and last key, %" PRIu64 " with a key, %" PRIu64
	     " empty, of which %" PRIu64 " held out",
	     info->nr_outside, info->nr_occupied, info->nr_empty, info->nr_held_out);
	if (info->nr_empty && info->nr_held_out < FEW_RANGES)
		note("with so few empty ranges the rates are rough: give a larger sample");
	if (info->verdict == GRAFITE_VERDICT_HELPS)
		recommend(tuning, info);
	else if (info->verdict == GRAFITE_VERDICT_NO_FIT)
		note("no filter helps: none fits in %s; raise --bits, or just build, since a filter of so few keys is small",
		     format_size(info->budget_bytes).text);
	else if (info->verdict == GRAFITE_VERDICT_FEW_BITS)
		note("no filter helps: at %" PRIu32 " bits per key none spares %.0f%% of the reads",
		     budget.bits, percent);
	else if (info->nr_occupied)
		note("no filter helps: under %.0f%% of the reads are for empty ranges", percent);
	else
		note("no filter helps: the first and last key answer every range");
}

static enum status report(const struct grafite_tuning *tuning)
{
	struct grafite_tuning_info info = { .size = sizeof(info) };
	enum status status;

	grafite_tuning_describe(tuning, &info);
	status = print_candidates(tuning, &info);
	if (!status)
		note_verdict(tuning, &info);
	return status;
}

static enum status run(char **operands)
{
	struct grafite_tuning *tuning = NULL;
	struct array sample = {};
	struct key_file file;
	enum status status;

	if (!source.path)
		return fail_usage("give a sample of your queries, with --ranges FILE");
	if (!strcmp(source.path, "-") && !strcmp(operands[0], "-"))
		return fail_usage("the keys and the ranges cannot both be standard input");
	status = key_file_read(&file, operands[0], &layout);
	if (!status)
		status = ranges_read(&source, file.types, collect, &sample);
	if (!status)
		status = compare(&file, &sample, &tuning) ?: report(tuning);
	grafite_tuning_free(tuning);
	free(sample.items);
	key_file_free(&file);
	return status;
}

const struct command cmd_tune = {
	.name = "tune",
	.summary = "find the best mode and resolution for a sample of ranges",
	.usage = "KEYS --ranges FILE [--bits B] [OPTION...]",
	.details = "Builds the filters that promise most within the budget, and prints a line for\n"
		   "each: mode, resolution, size, bits_per_key, rate, near_rate, spared and its\n"
		   "options for build. rate is how often a held-out empty range is \"maybe\", and\n"
		   "near_rate the same if ranges move next to keys. spared is the share of reads\n"
		   "that it saves. Standard error names the best, or says that no filter helps.",
	.example = "tune data.csv --key 1 --ranges queries.txt --bits 8",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
