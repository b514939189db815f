// SPDX-License-Identifier: GPL-2.0
/* OCCUPANCY: sets, replaces or drops the filter for plain reads. */
#include <linux/pagemap.h>

#include "calls.h"
#include "source.h"

static int check_arguments(const struct grafite_ioc_occupancy *args)
{
	if (args->flags & ~(GRAFITE_OCCUPANCY_TRUST | GRAFITE_OCCUPANCY_DROP))
		return -EOPNOTSUPP;
	if (args->flags && args->epoch)
		return -EINVAL;
	if (!(args->flags & GRAFITE_OCCUPANCY_DROP))
		return 0;
	if (args->flags != GRAFITE_OCCUPANCY_DROP || args->image || args->image_size)
		return -EINVAL;
	return 0;
}

static struct gf_filter *load_filter(struct gf_quota *quota,
				     const struct grafite_ioc_occupancy *args)
{
	struct gf_filter *filter = kmalloc(sizeof(*filter), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	int err;

	if (!filter)
		return ERR_PTR(-ENOMEM);
	err = gf_source_load_image(quota, filter, args->image, args->image_size);
	if (err) {
		kfree(filter);
		return ERR_PTR(err);
	}
	return filter;
}

int gf_call_occupancy(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_occupancy *args = argument;
	struct gf_quota *quota = &handle->catalog->pool.quota;
	struct gf_filter *filter = NULL;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	err = check_arguments(args);
	if (err)
		return err;
	if (!(args->flags & GRAFITE_OCCUPANCY_DROP))
		filter = load_filter(quota, args);
	if (IS_ERR(filter))
		return PTR_ERR(filter);

	/* Neither trusting nor dropping needs an epoch. */
	err = gf_catalog_swap_occupancy(handle->catalog, &filter,
					args->flags ? NULL : &args->epoch);
	if (filter)
		gf_quota_refund(quota, gf_cost_of_bytes(filter->size));
	gf_occupancy_free_filter(filter);
	if (err)
		return err;

	/* The cache may hold the old filter's zeros. Only dirty pages and busy buffers stay. */
	invalidate_bdev(gf_file_bdev(handle->file));
	invalidate_inode_pages2(handle->file->f_mapping);
	return 0;
}
