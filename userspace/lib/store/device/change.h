/* SPDX-License-Identifier: MIT */
/* A change of a device has the store locked from its beginning to its end. */
#ifndef STORE_DEVICE_CHANGE_H
#define STORE_DEVICE_CHANGE_H

#include "record.h"

/**
 * struct gf_device_change - a change of one keyspace
 * @common: see there
 * @store: where
 * @keyspace: the store's, unless this is a repair
 * @transaction: what is staged
 * @adds: the struct grafite_place of each run that it adds
 * @drops: the same for those that it drops, of which only the ids count
 * @entries: what it adds to the roster
 * @has_placed: the store has written one of its runs
 * @has_written: the caller has
 * @keeps_current: its commit leaves the store's runs and recipe those of the catalog
 * @types: with @has_types: those of the last filter that was put
 * @has_types: see @types
 */
struct gf_device_change {
	struct grafite_change common;
	struct gf_device_store *store;
	uint32_t keyspace;
	struct grafite_transaction *transaction;
	struct array adds;
	struct array drops;
	struct gf_list entries;
	bool has_placed;
	bool has_written;
	bool keeps_current;
	struct gf_types types;
	bool has_types;
};

/* Whether none of the keyspace's older runs outlasts it. */
static inline bool gf_change_ends_all(const struct gf_device_change *change)
{
	return change->common.flags & (GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_REMOVE);
}

/* For a store that is locked already. Finish the change even if this fails. */
int gf_change_start(struct gf_device_change *change, struct gf_device_store *store,
		    uint32_t keyspace, uint32_t flags);
void gf_change_finish(struct gf_device_change *change);

enum gf_stage_flags {
	GF_STAGE_STALE = 1 << 0,
	GF_STAGE_PLACED = 1 << 1,
};

/* Stages a run whose bytes are on the device. It is watched from here on. */
int gf_change_stage(struct gf_device_change *change, const struct grafite_place *place,
		    const struct grafite_filter *filter, uint32_t flags);

/* The same for a run with no filter, which is "maybe" for every range. */
int gf_change_stage_bare(struct gf_device_change *change, const struct grafite_place *place,
			 struct gf_types types, uint32_t flags);

/* Takes back the last run that was staged. */
int gf_change_unstage(struct gf_device_change *change);

/* Fails if two fresh runs would share bytes after the commit. The drops are sorted. */
int gf_change_check_overlaps(struct gf_device_change *change);

/* Records and commits it. The drops are all that go, and they and the adds are sorted. */
int gf_change_publish(struct gf_device_change *change);

/* These are as in struct gf_store_ops. */
int gf_device_begin_change(struct grafite_store *store, uint32_t flags,
			   struct grafite_change **change);
void gf_device_end_change(struct grafite_change *change);
int gf_device_drop(struct grafite_change *change, uint64_t id);

#endif
