/* SPDX-License-Identifier: MIT */
/* Which bytes of a device its extents take, in all of its keyspaces. */
#ifndef FOOTPRINTS_H
#define FOOTPRINTS_H

#include "store.h"

/* The bytes of one extent, from @start up to @end, and the commit that added it. */
struct footprint {
	uint64_t start;
	uint64_t end;
	uint64_t id;
	uint64_t version;
	uint32_t keyspace;
};

/* Fills an array with struct footprint, in order of their starts. */
enum status footprints_find(const struct store *store, struct array *footprints);

/* Warns if an extent that the keyspace's commit of this version added shares bytes. */
enum status footprints_note_overlaps(const struct store *store, uint64_t version);

#endif
