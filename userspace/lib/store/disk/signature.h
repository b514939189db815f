/* SPDX-License-Identifier: MIT */
/* What libblkid finds on a block device. The descriptor must not be direct. */
#ifndef STORE_DISK_SIGNATURE_H
#define STORE_DISK_SIGNATURE_H

#include <stdbool.h>
#include <stdint.h>

#define GF_SIGNATURE_SIZE 64

/* Whether it has a filesystem, a partition table or the like, whose type then goes to @found. */
bool gf_find_signature(int fd, char found[GF_SIGNATURE_SIZE]);

/* Erases those of a device that starts at @offset. False, with errno, if that fails. */
bool gf_wipe_signatures(int fd, uint64_t offset);

#endif
