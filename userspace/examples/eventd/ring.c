// SPDX-License-Identifier: MIT
/* Reading spans with the daemon's own io_uring: query, read, and then check. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "eventd.h"

int ring_open(struct store *store)
{
	store->ring = calloc(1, sizeof(*store->ring));
	if (!store->ring)
		return -ENOMEM;
	return io_uring_queue_init(MAX_RUNS, &store->ring->queues, 0);
}

static int make_room(struct ring *ring, const struct grafite_result *answer)
{
	size_t size = 0;

	for (size_t i = 0; i < answer->nr_spans; i++) {
		if (answer->spans[i].flags)
			return -EUCLEAN;
		size += whole_blocks(answer->blocks[i].length);
	}
	if (size <= ring->buffer_size)
		return 0;
	free(ring->buffer);
	ring->buffer = aligned_alloc(BLOCK, size);
	ring->buffer_size = ring->buffer ? size : 0;
	return ring->buffer ? 0 : -ENOMEM;
}

/* Exits if the ring fails, since a read that is under way could land in the next answer. */
static int read_blocks(struct ring *ring, int fd, const struct grafite_result *answer)
{
	const unsigned int count = answer->nr_spans;
	size_t used = 0;
	int error = 0;

	for (size_t i = 0; i < count; i++) {
		struct io_uring_sqe *read = io_uring_get_sqe(&ring->queues);
		const struct grafite_blocks *blocks = &answer->blocks[i];

		io_uring_prep_read(read, fd, ring->buffer + used, blocks->length, blocks->offset);
		io_uring_sqe_set_data64(read, blocks->length);
		ring->spans[i] = answer->spans[i];
		ring->spans[i].buffer_offset += used;
		used += whole_blocks(blocks->length);
	}
	if (io_uring_submit(&ring->queues) != (int)count)
		errx(EXIT_FAILURE, "io_uring took only some of the reads");

	for (size_t i = 0; i < count; i++) {
		struct io_uring_cqe *done;
		int ret;

		do
			ret = io_uring_wait_cqe(&ring->queues, &done);
		while (ret == -EINTR);
		if (ret)
			errx(EXIT_FAILURE, "io_uring: %s", grafite_strerror(ret));
		if ((uint64_t)done->res != io_uring_cqe_get_data64(done))
			error = -EIO;
		io_uring_cqe_seen(&ring->queues, done);
	}
	return error;
}

int ring_read(struct store *store, struct grafite_request request,
	      const struct grafite_range *range)
{
	struct ring *ring = store->ring;
	int error;

	request.flags |= GRAFITE_QUERY_ALIGN;
	do {
		error = grafite_query(store->device, &request, range, 1, &store->result);
		if (!error)
			error = make_room(ring, store->result);
		if (!error)
			error = read_blocks(ring, store->fd, store->result);
		if (error)
			return error;
		/* If a run was written to or dropped meanwhile, the next query says so. */
		error = grafite_check(store->device, store->result);
	} while (error == -EAGAIN);

	store->found = *store->result;
	store->found.spans = ring->spans;
	store->found.data = ring->buffer;
	return error;
}
