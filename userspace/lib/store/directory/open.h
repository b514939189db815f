/* SPDX-License-Identifier: MIT */
/* Opening a directory as a store. */
#ifndef DIRECTORY_OPEN_H
#define DIRECTORY_OPEN_H

#include "lib/store/store.h"

/* @path is from the directory @parent, as for openat(2). */
int gf_directory_store_open(int parent, const char *path, uint32_t keyspace, uint32_t flags,
			    struct grafite_store **store);

#endif
