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

struct grafite_device *open_here(void);

/* Commits a file whose keys are 10 and 20. Returns 0 or a negative errno. */
int seal_as(struct grafite_device *device, uint32_t keyspace, uint64_t id, const char *name);

/* For keyspace 0: whether an extent answers a range that its filter rules out. */
bool is_stale(struct grafite_device *device, uint64_t id);

#endif
