/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_WRITEBACK_H
#define GF_WRITEBACK_H

#include <linux/fs.h>

#include "catalog/watch.h"

/*
 * Writes the dirty pages of at least one byte of the device. The page cache's own wait cannot be
 * killed, and on a suspended device it has no end, so a worker does it. Returns 0, -EIO, -ENOMEM
 * or -EINTR.
 */
int gf_writeback(struct file *file, u64 offset, u64 length);

/*
 * A buffered write is visible to readers of the page cache before the watch sees it. This writes
 * back the dirty pages over fresh extents, which so turn stale. Returns 0, -ENOMEM or -EINTR.
 */
int gf_writeback_watched(struct file *file, struct gf_watch *watch);

#endif
