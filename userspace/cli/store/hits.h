/* SPDX-License-Identifier: MIT */
/* The spans of some ranges, with their bytes. */
#ifndef HITS_H
#define HITS_H

#include "cli/input/input.h"
#include "store.h"

/**
 * struct hits - what a store has for a batch of ranges; start with zeros
 * @store: where they are
 * @batch: the ranges
 * @spans: by range, then by extent id, then by offset
 * @count: how many
 * @result: private
 */
struct hits {
	const struct store *store;
	const struct range_batch *batch;
	struct grafite_span *spans;
	size_t count;
	struct grafite_result *result;
};

/* A stale extent is an error, unless @take_stale: then all of it is a span. */
enum status hits_find(struct hits *hits, const struct store *store, const struct range_batch *batch,
		      bool take_stale);

typedef enum status span_reader(const struct grafite_span *span, struct input *bytes,
				void *context);

/*
 * Hands over the bytes of each span of the range at this index. What @read made of them holds only
 * if this succeeds, since an extent may turn out to have been written to meanwhile.
 */
enum status hits_read(const struct hits *hits, size_t index, span_reader *read, void *context);

void hits_free(struct hits *hits);

#endif
