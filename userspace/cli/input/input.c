// SPDX-License-Identifier: MIT
#include "input.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/common/progress.h"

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

enum status input_trim_zeros(struct input *input)
{
	char block[4096];

	while (input->size) {
		const size_t length = MIN(sizeof(block), input->size);
		const uint64_t at = input->size - length;
		ssize_t kept = (ssize_t)length;

		if (input->memory)
			memcpy(block, input->memory + at, length);
		else
			kept = pread(input->fd, block, length, (off_t)(input->start + at));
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
	free(input->buffer.items);
	progress_clear();
}

/* As read(2), for the bytes that follow the window. */
static ssize_t fetch(const struct input *input, char *bytes)
{
	const uint64_t done = input->offset + input->window.length;
	size_t wanted;

	if (!input->is_part)
		return read(input->fd, bytes, READ_SIZE);
	wanted = MIN(READ_SIZE, input->size - done);
	if (!input->memory)
		return pread(input->fd, bytes, wanted, (off_t)(input->start + done));
	memcpy(bytes, input->memory + done, wanted);
	return (ssize_t)wanted;
}

static enum status read_more(struct input *input)
{
	struct array *buffer = &input->buffer;
	ssize_t got;
	char *end;

	if (input->window.length && input->window.bytes != buffer->items)
		memmove(buffer->items, input->window.bytes, input->window.length);
	buffer->count = input->window.length;
	if (!array_reserve(buffer, READ_SIZE + 1, 1))
		return fail_memory();
	input->window.bytes = buffer->items;
	end = (char *)buffer->items + buffer->count;

	got = fetch(input, end);
	if (got < 0)
		return fail_file(input->name);
	end[got] = '\0';
	input->window.length += got;
	input->ended = !got;
	input->length += got;
	if (input->wants_crc)
		input->crc = crc32(input->crc, (const Bytef *)end, got);
	if (input->task)
		progress_update(input->task, input->offset + input->window.length, input->size);
	return STATUS_OK;
}

enum status input_want(struct input *input, size_t bytes)
{
	enum status status = STATUS_OK;

	while (!status && input->window.length < bytes && !input->ended)
		status = read_more(input);
	return status;
}
