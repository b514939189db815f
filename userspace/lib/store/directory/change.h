/* SPDX-License-Identifier: MIT */
/* Putting files into a directory's keyspace by name, and dropping them. For struct gf_store_ops. */
#ifndef DIRECTORY_CHANGE_H
#define DIRECTORY_CHANGE_H

#include "directory.h"

int gf_directory_begin_change(struct grafite_store *store, uint32_t flags,
			      struct grafite_change **change);
void gf_directory_end_change(struct grafite_change *change);
int gf_directory_put(struct grafite_change *change, struct gf_put *put);
int gf_directory_drop(struct grafite_change *change, uint64_t id);
int gf_directory_commit(struct grafite_change *change);

#endif
