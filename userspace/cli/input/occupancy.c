// SPDX-License-Identifier: MIT
#include "occupancy.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/common/number.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK
/* No image spends less on a unit. */
#define MIN_UNIT_BITS 2
/* A key, and the builder's code for it. */
#define BUILD_BYTES_PER_KEY (2 * sizeof(uint64_t))

enum status occupancy_add(struct occupancy *occupancy, uint64_t start, uint64_t end)
{
	struct stretch *stretches = occupancy->stretches.items, stretch;
	const size_t count = occupancy->stretches.count;

	start = MAX(start, occupancy->offset);
	end = MIN(end, occupancy->offset + occupancy->size);
	if (start >= end)
		return STATUS_OK;
	stretch.first = (start - occupancy->offset) / BLOCK;
	stretch.end = howmany(end - occupancy->offset, BLOCK);

	if (count && stretch.first <= stretches[count - 1].end)
		stretches[count - 1].end = stretch.end;
	else if (!array_append(&occupancy->stretches, &stretch, sizeof(stretch)))
		return fail_memory();
	return STATUS_OK;
}

void occupancy_free(struct occupancy *occupancy)
{
	free(occupancy->stretches.items);
}

static uint64_t gcd(uint64_t a, uint64_t b)
{
	while (b) {
		const uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* The coarsest that loses nothing. The filter's bounds keep the two outer borders. */
static uint64_t exact_resolution(const struct array *list)
{
	const struct stretch *stretches = list->items;
	uint64_t resolution = 0;

	if (!list->count)
		return 1;
	if (list->count == 1)
		return stretches->end - stretches->first;
	for (size_t i = 1; i < list->count && resolution != 1; i++)
		resolution = gcd(stretches[i].first, gcd(stretches[i - 1].end, resolution));
	return resolution;
}

/*
 * Counts a key for each unit that holds data, and lists them unless @keys is NULL.
 * The first and the last are those of the data, since the filter is empty beyond them.
 */
static uint64_t list_keys(const struct array *list, uint64_t resolution, uint64_t *keys)
{
	const struct stretch *stretches = list->items;
	uint64_t count = 0, next_unit = 0;

	if (!list->count)
		return 0;
	for (size_t i = 0; i < list->count; i++) {
		const uint64_t first_unit = MAX(next_unit, stretches[i].first / resolution);

		next_unit = howmany(stretches[i].end, resolution);
		for (uint64_t unit = first_unit; keys && unit < next_unit; unit++)
			*keys++ = MAX(unit * resolution, stretches[i].first);
		count += next_unit - first_unit;
	}
	if (keys)
		*keys = stretches[list->count - 1].end - 1;
	return count + 1;
}

static enum status build_from_keys(const struct array *list, uint64_t resolution, uint64_t count,
				   struct grafite_filter **filter)
{
	const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = GRAFITE_MAX_BITS,
		.resolution = resolution,
	};
	uint64_t *keys;
	int error;

	if (count * BUILD_BYTES_PER_KEY > memory)
		return fail(
			STATUS_MEMORY,
			"building the filter takes %s, and this machine has %s: a lower max_memory makes it coarser",
			format_size(count * BUILD_BYTES_PER_KEY).text, format_size(memory).text);
	keys = calloc(count + 1, sizeof(*keys));
	if (!keys)
		return fail_memory();
	list_keys(list, resolution, keys);
	error = grafite_build(keys, count, &options, filter);
	free(keys);
	if (error)
		return fail(error == -ENOMEM ? STATUS_MEMORY : STATUS_INCOMPLETE,
			    "cannot build the filter: %s", grafite_strerror(error));
	return STATUS_OK;
}

/* Leaves the filter NULL if it does not fit. */
static enum status try_resolution(const struct array *list, uint64_t room,
				  struct occupancy_filter *built)
{
	const uint64_t count = list_keys(list, built->resolution, NULL);
	enum status status;

	if (count > GRAFITE_MAX_KEYS || count * MIN_UNIT_BITS / CHAR_BIT > room)
		return STATUS_OK;
	status = build_from_keys(list, built->resolution, count, &built->filter);
	if (status)
		return status;
	grafite_filter_image(built->filter, &built->size);
	if (built->size > MIN(room, GRAFITE_MAX_IMAGE_SIZE)) {
		grafite_filter_free(built->filter);
		built->filter = NULL;
	}
	return STATUS_OK;
}

static enum status count_blocks(const struct array *list, struct occupancy_filter *built)
{
	const struct stretch *stretches = list->items;
	struct grafite_filter_info info = { .size = sizeof(info) };
	const uint64_t resolution = built->resolution;

	if (grafite_filter_describe(built->filter, &info) ||
	    (info.mode != GRAFITE_MODE_EXACT && info.mode != GRAFITE_MODE_BUCKETING))
		return fail(STATUS_INCOMPLETE, "libgrafite built a hashed filter: update it");

	built->empty = built->blocks;
	for (size_t i = 0; i < list->count; i++)
		built->empty -= stretches[i].end - stretches[i].first;
	built->skipped = built->blocks;
	if (list->count)
		built->skipped -= (info.nr_units - 1) * resolution + info.greatest % resolution +
				  1 - info.least % resolution;
	return STATUS_OK;
}

enum status occupancy_build(const struct occupancy *occupancy, uint64_t room,
			    struct occupancy_filter *built)
{
	const struct array *list = &occupancy->stretches;
	enum status status;

	*built = (struct occupancy_filter){
		.resolution = exact_resolution(list),
		.blocks = howmany(occupancy->size, BLOCK),
	};
	while (!(status = try_resolution(list, room, built)) && !built->filter) {
		if (built->resolution >= built->blocks)
			return fail(STATUS_MEMORY,
				    "max_memory leaves %s, which no filter fits: raise it",
				    format_size(room).text);
		built->resolution = UINT64_C(1) << (64 - __builtin_clzll(built->resolution));
	}
	if (!status)
		status = count_blocks(list, built);
	return status;
}
