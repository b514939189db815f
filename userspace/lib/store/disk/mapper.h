/* SPDX-License-Identifier: MIT */
#ifndef STORE_DISK_MAPPER_H
#define STORE_DISK_MAPPER_H

#include <stdbool.h>
#include <stdint.h>

/* Waits until no other program is mapping a disk. Gives a descriptor to close afterwards, or -1. */
int gf_mapper_take_turn(void);

/* Makes a device of the grafite target, and returns once /dev/mapper/NAME exists. */
int gf_mapper_create(const char *name, uint64_t sectors, const char *arguments, bool is_read_only);

#endif
