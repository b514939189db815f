/* SPDX-License-Identifier: MIT */
/* What the parts of a device's store share. */
#ifndef STORE_DEVICE_STATE_H
#define STORE_DEVICE_STATE_H

#include <inttypes.h>
#include <semaphore.h>

#include "lib/store/disk/roster.h"
#include "lib/store/store.h"
#include "runs.h"

/**
 * struct gf_device_store - a store on a device
 * @common: see there
 * @process: the one that opened it. A forked child would share its lock.
 * @turn: taken by the change that is under way. The rest belongs to that change.
 * @io: direct I/O to the device
 * @info: the device, as the change found it
 * @runs: those of all keyspaces
 * @recipe: the keyspace's as it is stored, or no bytes
 * @recipe_id: the run that has it
 * @is_current: @runs and @recipe are the catalog's, for as long as it has the history in @info
 * @roster: see there
 * @has_filesystem: the device has one, or the like
 */
struct gf_device_store {
	struct grafite_store common;
	pid_t process;
	sem_t turn;
	struct gf_io io;
	struct grafite_info info;
	struct array runs;
	struct array recipe;
	uint64_t recipe_id;
	bool is_current;
	struct gf_roster roster;
	bool has_filesystem;
};

static inline struct gf_device_store *gf_device_store(struct grafite_store *store)
{
	return (struct gf_device_store *)store;
}

static inline bool gf_has_lost_runs(const struct grafite_info *info)
{
	return info->log_state == GRAFITE_LOG_LOST || info->log_state == GRAFITE_LOG_DAMAGED;
}

int gf_device_info(const struct grafite_store *store, struct grafite_info *info);

/* As gf_fail_call(), with what is known of a device and its log. */
int gf_device_fail(const struct grafite_store *store, int err);
int gf_device_describe(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
		       uint64_t id, struct grafite_description **description);

/* Finds the stored recipe of the run with the greatest @id that has one. It may have no bytes. */
int gf_device_find_recipe(const struct grafite_store *store, uint32_t keyspace,
			  struct array *recipe, uint64_t *id);

/* The same under a hold, for an empty array. */
int gf_device_held_recipe(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
			  struct array *recipe, uint64_t *id);

/* A descriptor of the device in which these bytes are not cached, or a negative errno. */
int gf_device_open_bytes(const struct grafite_store *store, uint64_t offset, uint64_t length);

/* Waits until no other change of the device is under way, and brings @store up to date. */
int gf_device_lock(struct gf_device_store *store);
void gf_device_unlock(struct gf_device_store *store);

#endif
