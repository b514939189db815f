// SPDX-License-Identifier: GPL-2.0
/* The calls that change a catalog: STAGE, COMMIT and OCCUPANCY. */
#include <linux/pagemap.h>
#include <linux/random.h>

#include "control.h"
#include "core/build.h"
#include "user.h"

#define BUILD_FLAGS (GRAFITE_BUILD_SEED | GRAFITE_BUILD_HASH | GRAFITE_BUILD_BUCKETING)

/* Charges the image before it takes any memory. On failure nothing is left of it. */
static int load_image(struct gf_catalog *catalog, struct gf_filter *filter, u64 address, u64 size)
{
	const char *why;
	u8 *image;
	int err;

	if (size > GRAFITE_MAX_IMAGE_SIZE)
		return -E2BIG;
	err = gf_catalog_charge(catalog, size, 0);
	if (err)
		return err;

	image = gf_user_dup(1, address, 1, size);
	err = PTR_ERR_OR_ZERO(image) ?: gf_image_load(filter, image, size, &why);
	if (err) {
		if (!IS_ERR(image))
			gf_free(image);
		gf_catalog_uncharge(catalog, size, 0);
	}
	return err;
}

static int build_image(struct gf_catalog *catalog, struct gf_filter *filter,
		       const struct grafite_ioc_stage *args)
{
	struct gf_options options = {
		.types = { args->key_type, args->group_type },
		.bits = args->bits,
		.resolution = args->resolution,
		.seed = args->flags & GRAFITE_BUILD_SEED ? args->seed : get_random_u64(),
		.force_hash = args->flags & GRAFITE_BUILD_HASH,
		.bucketing = args->flags & GRAFITE_BUILD_BUCKETING,
		.run.data.length = args->length,
		.run.nr_fences = args->nr_fences,
	};
	struct gf_keys keys = { .count = args->count, .grouped = args->stride != sizeof(u64) };
	int err;

	if (args->seed && !(args->flags & GRAFITE_BUILD_SEED))
		return -EINVAL;
	if (args->count > GRAFITE_MAX_STAGE_KEYS || args->nr_fences > GRAFITE_MAX_FENCES)
		return -E2BIG;
	keys.words = gf_user_dup(keys.grouped ? sizeof(struct gf_key) : sizeof(u64), args->data,
				 args->stride, keys.count);
	if (IS_ERR(keys.words))
		return PTR_ERR(keys.words);
	options.run.fences = gf_user_dup(sizeof(struct gf_fence), args->fences, args->fence_stride,
					 args->nr_fences);
	err = PTR_ERR_OR_ZERO(options.run.fences);
	if (!err) {
		err = gf_build(filter, &keys, &options);
		gf_free(options.run.fences);
	}
	gf_free(keys.words);
	if (err)
		return err;

	err = gf_catalog_charge(catalog, filter->size, 0);
	if (err)
		gf_free(filter->image);
	return err;
}

static int load_bounds(struct gf_filter *filter, const struct grafite_ioc_stage *args)
{
	const struct gf_types types = { args->key_type, args->group_type };
	struct gf_range bounds;
	int err;

	if (args->count != 1)
		return -EINVAL;
	err = gf_user_check_stride(args->stride, sizeof(bounds)) ?:
		      gf_user_read(&bounds, sizeof(bounds), args->data, args->stride, 1);
	if (err)
		return err;
	if (gf_key_less(bounds.hi, bounds.lo) || types.key == GF_KEY_BYTES ||
	    !gf_types_valid(types, bounds.hi))
		return -EINVAL;
	gf_filter_from_bounds(filter, &bounds, types);
	return 0;
}

/* The filter's image comes charged. */
static int make_filter(struct gf_catalog *catalog, struct gf_filter *filter,
		       const struct grafite_ioc_stage *args)
{
	const bool has_build_options = args->flags || args->bits || args->resolution ||
				       args->seed || args->fences || args->nr_fences ||
				       args->fence_stride;

	switch (args->source) {
	case GRAFITE_SOURCE_IMAGE:
		if (has_build_options || args->stride || args->key_type || args->group_type)
			return -EINVAL;
		return load_image(catalog, filter, args->data, args->count);
	case GRAFITE_SOURCE_KEYS:
		return build_image(catalog, filter, args);
	case GRAFITE_SOURCE_BOUNDS:
		return has_build_options ? -EINVAL : load_bounds(filter, args);
	default:
		return -EOPNOTSUPP;
	}
}

static int check_place(struct gf_handle *handle, u64 offset, u64 length)
{
	struct gf_catalog *catalog = handle->catalog;
	u64 size;
	int err;

	/* A live catalog's device only ever grows. */
	down_read(&catalog->lock);
	err = catalog->ended ? -ESTALE : 0;
	size = catalog->settings.sectors << SECTOR_SHIFT;
	up_read(&catalog->lock);
	if (err)
		return err;

	if (!IS_ALIGNED(offset, bdev_logical_block_size(gf_file_bdev(handle->file))))
		return -EINVAL;
	return offset > size || length > size - offset ? -ERANGE : 0;
}

/*
 * Dirty pages would make the extent stale as soon as they were written back. Anyone
 * may have taken the error of an earlier writeback from the mapping, so also look for
 * one that this file's fsync() has yet to report.
 */
static int write_back(struct file *file, const struct gf_extent *extent)
{
	const loff_t last = extent->offset + extent->length - 1;

	return filemap_write_and_wait_range(file->f_mapping, extent->offset, last) ?:
		       filemap_check_wb_err(file->f_mapping, READ_ONCE(file->f_wb_err));
}

static int stage_extent(struct gf_handle *handle, struct gf_extent *extent,
			const struct grafite_ioc_stage *args)
{
	const u64 data_length = extent->filter.fences.data.length;
	int err;

	extent->id = args->id;
	extent->offset = args->offset;
	extent->length = args->length ?: data_length;
	if (extent->length < data_length ||
	    (!extent->length && !gf_filter_is_void(&extent->filter)))
		return -EINVAL;
	err = check_place(handle, extent->offset, extent->length);
	if (!err && extent->length && write_back(handle->file, extent))
		err = -EIO;
	if (!err)
		err = gf_watch_start(&handle->catalog->watch, extent);
	if (err)
		return err;

	mutex_lock(&handle->lock);
	err = gf_ids_insert(&handle->staged, extent) ? 0 : -EEXIST;
	mutex_unlock(&handle->lock);
	return err;
}

int gf_ioctl_stage(struct gf_handle *handle, struct grafite_ioc_stage *args)
{
	struct gf_catalog *catalog = handle->catalog;
	struct gf_extent *extent;
	struct gf_filter filter;
	int err;

	if (args->flags & ~BUILD_FLAGS)
		return -EOPNOTSUPP;
	err = check_place(handle, args->offset, args->length) ?:
		      gf_catalog_charge(catalog, sizeof(*extent), 1);
	if (err)
		return err;
	extent = gf_extent_alloc();
	if (!extent) {
		gf_catalog_uncharge(catalog, sizeof(*extent), 1);
		return -ENOMEM;
	}

	err = make_filter(catalog, &filter, args);
	if (!err) {
		extent->filter = filter;
		err = stage_extent(handle, extent, args);
	}
	if (err)
		gf_catalog_discard(catalog, extent);
	return err;
}

int gf_ioctl_commit(struct gf_handle *handle, struct grafite_ioc_commit *args)
{
	u64 *drops;
	int err;

	if (args->flags & ~(GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_IF_VERSION))
		return -EOPNOTSUPP;
	if (args->nr_drops > GRAFITE_MAX_EXTENTS)
		return -E2BIG;
	drops = gf_user_dup(sizeof(*drops), args->drops, sizeof(*drops), args->nr_drops);
	if (IS_ERR(drops))
		return PTR_ERR(drops);

	mutex_lock(&handle->lock);
	err = gf_catalog_commit(handle->catalog, &handle->staged, args, drops);
	mutex_unlock(&handle->lock);
	gf_free(drops);
	return err;
}

static struct gf_filter *load_occupancy(struct gf_catalog *catalog,
					const struct grafite_ioc_occupancy *args)
{
	struct gf_filter *filter = kmalloc(sizeof(*filter), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	int err = filter ? load_image(catalog, filter, args->image, args->image_size) : -ENOMEM;

	if (err)
		kfree(filter);
	return err ? ERR_PTR(err) : filter;
}

int gf_ioctl_occupancy(struct gf_handle *handle, struct grafite_ioc_occupancy *args)
{
	const bool drop = args->flags & GRAFITE_OCCUPANCY_DROP;
	struct gf_filter *filter;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (args->flags & ~(GRAFITE_OCCUPANCY_TRUST | GRAFITE_OCCUPANCY_DROP))
		return -EOPNOTSUPP;
	if ((args->flags && args->epoch) ||
	    (drop && (args->flags != GRAFITE_OCCUPANCY_DROP || args->image || args->image_size)))
		return -EINVAL;
	filter = drop ? NULL : load_occupancy(handle->catalog, args);
	if (IS_ERR(filter))
		return PTR_ERR(filter);

	err = gf_catalog_swap_occupancy(handle->catalog, &filter,
					args->flags ? NULL : &args->epoch);
	if (filter)
		gf_catalog_uncharge(handle->catalog, filter->size, 0);
	gf_occupancy_free_filter(filter);
	if (err)
		return err;

	/* The cache may hold the old filter's zeros. Only dirty pages and busy buffers stay. */
	invalidate_bdev(gf_file_bdev(handle->file));
	invalidate_inode_pages2(handle->file->f_mapping);
	return 0;
}
