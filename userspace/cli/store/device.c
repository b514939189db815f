// SPDX-License-Identifier: MIT
#include "device.h"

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

static int read_ranges(const struct store *store, const struct range_batch *batch,
		       struct grafite_result **result)
{
	const struct grafite_request request = store_request(store);

	if (batch->types.key == GRAFITE_KEY_BYTES)
		return grafite_read_bytes(store->handle, &request, batch->byte_ranges, batch->count,
					  result);
	/* Release 1's module has this call too. */
	if (batch->count == 1)
		return grafite_read(store->handle, &request, batch->ranges, result);
	return grafite_read_ranges(store->handle, &request, batch->ranges, batch->count, result);
}

static int stage_unfiltered(struct grafite_transaction *transaction, const struct run *run)
{
	struct grafite_range every_key = { .hi.key = UINT64_MAX };
	struct grafite_filter *filter;
	int error;

	if (run->types.group || is_wide_type(run->types.key))
		every_key.hi.group = UINT64_MAX;
	if (run->types.key != GRAFITE_KEY_BYTES)
		return grafite_add_unfiltered(transaction, &run->place, &every_key, run->types.key,
					      run->types.group);
	error = grafite_build_unfiltered(NULL, NULL, &filter);
	if (error)
		return error;
	error = grafite_add(transaction, &run->place, filter, 0);
	grafite_filter_free(filter);
	return error;
}

static int stage(const struct store *store __attribute__((unused)),
		 struct grafite_transaction *transaction, const struct run *run)
{
	if (!run->built.filter)
		return stage_unfiltered(transaction, run);
	return grafite_add(transaction, &run->place, run->built.filter, GRAFITE_ADD_VERIFY);
}

static const struct store_ops device_ops = {
	.open_data = open_data,
	.read = read_ranges,
	.import = import_to_device,
	.stage = stage,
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
	error = grafite_open(path, flags, &store->handle);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}
