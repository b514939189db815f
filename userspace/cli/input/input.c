// SPDX-License-Identifier: MIT
#include "input.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/progress.h"
#include "gzip.h"

#define READ_SIZE (128 << 10)

enum status input_open(struct input *input, const char *path)
{
	static bool stdin_taken;
	bool is_stdin = !strcmp(path, "-");
	struct stat st;

	*input = (struct input){
		.name = is_stdin ? "standard input" : path,
		.window = text_of(""),
		.fd = -1,
	};
	if (is_stdin && stdin_taken)
		return fail(STATUS_INPUT, "standard input can stand for only one of the files");
	stdin_taken |= is_stdin;
	input->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (input->fd < 0 || fstat(input->fd, &st))
		return fail_file(input->name);
	if (S_ISREG(st.st_mode))
		input->size = st.st_size;
	return STATUS_OK;
}

void input_open_part(struct input *input, const char *name, int fd, uint64_t start, uint64_t size)
{
	*input = (struct input){
		.name = name,
		.window = text_of(""),
		.size = size,
		.fd = fd,
		.is_part = true,
		.start = start,
	};
}

void input_open_memory(struct input *input, const char *name, struct text bytes)
{
	input_open_part(input, name, -1, 0, bytes.length);
	input->memory = bytes.bytes;
}

/* As pread(2), from the start of a part. */
static ssize_t read_part(const struct input *input, char *bytes, size_t size, uint64_t at)
{
	size = MIN(size, input->size - at);
	if (!input->memory)
		return pread(input->fd, bytes, size, (off_t)(input->start + at));
	memcpy(bytes, input->memory + at, size);
	return (ssize_t)size;
}

enum status input_trim_zeros(struct input *input)
{
	char block[4096];
	ssize_t kept = read_part(input, block, GZIP_HEADER_SIZE, 0);

	if (kept > 0 && is_gzip((struct text){ block, kept }))
		return STATUS_OK;
	while (input->size) {
		const uint64_t at = input->size - MIN(sizeof(block), input->size);

		kept = read_part(input, block, sizeof(block), at);
		if (kept < 0)
			return fail_file(input->name);
		while (kept && !block[kept - 1])
			kept--;
		input->size = at + kept;
		if (kept)
			break;
	}
	return STATUS_OK;
}

void input_close(struct input *input)
{
	if (input->fd >= 0 && !input->is_part)
		close(input->fd);
	if (input->gzip)
		inflateEnd(&input->gzip->stream);
	free(input->gzip);
	free(input->stored);
	free(input->buffer.items);
	progress_clear();
}

/* Reads up to READ_SIZE of the stored bytes. None is left if @got is zero. */
static enum status fetch(struct input *input, char *bytes, size_t *got)
{
	const ssize_t count = input->is_part ? read_part(input, bytes, READ_SIZE, input->length) :
					       read(input->fd, bytes, READ_SIZE);

	if (count < 0)
		return fail_file(input->name);
	*got = count;
	input->length += count;
	if (input->wants_crc)
		input->crc = crc32(input->crc, (const Bytef *)bytes, count);
	if (input->task)
		progress_update(input->task, input->length, input->size);
	return STATUS_OK;
}

/* The same for the bytes that they inflate to. */
static enum status fetch_inflated(struct input *input, char *bytes, size_t *got)
{
	z_stream *stream = &input->gzip->stream;

	stream->next_out = (Bytef *)bytes;
	stream->avail_out = READ_SIZE;
	for (;;) {
		const int result = gzip_inflate(input->gzip);
		enum status status;

		if (result == Z_MEM_ERROR)
			return fail_memory();
		if (result != Z_OK)
			return fail(STATUS_INPUT, "%s: is damaged gzip: %s", input->name,
				    stream->msg ?: zError(result));
		*got = READ_SIZE - stream->avail_out;
		if (*got)
			return STATUS_OK;
		if (stream->avail_in)
			continue;
		status = fetch(input, input->stored, got);
		if (!status && !*got && input->gzip->in_member)
			return fail(STATUS_INPUT, "%s: is gzip that is cut short", input->name);
		if (status || !*got)
			return status;
		stream->next_in = input->stored;
		stream->avail_in = *got;
	}
}

static enum status read_more(struct input *input)
{
	struct array *buffer = &input->buffer;
	enum status status;
	size_t got = 0;
	char *end;

	if (input->window.length && input->window.bytes != buffer->items)
		memmove(buffer->items, input->window.bytes, input->window.length);
	buffer->count = input->window.length;
	if (!array_reserve(buffer, READ_SIZE + 1, 1))
		return fail_memory();
	input->window.bytes = buffer->items;
	end = (char *)buffer->items + buffer->count;

	status = input->gzip ? fetch_inflated(input, end, &got) : fetch(input, end, &got);
	end[got] = '\0';
	input->window.length += got;
	input->ended = !got;
	input->compressed |= !input->offset && !input->mid_file && is_gzip(input->window);
	return status;
}

enum status input_decompress(struct input *input)
{
	enum status status = input_want(input, GZIP_HEADER_SIZE);

	if (status || !input->compressed || input->gzip)
		return status;
	input->gzip = calloc(1, sizeof(*input->gzip));
	if (!input->gzip)
		return fail_memory();
	/* The buffer goes on holding stored bytes, and the window gets a new one. */
	input->stored = input->buffer.items;
	input->gzip->stream.next_in = input->stored;
	input->gzip->stream.avail_in = input->window.length;
	input->buffer = (struct array){};
	input->window = text_of("");
	input->ended = false;
	return STATUS_OK;
}

enum status input_want(struct input *input, size_t bytes)
{
	enum status status = STATUS_OK;

	while (!status && input->window.length < bytes && !input->ended)
		status = read_more(input);
	return status;
}
