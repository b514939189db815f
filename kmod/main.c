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
