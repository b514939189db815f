/* SPDX-License-Identifier: MIT */
/* A file or standard input, read through a window that slides along it. */
#ifndef INPUT_H
#define INPUT_H

#include "lib/array.h"
#include "cli/common/message.h"
#include "cli/common/text.h"

/**
 * struct input - an open file
 * @name: what messages call it
 * @window: the bytes that were read and not yet consumed. A NUL follows them.
 * @offset: where they start in the file
 * @size: the bytes of a regular file, or of a part; otherwise zero
 * @ended: nothing follows the window
 * @mid_file: set it if the bytes are whole rows from the middle of a file, with no header
 * @is_span: set it if they may end before the file does
 * @task: set it to show progress under this name
 * @wants_crc: set it before the first read to keep @crc
 * @crc: the CRC-32 of all that was read, as it is stored
 * @length: how many bytes those are
 * @compressed: the first bytes have shown the file to be in gzip
 * @fd: private
 * @buffer: private
 * @is_part: private
 * @start: private
 * @memory: private
 * @gzip: private
 * @stored: private
 */
struct input {
	const char *name;
	struct text window;
	uint64_t offset;
	uint64_t size;
	bool ended;
	bool mid_file;
	bool is_span;
	const char *task;
	bool wants_crc;
	uint32_t crc;
	uint64_t length;
	bool compressed;
	int fd;
	struct array buffer;
	bool is_part;
	uint64_t start;
	const char *memory;
	struct gzip *gzip;
	void *stored;
};

/* "-" is standard input. Close it even if this fails. */
enum status input_open(struct input *input, const char *path);

/* Some bytes of an open file, which stays the caller's. Offsets count from the first of them. */
void input_open_part(struct input *input, const char *name, int fd, uint64_t start, uint64_t size);

/* The same for bytes in memory, which must outlast the input. */
void input_open_memory(struct input *input, const char *name, struct text bytes);

/*
 * If the file is in gzip, the window has from here on what that holds, and offsets count in that.
 * The readers of rows call it. No byte must have been consumed.
 */
enum status input_decompress(struct input *input);

/* Leaves out the NULs that pad a part, unless it is in gzip. Call it before any read. */
enum status input_trim_zeros(struct input *input);

void input_close(struct input *input);

/* Reads until the window has this many bytes, or the file ends. The window may move. */
enum status input_want(struct input *input, size_t bytes);

static inline void input_consume(struct input *input, size_t bytes)
{
	input->window = text_from(input->window, bytes);
	input->offset += bytes;
}

#endif
