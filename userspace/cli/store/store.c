// SPDX-License-Identifier: MIT
/* What all kinds of store do alike. */
#include "store.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/common/progress.h"
#include "records.h"

#define CHECKSUM_BUFFER (1 << 20)

enum status ids_parse(char *const *operands, struct array *ids)
{
	for (; *operands; operands++) {
		uint64_t id;
		const char *why = parse_u64(text_of(*operands), &id);

		if (why)
			return fail(STATUS_INPUT, "id '%s' %s", *operands, why);
		if (!array_append(ids, &id, sizeof(id)))
			return fail_memory();
	}
	return STATUS_OK;
}

bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

void store_close(struct store *store)
{
	records_close(store->records);
	store->records = NULL;
	grafite_close(store->handle);
	store->handle = NULL;
}

void store_hold(struct store *store)
{
	if (grafite_hold(store->handle, store->keyspace, &store->hold, NULL))
		store->hold = 0;
}

struct grafite_request store_request(const struct store *store)
{
	return (struct grafite_request){
		.size = sizeof(struct grafite_request),
		.keyspace = store->keyspace,
		.hold = store->hold,
	};
}

int store_query(const struct store *store, const struct range_batch *batch,
		struct grafite_result **result)
{
	const struct grafite_request request = store_request(store);

	if (batch->types.key == GRAFITE_KEY_BYTES)
		return grafite_query_bytes(store->handle, &request, batch->byte_ranges,
					   batch->count, result);
	return grafite_query(store->handle, &request, batch->ranges, batch->count, result);
}

int store_read(const struct store *store, const struct range_batch *batch,
	       struct grafite_result **result)
{
	const struct grafite_request request = store_request(store);

	if (batch->types.key == GRAFITE_KEY_BYTES)
		return grafite_read_bytes(store->handle, &request, batch->byte_ranges, batch->count,
					  result);
	return grafite_read_ranges(store->handle, &request, batch->ranges, batch->count, result);
}

enum status store_confirm(const struct store *store)
{
	return store->ops->confirm ? store->ops->confirm(store) : STATUS_OK;
}

enum status store_begin_change(struct store *store)
{
	return store->ops->begin_change ? store->ops->begin_change(store) : STATUS_OK;
}

enum status store_record(const struct store *store, const struct run *run)
{
	return store->ops->record ? store->ops->record(store, run) : STATUS_OK;
}

enum status store_forget(const struct store *store, const uint64_t *id)
{
	return store->ops->forget ? store->ops->forget(store, id) : STATUS_OK;
}

enum status store_info(const struct store *store, struct grafite_info *info)
{
	int error;

	*info = (struct grafite_info){ .size = sizeof(*info) };
	error = grafite_device_info(store->handle, info);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_types(const struct store *store, struct key_types *types)
{
	int error = grafite_keyspace_types(store->handle, store->keyspace, &types->key,
					   &types->group);

	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_keyspaces(const struct store *store, struct grafite_keyspace_list **list)
{
	int error = grafite_list_keyspaces(store->handle, list);

	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_describe(const struct store *store, uint64_t id,
			   struct grafite_description **description)
{
	int error = grafite_describe(store->handle, store->keyspace, store->hold, id, description);

	if (error == -ENOENT)
		return fail(STATUS_INPUT,
			    "%s: keyspace %" PRIu32 " has no extent %" PRIu64
			    ": see 'grafitectl list'",
			    store->name, store->keyspace, id);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_list(const struct store *store, struct grafite_listing **listing)
{
	int error = grafite_list_held(store->handle, store->keyspace, store->hold, listing);

	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_list_if_any(const struct store *store, struct grafite_listing **listing)
{
	int error = grafite_list_held(store->handle, store->keyspace, store->hold, listing);

	if (error == -ENODATA)
		*listing = NULL;
	else if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

static int compare_id(const void *wanted, const void *item)
{
	const uint64_t id = *(const uint64_t *)wanted;
	const struct grafite_extent *extent = item;

	return (id > extent->id) - (id < extent->id);
}

const struct grafite_extent *listing_find(const struct grafite_listing *listing, uint64_t id)
{
	if (!listing->nr_extents)
		return NULL;
	return bsearch(&id, listing->extents, listing->nr_extents, sizeof(*listing->extents),
		       compare_id);
}

enum status store_begin(const struct store *store, struct grafite_transaction **transaction)
{
	int error = grafite_begin(store->handle, store->keyspace, transaction);

	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_stage(const struct store *store, struct grafite_transaction *transaction,
			const struct run *run)
{
	int error;

	progress_step("verifying");
	error = run_stage(run, transaction, GRAFITE_ADD_VERIFY);
	progress_clear();
	if (error == -EILSEQ || (error == -ERANGE && run->file))
		return fail(
			STATUS_BUSY,
			"%s: the rows of extent %" PRIu64
			" changed while its filter was built, so nothing was changed: stop the writer, and try again",
			store->name, run->place.id);
	if (error && run->file)
		return store_fail_file(store, run->file, error);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status store_commit(const struct store *store, struct grafite_transaction *transaction,
			 uint32_t flags)
{
	int error = grafite_commit(transaction, flags, NULL);

	if (error)
		return store_fail_commit(store, transaction, error);
	return STATUS_OK;
}

static bool has_checksum(const struct store *store, int fd, const struct grafite_span *span,
			 uint32_t expected)
{
	static unsigned char buffer[CHECKSUM_BUFFER];
	uint64_t done = 0;
	uint32_t crc = 0;

	while (done < span->length) {
		const size_t wanted = MIN(sizeof(buffer), span->length - done);
		const ssize_t got = pread(fd, buffer, wanted, (off_t)(span->offset + done));

		if (got < 0)
			note("%s: cannot read extent %" PRIu64 ": %m", store->name,
			     (uint64_t)span->id);
		if (got <= 0)
			return false;
		crc = crc32_z(crc, buffer, got);
		done += got;
		progress_update("verifying", done, span->length);
	}
	return crc == expected;
}

enum status store_check(const struct store *store, struct grafite_span span, uint32_t crc,
			bool *matches)
{
	int fd;
	enum status status = store->ops->open_data(store, &span, &fd);

	if (status)
		return status;
	*matches = has_checksum(store, fd, &span, crc);
	progress_clear();
	close(fd);
	return STATUS_OK;
}
