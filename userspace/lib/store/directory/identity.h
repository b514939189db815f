/* SPDX-License-Identifier: MIT */
/* When what stat() says of a file may stand for its bytes. */
#ifndef DIRECTORY_IDENTITY_H
#define DIRECTORY_IDENTITY_H

#include <dirent.h>
#include <sys/stat.h>

#include "directory.h"

/**
 * struct gf_identity - a file at one moment
 * @inode: its number
 * @born: when it was made, in nanoseconds; zero if that is not known
 * @size: its bytes
 * @changed: its ctime, in nanoseconds
 * @mount: as in struct gf_directory. A crash can keep new bytes and lose their ctime, so that
 *      counts only within one mount.
 */
struct gf_identity {
	uint64_t inode;
	uint64_t born;
	uint64_t size;
	uint64_t changed;
	uint64_t mount;
};

/* Sets the directory's @device and @mount. */
int gf_identify_mount(struct gf_directory *directory);

/* As statx(), for all that an identity needs. An empty @path is @fd itself. */
int gf_stat(int fd, const char *path, int flags, struct statx *file);

struct gf_identity gf_identity_of(const struct gf_directory *directory, const struct statx *file);

/* These two leave errno set if they give false. */
bool gf_identify(const struct gf_directory *directory, int fd, const char *path,
		 struct gf_identity *identity);
bool gf_is_still(const struct gf_directory *directory, int fd, const char *path,
		 const struct gf_identity *identity);

/* Whether both are of one file, whatever has become of its bytes. */
bool gf_is_same_file(const struct gf_identity *a, const struct gf_identity *b);

/* Whether the bytes are known to be the same too. */
bool gf_is_unchanged(const struct gf_identity *then, const struct gf_identity *now, bool immutable);

/* Waits until the next change must get another ctime. Call it before the bytes are read. */
void gf_settle(const struct gf_identity *identity);

/* Opens a member to read. Gives a descriptor or a negative errno, and leaves no sentence. */
int gf_open_member(const struct gf_directory *directory, const char *name);

/* Likewise a folder, whose @prefix is "" or ends with a slash. NULL leaves errno set. */
DIR *gf_open_folder(const struct gf_directory *directory, const char *prefix);

/*
 * Gets ready to learn an open file's bytes: 0 if any later change will show in its identity.
 * -ETXTBSY if it has a writer or has changed already, and -ENOLCK if there is no telling.
 */
int gf_quiesce(const struct gf_directory *directory, int fd, const struct gf_identity *identity);

/* The CRC-32 of a file's first @length bytes. -EIO if they cannot be read. */
int gf_file_checksum(int fd, uint64_t length, uint32_t *crc);

#endif
