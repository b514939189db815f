/* SPDX-License-Identifier: MIT */
/* The bytes of spans: those that the library has read, and those that are left to read here. */
#ifndef SPANS_H
#define SPANS_H

#include "cli/input/input.h"
#include "store.h"

/**
 * struct spans - what a store has for some ranges; set the first three members, and zero the rest
 * @store: where they are
 * @memory: how many bytes may be read at once
 * @take_stale: a stale extent of a device is no error
 * @items: the struct grafite_span, in an order of the caller's choice
 * @result: private
 */
struct spans {
	struct store *store;
	uint64_t memory;
	bool take_stale;
	struct array items;
	struct grafite_result *result;
};

/*
 * These give a negative errno, with grafite_last_error(), so that the caller can try again. Past
 * the memory or the library's limits, spans_read() gives -E2BIG, and spans_find() reads nothing.
 */
int spans_read(struct spans *spans, const struct range_batch *batch, size_t first, size_t count);
int spans_find(struct spans *spans, const struct range_batch *batch, size_t first, size_t count);

/* Refuses a stale extent of a device, unless it is to be taken. */
enum status spans_check_stale(const struct spans *spans);

/* Whether the library has read its bytes. */
bool span_is_in_memory(const struct spans *spans, const struct grafite_span *span);

/* Gives a negative errno as above. Otherwise close the input with span_close(). */
int span_open(const struct spans *spans, struct grafite_span *span, const char *name,
	      struct input *input);

/* -EAGAIN if the bytes were not the run's own. */
int span_close(const struct spans *spans, const struct grafite_span *span, struct input *input);

void spans_free(struct spans *spans);

#endif
