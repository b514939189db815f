/* SPDX-License-Identifier: MIT */
/* Which bytes of a device its extents take, in all of its keyspaces. */
#ifndef SPACE_H
#define SPACE_H

#include "store.h"

/* Warns if an extent that the keyspace's commit of this version added shares bytes. */
enum status space_note_overlaps(const struct store *store, uint64_t version);

/* After the commit of one extent has made a keyspace: says what that means for other runs. */
void space_note_first_extent(const struct store *store);

#endif
