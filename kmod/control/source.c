// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>

#include "core/numbers/build.h"
#include "source.h"
#include "user.h"

static int copy_and_load(struct gf_filter *filter, u64 address, u64 size)
{
	u8 *image = gf_user_dup(1, address, 1, size);
	const char *why;
	int err;

	if (IS_ERR(image))
		return PTR_ERR(image);
	err = gf_image_load(filter, image, size, &why);
	if (err)
		gf_free(image);
	return err;
}

/* After an attempt to make @filter, trades the bytes @reserved for it for its real size. */
static int settle(struct gf_quota *quota, struct gf_filter *filter, u64 reserved, int err)
{
	if (!err && filter->size <= reserved) {
		gf_quota_refund(quota, gf_cost_of_bytes(reserved - filter->size));
		return 0;
	}
	if (!err) {
		err = gf_quota_charge(quota, gf_cost_of_bytes(filter->size - reserved));
		if (!err)
			return 0;
		gf_free(filter->image);
	}
	gf_quota_refund(quota, gf_cost_of_bytes(reserved));
	*filter = (struct gf_filter){};
	return err;
}

int gf_source_load_image(struct gf_quota *quota, struct gf_filter *filter, u64 address, u64 size)
{
	int err;

	if (size > GRAFITE_MAX_IMAGE_SIZE)
		return -E2BIG;
	err = gf_quota_charge(quota, gf_cost_of_bytes(size));
	if (err)
		return err;
	return settle(quota, filter, size, copy_and_load(filter, address, size));
}

static int build_from_numbers(struct gf_filter *filter, struct gf_options *options,
			      const struct grafite_ioc_stage *args)
{
	struct gf_keys keys = { .count = args->count, .grouped = args->stride != sizeof(u64) };
	const size_t key_size = keys.grouped ? sizeof(struct grafite_key) : sizeof(u64);
	const struct grafite_fence *fences;
	int err;

	keys.words = gf_user_dup(key_size, args->data, args->stride, keys.count);
	if (IS_ERR(keys.words))
		return PTR_ERR(keys.words);
	fences = gf_user_dup(sizeof(*fences), args->fences, args->fence_stride, args->nr_fences);
	if (IS_ERR(fences)) {
		err = PTR_ERR(fences);
		goto free_keys;
	}
	options->run.fences = fences;
	err = gf_build(filter, &keys, options);
	gf_free(fences);
free_keys:
	gf_free(keys.words);
	return err;
}

static int build_from_bytes(struct gf_filter *filter, struct gf_options *options,
			    const struct grafite_ioc_stage *args)
{
	const struct grafite_byte_fence *fences;
	const struct grafite_bytes *keys;
	int err;

	keys = gf_user_dup_with_bytes(sizeof(*keys), args->data, args->stride, args->count, 1);
	if (IS_ERR(keys))
		return PTR_ERR(keys);
	fences = gf_user_dup_with_bytes(sizeof(*fences), args->fences, args->fence_stride,
					args->nr_fences, 2);
	if (IS_ERR(fences)) {
		err = PTR_ERR(fences);
		goto free_keys;
	}
	options->run.byte_fences = fences;
	err = gf_build_bytes(filter, keys, args->count, options);
	gf_free(fences);
free_keys:
	gf_free(keys);
	return err;
}

static int build(struct gf_filter *filter, const struct grafite_ioc_stage *args)
{
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	struct gf_options options = {
		.types = { args->key_type, args->group_type },
		.bits = args->bits,
		.millibits = args->millibits,
		.resolution = args->resolution,
		.seed = args->seed,
		.flags = args->flags,
		.tail = args->tail,
		.cuts = cuts,
		.nr_cuts = args->nr_cuts,
		.run.data.length = args->length,
		.run.nr_fences = args->nr_fences,
	};
	int err;

	if (!(args->flags & GRAFITE_BUILD_SEED))
		options.seed = get_random_u64();
	err = gf_user_read(cuts, sizeof(*cuts), args->cuts, sizeof(*cuts), args->nr_cuts);
	if (err)
		return err;
	if (args->key_type == GRAFITE_KEY_BYTES)
		return build_from_bytes(filter, &options, args);
	return build_from_numbers(filter, &options, args);
}

/* What the image takes, but for its headers, if no key repeats. An exact one may take more. */
static u64 expected_size(const struct grafite_ioc_stage *args)
{
	u64 bits = args->bits;

	if (!bits)
		bits = GRAFITE_DEFAULT_BITS;
	return args->count * bits / BITS_PER_BYTE +
	       (u64)args->nr_fences * sizeof(struct grafite_fence);
}

static int from_keys(struct gf_quota *quota, struct gf_filter *filter,
		     const struct grafite_ioc_stage *args)
{
	u64 reserved;
	int err;

	if (args->seed && !(args->flags & GRAFITE_BUILD_SEED))
		return -EINVAL;
	if (args->count > GRAFITE_MAX_STAGE_KEYS || args->nr_fences > GRAFITE_MAX_FENCES ||
	    args->nr_cuts > GRAFITE_MAX_CUTS)
		return -E2BIG;
	reserved = expected_size(args);
	err = gf_quota_charge(quota, gf_cost_of_bytes(reserved));
	if (err)
		return err;
	return settle(quota, filter, reserved, build(filter, args));
}

static int from_bounds(struct gf_filter *filter, const struct grafite_ioc_stage *args)
{
	const struct gf_types types = { args->key_type, args->group_type };
	struct grafite_range bounds;
	int err;

	if (args->count != 1)
		return -EINVAL;
	err = gf_user_check_stride(args->stride, sizeof(bounds));
	if (err)
		return err;
	err = gf_user_read(&bounds, sizeof(bounds), args->data, args->stride, 1);
	if (err)
		return err;
	return gf_filter_from_bounds(filter, &bounds, types);
}

static bool has_build_options(const struct grafite_ioc_stage *args)
{
	return args->flags || args->bits || args->millibits || args->tail || args->resolution ||
	       args->seed || args->fences || args->nr_fences || args->fence_stride || args->cuts ||
	       args->nr_cuts;
}

int gf_source_make_filter(struct gf_quota *quota, struct gf_filter *filter,
			  const struct grafite_ioc_stage *args)
{
	switch (args->source) {
	case GRAFITE_SOURCE_IMAGE:
		if (has_build_options(args) || args->stride || args->key_type || args->group_type)
			return -EINVAL;
		return gf_source_load_image(quota, filter, args->data, args->count);
	case GRAFITE_SOURCE_KEYS:
		return from_keys(quota, filter, args);
	case GRAFITE_SOURCE_BOUNDS:
		if (has_build_options(args))
			return -EINVAL;
		return from_bounds(filter, args);
	default:
		return -EOPNOTSUPP;
	}
}
