/* SPDX-License-Identifier: MIT */
/* What queries and reads share: a checked request, and a result whose memory is used again. */
#ifndef RESULT_H
#define RESULT_H

#include "device.h"
#include "lib/array.h"

/**
 * struct gf_result - an answer, and the memory that it is in
 * @public: what the caller sees
 * @is_answer: it is that of a call of the module that succeeded, which grafite_check() needs
 * @keyspace: where that call asked
 * @hold: and with which hold
 * @spans: room for the spans. @public has their count.
 * @blocks: likewise for their blocks
 * @buffer: room for @buffer_size bytes, aligned for direct I/O
 * @buffer_size: see @buffer
 */
struct gf_result {
	struct grafite_result public;
	bool is_answer;
	uint32_t keyspace;
	uint64_t hold;
	struct array spans;
	struct array blocks;
	char *buffer;
	size_t buffer_size;
};

static inline struct gf_result *gf_result_of(struct grafite_result *result)
{
	return (struct gf_result *)result;
}

static inline struct grafite_span *gf_spans_of(struct grafite_result *result)
{
	return gf_result_of(result)->spans.items;
}

/* An array of either kind of range. */
struct gf_range_array {
	const void *items;
	size_t count;
	bool bytes;
};

/**
 * struct gf_ask - a query or a read under way
 * @device: where
 * @scope: what it asks
 * @hold: the caller's own hold, or 0
 * @max_size: the most bytes that it may read
 * @descriptor: see struct grafite_request
 * @context: likewise
 * @ranges: its ranges
 * @result: where the answer goes
 * @attempts: how many it has made
 */
struct gf_ask {
	struct grafite_device *device;
	struct grafite_scope scope;
	uint64_t hold;
	uint64_t max_size;
	int (*descriptor)(void *context, uint64_t id);
	void *context;
	struct gf_range_array ranges;
	struct gf_result *result;
	unsigned int attempts;
};

static inline uint32_t gf_range_stride(const struct gf_range_array *ranges)
{
	return ranges->bytes ? sizeof(struct grafite_byte_range) : sizeof(struct grafite_range);
}

/* Fills in @ask, whose device and ranges are set. Allocates *@result or empties it. */
int gf_ask_prepare(struct gf_ask *ask, const struct grafite_request *request,
		   struct grafite_result **result);

/* Runs @attempt with the caller's hold, or else by gf_with_retries(). Its context is @ask. */
int gf_ask_run(struct gf_ask *ask, int (*attempt)(void *context, uint64_t hold));

/* Attempts for gf_ask_run(): at a query, and at a read in a directory. */
int gf_query_once(void *context, uint64_t hold);
int gf_read_files_once(void *context, uint64_t hold);

/* Whether a hold of the library's own was outlived: a hit's blocks hold something else by now. */
bool gf_ask_is_outlived(const struct gf_ask *ask, size_t nr_spans);

/* Publishes the first @nr_spans as the answer. */
void gf_ask_answer(struct gf_ask *ask, uint64_t version, size_t nr_spans);

/* The same for a read. Returns -EUCLEAN if a span is flagged, and otherwise 0. */
int gf_ask_answer_read(struct gf_ask *ask, uint64_t version, size_t nr_spans);

/* As grafite_query() and grafite_read_ranges(), for either kind of range. */
int gf_query(struct grafite_device *device, const struct grafite_request *request,
	     struct gf_range_array ranges, struct grafite_result **result);
int gf_read(struct grafite_device *device, const struct grafite_request *request,
	    struct gf_range_array ranges, struct grafite_result **result);

/* CHECK: see struct grafite_ioc_check. */
int gf_check(const struct grafite_device *device, uint32_t keyspace, uint64_t version,
	     uint64_t hold, const struct grafite_span *spans, size_t count);

/* Allocates *@result or empties it. NULL if memory ran out. */
struct gf_result *gf_result_reset(struct grafite_result **result);

int gf_result_append(struct gf_result *result, const struct grafite_span *span);

/* These make room for at least so much. The buffer's bytes are not kept. */
int gf_result_reserve_spans(struct gf_result *result, size_t count);
int gf_result_reserve_buffer(struct gf_result *result, size_t size);

#endif
