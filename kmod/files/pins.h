/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_PINS_H
#define GF_PINS_H

#include <linux/fs.h>

/*
 * Returns -ETXTBSY if a device may still write to a file's pages, and otherwise 0 or -EINTR. A
 * direct read into a shared mapping goes on after the mapping and its writer are gone. May sleep.
 */
int gf_check_pins(struct file *file);

#endif
