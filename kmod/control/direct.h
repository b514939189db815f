/* SPDX-License-Identifier: GPL-2.0 */
/* Direct reads from the bound device into the caller's buffer, all under way at once. */
#ifndef GF_DIRECT_H
#define GF_DIRECT_H

#include <linux/dm-grafite.h>
#include <linux/fs.h>

/**
 * gf_direct_read() - read some runs of blocks, one behind the other
 * @file: the device
 * @runs: the runs
 * @count: how many
 * @buffer: where they go, aligned to the logical block size
 * @size: the sum of their lengths
 *
 * Context: may sleep. Only a fatal signal ends the wait.
 * Return: 0, -EIO, -EFAULT, -ENOMEM or -EINTR.
 */
int gf_direct_read(struct file *file, const struct grafite_blocks *runs, u32 count,
		   u8 __user *buffer, size_t size);

#endif
