/* SPDX-License-Identifier: MIT */
#ifndef STORE_DISK_CARRY_H
#define STORE_DISK_CARRY_H

#include "label.h"

/*
 * Copies the log of @data to the new area on @home, and puts it into that area's @header. The old
 * area stays good unless it is this one. -ENOENT if no device has a log of the data's moment, and
 * -ENOSPC if it is too long.
 */
int gf_carry_log(struct gf_disk *data, struct gf_disk *home, struct grafite_log_header *header);

#endif
