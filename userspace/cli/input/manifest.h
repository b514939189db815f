/* SPDX-License-Identifier: MIT */
/* A manifest: one 'ID BYTES FILTER' line for each extent of a keyspace. */
#ifndef MANIFEST_H
#define MANIFEST_H

#include <grafite.h>

#include "lib/array.h"
#include "cli/common/message.h"

/* @filter is a path that can be opened from the current folder. */
struct manifest_entry {
	struct grafite_place place;
	char *filter;
	struct position position;
};

/* Fills a zeroed array with entries by ascending id. Free it even if this fails. */
enum status manifest_read(struct array *entries, const char *path);
void manifest_free(struct array *entries);

#endif
