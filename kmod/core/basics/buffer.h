/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Memory that grows at its end. All zero is an empty buffer; free its bytes with gf_free(). */
#ifndef GF_BUFFER_H
#define GF_BUFFER_H

#include "env.h"

struct gf_buffer {
	void *bytes;
	u64 size;
	u64 room;
};

/* Makes room for @more bytes, at least doubling if it must grow. May sleep. 0 or -ENOMEM. */
static inline int gf_buffer_reserve(struct gf_buffer *buffer, u64 more)
{
	const u64 room = max(buffer->size + more, 2 * buffer->room);
	void *bytes;

	if (buffer->room - buffer->size >= more)
		return 0;
	bytes = gf_alloc(room);
	if (!bytes)
		return -ENOMEM;
	if (buffer->size)
		memcpy(bytes, buffer->bytes, buffer->size);
	gf_free(buffer->bytes);
	buffer->bytes = bytes;
	buffer->room = room;
	return 0;
}

static inline int gf_buffer_append(struct gf_buffer *buffer, const void *bytes, u64 size)
{
	if (!size)
		return 0;
	if (gf_buffer_reserve(buffer, size))
		return -ENOMEM;
	memcpy(buffer->bytes + buffer->size, bytes, size);
	buffer->size += size;
	return 0;
}

#endif
