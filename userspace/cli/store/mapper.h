/* SPDX-License-Identifier: MIT */
/* Making, removing and finding grafite devices, through libdevmapper. */
#ifndef MAPPER_H
#define MAPPER_H

#include <stdbool.h>

#include "../common/message.h"

/* Waits until no other grafitectl has called this, and keeps them waiting until the exit. */
void mapper_take_turn(void);

/* Returns once /dev/mapper/NAME exists. @parameters follow "grafite" in the table. */
enum status mapper_create(const char *name, uint64_t sectors, const char *parameters,
			  bool read_only);

/* Refuses a device of another target. */
enum status mapper_remove(const char *name);

/* Visits the grafite devices in order of their names, until a visit fails. */
enum status mapper_each(enum status (*visit)(const char *name, void *context), void *context);

#endif
