/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A watcher follows the file of one extent, and makes the extent stale before the bytes change.
 *
 * To watch the file's sectors would not do: buffered and mapped writes, appends, copy-on-write and
 * punched holes all change a file without writing those sectors in time. But each of them needs
 * write access to the inode. A watcher either learns from fsnotify that someone got that access,
 * or seals the file: it denies the access, as fs-verity does while it is enabled.
 *
 * All of this may sleep.
 */
#ifndef GF_WATCHER_H
#define GF_WATCHER_H

#include "directory.h"

int gf_watcher_init(void);
void gf_watcher_exit(void);

/*
 * Gives an extent that is being staged a watcher, with no file yet and a copy of @label. Freeing
 * the extent undoes this. Returns 0, -EDQUOT or -ENOMEM.
 */
int gf_watcher_create(struct gf_directory *directory, struct gf_extent *extent,
		      struct grafite_bytes label);

/*
 * Begins to watch @file or, with @seal, seals it. The descriptor is not kept. Sets the extent's
 * length, or checks it. Returns 0 or an errno of GRAFITE_IOC_STAGE.
 */
int gf_watcher_start(struct gf_extent *extent, struct file *file, bool seal);

/*
 * Before Linux 6.5, overlayfs opens and writes its upper files with no event. There this looks at
 * each watched file of a directory, and must come before an answer. Elsewhere it does nothing.
 */
void gf_watcher_poll(struct gf_directory *directory);

#endif
