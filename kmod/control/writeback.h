/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_WRITEBACK_H
#define GF_WRITEBACK_H

#include <linux/fs.h>

#include "catalog/watch.h"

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

/*
 * A buffered write is visible to readers of the page cache before the watch sees it. This writes
 * back the dirty pages over fresh extents, which so turn stale. Returns 0, -ENOMEM or -EINTR.
 */
int gf_writeback_watched(struct file *file, struct gf_watch *watch);

#endif
