/* SPDX-License-Identifier: MIT */
/* A change of a device has the store locked from its beginning to its end. */
#ifndef STORE_DEVICE_CHANGE_H
#define STORE_DEVICE_CHANGE_H

#include "state.h"

/**
 * struct gf_device_change - a change of one keyspace
 * @common: see there
 * @store: where
 * @keyspace: the store's, unless this is a repair
 * @transaction: what is staged
 * @drops: the uint64_t ids that it drops
 * @types: with @has_types: those of the last filter that was put
 * @has_types: see @types
 */
struct gf_device_change {
	struct grafite_change common;
	struct gf_device_store *store;
	uint32_t keyspace;
	struct grafite_transaction *transaction;
	struct array drops;
	struct gf_types types;
	bool has_types;
};

/* For a store that is locked already. Finish the change even if this fails. */
int gf_change_start(struct gf_device_change *change, struct gf_device_store *store,
		    uint32_t keyspace, uint32_t flags);
void gf_change_finish(struct gf_device_change *change);

/* Stages a run whose bytes are on the device. It is watched from here on. */
int gf_change_stage(struct gf_device_change *change, const struct grafite_place *place,
		    const struct grafite_filter *filter, bool is_stale);

/* The same for a run with no filter, which is "maybe" for every range. */
int gf_change_stage_bare(struct gf_device_change *change, const struct grafite_place *place,
			 struct gf_types types, bool is_stale);

/* These are as in struct gf_store_ops. */
int gf_device_begin_change(struct grafite_store *store, uint32_t flags,
			   struct grafite_change **change);
void gf_device_end_change(struct grafite_change *change);
int gf_device_drop(struct grafite_change *change, uint64_t id);
int gf_device_commit(struct grafite_change *change);

#endif
