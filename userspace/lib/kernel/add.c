// SPDX-License-Identifier: MIT
/* Adding extents to a transaction: from a filter, from bounds or from keys. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "transaction.h"

/* For reading data back; also enough alignment for O_DIRECT on any device. */
#define VERIFY_SIZE (1UL << 20)

void grafite_attach_file(struct grafite_transaction *transaction, int fd, const char *label)
{
	transaction->file = fd;
	transaction->label = label;
}

/* Ends every add. */
static int record_add(struct grafite_transaction *transaction, const struct grafite_place *place,
		      int err)
{
	const bool is_first_failure = err && !transaction->error;

	grafite_attach_file(transaction, -1, NULL);
	gf_record(transaction, err);
	if (is_first_failure) {
		transaction->forgivable = true;
		transaction->failed_id = place->id;
	}
	return err;
}

static int note_add(struct grafite_transaction *transaction, const struct grafite_ioc_stage *extent,
		    const struct grafite_filter *filter)
{
	struct gf_noted_add add = {
		.id = extent->id,
		.key_type = filter ? filter->core.shape.types.key : extent->key_type,
		.group_type = filter ? filter->core.shape.types.group : extent->group_type,
	};
	struct stat file;
	char link[32];

	if (!array_reserve(&transaction->adds, 1, sizeof(add)))
		return -ENOMEM;
	/* What cannot be noted only makes a store search the file whole, or ask for it. */
	if (transaction->label)
		add.label = strdup(transaction->label);
	if (extent->fd >= 0 && !fstat(extent->fd, &file)) {
		snprintf(link, sizeof(link), "/proc/self/fd/%d", extent->fd);
		add.path = realpath(link, NULL);
		add.inode = file.st_ino;
		add.image = filter ? malloc(filter->core.size) : NULL;
	}
	if (add.image) {
		add.image_size = filter->core.size;
		memcpy(add.image, filter->core.image, add.image_size);
	}
	((struct gf_noted_add *)transaction->adds.items)[transaction->adds.count++] = add;
	return 0;
}

/* @filter is the one whose image @extent has, if any. */
static int stage(struct grafite_transaction *transaction, const struct grafite_place *place,
		 struct grafite_ioc_stage *extent, const struct grafite_filter *filter)
{
	int err;

	extent->size = sizeof(*extent);
	extent->id = place->id;
	extent->offset = place->offset;
	extent->length = place->length;
	if (transaction->label) {
		extent->label = gf_pointer(transaction->label);
		extent->label_size = strnlen(transaction->label, GRAFITE_MAX_LABEL_SIZE + 1);
	}
	if (transaction->device->is_directory)
		extent->fd = extent->extent_flags & GRAFITE_EXTENT_STALE ? -1 : transaction->file;
	else if (transaction->file >= 0)
		return -EINVAL;
	err = gf_call(transaction->handle, GRAFITE_IOC_STAGE, extent);
	if (err || !transaction->device->is_directory || transaction->is_recorded)
		return err;
	return note_add(transaction, extent, filter);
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

/* The checksum would miss a row that was appended since the build. */
static int verify_size(int fd, uint64_t length)
{
	struct stat file;

	if (fstat(fd, &file))
		return -EIO;
	return (uint64_t)file.st_size == length ? 0 : -EILSEQ;
}

/* The extent is staged by now, so a write after this check fails the commit. */
static int verify(const struct grafite_transaction *transaction, uint64_t offset,
		  const struct gf_data *data)
{
	const struct grafite_device *device = transaction->device;
	const int fd = device->is_directory ? transaction->file : device->data;
	u8 *buffer = aligned_alloc(VERIFY_SIZE, VERIFY_SIZE);
	uint32_t crc;
	int err;

	if (!buffer)
		return -ENOMEM;
	/* Check the device, and not what the page cache remembers of it. */
	if (!device->is_directory)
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

	if (flags & ~(GRAFITE_ADD_VERIFY | GRAFITE_ADD_STALE | GRAFITE_ADD_WATCH))
		return record_add(transaction, place, -EOPNOTSUPP);
	if ((flags & GRAFITE_ADD_VERIFY) && !data->has_crc)
		return record_add(transaction, place, -ENOMSG);
	if (flags & GRAFITE_ADD_STALE)
		extent.extent_flags = GRAFITE_EXTENT_STALE;
	if (flags & GRAFITE_ADD_WATCH)
		extent.extent_flags |= GRAFITE_EXTENT_WATCH;
	err = stage(transaction, place, &extent, filter);
	if (err || !(flags & GRAFITE_ADD_VERIFY))
		return record_add(transaction, place, err);
	if (transaction->device->is_directory && !place->length)
		err = verify_size(transaction->file, data->length);
	if (!err)
		err = verify(transaction, place->offset, data);
	return record_add(transaction, place, err);
}

static int add_bounds(struct grafite_transaction *transaction, const struct grafite_place *place,
		      const struct grafite_range *bounds, struct gf_types types, u8 extent_flags)
{
	struct grafite_ioc_stage extent = {
		.source = GRAFITE_SOURCE_BOUNDS,
		.data = gf_pointer(bounds),
		.count = 1,
		.stride = sizeof(*bounds),
		.key_type = types.key,
		.group_type = types.group,
		.extent_flags = extent_flags,
	};

	if (extent.key_type != types.key || extent.group_type != types.group)
		return record_add(transaction, place, -EINVAL);
	return record_add(transaction, place, stage(transaction, place, &extent, NULL));
}

int grafite_add_unfiltered(struct grafite_transaction *transaction,
			   const struct grafite_place *place, const struct grafite_range *bounds,
			   enum grafite_key_type key_type, enum grafite_group_type group_type)
{
	const struct gf_types types = { key_type, group_type };

	return add_bounds(transaction, place, bounds, types, 0);
}

int grafite_add_stale(struct grafite_transaction *transaction, const struct grafite_place *place,
		      enum grafite_key_type key_type, enum grafite_group_type group_type)
{
	const struct gf_types types = { key_type, group_type };
	/* Nobody asks a stale extent's bounds. */
	const struct grafite_range bounds = grafite_range_of(0, 0, 0);
	struct grafite_filter *filter;
	int err;

	if (key_type != GRAFITE_KEY_BYTES)
		return add_bounds(transaction, place, &bounds, types, GRAFITE_EXTENT_STALE);
	err = grafite_build_bytes(NULL, 0, NULL, &filter);
	if (err)
		return record_add(transaction, place, err);
	err = grafite_add(transaction, place, filter, GRAFITE_ADD_STALE);
	grafite_filter_free(filter);
	return err;
}

/* Puts @options into @extent, whose keys are set. */
static int set_build_options(struct grafite_ioc_stage *extent,
			     const struct grafite_options *options)
{
	if (options->rate || options->range || options->has_data_crc || options->note_size)
		return -EOPNOTSUPP;
	if (options->nr_fences > GRAFITE_MAX_FENCES || options->nr_cuts > GRAFITE_MAX_CUTS)
		return -E2BIG;
	if (options->bits > UINT8_MAX || options->millibits > UINT16_MAX || options->reserved ||
	    options->tail > UINT8_MAX || (options->key_type | options->group_type) > UINT8_MAX)
		return -EINVAL;

	extent->flags = options->flags;
	extent->key_type = options->key_type;
	extent->group_type = options->group_type;
	extent->bits = options->bits;
	extent->millibits = options->millibits;
	extent->tail = options->tail;
	extent->resolution = options->resolution;
	extent->cuts = gf_pointer(options->cuts);
	extent->nr_cuts = options->nr_cuts;
	extent->nr_fences = options->nr_fences;
	if (options->flags & GRAFITE_BUILD_SEED)
		extent->seed = options->seed;
	if (options->key_type == GRAFITE_KEY_BYTES) {
		extent->fences = gf_pointer(options->byte_fences);
		extent->fence_stride = sizeof(*options->byte_fences);
	} else {
		extent->fences = gf_pointer(options->fences);
		extent->fence_stride = sizeof(*options->fences);
	}
	return 0;
}

static int add_keys(struct grafite_transaction *transaction, const struct grafite_place *place,
		    struct grafite_ioc_stage extent, const struct grafite_options *given,
		    bool bytes)
{
	struct grafite_options options;
	int err = gf_struct_in(&options, sizeof(options), given);

	/* The kernel goes by the type to tell what the keys are. */
	if (bytes)
		options.key_type = GRAFITE_KEY_BYTES;
	else if (options.key_type == GRAFITE_KEY_BYTES)
		err = -EINVAL;
	if (!err)
		err = set_build_options(&extent, &options);
	extent.source = GRAFITE_SOURCE_KEYS;
	if (!err)
		err = stage(transaction, place, &extent, NULL);
	return record_add(transaction, place, err);
}

#define KEYS(keys, n)                \
	((struct grafite_ioc_stage){ \
		.data = gf_pointer(keys), .count = (n), .stride = sizeof(*(keys)) })

int grafite_add_keys(struct grafite_transaction *transaction, const struct grafite_place *place,
		     const uint64_t *keys, size_t count, const struct grafite_options *options)
{
	return add_keys(transaction, place, KEYS(keys, count), options, false);
}

int grafite_add_grouped_keys(struct grafite_transaction *transaction,
			     const struct grafite_place *place, const struct grafite_key *keys,
			     size_t count, const struct grafite_options *options)
{
	return add_keys(transaction, place, KEYS(keys, count), options, false);
}

int grafite_add_byte_keys(struct grafite_transaction *transaction,
			  const struct grafite_place *place, const struct grafite_bytes *keys,
			  size_t count, const struct grafite_options *options)
{
	return add_keys(transaction, place, KEYS(keys, count), options, true);
}
