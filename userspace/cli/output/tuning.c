// SPDX-License-Identifier: MIT
#include "tuning.h"

#include <inttypes.h>
#include <math.h>

#include "cli/common/cut.h"
#include "cli/common/key.h"
#include "mode.h"
#include "report.h"

/* With fewer ranges than this held out, a rate may be off by a tenth. */
#define FEW_RANGES 100

static struct grafite_candidate candidate_at(const struct grafite_tuning *tuning, uint32_t index)
{
	struct grafite_candidate candidate = { .size = sizeof(candidate) };

	grafite_tuning_candidate(tuning, index, &candidate);
	return candidate;
}

/* The seed moves a hashed filter's size a little, so only with it is the budget certain. */
static struct sentence build_options(const struct grafite_tuning *tuning, uint32_t index)
{
	struct grafite_options build = { .size = sizeof(build) };
	const enum grafite_mode mode = candidate_at(tuning, index).mode;
	struct sentence words = { "" };

	grafite_tuning_options(tuning, index, &build);
	sentence_add(&words, "--bits %g", total_bits(build.bits, build.millibits));
	if (build.flags & GRAFITE_BUILD_BUCKETING)
		sentence_add(&words, " --bucketing");
	if (build.flags & GRAFITE_BUILD_HASH)
		sentence_add(&words, " --hash");
	if (build.flags & GRAFITE_BUILD_FIT)
		sentence_add(&words, " --fit");
	if (build.flags & GRAFITE_BUILD_TAIL)
		sentence_add(&words, " --tail %" PRIu32, build.tail);
	if (build.resolution)
		sentence_add(&words, " --resolution %s",
			     format_distance(build.resolution, build.key_type).text);
	if (build.key_type == GRAFITE_KEY_BYTES && !build.nr_cuts)
		sentence_add(&words, " --cut none");
	for (size_t i = 0; i < build.nr_cuts; i++)
		sentence_add(&words, " --cut %s", format_cut(build.cuts[i]).text);
	if (mode_is_hashed(mode) || mode == GRAFITE_MODE_FITTED)
		sentence_add(&words, " --seed %" PRIu64, build.seed);
	return words;
}

/* Further digits would be noise. */
static struct cell cell_rounded(const char *name, double value)
{
	return cell_if(!isnan(value),
		       cell_real(name, strtod(format_label("%.3g", value).text, NULL)));
}

/* The rate over all the ranges that are truly empty. */
static double true_rate(const struct tuning_report *report, double rate)
{
	const double empty = (double)report->info.nr_empty, alike = (double)report->nr_alike;

	if (!report->nr_alike)
		return rate;
	return isnan(rate) ? 1 : (rate * empty + alike) / (empty + alike);
}

static enum status print_candidate(struct table *table, const struct tuning_report *report,
				   uint32_t index)
{
	const struct grafite_candidate candidate = candidate_at(report->tuning, index);
	const struct sentence build = build_options(report->tuning, index);
	const struct cell cells[] = {
		cell_text("mode", mode_words(candidate.mode, report->type)->name),
		cell_word("resolution", candidate.resolution),
		cell_size("size", candidate.image_bytes),
		cell_rounded("bits_per_key",
			     8.0 * (double)candidate.image_bytes / (double)report->info.nr_keys),
		cell_rounded("rate", true_rate(report, candidate.rate)),
		cell_rounded("near_rate", candidate.near_rate),
		cell_rounded("spared", candidate.spared),
		cell_text("options", build.text),
	};

	return table_add(table, cells, ARRAY_SIZE(cells));
}

/* Whether it is the loss of the strings' ends that keeps a filter from helping. */
static bool strings_are_at_fault(const struct tuning_report *report)
{
	return report->info.verdict != GRAFITE_VERDICT_HELPS &&
	       report->nr_alike > report->info.nr_empty;
}

static const char *verdict_name(const struct tuning_report *report)
{
	static const char *const names[] = {
		[GRAFITE_VERDICT_HELPS] = "helps",
		[GRAFITE_VERDICT_FEW_EMPTY] = "few-empty",
		[GRAFITE_VERDICT_FEW_BITS] = "few-bits",
		[GRAFITE_VERDICT_NO_FIT] = "no-fit",
	};

	return strings_are_at_fault(report) ? "long-strings" : names[report->info.verdict];
}

static enum status print_candidates(const struct tuning_report *report)
{
	const struct grafite_tuning_info *info = &report->info;
	const bool helps = info->verdict == GRAFITE_VERDICT_HELPS;
	const struct sentence build = helps ? build_options(report->tuning, info->best) :
					      (struct sentence){ "" };
	const struct cell cells[] = {
		cell_text("verdict", verdict_name(report)),
		cell_if(helps, cell_count("best", info->best)),
		cell_if(helps, cell_text("options", build.text)),
		cell_count("keys", info->nr_keys),
		cell_size("budget", info->budget_bytes),
		cell_count("outside", info->nr_outside),
		cell_count("occupied", info->nr_occupied - report->nr_alike),
		cell_count("empty", info->nr_empty + report->nr_alike),
		cell_count("held_out", info->nr_held_out),
		cell_count("alike", report->nr_alike),
	};
	struct table table = { .name = "candidates" };
	enum status status = STATUS_OK;

	for (uint32_t i = 0; i < info->nr_candidates && !status; i++)
		status = print_candidate(&table, report, i);
	status = table_end(&table, status, cells, ARRAY_SIZE(cells));
	return status ?: report_flush();
}

static void recommend(const struct tuning_report *report)
{
	const struct grafite_candidate best = candidate_at(report->tuning, report->info.best);
	const struct mode_words *words = mode_words(best.mode, report->type);

	note("the %s filter is best: it spares %.0f%% of the reads", words->name,
	     100 * best.spared);
	if (best.resolution > 1 || best.mode == GRAFITE_MODE_FITTED)
		note("it lacks %s", words->lacks);
	note("build it with: %s", build_options(report->tuning, report->info.best).text);
}

static void note_sample(const struct tuning_report *report)
{
	const struct grafite_tuning_info *info = &report->info;

	note("ranges: %" PRIu64 " outside the first and last key, %" PRIu64 " with a key, %" PRIu64
	     " empty, of which %" PRIu64 " held out",
	     info->nr_outside, info->nr_occupied - report->nr_alike,
	     info->nr_empty + report->nr_alike, info->nr_held_out);
	if (report->nr_alike)
		note("%" PRIu64
		     " of the empty ones are always \"maybe\", because strings are cut to 16 bytes; --type bytes keeps them whole",
		     report->nr_alike);
	if (info->nr_empty && info->nr_held_out < FEW_RANGES)
		note("with so few empty ranges the rates are rough: give a larger sample");
}

static void note_verdict(const struct tuning_report *report)
{
	const struct grafite_tuning_info *info = &report->info;
	const double percent = 100 * GRAFITE_TUNE_MIN_SPARED;

	if (info->verdict == GRAFITE_VERDICT_HELPS)
		recommend(report);
	else if (strings_are_at_fault(report))
		note("no filter helps with --type string: tune with --type bytes");
	else if (info->verdict == GRAFITE_VERDICT_NO_FIT)
		note("no filter helps: none fits in %s; raise --bits, or just build, since a filter of so few keys is small",
		     format_size(info->budget_bytes).text);
	else if (info->verdict == GRAFITE_VERDICT_FEW_BITS)
		note("no filter helps: at %g bits per key none spares %.0f%% of the reads",
		     report->bits, percent);
	else if (info->nr_occupied)
		note("no filter helps: under %.0f%% of the reads are for empty ranges", percent);
	else
		note("no filter helps: the first and last key answer every range");
}

enum status tuning_print(const struct tuning_report *report)
{
	enum status status = print_candidates(report);

	if (status)
		return status;
	note_sample(report);
	note_verdict(report);
	return STATUS_OK;
}
