// SPDX-License-Identifier: MIT
/* Reading in a directory: a query, the files' own reads, and a check. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "result.h"

int grafite_open_file(struct grafite_device *device, const struct grafite_description *description)
{
	const char *name = grafite_bytes_data(description->label);
	struct stat file, directory;
	int fd;

	if (!device->is_directory)
		return -ENOTDIR;
	/* Without O_NONBLOCK, a pipe that has taken the name would make this wait. */
	fd = openat(device->data, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return -EIDRM;
	if (fd < 0)
		return -errno;
	if (!fstat(fd, &file) && !fstat(device->data, &directory) &&
	    file.st_dev == directory.st_dev && file.st_ino == description->details->inode)
		return fd;
	close(fd);
	return -EIDRM;
}

static int open_by_label(const struct gf_ask *ask, uint64_t hold, uint64_t id)
{
	struct grafite_description *description;
	int ret = grafite_describe(ask->device, ask->scope.keyspace, hold, id, &description);

	/* A commit has dropped it since the query. */
	if (ret == -ENOENT || ret == -ENODATA)
		return -EAGAIN;
	if (ret)
		return ret;
	ret = grafite_open_file(ask->device, description);
	grafite_description_free(description);
	return ret;
}

static int read_span(const struct gf_ask *ask, uint64_t hold, const struct grafite_span *span)
{
	const int fd = ask->descriptor ? ask->descriptor(ask->context, span->id) :
					 open_by_label(ask, hold, span->id);
	ssize_t got;

	if (fd < 0)
		return fd;
	got = pread(fd, ask->result->buffer + span->buffer_offset, span->length,
		    (off_t)span->offset);
	if (!ask->descriptor)
		close(fd);
	if (got != (ssize_t)span->length)
		return -EIO;
	return 0;
}

static int make_room(struct gf_result *result, uint64_t max_size)
{
	uint64_t size = 0;

	for (size_t i = 0; i < result->public.nr_spans; i++) {
		struct grafite_span *span = &gf_spans_of(&result->public)[i];

		if (span->flags)
			continue;
		if (span->length > max_size - size)
			return -E2BIG;
		span->buffer_offset = size;
		size += span->length;
	}
	return gf_result_reserve_buffer(result, size + 1);
}

static int read_and_check(struct gf_ask *ask, uint64_t hold)
{
	struct gf_result *result = ask->result;
	int err = make_room(result, ask->max_size), changed;

	for (size_t i = 0; i < result->public.nr_spans && !err; i++)
		if (!result->public.spans[i].flags)
			err = read_span(ask, hold, &result->public.spans[i]);
	/* A file that has lost its seal says more than the error that it may cause. */
	changed = gf_check(ask->device, result->keyspace, result->public.version, hold,
			   result->public.spans, result->public.nr_spans);
	if (changed)
		return changed;
	return err;
}

int gf_read_files_once(void *context, uint64_t hold)
{
	struct gf_ask *ask = context;
	struct grafite_result *answer = &ask->result->public;
	int err;

	if (ask->scope.flags & GRAFITE_QUERY_ALIGN)
		return -EINVAL;
	err = gf_query_once(ask, hold);
	if (!err)
		err = read_and_check(ask, hold);
	if (!err)
		return gf_ask_answer_read(ask, answer->version, answer->nr_spans);
	*answer = (struct grafite_result){ 0 };
	ask->result->is_answer = false;
	return err;
}
