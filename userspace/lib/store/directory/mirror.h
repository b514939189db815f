/* SPDX-License-Identifier: MIT */
/* The module's copy of a keyspace. Nothing here fails: without that copy, the records serve. */
#ifndef DIRECTORY_MIRROR_H
#define DIRECTORY_MIRROR_H

#include "edit.h"
#include "hold.h"

/* Makes it a copy of these records. If it has @base_tag, it needs only what has changed since. */
void gf_mirror_update(const struct gf_records *records, uint64_t base_tag);

/* Commits an edit if it has changed anything, and then brings the copy up to date. */
int gf_mirror_commit(struct gf_edit *edit);

#endif
