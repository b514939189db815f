// SPDX-License-Identifier: MIT
#include "device.h"

#include <errno.h>
#include <fcntl.h>

#include "import.h"

/* The page cache drops only whole folios, which may be this large. */
#define LARGEST_FOLIO (UINT64_C(2) << 20)

const char *const plain_reads_names[] = { "off", "observe", "on", NULL };

static enum status open_data(const struct store *store, struct grafite_span *span, int *fd)
{
	const uint64_t start = span->offset / LARGEST_FOLIO * LARGEST_FOLIO;

	*fd = fcntl(grafite_device_fd(store->handle), F_DUPFD_CLOEXEC, 0);
	if (*fd < 0)
		return fail_file(store->name);
	/* Writes from a device stacked on this one, or from below it, pass its cache by. */
	posix_fadvise(*fd, (off_t)start, (off_t)(span->length + 2 * LARGEST_FOLIO),
		      POSIX_FADV_DONTNEED);
	return STATUS_OK;
}

static const struct store_ops device_ops = {
	.open_data = open_data,
	.import = import_to_device,
	.how_to_load =
		"check --keyspace, or load all its extents at once with 'grafitectl load NAME --manifest FILE'; one that is left out would look empty",
};

enum status device_open(struct store *store, const char *name, int flags)
{
	const char *folder = strchr(name, '/') ? "" : "/dev/mapper/";
	char path[PATH_MAX];
	int error;

	store->name = name;
	store->ops = &device_ops;
	snprintf(path, sizeof(path), "%s%s", folder, name);
	if (is_directory(path))
		return store_fail(store, -ENOTBLK);
	error = grafite_open(path, flags, &store->handle);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}
