/* SPDX-License-Identifier: GPL-2.0 */
/* The spans of a READ, the blocks to read for them, and where those go in the buffer. */
#ifndef GF_TRANSFER_H
#define GF_TRANSFER_H

#include <linux/dm-grafite.h>

/**
 * struct gf_transfer - a READ's plan. It begins as all zeros.
 * @spans: the spans, in the order of the search
 * @nr_spans: how many
 * @room: how many fit
 * @requests: the blocks of each request, in the order of the buffer
 * @nr_requests: how many
 * @size: their bytes
 */
struct gf_transfer {
	struct grafite_span *spans;
	u32 nr_spans;
	u32 room;
	struct grafite_blocks *requests;
	u32 nr_requests;
	u64 size;
};

/* Appends spans. May sleep. Returns 0, -ENOMEM or -E2BIG. */
int gf_transfer_add(struct gf_transfer *transfer, const struct grafite_span *spans, u32 count);

/*
 * Works out the requests, and sets the buffer_offset of each span with no flag. With @share, spans
 * whose blocks overlap or touch share a request. Sleeps and fails as gf_transfer_add() does.
 */
int gf_transfer_finish(struct gf_transfer *transfer, u32 block_size, bool share);

void gf_transfer_free(struct gf_transfer *transfer);

#endif
