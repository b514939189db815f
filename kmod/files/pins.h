/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_PINS_H
#define GF_PINS_H

#include <linux/fs.h>

/*
 * Whether a device may still write to a file's pages. A direct read into a shared mapping goes on
 * after the mapping and its writer are gone. This may sleep, and looks at each cached page.
 */
bool gf_has_pinned_pages(struct file *file);

#endif
