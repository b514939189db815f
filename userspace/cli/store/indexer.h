/* SPDX-License-Identifier: MIT */
/* Building the filters that the library asks for, in a sync or a repair. */
#ifndef INDEXER_H
#define INDEXER_H

#include "recipe.h"

/**
 * struct indexer - set the first four members, and zero the rest
 * @given: the user's options
 * @flags: enum build_flags
 * @unfiltered: read no rows, and give no filter
 * @takes_all: it is for a repair in which the user has named no run
 * @status: why it failed, which it has said
 * @indexed: a struct indexed for each filter so far
 */
struct indexer {
	struct given_recipe given;
	unsigned int flags;
	bool unfiltered;
	bool takes_all;
	enum status status;
	struct array indexed;
};

struct indexed {
	uint64_t id;
	uint64_t nr_keys;
};

/* A grafite_indexer, whose context is a struct indexer. */
int index_rows(void *context, const struct grafite_rows *rows, struct grafite_filter **filter);

/* Takes what the library's call returned. */
enum status indexer_end(struct indexer *indexer, int error);

#endif
