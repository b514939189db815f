/* SPDX-License-Identifier: MIT */
/* The store on a device. The module's catalog is its truth for as long as the log lasts. */
#ifndef STORE_DEVICE_H
#define STORE_DEVICE_H

#include "lib/store/store.h"

/* @path is a node, or a name in /dev/mapper. */
int gf_device_store_open(const char *path, uint32_t keyspace, uint32_t flags,
			 struct grafite_store **store);

/*
 * Gives a roster to a device whose runs have none or have outgrown it, if the store has placed any
 * of them. If that fails, the next change tries again.
 */
void gf_device_record_runs(const char *path);

#endif
