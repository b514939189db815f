/* SPDX-License-Identifier: MIT */
/* The store that is a dm-grafite device, whose extents are stretches of its bytes. */
#ifndef DEVICE_H
#define DEVICE_H

#include "store.h"

/* Indexed by enum grafite_plain_reads, and ended by NULL. */
extern const char *const plain_reads_names[];

/*
 * As store_open(), for the commands that only a device has. The name is one under
 * /dev/mapper, or a path. The flags are those of open(2).
 */
enum status device_open(struct store *store, const char *name, int flags);

#endif
