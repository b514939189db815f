/* SPDX-License-Identifier: MIT */
/* dm devices in the guest, without a fork for each step. Results are 0 or a negative errno. */
#ifndef MAPPER_H
#define MAPPER_H

#include <libdevmapper.h>
#include <stdint.h>

#define MAPPER_PRINTF __attribute__((format(printf, 2, 3)))

/* A table is lines of "START SECTORS TYPE ARGUMENTS". Threads may load at the same time. */
int mapper_load(const char *name, const char *table, ...) MAPPER_PRINTF;

/* Creates the device if need be, and makes the table live. This must succeed. */
void mapper_set(const char *name, const char *table, ...) MAPPER_PRINTF;

/* A DM_DEVICE_* command that takes only a name. CREATE makes a device with no table. */
int mapper_do(int command, const char *name);

/* This must succeed. */
void mapper_message(const char *name, const char *message);

struct dm_info mapper_info(const char *name);

/* The first target's arguments, for DM_DEVICE_TABLE or DM_DEVICE_STATUS, until the next call. */
const char *mapper_line(int command, const char *name);

/* Waits until nobody has the device open, and removes it if it exists. */
void mapper_remove(const char *name);

/* A number, counted from 0, in a file of the device's such as "stat" or "inflight". */
uint64_t mapper_number(const char *name, const char *file, unsigned int index);

#endif
