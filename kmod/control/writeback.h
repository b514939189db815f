/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_WRITEBACK_H
#define GF_WRITEBACK_H

#include <linux/fs.h>

/**
 * gf_writeback() - write a range's dirty pages, and wait for them killably
 * @file: the device
 * @offset: the range's first byte
 * @length: its bytes, at least one
 *
 * The page cache's own wait cannot be killed, and on a suspended device it has no end.
 * So a worker does that wait, if there is anything to wait for.
 *
 * Return: 0, -EIO, -ENOMEM or -EINTR.
 */
int gf_writeback(struct file *file, u64 offset, u64 length);

#endif
