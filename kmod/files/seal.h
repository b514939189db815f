/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A seal keeps a file's bytes as they are, for as long as its extent is fresh.
 *
 * To watch its sectors would not do: buffered and mapped writes, appends, copy-on-write and
 * punched holes all change a file without writing those sectors in time. But each of them needs
 * write access to the inode, and a seal denies that, as fs-verity does while it is enabled.
 */
#ifndef GF_SEAL_H
#define GF_SEAL_H

#include "directory.h"

/**
 * gf_seal_init() - get ready, as the module loads
 *
 * Return: 0 or -ENOMEM.
 */
int gf_seal_init(void);

/**
 * gf_seal_exit() - undo gf_seal_init()
 */
void gf_seal_exit(void);

/**
 * gf_seal_create() - make an extent one of a directory's, with no file yet
 * @directory: the directory
 * @extent: one that is being staged. To free it undoes this, and lifts its seal.
 * @label: its label, which is copied
 *
 * Context: may sleep.
 * Return: 0, -EDQUOT or -ENOMEM.
 */
int gf_seal_create(struct gf_directory *directory, struct gf_extent *extent, struct gf_bytes label);

/**
 * gf_seal_file() - seal the file of such an extent
 * @extent: the extent
 * @home: a descriptor of its directory
 * @file: one of the file. Neither is kept.
 *
 * Context: may sleep.
 * Return: 0, or an errno of GRAFITE_IOC_STAGE.
 */
int gf_seal_file(struct gf_extent *extent, struct file *home, struct file *file);

#endif
