// SPDX-License-Identifier: MIT
/* A transaction has a handle of its own, since the kernel stages by handle. */
#include <fcntl.h>
#include <unistd.h>

#include "library.h"

/* For reading data back; also enough alignment for O_DIRECT on any device. */
#define VERIFY_SIZE (1UL << 20)

struct grafite_transaction {
	const struct grafite_device *device;
	int handle;
	int error; /* of the first add or drop that failed */
	uint32_t keyspace;
	uint32_t nr_drops;
	uint32_t max_drops;
	uint64_t *drops;
	uint64_t culprit;
};

int grafite_begin(struct grafite_device *device, uint32_t keyspace,
		  struct grafite_transaction **out)
{
	struct grafite_transaction *transaction;
	struct grafite_info info = { .size = sizeof(info) };
	int handle = gf_handle_open(device->data);

	/* The new handle may have found a new catalog, which the device's would not see. */
	if (gf_call(device->handle, GRAFITE_IOC_INFO, &info) == -ESTALE) {
		if (handle >= 0)
			close(handle);
		return -ESTALE;
	}
	if (handle < 0)
		return handle;

	transaction = malloc(sizeof(*transaction));
	if (!transaction) {
		close(handle);
		return -ENOMEM;
	}
	*transaction = (struct grafite_transaction){
		.device = device,
		.handle = handle,
		.keyspace = keyspace,
	};
	*out = transaction;
	return 0;
}

void grafite_end(struct grafite_transaction *transaction)
{
	if (!transaction)
		return;
	close(transaction->handle);
	free(transaction->drops);
	free(transaction);
}

static int record(struct grafite_transaction *transaction, int err)
{
	if (!transaction->error)
		transaction->error = err;
	return err;
}

static int stage(struct grafite_transaction *transaction, const struct grafite_place *place,
		 struct grafite_ioc_stage *extent)
{
	extent->size = sizeof(*extent);
	extent->id = place->id;
	extent->offset = place->offset;
	extent->length = place->length;
	return gf_call(transaction->handle, GRAFITE_IOC_STAGE, extent);
}

static int checksum(int fd, uint64_t offset, uint64_t length, u8 *buffer, uint32_t *crc)
{
	*crc = 0;
	while (length) {
		/* Whole blocks, in case the descriptor is direct. */
		size_t want = min(length, (uint64_t)VERIFY_SIZE);
		ssize_t got = pread(fd, buffer, (want + 0xffff) & ~0xffffUL, (off_t)offset);

		if (got < 0 && (errno == EBADF || errno == ENOMEM))
			return errno == EBADF ? -EACCES : -ENOMEM;
		/* A device's own errnos, such as EILSEQ, mean other things here. */
		if (got < (ssize_t)want)
			return -EIO;
		*crc = gf_crc32(*crc, buffer, want);
		offset += want;
		length -= want;
	}
	return 0;
}

/* The extent is staged by now, so a write after this check fails the commit. */
static int verify(int fd, uint64_t offset, const struct gf_data *data)
{
	u8 *buffer = aligned_alloc(VERIFY_SIZE, VERIFY_SIZE);
	uint32_t crc;
	int err;

	if (!buffer)
		return -ENOMEM;
	/* Check the device, and not what the page cache remembers of it. */
	posix_fadvise(fd, (off_t)(offset & ~(uint64_t)(VERIFY_SIZE - 1)),
		      (off_t)(data->length + 2 * VERIFY_SIZE), POSIX_FADV_DONTNEED);
	err = checksum(fd, offset, data->length, buffer, &crc);
	free(buffer);
	return !err && crc != data->crc ? -EILSEQ : err;
}

int grafite_add(struct grafite_transaction *transaction, const struct grafite_place *place,
		const struct grafite_filter *filter, uint32_t flags)
{
	const struct gf_data *data = &filter->core.fences.data;
	struct grafite_ioc_stage extent = {
		.source = GRAFITE_SOURCE_IMAGE,
		.data = gf_pointer(filter->core.image),
		.count = filter->core.size,
	};
	int err;

	if (flags & ~GRAFITE_ADD_VERIFY)
		return record(transaction, -EOPNOTSUPP);
	if ((flags & GRAFITE_ADD_VERIFY) && !data->has_crc)
		return record(transaction, -ENOMSG);
	err = stage(transaction, place, &extent);
	if (!err && (flags & GRAFITE_ADD_VERIFY))
		err = verify(transaction->device->data, place->offset, data);
	return record(transaction, err);
}

int grafite_add_unfiltered(struct grafite_transaction *transaction,
			   const struct grafite_place *place, const struct grafite_range *bounds,
			   enum grafite_key_type key_type, enum grafite_group_type group_type)
{
	struct grafite_ioc_stage extent = {
		.source = GRAFITE_SOURCE_BOUNDS,
		.data = gf_pointer(bounds),
		.count = 1,
		.stride = sizeof(*bounds),
		.key_type = key_type,
		.group_type = group_type,
	};

	if (extent.key_type != key_type || extent.group_type != group_type)
		return record(transaction, -EINVAL);
	return record(transaction, stage(transaction, place, &extent));
}

int grafite_drop(struct grafite_transaction *transaction, uint64_t id)
{
	if (transaction->nr_drops == GRAFITE_MAX_EXTENTS)
		return record(transaction, -E2BIG);
	if (transaction->nr_drops == transaction->max_drops) {
		uint32_t more = max(2 * transaction->max_drops, 16U);
		uint64_t *drops = reallocarray(transaction->drops, more, sizeof(*drops));

		if (!drops)
			return record(transaction, -ENOMEM);
		transaction->drops = drops;
		transaction->max_drops = more;
	}
	transaction->drops[transaction->nr_drops++] = id;
	return 0;
}

int grafite_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version)
{
	const bool conditional = flags & GRAFITE_COMMIT_IF_VERSION;
	struct grafite_ioc_commit commit = {
		.size = sizeof(commit),
		.flags = flags,
		.keyspace = transaction->keyspace,
		.nr_drops = transaction->nr_drops,
		.drops = gf_pointer(transaction->drops),
		.version = conditional && version ? *version : 0,
	};
	int err = conditional && !version ? -EINVAL : transaction->error;

	if (!err)
		err = gf_call(transaction->handle, GRAFITE_IOC_COMMIT, &commit);
	transaction->culprit = commit.culprit;
	if (version && (!err || err == -ECANCELED))
		*version = commit.version;
	if (!err)
		transaction->nr_drops = 0;
	return err;
}

uint64_t grafite_culprit(const struct grafite_transaction *transaction)
{
	return transaction->culprit;
}
