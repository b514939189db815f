/* SPDX-License-Identifier: MIT */
/* The runs of all of a device's keyspaces, as an array in order of their offsets. */
#ifndef STORE_DEVICE_RUNS_H
#define STORE_DEVICE_RUNS_H

#include "lib/store/store.h"

#include "lib/array.h"

/**
 * struct gf_device_run - where a run is
 * @place: its id and bytes
 * @digest: of its first and last key. It spares a look at most runs that are as long as another.
 * @keyspace: its keyspace
 * @is_stale: it was when it was listed
 * @is_new: the change under way adds it
 */
struct gf_device_run {
	struct grafite_place place;
	uint64_t digest;
	uint32_t keyspace;
	bool is_stale;
	bool is_new;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @run is the name of a variable. */
#define gf_for_each_run(run, runs)                      \
	for (struct gf_device_run *run = (runs)->items; \
	     run && run < (struct gf_device_run *)(runs)->items + (runs)->count; run++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t gf_run_end(const struct gf_device_run *run)
{
	return run->place.offset + run->place.length;
}

static inline uint64_t gf_bounds_digest(const struct grafite_range *bounds)
{
	return (bounds->lo.group * 31 + bounds->lo.key) * 961 + bounds->hi.group * 31 +
	       bounds->hi.key;
}

/* A run that has some of these bytes, or NULL. */
const struct gf_device_run *gf_runs_find(const struct array *runs, uint64_t offset,
					 uint64_t length);

/* For an array of struct grafite_place, by id. */
void gf_places_sort(struct array *places);
const struct grafite_place *gf_places_find(const struct array *places, uint64_t id);

/* Fills the array from the catalog. */
int gf_runs_list(struct array *runs, const struct grafite_store *store);

/* Restores the order after runs were appended. */
void gf_runs_sort(struct array *runs);

#endif
