// SPDX-License-Identifier: GPL-2.0
/* dm-grafite: range filters behind a device-mapper target. */
#include <linux/module.h>

#include "control.h"
#include "target.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* The core knows nothing of the ioctls, but shares these layouts and numbers with them. */
static_assert(sizeof(struct gf_key) == sizeof(struct grafite_key));
static_assert(sizeof(struct gf_range) == sizeof(struct grafite_range));
static_assert(sizeof(struct gf_fence) == sizeof(struct grafite_fence));
static_assert((int)GF_KEY_STRING == (int)GRAFITE_KEY_STRING);
static_assert((int)GF_GROUP_NAME == (int)GRAFITE_GROUP_NAME);
static_assert((int)GF_MODE_PREFIX == (int)GRAFITE_MODE_PREFIX);
static_assert(GF_MIN_BITS == GRAFITE_MIN_BITS && GF_MAX_BITS == GRAFITE_MAX_BITS);
static_assert(GF_DEFAULT_BITS == GRAFITE_DEFAULT_BITS);
static_assert(GF_MAX_KEYS == GRAFITE_MAX_KEYS && GF_MAX_FENCES == GRAFITE_MAX_FENCES);

static int __init dm_grafite_init(void)
{
	int err = gf_extent_init();

	if (err)
		return err;
	err = gf_read_init();
	if (err)
		goto exit_extent;
	err = misc_register(&gf_control_device);
	if (err)
		goto exit_read;
	err = dm_register_target(&gf_target_type);
	if (err)
		goto deregister;
	return 0;

deregister:
	misc_deregister(&gf_control_device);
exit_read:
	gf_read_exit();
exit_extent:
	gf_extent_exit();
	return err;
}

static void __exit dm_grafite_exit(void)
{
	dm_unregister_target(&gf_target_type);
	misc_deregister(&gf_control_device);
	gf_read_exit();
	gf_extent_exit();
}

module_init(dm_grafite_init);
module_exit(dm_grafite_exit);

MODULE_DESCRIPTION(DM_NAME " target that rules out empty key ranges before any I/O");
MODULE_LICENSE("GPL");
