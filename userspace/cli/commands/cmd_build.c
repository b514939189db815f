// SPDX-License-Identifier: MIT
#include <errno.h>

#include "commands.h"
#include "../input/key-file.h"
#include "../output/output.h"
#include "../common/progress.h"
#include "../output/report.h"
#include "../output/summary.h"

/* From this many keys, building takes long enough to be announced. */
#define MANY_KEYS 2000000

static struct key_layout layout = KEY_LAYOUT_DEFAULTS;
static struct grafite_options build = { .size = sizeof(build) };
static const char *output, *range, *resolution;
static struct optional_u64 seed, fences;
static bool bucketing, hash;

static const char *option_rate(const char *text, void *target)
{
	double *rate = target;
	char *end;

	*rate = strtod(text, &end);
	if (*end == '%') {
		*rate /= 100;
		end++;
	}
	return !*end && *rate > 0 && *rate < 1 ?
		       NULL :
		       "is not a rate between 0 and 1, such as 0.01 or 1%";
}

static const struct option_spec options[] = {
	{ "output", "FILTER", "where the filter goes", option_string, &output },
	{ "bits", "B", "bits per key, from 3 to 64 (default 16)", option_bits, &build.bits },
	{ "fpr", "P", "instead of --bits: the false-positive rate to keep", option_rate,
	  &build.rate },
	{ "range", "L", "the widest range that --fpr is for; for times, as 1s", option_string,
	  &range },
	{ "resolution", "S", "key values to a unit: a heuristic, with no bound near keys",
	  option_string, &resolution },
	{ "bucketing", NULL, "take the finest resolution that fits --bits unhashed", option_flag,
	  &bucketing },
	{ "hash", NULL, "hash the keys, even if their exact set would fit", option_flag, &hash },
	{ "seed", "N", "the seed of the hash (default: a fresh one)", option_u64, &seed },
	{ "fences", "BYTES", "index the sorted file in blocks of this size", option_size, &fences },
	KEY_LAYOUT_OPTIONS(layout),
	JSON_OPTION,
	{},
};

static const char *find_conflict(void)
{
	if (!output)
		return "say where the filter goes, with -o FILTER";
	if (!build.rate != !range)
		return "--fpr and --range go together";
	if (range && build.bits)
		return "give --bits or --fpr, not both";
	if (bucketing && (resolution || hash || range))
		return "--bucketing does not go with --resolution, --hash or --fpr";
	if (fences.given && !fences.value)
		return "--fences takes a size of at least 1, such as 4K";
	if (report_json && !strcmp(output, "-"))
		return "--json and -o - would both write to standard output";
	return NULL;
}

static enum status take_distance(const char *name, const char *text, uint64_t *distance)
{
	const char *why = text ? parse_distance(text_of(text), layout.type.value, distance) : NULL;

	return why ? fail(STATUS_INPUT, "--%s: '%s' %s", name, text, why) : STATUS_OK;
}

static enum status settle_options(void)
{
	const char *conflict = find_conflict();

	if (conflict)
		return fail_usage(conflict);
	layout.fence_bytes = fences.value;
	build.seed = seed.value;
	build.flags = (seed.given ? GRAFITE_BUILD_SEED : 0) | (hash ? GRAFITE_BUILD_HASH : 0) |
		      (bucketing ? GRAFITE_BUILD_BUCKETING : 0);
	return take_distance("range", range, &build.range) ?:
		       take_distance("resolution", resolution, &build.resolution);
}

static enum status explain(int error, const struct key_file *file)
{
	if (error == -ENOMEM)
		return fail(STATUS_MEMORY, "out of memory for %zu keys: split the file",
			    file->keys.count);
	if (error == -ERANGE && range)
		return fail(
			STATUS_INPUT,
			"a rate of %g for ranges of %s is out of reach for these keys: raise --fpr, narrow --range, or give a --resolution",
			build.rate, range);
	if (error == -ERANGE && bucketing)
		return fail(
			STATUS_INPUT,
			"with so few keys the bits do not pay for a filter's header: raise --bits, or leave out --bucketing");
	if (error == -EINVAL && bucketing && file->wide)
		return fail(
			STATUS_INPUT,
			"--bucketing needs keys of one group, or strings that share their first 8 bytes: give a --resolution instead");
	if (error == -E2BIG)
		return fail(
			STATUS_INPUT,
			"the filter would reach 2 GiB, the limit: split the file, or lower --bits");
	return fail(STATUS_INPUT, "cannot build the filter: %s", grafite_strerror(error));
}

static enum status build_filter(const struct key_file *file, struct grafite_filter **filter)
{
	const struct array *keys = &file->keys;
	int error;

	build.key_type = file->types.key;
	build.group_type = file->types.group;
	if (fences.given) {
		build.fences = file->fences.items;
		build.nr_fences = file->fences.count;
		build.data_length = file->length;
		build.data_crc = file->crc;
		build.has_data_crc = true;
	}
	if (keys->count >= MANY_KEYS)
		progress_step(format_label("building the filter of %zu keys", keys->count).text);
	error = file->wide ? grafite_build_grouped(keys->items, keys->count, &build, filter) :
			     grafite_build(keys->items, keys->count, &build, filter);
	progress_clear();
	return error ? explain(error, file) : STATUS_OK;
}

static enum status save(const struct grafite_filter *filter)
{
	size_t size;
	const void *image = grafite_filter_image(filter, &size);

	return size > GRAFITE_MAX_IMAGE_SIZE ? explain(-E2BIG, NULL) :
					       output_write(output, image, size);
}

static enum status run(char **operands)
{
	enum status status = settle_options() ?: output_check(output, operands[0]);
	struct grafite_filter *filter = NULL;
	struct key_file file;

	if (status)
		return status;
	status = key_file_read(&file, operands[0], &layout) ?: build_filter(&file, &filter);
	key_file_free(&file);
	if (!status)
		status = save(filter);
	if (!status)
		summary_note(filter, file.keys.count);
	if (!status && report_json)
		status = summary_report(filter);
	grafite_filter_free(filter);
	return status;
}

const struct command cmd_build = {
	.name = "build",
	.summary = "make a filter from a file of keys",
	.usage = "KEYS -o FILTER [OPTION...]",
	.details = "Makes a filter from a list of keys, a column of a CSV file, or binary keys.\n"
		   "They may be in any order, except with --fences. KEYS may be - for standard\n"
		   "input. At B bits per key, an empty range of L values is \"maybe\" at a rate\n"
		   "of at most L / 2^(B-2).",
	.example = "build data.csv --key 1 --fences 4K -o data.grf\n"
		   "build log.csv --key at --type time --fpr 1% --range 1s -o log.grf",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
