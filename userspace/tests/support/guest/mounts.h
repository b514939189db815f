/* SPDX-License-Identifier: MIT */
/* ext4 on STORE and XFS on OTHER, both with "files on", and files to seal in them. */
#ifndef MOUNTS_H
#define MOUNTS_H

#include "store.h"

#define EXT4 "/run/ext4"
#define XFS "/run/xfs"
#define FILE_SIZE (16 * PAGE)
/* What the device lets one user have. */
#define USER_MEMORY 200000

/* Makes and mounts both, runs the cases, and then checks the filesystems as one more case. */
int mounts_main(int argc, char **argv, const struct tap_case *cases, size_t count);

/* For EXT4 or XFS. The second requires that nothing keeps it busy. */
void mount_one(const char *root);
void unmount_one(const char *root);

/* Runs @function on each filesystem, in a new directory that is the current one. */
void on_both(void (*function)(const char *root));

/* FILE_SIZE bytes of one value, with a mode of 0644. */
void make_file(const char *name, char value);

/* A handle that is bound to the current directory. */
int bind_here(void);

/* These three commit a file whose keys are 10 and 20. They return 0 or a negative errno. */
int add_file(int handle, uint32_t keyspace, uint64_t id, const char *name, uint8_t extent_flags);

static inline int seal(int handle, uint64_t id, const char *name)
{
	return add_file(handle, 0, id, name, 0);
}

static inline int watch(int handle, uint64_t id, const char *name)
{
	return add_file(handle, 0, id, name, GRAFITE_EXTENT_WATCH);
}

/* For keyspace 0: whether an extent answers a range that its filter rules out. */
bool is_stale(int handle, uint64_t id);

enum { OWNER = 1000, MEMBER = 1001, STRANGER = 1002, TEAM = 500 };

/* The first two are in TEAM. Root stays the saved id, so that this can be undone with 0. */
void become(uid_t user);

/* Gives the current directory to OWNER, becomes them, makes the file "run", and binds. */
int start_as_owner(void);

#endif
