/* SPDX-License-Identifier: MIT */
/* The store that is a directory, whose extents are files. Their labels are their names in it. */
#ifndef DIRECTORY_H
#define DIRECTORY_H

#include "store.h"

/* As store_open(). */
enum status directory_open(struct store *store, const char *path);

/*
 * Commits all that is recorded, of each keyspace or of just the store's. With @verify, it
 * compares every file with its checksum.
 */
enum status directory_load(struct store *store, bool one_keyspace, bool verify);

#endif
