/* SPDX-License-Identifier: MIT */
/* From a directory's records back to its keyspaces. */
#ifndef RESTORE_H
#define RESTORE_H

#include "store.h"

/**
 * enum restore_flags - which records, and how
 * @RESTORE_ONE_KEYSPACE: only those of the store's keyspace
 * @RESTORE_MISSING: only those whose extents are not loaded. There need not be any.
 * @RESTORE_VERIFY: compare every file with its checksum
 */
enum restore_flags {
	RESTORE_ONE_KEYSPACE = 1 << 0,
	RESTORE_MISSING = 1 << 1,
	RESTORE_VERIFY = 1 << 2,
};

/*
 * Makes one commit for each keyspace. A file that is not what was recorded comes in stale.
 * Extents that have no record stay as they are. The store's records must be open.
 */
enum status restore(const struct store *store, unsigned int flags);

#endif
