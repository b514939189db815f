/* SPDX-License-Identifier: MIT */
/* Commits that go by the roster: those that end a keyspace's runs, and those after a lost log. */
#ifndef STORE_DEVICE_RESTORE_H
#define STORE_DEVICE_RESTORE_H

#include "change.h"

/* As in struct gf_store_ops. */
int gf_device_commit(struct grafite_change *change);

/*
 * Brings back every missing keyspace, with all of its runs stale, and makes the log whole. Their
 * uint32_t numbers go to @restored.
 */
int gf_restore(struct gf_device_store *store, struct array *restored);

#endif
