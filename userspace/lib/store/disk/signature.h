/* SPDX-License-Identifier: MIT */
/* What libblkid finds on a block device. The descriptor must not be direct. */
#ifndef STORE_DISK_SIGNATURE_H
#define STORE_DISK_SIGNATURE_H

#include <stdbool.h>

#define GF_SIGNATURE_SIZE 64

/* Whether it has a filesystem, a partition table or the like, whose type then goes to @found. */
bool gf_find_signature(int fd, char found[GF_SIGNATURE_SIZE]);

/* False, with errno, if one could not be erased. */
bool gf_wipe_signatures(int fd);

#endif
