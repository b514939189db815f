/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory finds keyspaces by number.
 *
 * It lists a keyspace from the start of its first commit, so that two such commits
 * take turns. Until one of them succeeds, the keyspace has no version, and readers take
 * it not to exist.
 */
#ifndef GF_DIRECTORY_H
#define GF_DIRECTORY_H

#include "keyspace.h"

/**
 * struct gf_directory - a directory
 * @pool: that of its device
 * @lock: for the rest, and never held for more than a lookup
 * @keyspaces: by number, with a reference to each
 * @floor: the greatest version that a removed keyspace had
 */
struct gf_directory {
	struct gf_pool *pool;
	spinlock_t lock; /* see above */
	struct rb_root keyspaces;
	u64 floor;
};

/**
 * gf_directory_init() - begin with no keyspaces
 * @directory: the directory
 * @pool: that of its device
 */
void gf_directory_init(struct gf_directory *directory, struct gf_pool *pool);

/**
 * gf_directory_destroy() - let go of all keyspaces
 * @directory: nobody else uses it
 *
 * Context: may sleep.
 */
void gf_directory_destroy(struct gf_directory *directory);

/**
 * gf_directory_find() - look up a keyspace
 * @directory: the directory
 * @number: its name
 *
 * Return: a reference, or NULL.
 */
struct gf_keyspace *gf_directory_find(struct gf_directory *directory, u32 number);

/**
 * gf_directory_from() - look up the first keyspace with at least some number
 * @directory: the directory
 * @number: that number
 *
 * Return: a reference, or NULL.
 */
struct gf_keyspace *gf_directory_from(struct gf_directory *directory, u64 number);

/**
 * gf_directory_begin_update() - find or make a keyspace, and take its update mutex
 * @directory: the directory
 * @number: its name
 *
 * Context: may sleep.
 * Return: the keyspace, or an ERR_PTR() of -ENOMEM or -EINTR.
 */
struct gf_keyspace *gf_directory_begin_update(struct gf_directory *directory, u32 number);

/**
 * gf_directory_end_update() - undo gf_directory_begin_update()
 * @directory: the directory
 * @keyspace: the keyspace. If it has no version now, it leaves the directory, and its
 *	floor must be at least the last version that it had.
 *
 * Context: may sleep.
 */
void gf_directory_end_update(struct gf_directory *directory, struct gf_keyspace *keyspace);

#endif
