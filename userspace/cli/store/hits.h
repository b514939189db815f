/* SPDX-License-Identifier: MIT */
/* The spans of one range, with their bytes. */
#ifndef HITS_H
#define HITS_H

#include "../input/input.h"
#include "store.h"

/**
 * struct hits - what a store has for one range; start with zeros
 * @spans: by extent id, then by offset
 * @count: how many
 * @store: private
 * @result: private
 */
struct hits {
	struct grafite_span *spans;
	size_t count;
	const struct store *store;
	struct grafite_result *result;
};

/* A stale extent is an error, unless @take_stale: then all of it is a span. */
enum status hits_find(struct hits *hits, const struct store *store,
		      const struct grafite_range *range, bool take_stale);

typedef enum status span_reader(const struct grafite_span *span, struct input *bytes,
				void *context);

/*
 * Hands over each span's bytes in turn. What @read made of them holds only if this
 * succeeds, since an extent may turn out to have been written to meanwhile.
 */
enum status hits_read(const struct hits *hits, span_reader *read, void *context);

void hits_free(struct hits *hits);

#endif
