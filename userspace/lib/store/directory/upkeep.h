/* SPDX-License-Identifier: MIT */
/* Giving a directory's members their filters, and checking them. For struct gf_store_ops. */
#ifndef DIRECTORY_UPKEEP_H
#define DIRECTORY_UPKEEP_H

#include "directory.h"

int gf_directory_repair(struct grafite_store *store, const struct grafite_repair *repair);
int gf_directory_verify(struct grafite_store *store, grafite_verified *report, void *context);

#endif
