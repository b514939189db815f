/* SPDX-License-Identifier: MIT */
/* A run on its way into a store's catalog. */
#ifndef RUN_H
#define RUN_H

#include "cli/input/build.h"

/* The size of a run's blocks, unless --fences gives another. */
#define DEFAULT_FENCES 4096

/**
 * struct import - a file of rows to add
 * @path: the file; "-" is standard input
 * @recipe: how to read it and build its filter. It asks for fences, and so for a checksum.
 * @at: where on a device it goes
 * @memory: what sorting may take
 */
struct import {
	const char *path;
	struct grafite_recipe recipe;
	struct optional_u64 at;
	uint64_t memory;
};

/**
 * struct run - rows that are in a store, and their filter; start with RUN_INIT
 * @place: where they are, and the extent's id
 * @types: the keys' types
 * @built: the filter, with a checksum and a note. With no filter, every range is "maybe".
 * @fd: stays open until the commit: a descriptor of the data, or one that reserves its room
 * @file: in a directory: the file's name there, in memory of its own
 */
struct run {
	struct grafite_place place;
	struct key_types types;
	struct built built;
	int fd;
	char *file;
};

/* clang-format off */
#define RUN_INIT { .fd = -1 }
/* clang-format on */

void run_free(struct run *run);

/* As grafite_add(), for any run. */
int run_stage(const struct run *run, struct grafite_transaction *transaction, uint32_t flags);

#endif
