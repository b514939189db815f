// SPDX-License-Identifier: MIT
/* Runs as extents of the catalog. */
#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

#include "eventd.h"

#define KEYSPACE 0
/* A one-second window over whole milliseconds is a wrong "maybe" at most 1000 / 2^15 times. */
#define BITS_PER_KEY 17
#define ROWS_PER_FENCE 512

static int add(struct grafite_transaction *transaction, const struct run *run,
	       const struct grafite_filter *filter, uint32_t flags)
{
	const struct grafite_place place = { run->id, run->offset, run->length };

	return grafite_add(transaction, &place, filter, flags);
}

static int add_from_disk(int fd, struct grafite_transaction *transaction, const struct run *run)
{
	void *image = disk_read(fd, image_offset(run), run->image_size);
	struct grafite_filter *filter = NULL;
	int error = image ? grafite_filter_open(image, run->image_size, &filter, NULL) : -errno;

	if (!error)
		error = add(transaction, run, filter, GRAFITE_ADD_VERIFY);
	grafite_filter_free(filter);
	free(image);
	return error;
}

/* Binds anew and makes the keyspace equal the manifest, whatever it held, in one commit. */
int runs_load(struct store *store)
{
	struct grafite_transaction *transaction = NULL;
	struct grafite_device *device = NULL;
	int error = grafite_bind(store->fd, &device);

	if (!error)
		error = grafite_begin(device, KEYSPACE, &transaction);
	for (uint32_t i = 0; i < store->manifest.nr_runs && !error; i++)
		error = add_from_disk(store->fd, transaction, &store->manifest.runs[i]);
	if (!error)
		error = grafite_commit(transaction, GRAFITE_COMMIT_REPLACE, NULL);
	grafite_end(transaction);
	if (error) {
		grafite_close(device);
		return error;
	}
	grafite_close(store->device);
	store->device = device;
	return 0;
}

/* Tombstones go in like any other key: without them, a read would skip the delete. */
static int build_filter(const struct rows *rows, struct grafite_filter **filter)
{
	size_t nr_fences = (rows->count + ROWS_PER_FENCE - 1) / ROWS_PER_FENCE;
	struct grafite_fence *fences = calloc(nr_fences, sizeof(*fences));
	struct grafite_key *keys = calloc(rows->count, sizeof(*keys));
	const struct grafite_options options = {
		.size = sizeof(options),
		.bits = BITS_PER_KEY,
		.key_type = GRAFITE_KEY_TIME,
		.group_type = GRAFITE_GROUP_U64,
		.fences = fences,
		.nr_fences = nr_fences,
		.data_length = rows->count * sizeof(struct row),
		.data_crc = crc32_z(0, (const Bytef *)rows->at, rows->count * sizeof(struct row)),
		.has_data_crc = true,
	};
	int error = -ENOMEM;

	if (fences && keys) {
		for (size_t i = 0; i < rows->count; i++)
			keys[i] = rows->at[i].key;
		for (size_t i = 0; i < rows->count; i += ROWS_PER_FENCE)
			fences[i / ROWS_PER_FENCE] =
				(struct grafite_fence){ keys[i], i * sizeof(struct row) };
		error = grafite_build_grouped(keys, rows->count, &options, filter);
	}
	free(fences);
	free(keys);
	return error;
}

/* Write, then stage: a write after grafite_add() would fail the commit. */
static int write_and_add(struct store *store, struct grafite_transaction *transaction,
			 const struct rows *rows, struct run *run)
{
	struct grafite_filter *filter;
	const void *image;
	size_t size;
	int error = build_filter(rows, &filter);

	if (error)
		return error;
	image = grafite_filter_image(filter, &size);
	*run = (struct run){
		.id = store->manifest.next_id,
		.length = rows->count * sizeof(struct row),
		.image_size = size,
	};
	error = manifest_place(store->fd, &store->manifest, run);
	if (!error)
		error = disk_write(store->fd, run->offset, rows->at, run->length);
	if (!error)
		error = disk_write(store->fd, image_offset(run), image, size);
	if (!error)
		error = add(transaction, run, filter, 0);
	grafite_filter_free(filter);
	return error;
}

static int publish(struct store *store, const struct rows *rows, bool replace, struct run *run)
{
	struct grafite_transaction *transaction = NULL;
	int error = grafite_begin(store->device, KEYSPACE, &transaction);

	if (!error && rows->count)
		error = write_and_add(store, transaction, rows, run);
	if (!error)
		error = grafite_commit(transaction, replace ? GRAFITE_COMMIT_REPLACE : 0, NULL);
	grafite_end(transaction);
	return error;
}

/* Naming the runs puts their spans in order of age, and gets a missing one flagged. */
static int read_spans(struct store *store, const struct grafite_range *range, uint32_t flags)
{
	uint64_t ids[MAX_RUNS];
	const struct grafite_request request = {
		.size = sizeof(request),
		.flags = flags | GRAFITE_QUERY_LISTED,
		.keyspace = KEYSPACE,
		.ids = ids,
		.nr_ids = store->manifest.nr_runs,
	};
	int error;

	for (uint32_t i = 0; i < request.nr_ids; i++)
		ids[i] = store->manifest.runs[i].id;
	if (store->ring)
		return ring_read(store, request, range);
	error = grafite_read(store->device, &request, range, &store->result);
	if (!error)
		store->found = *store->result;
	return error;
}

/* A stale or missing extent, a keyspace with no commit, a replaced table: none is "empty". */
static bool needs_load(int error)
{
	return error == -EUCLEAN || error == -ENODATA || error == -ESTALE;
}

/* Commits the rows, if any, as a new run: beside the others or, with @replace, in their place. */
int runs_publish(struct store *store, const struct rows *rows, bool replace, struct run *run)
{
	int error = publish(store, rows, replace, run);

	return needs_load(error) ? runs_load(store) ?: publish(store, rows, replace, run) : error;
}

/* Leaves in store->found the blocks that may hold keys of the range, oldest run first. */
int runs_read(struct store *store, const struct grafite_range *range, uint32_t flags)
{
	int error = read_spans(store, range, flags);

	return needs_load(error) ? runs_load(store) ?: read_spans(store, range, flags) : error;
}
