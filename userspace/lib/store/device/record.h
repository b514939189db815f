/* SPDX-License-Identifier: MIT */
/*
 * Keeping the roster in step with the catalog. The caller has locked the store.
 *
 * A device does without a roster where other data has its place, or may have. Then no room is
 * used twice, and only manifests bring a lost log's runs back.
 */
#ifndef STORE_DEVICE_RECORD_H
#define STORE_DEVICE_RECORD_H

#include "entries.h"
#include "state.h"

/* Whether the log has lost what this keyspace holds. */
bool gf_is_missing(const struct gf_device_store *store, uint32_t keyspace);

/*
 * Lists and resolves every run: from the catalog, and for missing keyspaces from the roster.
 * @flags gets the enum gf_roster_flags that hold of those.
 */
int gf_list_all_runs(struct gf_device_store *store, struct gf_list *list, uint32_t *flags);

/* Before the store writes these bytes, so that they are not lost to it if it is killed. */
int gf_record_claim(struct gf_device_store *store, uint64_t offset, uint64_t length);

/* Before a commit with this tag. Gives 1 if the roster could not take the change. */
int gf_record_change(struct gf_device_store *store, const struct gf_list *change, uint64_t tag);

/* Brings the roster up to date. With @overwrite, its place need not be blank. */
int gf_record_all(struct gf_device_store *store, bool overwrite);

#endif
