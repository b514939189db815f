/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Filters from what a caller has: an image, keys or bounds. An image is charged before
 * any memory is taken for it. After a failure nothing is left charged or allocated, and
 * the filter has no image. Both functions may sleep, and return 0 or an errno of STAGE.
 */
#ifndef GF_SOURCE_H
#define GF_SOURCE_H

#include <linux/dm-grafite.h>

#include "catalog/quota.h"
#include "core/image/filter.h"

#define GF_BUILD_FLAGS                                                                           \
	(GRAFITE_BUILD_SEED | GRAFITE_BUILD_HASH | GRAFITE_BUILD_BUCKETING | GRAFITE_BUILD_FIT | \
	 GRAFITE_BUILD_TAIL | GRAFITE_BUILD_EXACT | GRAFITE_BUILD_AUTO_CUTS |                    \
	 GRAFITE_BUILD_SCANS_ONLY)

/* Copies an image from the caller, and validates it. */
int gf_source_load_image(struct gf_quota *quota, struct gf_filter *filter, u64 address, u64 size);

/* Makes the filter that a STAGE asks for, once its flags are checked. */
int gf_source_make_filter(struct gf_quota *quota, struct gf_filter *filter,
			  const struct grafite_ioc_stage *args);

#endif
