// SPDX-License-Identifier: GPL-2.0
/* STAGE: gives an extent its filter and its place, and starts to watch it. */
#include <linux/pagemap.h>

#include "calls.h"
#include "source.h"
#include "writeback.h"

static int check_place(struct gf_handle *handle, u64 offset, u64 length)
{
	const u64 size = gf_catalog_device_size(handle->catalog);

	if (!IS_ALIGNED(offset, gf_handle_block_size(handle)))
		return -EINVAL;
	if (offset > size || length > size - offset)
		return -ERANGE;
	return 0;
}

static int place(struct gf_handle *handle, struct gf_extent *extent,
		 const struct grafite_ioc_stage *args)
{
	const u64 data_length = extent->filter.fences.data.length;

	extent->id = args->id;
	extent->offset = args->offset;
	extent->length = args->length;
	extent->expect_stale = args->extent_flags & GRAFITE_SPAN_STALE;
	if (!extent->length)
		extent->length = data_length;

	if (extent->length < data_length)
		return -EINVAL;
	if (!extent->length && !gf_filter_is_void(&extent->filter))
		return -EINVAL;
	return check_place(handle, extent->offset, extent->length);
}

/*
 * Dirty pages would make the extent stale as soon as they were written back. Anyone may
 * have taken the error of an earlier writeback from the mapping, so also look for one
 * that this file's fsync() has yet to report.
 */
static int flush(struct file *file, const struct gf_extent *extent)
{
	int err;

	if (!extent->length)
		return 0;
	err = gf_writeback(file, extent->offset, extent->length);
	if (err)
		return err;
	if (filemap_check_wb_err(file->f_mapping, READ_ONCE(file->f_wb_err)))
		return -EIO;
	return 0;
}

static int stage(struct gf_handle *handle, struct gf_extent *extent,
		 const struct grafite_ioc_stage *args)
{
	struct gf_pool *pool = &handle->catalog->pool;
	int err;

	err = gf_source_make_filter(&pool->quota, &extent->filter, args);
	if (err)
		return err;
	err = place(handle, extent, args);
	if (err)
		return err;
	err = flush(handle->file, extent);
	if (err)
		return err;
	return gf_staged_add(&handle->staged, pool, extent);
}

int gf_call_stage(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_stage *args = argument;
	struct gf_pool *pool = &handle->catalog->pool;
	struct gf_extent *extent;
	int err;

	if ((args->flags & ~GF_BUILD_FLAGS) || (args->extent_flags & ~GRAFITE_SPAN_STALE))
		return -EOPNOTSUPP;
	/* Before the filter, which may take long. */
	err = check_place(handle, args->offset, args->length);
	if (err)
		return err;
	extent = gf_pool_new_extent(pool);
	if (IS_ERR(extent))
		return PTR_ERR(extent);

	err = stage(handle, extent, args);
	if (err)
		gf_staged_reject(pool, extent);
	return err;
}
