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

const char *option_millibits(const char *text, void *target)
{
	double bits;
	const char *why = option_bits(text, &bits);

	if (!why)
		*(uint32_t *)target = (uint32_t)(bits * GRAFITE_MILLIBITS + 0.5);
	return why;
}

const char *option_tail(const char *text, void *target)
{
	struct grafite_recipe *recipe = target;

	recipe->flags |= GRAFITE_BUILD_TAIL;
	return option_u32(text, &recipe->tail);
}

const char *option_seed(const char *text, void *target)
{
	struct grafite_recipe *recipe = target;

	recipe->flags |= GRAFITE_BUILD_SEED;
	return parse_u64(text_of(text), &recipe->seed);
}

const char *option_block_size(const char *text, void *target)
{
	uint64_t *size = target;
	const char *why = parse_size(text_of(text), size);

	return why || *size ? why : "is not a size of at least 1, such as 4K";
}

static const char *find_mode_conflict(const struct grafite_recipe *recipe)
{
	const uint32_t flags = recipe->flags;
	const bool other_mode = recipe->resolution || flags & GRAFITE_BUILD_HASH || recipe->range;

	if (!recipe->rate != !recipe->range)
		return "--fpr and --range go together";
	if (recipe->range && recipe->millibits)
		return "give --bits or --fpr, not both";
	if (flags & GRAFITE_BUILD_BUCKETING && other_mode)
		return "--bucketing does not go with --resolution, --hash or --fpr";
	if (flags & GRAFITE_BUILD_FIT && (other_mode || flags & GRAFITE_BUILD_BUCKETING))
		return "--fit does not go with --bucketing, --resolution, --hash or --fpr";
	if (flags & GRAFITE_BUILD_EXACT &&
	    (other_mode || flags & (GRAFITE_BUILD_BUCKETING | GRAFITE_BUILD_FIT) ||
	     recipe->millibits))
		return "--exact takes the bits that it needs, and goes with no other mode, nor with --bits or --fpr";
	if (flags & GRAFITE_BUILD_TAIL && !(flags & GRAFITE_BUILD_FIT))
		return "--tail needs --fit";
	return NULL;
}

static const char *find_conflict(const struct grafite_recipe *recipe)
{
	const uint32_t ordered = GRAFITE_BUILD_FIT | GRAFITE_BUILD_EXACT | GRAFITE_BUILD_BUCKETING;
	const bool none = recipe->flags & CUT_NONE,
		   scans_only = recipe->flags & GRAFITE_BUILD_SCANS_ONLY;

	if ((recipe->nr_cuts || none) && recipe->key_type != GRAFITE_KEY_BYTES)
		return "--cut needs --type bytes";
	if (scans_only && recipe->key_type != GRAFITE_KEY_BYTES)
		return "--scans-only needs --type bytes";
	if (none && (recipe->nr_cuts || scans_only))
		return "--cut none goes with no other --cut, nor with --scans-only";
	if ((recipe->flags & ordered || recipe->resolution) &&
	    recipe->key_type == GRAFITE_KEY_BYTES)
		return "byte keys are always hashed, and their cuts serve ranges: leave out --fit, --exact, --bucketing and --resolution";
	return find_mode_conflict(recipe);
}

static enum status take_distance(const char *name, const char *text, enum grafite_key_type type,
				 uint64_t *distance)
{
	const char *why = text ? parse_distance(text_of(text), type, distance) : NULL;

	return why ? fail(STATUS_INPUT, "--%s: '%s' %s", name, text, why) : STATUS_OK;
}

static enum status check_tail(const struct grafite_recipe *recipe)
{
	/* Two bits of each code go to finding it. */
	uint32_t most = (recipe->millibits / GRAFITE_MILLIBITS ?: GRAFITE_DEFAULT_BITS) - 2;

	if (most > GRAFITE_MAX_TAIL)
		most = GRAFITE_MAX_TAIL;
	if (recipe->tail > most)
		return fail(STATUS_INPUT,
			    "--tail: '%" PRIu32 "' is not from 0 to %" PRIu32
			    ": the limit is 2 less than --bits, and %d",
			    recipe->tail, most, GRAFITE_MAX_TAIL);
	return STATUS_OK;
}

static bool chooses_filter(const struct given_recipe *given)
{
	const struct grafite_recipe *said = &given->recipe;

	return said->flags || said->millibits || said->rate || said->nr_cuts || given->range ||
	       given->resolution;
}

/* The filter's options are the members from the flags up to the size of blocks. */
static void replace_filter(struct grafite_recipe *recipe, const struct grafite_recipe *said)
{
	const size_t start = offsetof(struct grafite_recipe, flags);

	memcpy((char *)recipe + start, (const char *)said + start,
	       offsetof(struct grafite_recipe, block_size) - start);
}

enum status recipe_resolve(const struct given_recipe *given, const struct grafite_recipe *keyspace,
			   struct grafite_recipe *recipe)
{
	const char *conflict;

	if (row_options_resolve(given, keyspace, recipe))
		return STATUS_INPUT;
	recipe->block_size = given->recipe.block_size ?: recipe->block_size;
	if (chooses_filter(given))
		replace_filter(recipe, &given->recipe);
	if (take_distance("range", given->range, recipe->key_type, &recipe->range) ||
	    take_distance("resolution", given->resolution, recipe->key_type, &recipe->resolution))
		return STATUS_INPUT;
	conflict = find_conflict(recipe);
	if (conflict)
		return fail(STATUS_INPUT, "%s", conflict);
	if (recipe->key_type == GRAFITE_KEY_BYTES && !recipe->nr_cuts &&
	    !(recipe->flags & CUT_NONE) && (!keyspace || chooses_filter(given)))
		recipe->flags |= GRAFITE_BUILD_AUTO_CUTS;
	recipe->flags &= ~CUT_NONE;
	return check_tail(recipe);
}
