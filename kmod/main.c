// SPDX-License-Identifier: GPL-2.0
/* dm-grafite: range filters behind a device-mapper target. */
#include <linux/dm-grafite.h>
#include <linux/module.h>

#include "catalog/extent.h"
#include "control/device.h"
#include "files/watcher.h"
#include "base/job.h"
#include "target/target.h"

#define CREATE_TRACE_POINTS
#include "base/trace.h"

/* The core knows nothing of the ioctls, but shares these layouts and numbers with them. */
static_assert(sizeof(struct gf_key) == sizeof(struct grafite_key));
static_assert(sizeof(struct gf_range) == sizeof(struct grafite_range));
static_assert(sizeof(struct gf_fence) == sizeof(struct grafite_fence));
static_assert(sizeof(struct gf_bytes) == sizeof(struct grafite_bytes));
static_assert(sizeof(struct gf_byte_range) == sizeof(struct grafite_byte_range));
static_assert(sizeof(struct gf_byte_fence) == sizeof(struct grafite_byte_fence));
static_assert(sizeof(struct gf_cut) == sizeof(struct grafite_cut));
static_assert((int)GF_KEY_BYTES == (int)GRAFITE_KEY_BYTES);
static_assert((int)GF_KEY_IP == (int)GRAFITE_KEY_IP);
static_assert((int)GF_UPPER_PREFIX == (int)GRAFITE_UPPER_PREFIX);
static_assert((int)GF_CUT_ALL == (int)GRAFITE_CUT_ALL);
static_assert((int)GF_GROUP_NAME == (int)GRAFITE_GROUP_NAME);
static_assert((int)GF_MODE_FITTED == (int)GRAFITE_MODE_FITTED);
static_assert(GF_MIN_BITS == GRAFITE_MIN_BITS && GF_MAX_BITS == GRAFITE_MAX_BITS);
static_assert(GF_DEFAULT_BITS == GRAFITE_DEFAULT_BITS);
static_assert(GF_MAX_KEYS == GRAFITE_MAX_KEYS && GF_MAX_FENCES == GRAFITE_MAX_FENCES);
static_assert(GF_MAX_KEY_LENGTH == GRAFITE_MAX_KEY_LENGTH && GF_MAX_CUTS == GRAFITE_MAX_CUTS);
static_assert(GF_MAX_NOTE_SIZE == GRAFITE_MAX_NOTE_SIZE);
static_assert(GF_MAX_TAIL == GRAFITE_MAX_TAIL && GF_MILLIBITS == GRAFITE_MILLIBITS);

static int __init register_both(void)
{
	int err = misc_register(&gf_control_device);

	if (err)
		return err;
	err = dm_register_target(&gf_target_type);
	if (err)
		misc_deregister(&gf_control_device);
	return err;
}

static int __init dm_grafite_init(void)
{
	int err = gf_extent_init();

	if (err)
		return err;
	err = gf_watcher_init();
	if (err)
		goto exit_extent;
	err = gf_directory_init();
	if (err)
		goto exit_watcher;
	err = gf_job_init();
	if (err)
		goto exit_directory;
	err = register_both();
	if (err)
		goto exit_job;
	return 0;

exit_job:
	gf_job_exit();
exit_directory:
	gf_directory_exit();
exit_watcher:
	gf_watcher_exit();
exit_extent:
	gf_extent_exit();
	return err;
}

static void __exit dm_grafite_exit(void)
{
	dm_unregister_target(&gf_target_type);
	misc_deregister(&gf_control_device);
	gf_job_exit();
	gf_directory_exit();
	gf_watcher_exit();
	gf_extent_exit();
}

module_init(dm_grafite_init);
module_exit(dm_grafite_exit);

MODULE_DESCRIPTION(DM_NAME " target that rules out empty key ranges before any I/O");
MODULE_LICENSE("GPL");
