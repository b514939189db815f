// SPDX-License-Identifier: MIT
#include "build-settings.h"

#include <inttypes.h>

const char *option_rate(const char *text, void *target)
{
	double *rate = target;
	char *end;

	*rate = strtod(text, &end);
	if (*end == '%') {
		*rate /= 100;
		end++;
	}
	if (!*end && *rate > 0 && *rate < 1)
		return NULL;
	return "is not a rate between 0 and 1, such as 0.01 or 1%";
}

static const char *find_mode_conflict(const struct build_settings *settings)
{
	const bool other_mode = settings->resolution || settings->hash || settings->range;

	if (!settings->rate != !settings->range)
		return "--fpr and --range go together";
	if (settings->range && settings->bits)
		return "give --bits or --fpr, not both";
	if (settings->bucketing && other_mode)
		return "--bucketing does not go with --resolution, --hash or --fpr";
	if (settings->fit && (other_mode || settings->bucketing))
		return "--fit does not go with --bucketing, --resolution, --hash or --fpr";
	if (settings->exact &&
	    (other_mode || settings->bucketing || settings->fit || settings->bits))
		return "--exact takes the bits that it needs, and goes with no other mode, nor with --bits or --fpr";
	if (settings->tail.given && !settings->fit)
		return "--tail needs --fit";
	return NULL;
}

static const char *find_conflict(const struct build_settings *settings)
{
	const struct key_types types = layout_types(&settings->layout);
	const bool ordered = settings->fit || settings->exact || settings->bucketing ||
			     settings->resolution;

	if (settings->fences.given && !settings->fences.value)
		return "--fences takes a size of at least 1, such as 4K";
	if (settings->cuts.count && types.key != GRAFITE_KEY_BYTES)
		return "--cut needs --type bytes";
	if (ordered && types.key == GRAFITE_KEY_BYTES)
		return "byte keys are always hashed: for their ranges give --cut, not --fit, --exact, --bucketing or --resolution";
	return find_mode_conflict(settings);
}

static enum status take_distance(const char *name, const char *text, enum grafite_key_type type,
				 uint64_t *distance)
{
	const char *why = text ? parse_distance(text_of(text), type, distance) : NULL;

	return why ? fail(STATUS_INPUT, "--%s: '%s' %s", name, text, why) : STATUS_OK;
}

static enum status take_tail(const struct build_settings *settings, struct grafite_options *options)
{
	/* Two bits of each code go to finding it. */
	uint32_t most = (options->bits ?: GRAFITE_DEFAULT_BITS) - 2;

	if (most > GRAFITE_MAX_TAIL)
		most = GRAFITE_MAX_TAIL;
	if (settings->tail.value > most)
		return fail(STATUS_INPUT,
			    "--tail: '%" PRIu64 "' is not from 0 to %" PRIu32
			    ": the limit is 2 less than --bits, and %d",
			    settings->tail.value, most, GRAFITE_MAX_TAIL);
	options->tail = settings->tail.value;
	return STATUS_OK;
}

static uint32_t flag_if(bool condition, enum grafite_build_flags flag)
{
	return condition ? flag : 0;
}

enum status build_settings_resolve(const struct build_settings *settings,
				   struct grafite_options *options)
{
	const struct key_types types = layout_types(&settings->layout);
	const char *conflict = find_conflict(settings);

	if (conflict)
		return fail(STATUS_INPUT, "%s", conflict);
	*options = (struct grafite_options){
		.size = sizeof(*options),
		.flags = flag_if(settings->seed.given, GRAFITE_BUILD_SEED) |
			 flag_if(settings->hash, GRAFITE_BUILD_HASH) |
			 flag_if(settings->bucketing, GRAFITE_BUILD_BUCKETING) |
			 flag_if(settings->fit, GRAFITE_BUILD_FIT) |
			 flag_if(settings->tail.given, GRAFITE_BUILD_TAIL) |
			 flag_if(settings->exact, GRAFITE_BUILD_EXACT),
		.key_type = types.key,
		.group_type = types.group,
		.seed = settings->seed.value,
		.rate = settings->rate,
		.cuts = settings->cuts.items,
		.nr_cuts = settings->cuts.count,
	};
	if (settings->bits)
		grafite_set_bits(options, settings->bits);
	if (take_tail(settings, options) ||
	    take_distance("range", settings->range, types.key, &options->range) ||
	    take_distance("resolution", settings->resolution, types.key, &options->resolution))
		return STATUS_INPUT;
	return layout_check(&settings->layout);
}

static void put_number(FILE *stream, const char *name, struct optional_u64 number)
{
	if (number.given)
		put_option_word(stream, "--%s=%" PRIu64, name, number.value);
}

void build_settings_put_words(const struct build_settings *settings, FILE *stream)
{
	layout_put_words(&settings->layout, stream);
	if (settings->bits)
		put_option_word(stream, "--bits=%.3f", settings->bits);
	if (settings->range) {
		put_option_word(stream, "--fpr=%.17g", settings->rate);
		put_option_word(stream, "--range=%s", settings->range);
	}
	if (settings->resolution)
		put_option_word(stream, "--resolution=%s", settings->resolution);
	put_option_flag(stream, "bucketing", settings->bucketing);
	put_option_flag(stream, "hash", settings->hash);
	put_option_flag(stream, "fit", settings->fit);
	put_option_flag(stream, "exact", settings->exact);
	put_number(stream, "tail", settings->tail);
	put_number(stream, "seed", settings->seed);
	put_number(stream, "fences", settings->fences);
	for (size_t i = 0; i < settings->cuts.count; i++)
		put_option_word(stream, "--cut=%s", format_cut(settings->cuts.items[i]).text);
}
