/* SPDX-License-Identifier: GPL-2.0 */
/* Direct reads from the bound device into the caller's buffer, all under way at once. */
#ifndef GF_DIRECT_H
#define GF_DIRECT_H

#include <linux/dm-grafite.h>
#include <linux/fs.h>

/*
 * Reads the requests, of @size bytes in all, one behind the other into an aligned buffer. Only a
 * fatal signal ends the wait. Returns 0, -EIO, -EFAULT, -ENOMEM or -EINTR.
 */
int gf_direct_read(struct file *file, const struct grafite_blocks *requests, u32 count,
		   u8 __user *buffer, size_t size);

#endif
