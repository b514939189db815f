/* SPDX-License-Identifier: MIT */
/* Making, removing and finding grafite devices, through libdevmapper. */
#ifndef MAPPER_H
#define MAPPER_H

#include <stdbool.h>

#include "cli/common/message.h"

/* Waits until no other grafitectl has called this, and keeps them waiting until the exit. */
void mapper_take_turn(void);

/**
 * struct mapping - a table
 * @sectors: its size
 * @parameters: what follows "grafite"
 * @read_only: it is to be
 * @needs_release_2: release 1's module does not know one of the parameters
 */
struct mapping {
	uint64_t sectors;
	const char *parameters;
	bool read_only;
	bool needs_release_2;
};

/* Returns once /dev/mapper/NAME exists. */
enum status mapper_create(const char *name, const struct mapping *mapping);

/* Refuses a device of another target. */
enum status mapper_remove(const char *name);

/* Visits the grafite devices in order of their names, until a visit fails. */
enum status mapper_each(enum status (*visit)(const char *name, void *context), void *context);

#endif
