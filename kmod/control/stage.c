// SPDX-License-Identifier: GPL-2.0
/* STAGE: gives an extent its filter and its place, and starts to watch or seal it. */
#include <linux/file.h>
#include <linux/pagemap.h>

#include "calls.h"
#include "files/watcher.h"
#include "source.h"
#include "user.h"
#include "writeback.h"

#define EXTENT_FLAGS (GRAFITE_EXTENT_STALE | GRAFITE_EXTENT_WATCH)

static int check_place(struct gf_handle *handle, u64 offset, u64 length)
{
	return gf_check_place(offset, length, gf_catalog_device_size(handle->catalog),
			      gf_handle_block_size(handle));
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

static int make_on_device(struct gf_handle *handle, struct gf_extent *extent,
			  const struct grafite_ioc_stage *args)
{
	int err;

	err = gf_source_make_filter(extent->quota, &extent->filter, args);
	if (err)
		return err;
	if (!extent->length)
		extent->length = extent->filter.fences.data.length;
	err = gf_extent_check_length(extent);
	if (err)
		return err;
	err = check_place(handle, extent->offset, extent->length);
	if (err)
		return err;
	return flush(handle->file, extent);
}

static int add_label(struct gf_handle *handle, struct gf_extent *extent,
		     const struct grafite_ioc_stage *args)
{
	const u8 *label = gf_user_dup(1, args->label, 1, args->label_size);
	int err;

	if (IS_ERR(label))
		return PTR_ERR(label);
	err = gf_watcher_create(handle->directory, extent, gf_bytes_of(label, args->label_size));
	gf_free(label);
	return err;
}

static int add_file(struct gf_extent *extent, const struct grafite_ioc_stage *args)
{
	struct file *file = fget(args->fd);
	int err;

	if (!file)
		return -EBADF;
	err = gf_watcher_start(extent, file, !(args->extent_flags & GRAFITE_EXTENT_WATCH));
	fput(file);
	return err;
}

static int make_in_directory(struct gf_handle *handle, struct gf_extent *extent,
			     const struct grafite_ioc_stage *args)
{
	int err;

	err = add_label(handle, extent, args);
	if (err)
		return err;
	if (extent->expect_stale)
		return gf_source_make_filter(extent->quota, &extent->filter, args);

	err = add_file(extent, args);
	if (err)
		return err;
	err = gf_source_make_filter(extent->quota, &extent->filter, args);
	if (err)
		return err;
	if (extent->length < extent->filter.fences.data.length)
		return -ERANGE;
	return 0;
}

static int check_arguments(struct gf_handle *handle, const struct grafite_ioc_stage *args)
{
	if ((args->flags & ~GF_BUILD_FLAGS) || (args->extent_flags & ~EXTENT_FLAGS))
		return -EOPNOTSUPP;
	if (args->extent_flags == EXTENT_FLAGS)
		return -EINVAL;
	if (!handle->directory) {
		if (args->fd || args->label || args->label_size ||
		    (args->extent_flags & GRAFITE_EXTENT_WATCH))
			return -EINVAL;
		/* Before the filter, which may take long. */
		return check_place(handle, args->offset, args->length);
	}
	if (args->label_size > GRAFITE_MAX_LABEL_SIZE)
		return -E2BIG;
	/* A caller whose argument ends before the descriptor does not mean standard input. */
	if (args->size < offsetofend(struct grafite_ioc_stage, fd) || args->offset)
		return -EINVAL;
	if ((args->extent_flags & GRAFITE_EXTENT_STALE) && args->fd != -1)
		return -EINVAL;
	return 0;
}

int gf_call_stage(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_stage *args = argument;
	struct gf_pool *pool = &handle->catalog->pool;
	struct gf_extent *extent;
	int err;

	err = check_arguments(handle, args);
	if (err)
		return err;
	extent = gf_pool_new_extent(pool, handle->namespace->quota);
	if (IS_ERR(extent))
		return PTR_ERR(extent);
	extent->id = args->id;
	extent->offset = args->offset;
	extent->length = args->length;
	extent->expect_stale = args->extent_flags & GRAFITE_EXTENT_STALE;

	if (handle->directory)
		err = make_in_directory(handle, extent, args);
	else
		err = make_on_device(handle, extent, args);
	if (!err)
		err = gf_staged_add(&handle->staged, pool, extent);
	if (err)
		gf_staged_reject(pool, extent);
	return err;
}
