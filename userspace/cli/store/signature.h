/* SPDX-License-Identifier: MIT */
/* What libblkid knows of a device: a filesystem, a partition table, a RAID member and so on. */
#ifndef SIGNATURE_H
#define SIGNATURE_H

#include "cli/common/text.h"

/* Its name, such as "ext4", or "" if there is none. A device that cannot be probed has one. */
struct label find_signature(int fd);

/* Overwrites the magic numbers of them all. Returns false if that fails. */
bool wipe_signatures(int fd);

#endif
