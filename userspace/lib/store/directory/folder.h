/* SPDX-License-Identifier: MIT */
/* The folder .grafite: its files' names, who may use it, and its lock. */
#ifndef DIRECTORY_FOLDER_H
#define DIRECTORY_FOLDER_H

#include "member.h"

#define GF_FOLDER ".grafite"

/* The names of the files that the store places start so. No pattern finds them. */
#define GF_PLACED_PREFIX "grafite-run-"

/**
 * enum gf_file_kind - what a file in the folder is. The first three are enum gf_log.
 * @GF_FILE_MEMBERS: a log
 * @GF_FILE_BOUNDS: likewise
 * @GF_FILE_FILTERS: likewise
 * @GF_FILE_DRAFT: the next head
 * @GF_FILE_INTENT: says that a file which the store placed is to go unless it is a member
 * @GF_FILE_HEAD: the head
 * @GF_FILE_OLD: a record of format 1
 */
enum gf_file_kind {
	GF_FILE_MEMBERS = GF_LOG_MEMBERS,
	GF_FILE_BOUNDS = GF_LOG_BOUNDS,
	GF_FILE_FILTERS = GF_LOG_FILTERS,
	GF_FILE_DRAFT,
	GF_FILE_INTENT,
	GF_FILE_HEAD,
	GF_FILE_OLD,
};

/* A file in the folder. Its @number is an epoch, an id, that of a placed file, or zero. */
struct gf_folder_file {
	enum gf_file_kind kind;
	uint32_t keyspace;
	uint64_t number;
};

struct gf_file_name {
	char text[64];
};

struct gf_file_name gf_folder_name(struct gf_folder_file file);

/* In the directory itself: a file that the store has placed. */
struct gf_file_name gf_placed_name(uint32_t keyspace, uint64_t number);

/**
 * struct gf_folder - the open folder
 * @directory: whose it is
 * @fd: its descriptor, or -1 if there is no folder
 * @lock: a descriptor that holds the lock, or -1
 * @owner: who may change it, besides root, and see its filters
 * @group: the group of its files
 */
struct gf_folder {
	struct gf_directory *directory;
	int fd;
	int lock;
	uid_t owner;
	gid_t group;
};

/* To read. It is no error if there is none. Close it even if this fails. */
int gf_folder_open(struct gf_folder *folder, struct gf_directory *directory);

/* To write: makes it if need be, and locks it. Unless it may @wait, that can give -EBUSY. */
int gf_folder_lock(struct gf_folder *folder, struct gf_directory *directory, bool wait);

/* Lets others change it again. A folder that holds no keyspace is removed. */
void gf_folder_unlock(struct gf_folder *folder);
void gf_folder_close(struct gf_folder *folder);

/* Before @name is written in the folder: closes it to those who cannot see that name. */
int gf_folder_guard(const struct gf_folder *folder, const char *name);

bool gf_folder_is_ours(const struct gf_folder *folder);

/* Fills an array with struct gf_folder_file, in no order. */
int gf_folder_list(const struct gf_folder *folder, struct array *files);

/* As open(2), with a negative errno. With O_CREAT it gets the mode and the owner that it needs. */
int gf_folder_open_file(const struct gf_folder *folder, struct gf_folder_file file, int flags);

int gf_folder_remove(const struct gf_folder *folder, struct gf_folder_file file);

/* For a negative errno of these two. */
int gf_folder_fail(const struct gf_folder *folder, struct gf_folder_file file, int err);

/* Whether an entry of a folder can be no member, and can lead to none. */
bool gf_is_reserved(const char *name);

#endif
